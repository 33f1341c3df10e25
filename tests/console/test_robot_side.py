"""What the robot offers a console: pictures, taught colours and the outline of its behaviour."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.rigs import Rig, RobotProcess
from touchline.ext.thumbnail import shrink
from touchline.runtime.errors import TouchlineError
from touchline.runtime.settings import Settings
from touchline.runtime.vision import Colour
from touchline.runtime.vision.table_files import TableFile
from touchline.tools.frames.teaching import teach_colours

PINK = teach_colours([(Colour.ORANGE, 120, 170, 200)]).to_bytes()
TEAL = teach_colours([(Colour.ORANGE, 120, 150, 60)]).to_bytes()


@given(st.integers(1, 70), st.integers(1, 35), st.integers(2, 80), st.sampled_from(["C", "F", "flipped"]))
def test_shrinking_matches_a_plain_reference(rows, pairs, longest, order):
    frame = np.random.default_rng(rows).integers(0, 256, (rows, 2 * pairs, 2), np.uint8)
    frame = frame[::-1, ::-1] if order == "flipped" else np.asarray(frame, order=order)
    step, width, height, pixels = shrink(frame, longest)
    assert max(width, height) <= longest
    expected = []
    for row in frame[::step][:height]:
        for left in range(0, width * step, 2 * step):
            expected += [row[left, 0], row[left, 1], row[min(left + step, len(row) - 1), 0], row[left + 1, 1]]
    assert pixels == bytes(expected)


def test_a_picture_shows_what_the_robot_found_and_changes_nothing(tmp_path, opened):
    rig = opened(Rig(tmp_path, robot="sim"))
    believed = rig.runtime.agent.vision.field_colour()
    whole, half = rig.client.picture(320), rig.client.picture()
    assert whole.pixels == bytes(rig.runtime.world.senses.frame)
    assert (half.width, half.height, half.step) == (160, 120, 2)
    assert half.ball == list(rig.runtime.world.sight.ball[:3])
    assert half.free_rows == rig.runtime.world.sight.rows.tolist()
    assert rig.runtime.agent.vision.field_colour() == believed


def test_a_tick_without_a_frame_has_no_picture(tmp_path, opened):
    rig = opened(Rig(tmp_path))
    rig.bridge.set(frame=None)
    rig.tick()
    assert rig.client.picture() is None


def test_taught_colours_take_effect_and_can_be_taken_back(tmp_path, opened):
    rig = opened(Rig(tmp_path, robot="sim"))

    def sees_ball():
        rig.tick()
        return rig.client.picture().ball is not None

    with pytest.raises(TouchlineError, match="no colours were taught"):
        rig.client.previous_colours()
    assert rig.client.set_colours(TEAL) == rig.client.set_colours(TEAL) == 1
    assert not sees_ball()
    rig.client.previous_colours()
    assert sees_ball()
    rig.client.previous_colours()
    assert not sees_ball()


def test_taught_colours_survive_a_kill(tmp_path, opened):
    first = opened(RobotProcess(tmp_path))
    first.client.set_colours(PINK, bytes([3, 120, 170, 200]))
    first.kill()
    assert opened(RobotProcess(tmp_path)).client.colours() == (1, PINK, bytes([3, 120, 170, 200]))


def test_taught_colours_outrank_the_settings_until_forgotten(tmp_path, opened):
    (tmp_path / "venue").write_bytes(TEAL)
    robot = opened(Rig(tmp_path, colours=TableFile(tmp_path / "venue"))).client
    robot.set_colours(PINK)
    assert robot.colours().table == PINK
    robot.set_colours(None)
    assert robot.colours().table == TEAL


@pytest.mark.parametrize(
    ("table", "samples", "cause"),
    [(b"", b"", "not a touchline"), (PINK[:-1], b"", "262,144 bytes"), (PINK, b"abc", "4 bytes each")],
    ids=["empty", "short", "samples"],
)
def test_bad_colours_change_nothing(tmp_path, opened, table, samples, cause):
    robot = opened(Rig(tmp_path)).client
    robot.set_colours(TEAL)
    with pytest.raises(TouchlineError, match=cause):
        robot.set_colours(table, samples)
    assert robot.colours() == (1, TEAL, b"")


def test_the_dribbler_keeps_to_its_outline(tmp_path, opened):
    rig = opened(Rig(tmp_path, Settings().behaviour, robot="sim"))
    outline, states = rig.client.outline(), []
    rig.client.go()

    def play():
        for _ in range(2000):
            rig.runtime.tick()
            rig.runtime.wait()
            states.append(rig.behaviour.state)

    rig.between_ticks(play)
    taken = {(state, to) for state, to in pairwise(states) if state != to}
    assert len(taken) >= 7
    assert taken <= {(state, to) for state in outline for to in outline[state]}
