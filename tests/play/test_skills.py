"""Skills and the dribbler in the simulator, from pixels."""

from math import atan2, dist, pi

import pytest

from tests.automata.hierarchies import always
from tests.support.pitch import Pitch
from touchline.runtime import skills
from touchline.runtime.automata.behaviour import TaughtBehaviour
from touchline.runtime.automata.built_ins import make_repertoire
from touchline.runtime.automata.bundle import pack_bundle
from touchline.runtime.automata.program import Program
from touchline.runtime.bridge import Kick
from touchline.runtime.corrections import Correction
from touchline.runtime.dribbling import Dribbler
from touchline.runtime.geometry import Pose, wrap_angle
from touchline.runtime.skills import Approach, KickBall, LineUp, Scan, Search
from touchline.runtime.skills.kicking import between_the_posts


def test_a_sweep_measures_blockers_and_the_carpet_and_flags_the_goal():
    pitch = Pitch("2")
    pitch.truth.robot = Pose(-1.75, 0, 0)
    assert pitch.finish(Scan())
    slots, goal_slot, flags = pitch.world.fan
    assert slots[7] == pytest.approx(1.6, rel=0.1)
    assert (slots[0], slots[14]) == pytest.approx((2.7, 2.7), rel=0.1)
    assert goal_slot == 7
    assert [slot for slot, flag in enumerate(flags) if flag] == [6, 7, 8]


def test_what_the_head_cannot_reach_is_unknown():
    pitch = Pitch()
    pitch.world.body = pitch.world.body._replace(max_look_yaw=0.4)
    assert pitch.finish(Scan())
    assert [slot is None for slot in pitch.world.fan.slots[::7]] == [True, False, True]


def test_a_goal_behind_is_remembered_through_odometry():
    pitch = Pitch()
    assert pitch.finish(Search(skills.goal))
    pitch.play(1)
    assert pitch.finish(Approach(skills.spot(pitch.world, (-0.5, 0.5))))
    assert pitch.finish(Scan())
    assert pitch.world.fan.goal_slot == -1
    assert not any(pitch.world.fan.goal_flags)
    assert pitch.world.goal.age > 3


@pytest.mark.parametrize("ball", [(-2.9, 0.1), (-2.25, 0.0), (0.5, -1.8)])
def test_the_search_finds_a_ball_behind_at_the_feet_and_far_off(ball):
    pitch = Pitch()
    pitch.truth.place_ball(ball)
    assert pitch.finish(Search(skills.ball), seconds=20)
    assert dist(pitch.truth.robot.to_outer(pitch.world.ball), ball) < 0.15 * pitch.world.ball.distance + 0.03


def test_the_approach_goes_round_a_blocker():
    pitch = Pitch()
    pitch.truth.blockers = [(-1.6, 0.2)]
    pitch.truth.place_ball((-0.6, 0.0))
    assert pitch.finish(Search(skills.ball))
    assert pitch.finish(Approach(skills.ball))
    assert "return" not in [leg.cause for leg in pitch.truth.path]
    assert dist(pitch.truth.robot[:2], pitch.truth.ball) < 0.3


@pytest.mark.parametrize("heading", [-1.3, -0.4, 0.0, 0.9])
def test_lining_up_aims_within_three_degrees_without_touching_the_ball(heading):
    pitch = Pitch(seed=3)
    pitch.truth.place_ball((0.5, 0.5))
    pitch.truth.robot = Pose(*Pose(0.5, 0.5, heading).to_outer((-0.7, 0)), heading)
    for skill in (Search(skills.ball), Approach(skills.ball), Scan(), LineUp(skills.goal)):
        assert pitch.finish(skill)
    assert pitch.truth.ball == (0.5, 0.5)
    assert abs(wrap_angle(pitch.truth.robot.heading - atan2(-0.5, 2.5))) < pi / 60
    assert pitch.finish(KickBall(Kick.DRIBBLE))
    assert pitch.truth.ball[0] > 0.9


def test_the_dribbler_searches_again_when_the_ball_is_taken_away():
    pitch = Pitch()
    dribbler = Dribbler(pitch.corrections)
    pitch.start(dribbler)
    assert pitch.play(30, lambda: dribbler.state == "line up")
    pitch.truth.place_ball((-1.0, 1.5))
    assert pitch.play(5, lambda: dribbler.state == "search")
    assert pitch.play(60, lambda: pitch.truth.path)


@pytest.mark.parametrize("body", ["nao", "darwin"])
def test_the_dribbler_gets_up_and_plays_on(body):
    pitch = Pitch(body=body)
    pitch.start(Dribbler(pitch.corrections))
    pitch.play(2)
    pitch.robot.knock_over()
    assert pitch.play(40, lambda: pitch.truth.path)
    assert pitch.truth.path[0].cause == "shot"


def test_a_correction_turns_a_dribble_into_a_shot_on_another_seed():
    def first_kick(seed, taught):
        pitch = Pitch("1", seed)
        pitch.corrections.apply(taught)
        pitch.start(Dribbler(pitch.corrections))
        assert pitch.play(30, lambda: pitch.truth.path)
        return pitch.truth.path[0].cause, pitch.corrections.recent[0]

    kick, decision = first_kick(0, [])
    assert (kick, decision.source) == ("dribble", "controller")
    kick, decision = first_kick(1, [Correction("action", "shoot", *decision.fan[:2], id=9)])
    assert (kick, decision.source, decision.correction) == ("shot", "correction", 9)


def test_the_robot_stands_while_a_coach_may_overrule():
    pitch = Pitch("1")
    pitch.corrections.attend(wait=20, lease=100)
    pitch.start(Dribbler(pitch.corrections))
    assert pitch.play(20, lambda: pitch.corrections.pending)
    pose = pitch.truth.robot
    pitch.play(15)
    assert pitch.truth.robot == pose
    pitch.corrections.pending.overrule("shoot")
    assert pitch.play(10, lambda: pitch.truth.path)
    assert pitch.truth.path[0].cause == "shot"


def test_the_dribbler_as_a_state_takes_corrections_while_it_runs():
    pitch = Pitch("1")
    bundle = pack_bundle("play", [always("play", "dribbler")])
    pitch.corrections.attend(wait=20, lease=100)
    pitch.start(TaughtBehaviour(Program(bundle, make_repertoire(pitch.corrections))))
    assert pitch.play(20, lambda: pitch.corrections.pending)
    pitch.corrections.apply([Correction("direction", 2, *pitch.world.fan[:2], id=4)])
    pitch.corrections.release()
    assert pitch.play(1, lambda: pitch.corrections.recent[-1].point == "direction")
    assert (pitch.corrections.recent[-1].choice, pitch.corrections.recent[-1].correction) == (2, 4)


@pytest.mark.parametrize("ball", [(2.97, 0.35), (3.01, -0.3), (2.6, 0.9)])
def test_a_shot_from_the_goal_line_or_a_sharp_angle_goes_between_the_posts(ball):
    pitch = Pitch()
    pitch.truth.robot = Pose(1.0, 0.0, 0.0)
    pitch.truth.place_ball(ball)
    assert pitch.finish(Scan())
    assert pitch.finish(Search(skills.ball))
    assert pitch.finish(Approach(skills.ball))
    assert pitch.finish(LineUp(between_the_posts))
    assert pitch.finish(KickBall(Kick.SHOT))
    assert pitch.truth.outcome == "goal"
    assert len(pitch.truth.path) == 1  # it touched no post
