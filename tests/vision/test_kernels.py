"""The kernels against their plain references, and what they do with frames of every form."""

import sys
import threading
import tracemalloc
from math import atan2, inf, nan

import numpy as np
import pytest

from tests.vision import reference
from tests.vision.scenes import GREEN, WHITE, Scene, camera, patchwork, to_yuyv
from touchline.runtime.vision import Colour, ColourTable, Vision, project, unproject

CALLS = [Vision.segment, Vision.free_rows, Vision.see]
FRAME = patchwork(0, (64, 48))


@pytest.mark.parametrize("seed", range(20))
def test_segmentation_equals_the_reference(seed):
    frame, vision = patchwork(seed), Vision()
    frame[: len(frame) // 4] = np.random.default_rng(seed).integers(0, 256, frame[: len(frame) // 4].shape)
    found = np.asarray(vision.segment(frame))
    loose, tight = (reference.classes(frame, vision.field_colour(), slack) for slack in (-1.3, 1.3))
    assert (loose == tight).mean() > 0.9
    assert ((found == loose) | (found == tight)).all()


@pytest.mark.parametrize("seed", range(24))
def test_free_space_equals_the_reference(seed):
    frame, vision = patchwork(seed), Vision()
    view = camera(0.35 + seed / 30) if seed % 2 else None
    expected = reference.free_rows(np.asarray(vision.segment(frame)), view, vision.field_colour()["seen"])
    assert list(vision.free_rows(frame, view, plain=True)) == expected
    assert list(vision.free_rows(frame, view)) == list(vision.see(frame, view).rows)


@pytest.mark.parametrize("taught", [[3], [3, 4, 5], [1], [1, 2, 3, 4, 5]])
def test_a_table_decides_its_classes_and_no_others(taught):
    cells = np.random.default_rng(1).choice([0, *taught], (8, 8, 8)).astype(np.uint8)
    table = ColourTable(cells.repeat(8, 0).repeat(8, 1).repeat(8, 2).tobytes())
    frame, vision = patchwork(3, (330, 200)), Vision(table)
    automatic = np.asarray(Vision().segment(frame))
    expected = reference.with_table(frame, automatic, table)
    assert (np.asarray(vision.segment(frame)) == expected).all()
    assert list(vision.free_rows(frame, plain=True)) == reference.free_rows(expected)
    vision.use_colours(None)
    assert (np.asarray(vision.segment(frame)) == automatic).all()


@pytest.mark.parametrize("shading", [0.0, 0.3, 0.6])
@pytest.mark.parametrize("carpet", [(90, -20, -35), (120, -30, -6), (40, -8, -20), (100, 6, -40)])
def test_the_carpet_and_the_lens_are_measured(carpet, shading):
    y, u, v = carpet
    frame, left = np.full((240, 320, 2), y, np.uint8), 1 - shading * reference.radii(240, 160)
    frame[:, 0::2, 1], frame[:, 1::2, 1] = (128 + u * left).round(), (128 + v * left).round()
    vision = Vision()
    assert (np.asarray(vision.segment(frame)) == Colour.FIELD).all()
    found = vision.field_colour()
    hue_u, hue_v = np.add(found["warm"], found["cold"])
    assert atan2(hue_v, hue_u) == pytest.approx(atan2(v, u), abs=0.04)
    assert found["limit"] == pytest.approx(0.7 * 64 * np.hypot(u, v) / reference.response(y), rel=0.08)
    assert (found["shading"], found["luma"]) == (pytest.approx(shading, abs=0.08), y)


def test_the_carpet_is_remembered_through_frames_without_it():
    vision = Vision()
    vision.see(to_yuyv(np.full((48, 64, 3), (110, 125, 60))))
    learned = vision.field_colour()
    vision.see(to_yuyv(np.full((48, 64, 3), WHITE)))
    assert vision.field_colour() == learned | {"seen": False} != Vision().field_colour()


def test_projection_agrees_with_ray_tracing():
    view = camera(0.5, yaw=-0.7, roll=0.2)._replace(x=0.05, y=-0.02)
    scene = Scene(view, (64, 48))
    for column, row in [(0, 0), (63, 5), (20, 47)]:
        ground = scene.x[row, column], scene.y[row, column]
        assert unproject(view, (64, 48), (column, row)) == pytest.approx(ground)
        assert project(view, (64, 48), ground) == pytest.approx((column, row), abs=1e-6)
    assert unproject(camera(0.0), (64, 48), (10, 3)) is None
    assert project(camera(0.0), (64, 48), (-1, 0)) is None


@pytest.mark.parametrize(
    "stored",
    [
        lambda frame: np.pad(frame, ((0, 0), (3, 4), (0, 0)))[:, 3:-4],
        lambda frame: frame[::-1].copy()[::-1],
        lambda frame: frame.repeat(2, 1)[:, ::2],
        np.asfortranarray,
        lambda frame: memoryview(b"?" + frame.tobytes())[1:].cast("B", frame.shape),
    ],
)
def test_any_strides_give_the_same_result(stored):
    assert Vision().segment(stored(FRAME)) == Vision().segment(FRAME)
    assert Vision().see(stored(FRAME), camera()) == Vision().see(FRAME, camera())


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize(
    ("frame", "error", "message"),
    [
        (None, TypeError, "must be a buffer"),
        (FRAME.tolist(), TypeError, "must be a buffer"),
        (FRAME.astype(np.float32), TypeError, "uint8"),
        (FRAME.astype(np.int8), TypeError, "uint8"),
        (FRAME.tobytes(), ValueError, "shape"),
        (np.zeros((48, 64, 3), np.uint8), ValueError, "shape"),
        (FRAME[:, :63], ValueError, "even width"),
        (FRAME[:0], ValueError, "empty"),
        (np.broadcast_to(FRAME[:1, :1], (2**20, 2**20, 2)), ValueError, "too large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_malformed_frame_is_refused(call, frame, error, message):
    vision = Vision()
    with pytest.raises(error, match=message):
        call(vision, frame)
    assert call(vision, FRAME) == call(Vision(), FRAME)


@pytest.mark.parametrize(
    ("view", "error"),
    [
        *((camera()._replace(**{name: bad}), ValueError) for name in camera()._fields for bad in (nan, -inf)),
        (camera()._replace(height=0), ValueError),
        (camera()._replace(vertical_view=47.6), ValueError),
        (camera()._replace(pitch="low"), TypeError),
        ((1, 2), TypeError),
    ],
)
def test_a_malformed_camera_is_refused(view, error):
    with pytest.raises(error, match="camera"):
        Vision().see(FRAME, view)


def test_seeing_allocates_no_buffer():
    vision, frame = Vision(), to_yuyv(np.full((240, 4096, 3), GREEN))
    vision.see(frame, camera())
    tracemalloc.start()
    for _ in range(5):
        rows = vision.see(frame, camera()).rows
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < rows.nbytes / 2


@pytest.mark.parametrize("call", CALLS)
def test_other_threads_run_meanwhile(call):
    frame, vision = to_yuyv(np.full((240, 320, 3), GREEN)), Vision()
    gate, ran = threading.Lock(), []
    gate.acquire()
    other = threading.Thread(target=lambda: ran.append(gate.acquire()))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # so that only the kernel can hand over
    try:
        other.start()
        gate.release()
        assert any(call(vision, frame) and ran for _ in range(100_000))
    finally:
        sys.setswitchinterval(interval)
        other.join()
