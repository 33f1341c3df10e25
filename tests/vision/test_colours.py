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


# Y, U and V, each from and up to.
BALL, GOAL, JERSEY = (48, 192, 64, 112, 160, 208), (96, 224, 32, 64, 128, 160), (32, 128, 144, 192, 80, 112)
CARPET, LINES, BLACK = (
    (48, 128, 96, 112, 80, 112),
    (192, 256, 112, 144, 112, 144),
    (0, 80, 112, 136, 112, 140),
)
VIOLET = (48, 192, 176, 208, 144, 176)


def painted(boxes, sides=(64, 64, 64)):
    """Cells that hold each number in its box."""
    cells = np.zeros(sides, np.uint8)
    for number, box in boxes.items():
        ends = np.reshape(box, (3, 2)) * np.reshape(sides, (3, 1)) // 256
        cells[tuple(slice(*each) for each in ends)] = number
    return cells


def upennalizers(boxes):
    return painted(boxes).tobytes()


def tmap(cells, kind=b"YUV'8"):
    return b"TMAP\n%s\n%d %d %d\n" % (kind, *cells.shape) + cells.tobytes()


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
    content = upennalizers({9: BALL, 2: GOAL, 24: CARPET, 16: LINES, 32: VIOLET})
    everything = read(content, use="everything")
    assert everything.cells == upennalizers({3: BALL, 4: GOAL, 1: CARPET, 2: LINES})
    assert read(content).cells == upennalizers({3: BALL, 4: GOAL})
    assert read(everything.to_bytes(), use="everything").cells == everything.cells


def test_flag_4_is_a_goal_only_when_named(read):
    content = upennalizers({1: BALL, 4: JERSEY, 8: CARPET})
    with pytest.raises(TouchlineError, match=r"flag 4 is a blue goal .* a blue robot"):
        read(content)
    assert read(content, classes={"1": "orange"}).cells == upennalizers({3: BALL})
    assert read(content, classes={"4": "blue"}).cells == upennalizers({5: JERSEY})


def test_a_table_for_a_grey_ball_does_not_lose_the_orange_one(read):
    content, scene = upennalizers({1: BLACK, 2: GOAL}), Scene(camera(0.15)).ball(1.5, 0.2)
    for classes in ({}, {"1": "orange"}):
        with pytest.raises(TouchlineError, match="class 1 is grey"):
            read(content, classes=classes)
    sight = Vision(read(content, classes={"2": "yellow"})).see(scene.frame(), scene.view)
    assert dist(sight.ball.position, (1.5, 0.2)) < 0.05


@pytest.mark.parametrize("sides", [(16, 64, 64), (16, 32, 16), (64, 128, 128)])
@pytest.mark.parametrize(
    ("kind", "swapped", "swap_uv"),
    [
        (b"YUV8", True, None),
        (b"YUV'8", False, None),
        (b"YUV1", False, None),
        (b"YUV8", False, False),
        (b"YUV8", True, True),
        (b"YUV1", True, True),
    ],
)
def test_cmvision_cells(read, sides, kind, swapped, swap_uv):
    cells = painted({7: BALL, 2: JERSEY}, sides)
    content = tmap(cells.swapaxes(1, 2) if swapped else cells, kind)
    for stored in (content, gzip.compress(content + b"\n", 1)):
        assert read(stored, classes={"7": "Orange"}, swap_uv=swap_uv).cells == upennalizers({3: BALL})


def test_a_ball_of_another_hue_is_taken_once_the_order_is_given(read, caplog):
    table = read(tmap(painted({1: VIOLET})), classes={"1": "orange"}, swap_uv=False)
    assert (table.cells, "does not look orange" in caplog.text) == (upennalizers({3: VIOLET}), True)


THRESHOLDS = b"""[Colors]
(255,128,  0) 0.5000 3 Ball
(255,255,  0) 0.5000 2 Goal

[Thresholds]
( 48:191, 64:111,160:207)
( 96:223, 32: 79,128:175)
"""


@pytest.mark.parametrize(
    "content",
    [THRESHOLDS, b"\xef\xbb\xbf" + THRESHOLDS.upper().replace(b"\n", b" \r\n\r\n") + b"# hall 2"],
    ids=["clean", "typed"],
)
def test_cmvision_thresholds_where_the_first_wins(read, content):
    table = read(content, classes={"1": "orange", "2": "yellow"})
    assert table.cells == upennalizers({4: (96, 224, 32, 80, 128, 176), 3: BALL})


SMALL = tmap(painted({1: BALL}, (16, 16, 16)))


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (b"", {}, "0 bytes"),
        (bytes(47_424), {}, "47,424 bytes"),
        (upennalizers({200: BALL}), {}, "up to 63"),
        (upennalizers({1: BALL}), {"use": "everything"}, "no field colour"),
        (upennalizers({8: CARPET}), {}, "no ball or goal colour"),
        (upennalizers({1: BALL}), {"swap_uv": True}, "only for CMVision"),
        (upennalizers({1: CARPET}), {}, "class 1 does not look orange"),
        (upennalizers({1: BALL, 2: LINES}), {}, "class 2 is grey"),
        (SMALL, {}, "It has 0, 1"),
        (SMALL, {"classes": {"2": "orange"}}, "no class 2"),
        (SMALL, {"classes": {"1": "pink"}}, "unknown class 'pink'"),
        (SMALL, {"classes": {"orange": 1}}, "class number"),
        (SMALL.replace(b"YUV'8", b"YUV8"), {"classes": {"1": "orange"}}, "look orange.*swap_uv = false"),
        (SMALL[:-1], {}, "promises 4,096 cells"),
        (SMALL * 2, {}, "promises 4,096 cells"),
        (SMALL.replace(b"YUV'8", b"RGB8"), {}, "three lines"),
        (tmap(painted({}, (3, 4, 4))), {}, "powers of two"),
        (THRESHOLDS, {}, "1 'Ball', 2 'Goal'"),
        (THRESHOLDS.replace(b"48:", b"48-"), {}, "line 6"),
        (THRESHOLDS + b"(0:0,0:0,0:0)\n" * 31, {}, "up to 32"),
        (b"\x1f\x8bdamaged", {}, "decompressing"),
        (gzip.compress(bytes(17_000_000), 1), {}, "larger than the limit"),
        (b"touchline colours 2\n", {}, "another version"),
        (b"touchline colours 1\n" + upennalizers({9: BALL}), {}, "0 to 5"),
        (b"touchline colours 1\n" + upennalizers({3: BALL}), {"classes": {"3": "blue"}}, "takes no"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_table_is_refused(read, content, options, message):
    with pytest.raises(TouchlineError, match=message):
        read(content, **options)


def test_the_robot_uses_the_table_in_its_settings(tmp_path):
    (tmp_path / "venue.tmap").write_bytes(tmap(painted({1: CARPET})))
    (tmp_path / "robot.toml").write_text(
        'data_dir = "data"\nlisten = "tcp://127.0.0.1:*"\n'
        '[colours]\nfile = "venue.tmap"\nclasses = { 1 = "blue" }\nswap_uv = false'
    )
    with open_runtime(read_settings(tmp_path / "robot.toml"), SteppedClock()) as runtime:
        assert runtime.agent.vision.segment(Scene(camera()).frame(noise=0))[-1, 0] == Colour.BLUE
