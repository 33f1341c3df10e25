"""Accuracy on labelled frames from robots' cameras. Run with -s to see the figures."""

import json
from math import atan, degrees, dist

import numpy as np
import pytest
from PIL import Image

from tests.vision.scenes import CHANGES, changed
from touchline.runtime.bridge import Camera
from touchline.runtime.vision import Colour, Vision, unproject
from touchline.tools.frames.pictures import read_frame, to_yuv, to_yuyv

SIZE = (640, 480)
BLOCKING, UNSURE = (0, 4, 5), 255  # in the masks: background, robot and goal


def entries(test_data, having):
    for index in sorted(test_data.glob("frames/*/labels.json")):
        yield from ((index.parent, entry) for entry in json.loads(index.read_text()) if having in entry)


def true_rows(mask):
    """Free space ends at the first six blocking rows."""
    blocked = np.vstack([np.isin(mask[::-1, ::5], BLOCKING), np.ones((6, 128), bool)])
    return 480 - np.lib.stride_tricks.sliding_window_view(blocked, 6, 0).all(-1).argmax(0)


@pytest.fixture(scope="module")
def labelled(test_data):
    frames = []
    for folder, entry in entries(test_data, "mask"):
        yuv = Image.fromarray(to_yuv(read_frame(folder / entry["file"]))).resize(SIZE, Image.BILINEAR)
        mask = np.asarray(Image.open(folder / entry["mask"]).resize(SIZE, Image.NEAREST))
        frames.append((to_yuyv(np.asarray(yuv)), mask, true_rows(mask), entry["mask_kind"] == "classes"))
    return frames


@pytest.mark.parametrize("change", ["none", "noise", *CHANGES])
def test_field_and_free_space(labelled, change):
    both = either = 0
    free, edge = [], []
    for frame, mask, rows, marks_obstacles in labelled:
        frame = changed(frame, change)
        error = abs(np.asarray(Vision().free_rows(frame)) - rows)
        (free if marks_obstacles else edge).append(error)
        if marks_obstacles:
            field = (np.asarray(Vision().segment(frame)) == Colour.FIELD) & (mask != UNSURE)
            both, either = both + (field & (mask == 1)).sum(), either + (field | (mask == 1)).sum()
    overlap, error, hits = both / either, np.mean(free), np.mean(np.array(free) <= 12)
    edge_error = np.median(np.median(edge, 1))
    print(f"\n{change}: {overlap:.3f} {error:.1f} {hits:.3f} {edge_error:.1f}")
    assert overlap >= {"none": 0.95, "noise": 0.85}.get(change, 0.9)
    assert hits >= (0.7 if change == "none" else 0.65)
    assert error <= 30
    assert edge_error <= 10


@pytest.mark.parametrize("change", ["none", "noise", *CHANGES])
def test_the_orange_ball(test_data, change):
    frame = read_frame(test_data / "frames/bold_hearts/frames/orange_ball.png")
    assert dist(Vision().see(changed(frame, change)).ball[:2], (336, 161)) < 4


def test_no_other_frame_shows_an_orange_ball(test_data):
    files = [folder / entry["file"] for folder, entry in entries(test_data, "file")]
    assert [file.name for file in files if Vision().see(read_frame(file)).ball] == ["orange_ball.png"]


def posed(test_data):
    for folder, entry in entries(test_data, "camera"):
        x, y, z, w = entry["camera"]["to_ground_quat_xyzw"]
        yaw = np.arctan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z))
        roll = np.arctan2(2 * (w * x + y * z), 1 - 2 * (x * x + y * y))
        views = (
            2 * atan(side / 2 / focal) for side, focal in zip(SIZE, entry["camera"]["focal_px"], strict=True)
        )
        view = Camera(
            *entry["camera"]["to_ground_translation_m"], yaw, np.arcsin(2 * (w * y - z * x)), roll, *views
        )
        ground = {point["label"]: unproject(view, SIZE, point["xy"]) for point in entry["points"]}
        names = ("border_line", "goal_box_line", "connecting_line")
        yield (
            folder / entry["file"],
            view,
            [[complex(*ground[f"{name}_{end}"]) for end in (0, 1)] for name in names],
        )


def test_projected_lines_meet_as_on_the_field(test_data):
    errors, sides = [], []
    for _, _, (border, _, side) in posed(test_data):
        errors.append(abs(90 - abs(degrees(np.angle((border[1] - border[0]) / (side[1] - side[0]))))))
        sides.append(abs(side[1] - side[0]))
    print(f"\ncorners off by {np.round(sorted(errors), 1)} degrees; sides of {np.round(sorted(sides), 2)} m")
    assert len(errors) == 16
    assert np.median(errors) < 4
    assert np.median(sides) == pytest.approx(0.6, abs=0.1)


def test_line_points_lie_on_the_clicked_lines(test_data):
    counts = []
    for file, view, lines in posed(test_data):
        points = np.asarray(Vision().see(read_frame(file), view).lines).view(np.complex64)
        off = [abs(((points - start) / (end - start)).imag) * abs(end - start) for start, end in lines]
        counts.append(((np.min(off, 0) < 0.06).sum(), len(points)))
    print(f"\non a clicked line, of all: {np.array(counts).tolist()}")
    assert np.median([on for on, _ in counts]) >= 20
