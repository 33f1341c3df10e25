"""Localisation from pixels, in the simulator."""

from math import radians
from statistics import mean, median

import pytest

from tests.field.drills import dribble, error_of, put_down_twice, seconds_to_find, sweep, watch
from tests.support.pitch import Pitch
from touchline.runtime.geometry import Pose
from touchline.runtime.skills.looking import LookAround


@pytest.fixture
def located():
    pitch = Pitch("1")
    assert pitch.world.location is None
    pitch.start(LookAround())
    assert sweep(pitch)[-1].is_near
    return pitch


@pytest.mark.parametrize(
    ("seeds", "shake"),
    [
        (range(2), 0),
        pytest.param(range(2, 14), 0, marks=pytest.mark.trials),
        pytest.param(range(14, 20), radians(1), marks=pytest.mark.trials),
    ],
)
def test_it_keeps_its_pose_in_play(seeds, shake):
    errors = [error for seed in seeds for error in dribble(seed, shake)]
    known = [error for error in errors if error]
    assert len(known) > 0.9 * len(errors)
    assert median(error.position for error in known) < 0.1
    assert median(error.heading for error in known) < radians(3)
    assert mean(error.is_near for error in known if error.confidence > 0.9) > 0.95


@pytest.mark.parametrize("seeds", [range(40), pytest.param(range(40, 100), marks=pytest.mark.trials)])
def test_one_sweep_finds_it_among_other_robots_and_again_after_being_carried(seeds):
    for sweeps in zip(*map(put_down_twice, seeds), strict=True):
        assert mean(seconds_to_find(errors) is not None for errors in sweeps if errors) >= 0.85


def test_it_starts_afresh_after_a_fall(located):
    located.robot.knock_over()
    located.truth.robot = Pose(-2.2, 0.3, 0.9)
    assert located.play(12, lambda: not located.world.senses.fallen)
    assert located.world.location is None
    assert sweep(located)[-1].position < 0.1


def test_the_goals_colour_exposes_a_move_to_the_mirrored_place(located):
    located.robot.put(Pose(2.4, 0.0, 3.1416))
    assert sweep(located)[-1].position < 0.1


def test_it_stops_being_sure_when_carried_to_where_it_sees_no_goal(located):
    located.robot.put(Pose(0.4, 1.2, 1.57))
    located.runtime.supervisor.stop("the head stays still")
    assert all(error is None or error.confidence < 0.3 for error in watch(located, 4)[45:])


def test_a_push_is_corrected(located):
    located.truth.robot = Pose(-2.2, 0.15, 0.2)
    assert not error_of(located).is_near
    assert watch(located, 3)[-1].position < 0.1
