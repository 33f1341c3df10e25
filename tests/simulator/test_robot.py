from math import atan2, degrees, dist, pi
from statistics import mean, stdev

import pytest

from touchline.runtime.bridge import Foot, Kick, Motion, Posture
from touchline.runtime.clock import SteppedClock
from touchline.runtime.errors import TouchlineError
from touchline.runtime.geometry import Pose
from touchline.tools.simulator import Outcome, Rules, SimulatedRobot
from touchline.tools.simulator.challenge import score


class Rig:
    def __init__(self, layout="open", **options):
        self.clock = SteppedClock()
        self.robot = SimulatedRobot(self.clock, layout=layout, width=32, height=24, **options)
        self.truth = self.robot.truth

    def hold(self, seconds, **motion):
        self.robot.act(Motion(**motion))
        self.clock.wait_needed(self.clock.now() + seconds)
        return self.robot.sense()

    def kick_from(self, pose, kick=Kick.SHOT):
        self.truth.robot = pose
        self.truth.place_ball(pose.to_outer(self.robot.body.kick_spot))
        return self.hold(5, kick=kick)


def test_a_seed_fixes_pixels_blockers_and_kicks():
    def play(seed):
        rig = Rig("unseen", seed=seed)
        return bytes(rig.kick_from(Pose(-2, 0, 0), Kick.DRIBBLE).frame), rig.truth.blockers, rig.truth.ball

    assert play(4) == play(4)
    assert all(first != second for first, second in zip(play(4), play(5), strict=True))


@pytest.mark.parametrize(("body", "speed"), [("nao", 0.12), ("darwin", 0.24)])
def test_walking_and_the_head_keep_to_their_speeds(body, speed):
    rig = Rig(body=body)
    assert rig.hold(0.5, forward=9, sideways=9, look=(1.5, 0.3)).camera.yaw == pytest.approx(0.75)
    rig.hold(1, turn=-9)
    assert rig.truth.robot == pytest.approx((-2.4 + speed / 2, 0.025, -0.35))


def test_odometry_is_off_by_a_tenth():
    turns = [Rig(seed=seed).hold(1, turn=0.3).odometry.heading / 0.3 for seed in range(40)]
    assert (mean(turns), stdev(turns)) == pytest.approx((1, 0.1), abs=0.035)


def test_a_dribble_has_its_length_and_spread():
    rig, lengths, angles = Rig(), [], []
    for _ in range(200):
        rig.kick_from(Pose(-0.17, -0.05, 0), Kick.DRIBBLE)
        lengths.append(dist(rig.truth.ball, (0, 0)))
        angles.append(degrees(atan2(rig.truth.ball[1], rig.truth.ball[0])))
    assert (mean(lengths), stdev(lengths)) == pytest.approx((1, 0.2), abs=0.04)
    assert (mean(angles), stdev(angles)) == pytest.approx((0, 8), abs=1.5)


def test_a_kick_takes_three_seconds_and_needs_the_ball_at_that_foot():
    rig = Rig()
    rig.truth.robot = Pose(-1.67, -0.05, 0)
    assert rig.hold(2.9, kick=Kick.SHOT, foot=Foot.RIGHT).busy
    assert not rig.hold(0.1, forward=0.1).busy
    assert (rig.truth.ball, rig.truth.robot.x) == ((-1.5, 0), -1.67)


@pytest.mark.parametrize(
    ("pose", "outcome"),
    [(Pose(2, 0, 0), Outcome.GOAL), (Pose(-2, 0, pi), Outcome.OWN_GOAL), (Pose(2, 1.5, 0), Outcome.OUT)],
)
def test_the_first_outcome_stands_and_the_ball_comes_back(pose, outcome):
    rig = Rig()
    rig.kick_from(pose)
    rig.hold(200)
    assert (rig.truth.outcome, rig.truth.ball) == (outcome, (-1.5, 0))
    assert score(rig.truth) == pytest.approx(2 if outcome is Outcome.GOAL else 180, abs=0.3)


def test_time_runs_out():
    rig = Rig()
    rig.hold(181)
    assert (rig.truth.outcome, score(rig.truth)) == (Outcome.TIMEOUT, 180)


def test_the_feet_push_the_ball_and_touching_a_blocker_returns_it():
    rig = Rig("2")
    rig.hold(10, forward=0.12)
    assert rig.truth.ball == pytest.approx((-1.0675, 0))
    rig.kick_from(Pose(-0.7, -0.05, 0))
    assert rig.truth.ball == (-1.5, 0)
    assert [leg.cause for leg in rig.truth.path] == ["push", "shot", "return"]
    rig.truth.place_ball((2, 0))
    rig.hold(6, forward=0.12)
    assert (rig.truth.ball, [leg.cause for leg in rig.truth.path].count("return")) == ((-1.5, 0), 2)
    assert dist(rig.truth.robot[:2], (0, 0)) == pytest.approx(0.29)


def test_a_fallen_or_sitting_robot_stays_put_until_it_is_up():
    rig = Rig()
    rig.robot.knock_over()
    assert rig.hold(10, forward=0.1).fallen
    assert rig.hold(1, posture=Posture.GET_UP)[3:5] == (True, True)
    assert rig.hold(6)[3:5] == (False, False)
    assert rig.hold(1, posture=Posture.SIT).busy
    rig.hold(2)
    rig.hold(2, forward=0.1, posture=Posture.HOLD)
    assert rig.truth.robot.x == -2.4


@pytest.mark.parametrize("option", [{"body": "pepper"}, {"layout": 4}, {"seed": "x"}, {"width": 321}])
def test_bad_options_are_named(option):
    with pytest.raises(TouchlineError, match=next(iter(option))):
        SimulatedRobot(SteppedClock(), **option)


def test_without_rules_the_ball_stops_at_a_blocker_and_rolls_off_the_field():
    rig = Rig("2")
    rig.truth.rules = Rules()
    rig.truth.kick_ball("shot", 0.0, 3.0)
    rig.hold(5)
    assert rig.truth.ball == pytest.approx((-0.18, 0), abs=0.04)
    rig.truth.kick_ball("shot", 1.5708, 3.0)
    rig.hold(200)
    assert (rig.truth.ball[1], rig.truth.outcome) == (pytest.approx(3, abs=0.1), None)
