import gzip
from math import dist

import msgpack
import numpy as np
import pytest

from tests.vision.scenes import ORANGE, Scene, camera
from touchline.runtime.assembly import open_runtime
from touchline.runtime.clock import SteppedClock
from touchline.runtime.errors import TouchlineError
from touchline.runtime.settings import read_settings
from touchline.runtime.vision import Colour, ColourTable, Vision, project
from touchline.runtime.vision.table_files import TableFile
from touchline.tools.frames.teaching import sample_at, teach_colours

PURPLE, RED = (150, 40, 200), (210, 30, 40)


def colour_of(table, y, u, v):
    return table.cells[4096 * (y // 4) + 64 * (u // 4) + v // 4]


def upennalizers(*flags):
    """The flags at V = 0, 4, 8 and so on, for Y = 100 and U = 40."""
    cells = np.zeros((64, 64, 64), np.uint8)
    cells[25, 10, : len(flags)] = flags
    return cells.tobytes()


def tmap(cells):
    return b"TMAP\nYUV8\n%d %d %d\n" % cells.shape + cells.astype(np.uint8).tobytes()


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        (tmp_path / "table").write_bytes(content)
        return TableFile(tmp_path / "table", **options).read()

    return read


@pytest.mark.parametrize("gain", [0.7, 1.0, 1.2])
def test_two_clicks_teach_a_purple_ball_and_a_red_goal(gain):
    scene = Scene(camera(0.15)).goal(3, 0, RED).ball(1.5, 0.2).ball(1.2, -0.2, colour=PURPLE)
    clicks = {Colour.ORANGE: ((1.2, -0.2), 0.03), Colour.YELLOW: ((3, 0.7), 0.4)}
    table = teach_colours(
        sample_at(scene.frame(), *map(round, project(scene.view, (320, 240), *place)), colour)
        for colour, place in clicks.items()
    )
    sent = msgpack.packb(table.to_bytes())
    assert len(sent) < 400_000
    vision = Vision()
    untaught = vision.see(scene.frame(gain), scene.view)
    assert (dist(untaught.ball.position, (1.5, 0.2)) < 0.05, untaught.posts) == (True, ())
    vision.use_colours(ColourTable.from_bytes(msgpack.unpackb(sent)))
    sight = vision.see(scene.frame(gain), scene.view)
    assert dist(sight.ball.position, (1.2, -0.2)) < 0.05
    assert [post.colour for post in sight.posts] == ["yellow"] * 2


def test_a_taught_carpet_need_not_be_green():
    scene = Scene(camera(0.4), carpet=(40, 60, 170)).cylinder(1.2, 0, 0.15, ORANGE, 0.5)
    vision = Vision(teach_colours([sample_at(scene.frame(), 20, 200, Colour.FIELD)]))
    assert vision.see(scene.frame(), scene.view).boundary[96] == pytest.approx(1.05, abs=0.03)


def test_a_sample_of_other_takes_a_colour_back():
    ball, shirt = (Colour.ORANGE, 130, 70, 200), (Colour.OTHER, 130, 85, 200)
    assert colour_of(teach_colours([ball]), *shirt[1:]) == Colour.ORANGE
    assert [colour_of(teach_colours([shirt, ball]), *each[1:]) for each in (ball, shirt)] == [3, 0]


@pytest.mark.parametrize(
    "samples", [[(6, 1, 1, 1)], [(3, 256, 1, 1)], [(3, 1, 1)], ["3111"], [(3, 1, 1, 1)] * 2001]
)
def test_bad_samples_are_refused(samples):
    with pytest.raises(TouchlineError, match="sample"):
        teach_colours(samples)


def test_upennalizers_flags(read):
    content = upennalizers(1, 2, 4, 8, 16, 32, 9, 24)
    everything, paint = read(content, use="everything"), read(content)
    assert [colour_of(everything, 100, 40, 4 * cell) for cell in range(9)] == [3, 4, 5, 1, 2, 0, 3, 1, 0]
    assert [colour_of(paint, 100, 40, 4 * cell) for cell in range(9)] == [3, 4, 5, 0, 0, 0, 3, 0, 0]
    assert read(everything.to_bytes(), use="everything").cells == everything.cells


@pytest.mark.parametrize("sides", [(16, 64, 64), (1, 32, 16), (64, 128, 128)])
@pytest.mark.parametrize(("swap_uv", "pack"), [(False, bytes), (True, gzip.compress)])
def test_cmvision_cells(read, sides, swap_uv, pack):
    cells = np.zeros(sides, int)
    cells[sides[0] // 2 :, : sides[1] // 4, sides[2] // 2 :] = 7
    cells[0, -1, 0] = 2
    stored = (
        tmap(cells)[: -cells.size] + cells.swapaxes(1, 2).astype(np.uint8).tobytes()
        if swap_uv
        else tmap(cells)
    )
    table = read(pack(stored), classes={"7": "Orange"}, swap_uv=swap_uv)
    assert table.colours == {Colour.ORANGE}
    assert [colour_of(table, 200, u, v) for u, v in [(63, 128), (64, 128), (63, 127), (128, 63)]] == [
        3,
        0,
        0,
        0,
    ]


ONES = tmap(np.ones((4, 4, 4)))


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (b"", {}, "0 bytes"),
        (bytes(47_424), {}, "47,424 bytes"),
        (upennalizers(200), {}, "up to 63"),
        (upennalizers(1), {"use": "everything"}, "no field colour"),
        (upennalizers(8), {}, "no ball or goal colour"),
        (upennalizers(1), {"swap_uv": True}, "only for CMVision"),
        (ONES, {}, r"name those of \[1\]"),
        (ONES, {"classes": {"2": "orange"}}, "no class 2"),
        (ONES, {"classes": {"1": "pink"}}, "unknown class 'pink'"),
        (ONES, {"classes": {"orange": 1}}, "class number"),
        (ONES[:-1], {}, "promises 64 cells"),
        (ONES.replace(b"YUV8", b"RGB8"), {}, "three lines"),
        (tmap(np.ones((3, 4, 4))), {}, "powers of two"),
        (b"\x1f\x8bdamaged", {}, "decompressing"),
        (gzip.compress(bytes(17_000_000), 1), {}, "larger than the limit"),
        (b"touchline colours 2\n", {}, "another version"),
        (b"touchline colours 1\n" + upennalizers(9), {}, "0 to 5"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_table_is_refused(read, content, options, message):
    with pytest.raises(TouchlineError, match=message):
        read(content, **options)


def test_the_robot_uses_the_table_in_its_settings(tmp_path):
    (tmp_path / "venue.tmap").write_bytes(ONES)
    (tmp_path / "robot.toml").write_text(
        'data_dir = "data"\nlisten = "tcp://127.0.0.1:*"\n'
        '[colours]\nfile = "venue.tmap"\nclasses = { 1 = "blue" }'
    )
    with open_runtime(read_settings(tmp_path / "robot.toml"), SteppedClock()) as runtime:
        assert set(runtime.vision.segment(Scene(camera()).frame()).tobytes()) == {Colour.BLUE}
