"""The rough world has the figures that docs/simulator.md gives."""

from math import dist, pi
from statistics import mean, stdev

import pytest

from tests.simulator.test_robot import Rig
from touchline.runtime.bridge import Kick, Posture
from touchline.runtime.clock import SteppedClock
from touchline.runtime.errors import TouchlineError
from touchline.runtime.geometry import Pose
from touchline.tools.simulator import Air, Outcome, Rules, SimulatedRobot


class Notes(Rules):
    def __init__(self):
        self.touches, self.collisions = [], []

    def ball_touched(self, truth, touch):
        self.touches.append(touch[:2])

    def robots_collided(self, truth, walker, other):
        self.collisions.append((walker, other))


def pair(**options):
    rig = Rig(**options)
    rig.truth.rules = Notes()
    return rig, SimulatedRobot(rig.clock, beside=rig.robot, width=16, height=16, attacked="blue")


def test_a_delay_alone_postpones_the_start_the_stop_and_the_kick():
    rig = Rig(delay=0.6)
    assert rig.hold(0.59, forward=0.1).odometry == Pose()
    rig.hold(0.41, forward=0.1)
    assert rig.truth.robot.x == pytest.approx(-2.36)
    assert rig.hold(3.5, kick=Kick.SHOT).busy
    assert not rig.hold(0.2).busy
    assert rig.truth.robot.x == pytest.approx(-2.3)


@pytest.mark.parametrize(("body", "delay"), [("nao", 0.6), ("darwin", 0.3)])
def test_each_robot_has_a_delay_of_its_own(body, delay):
    rigs = [Rig(body=body, rough=True, seed=seed) for seed in range(40)]
    for rig in rigs:
        rig.hold(1, turn=0.1)
    shares = [(1 - rig.truth.robot.heading / 0.1) / delay for rig in rigs if not rig.robot.fallen]
    assert 0.7 <= min(shares) < 0.8 < 1.2 < max(shares) <= 1.3


def test_odometry_slips_anew_each_second_and_a_walker_falls_every_five_minutes():
    rig, turns, falls = Rig(rough=True, delay=0), [], 0
    for _ in range(6000):
        before, senses = rig.robot.sense().odometry.heading, rig.hold(1, turn=0.3)
        if senses.fallen:
            falls += 1
            assert rig.hold(5.9, posture=Posture.GET_UP).fallen
            assert not rig.hold(0.1).fallen
        else:
            turns.append((senses.odometry.heading - before) % (2 * pi) / 0.3)
    assert stdev(turns) == pytest.approx(0.05, abs=0.01)
    assert 12 <= falls <= 30


def test_the_camera_shakes_only_while_walking():
    rig = Rig(rough=True, delay=0)
    errors = [rig.hold(0.03, forward=speed).camera[3:6] for speed in [0.0] * 10 + [0.01] * 300]
    assert len(set(errors[:10])) == 1
    assert [stdev(axis) for axis in zip(*errors[10:], strict=True)] == pytest.approx([pi / 180] * 3, rel=0.15)


def test_a_tenth_of_the_kicks_graze():
    rig, lengths = Rig(rough=True), []
    rig.truth.rules = Rules()
    for _ in range(300):
        rig.kick_from(Pose(-0.17, -0.05, 0), Kick.PASS)
        lengths.append(dist(rig.truth.ball, (0, 0)))
    grazes = [length for length in lengths if length < 1.1]
    assert (len(grazes) / 300, mean(grazes)) == pytest.approx((0.1, 2.5 / 4), abs=0.05)


@pytest.mark.parametrize(("off", "least", "most"), [(0.024, 30, 30), (0.035, 8, 22), (0.046, 0, 0)])
def test_the_kick_spot_is_a_centimetre_off(off, least, most):
    rigs = [Rig(rough=True, seed=seed) for seed in range(30)]
    for rig in rigs:
        rig.truth.robot = Pose(-1.67 - off, -0.05, 0)
        rig.hold(2, kick=Kick.DRIBBLE)
    assert least <= sum(bool(rig.truth.path) for rig in rigs) <= most


def test_a_pushed_ball_rolls_on_and_rebounds_from_a_robot():
    rig, other = pair(rough=True, delay=0)
    rig.truth.robot = Pose(-1.64, 0, 0)
    rig.hold(0.2, forward=0.1)
    rig.hold(3)
    assert rig.truth.ball == pytest.approx((-1.2, 0), abs=0.01)
    other.put(Pose(-0.9, 0, pi))
    rig.truth.kick_ball("dribble", 0.0, 1.0)
    rig.hold(3)
    assert rig.truth.ball == pytest.approx((-1.24, 0), abs=0.03)
    assert rig.truth.rules.touches == [(0, "push"), (0, "dribble"), (1, "rebound")]
    assert rig.truth.last_touch.player == 1


@pytest.mark.parametrize(("rough", "least", "most"), [(False, 0, 0), (True, 15, 35)])
def test_a_collision_is_told_once_and_a_quarter_end_in_a_fall(rough, least, most):
    (rig, other), falls = pair(rough=rough, delay=0), []
    for _ in range(100):
        rig.robot.put(Pose(0, 0, 0))
        other.put(Pose(0.4, 0, pi))
        rig.hold(2, forward=0.1)
        falls += [robot for robot in (rig.robot, other) if robot.sense().fallen]
    assert rig.truth.rules.collisions == [(0, 1)] * len(rig.truth.rules.collisions)
    assert 97 <= len(rig.truth.rules.collisions) <= 100  # it may fall on its way
    assert least <= len(falls) <= most
    assert len(set(falls)) == 2 * rough


def test_robots_that_are_carried_off_stand_apart_until_they_are_put_back():
    rig, other = pair()
    other.put(Pose(-2.4, 1, 0))
    other.carry_off()
    rig.robot.carry_off()
    rig.hold(2, forward=0.1)
    assert (*other.pose[:2], *rig.robot.pose[:2]) == pytest.approx((-2.4, 2.4, -2.0, 2.4), abs=0.41)
    assert (rig.robot.pose.y, dist(other.pose[:2], rig.robot.pose[:2]) > 0.39) == (2.4, True)
    rig.robot.put(Pose(0, 0, 0))
    rig.hold(1, forward=0.1)
    assert rig.robot.pose.x == pytest.approx(0.1)


def test_one_sides_goal_is_the_others_own_goal():
    rig = Rig()
    opponent = SimulatedRobot(rig.clock, beside=rig.robot, attacked="blue")
    assert opponent.pose.x > 0
    rig.kick_from(Pose(2, 0, 0))
    assert (rig.robot.outcome, opponent.outcome) == (Outcome.GOAL, Outcome.OWN_GOAL)


def test_the_rough_air_loses_a_tenth_and_delays_the_rest():
    air, clock, delays = Air.rough(), SteppedClock(), []
    sender, listener = air.radio(1, clock), air.radio(2, clock)
    listener.listen(b"team\n", [1])
    for _ in range(900):
        sender.send(b"team\n")
    for millisecond in range(300):
        clock.wait_needed(millisecond / 1000)
        while listener.receive():
            delays.append(millisecond)
    assert (len(delays), mean(delays)) == pytest.approx((810, 105), rel=0.06)
    assert 10 <= min(delays) < 15 < 195 < max(delays) <= 200


@pytest.mark.parametrize(
    "option", [{"rough": "yes"}, {"delay": -1}, {"delay": float("nan")}, {"delay": "1"}, {"attacked": "red"}]
)
def test_bad_options_are_named(option):
    with pytest.raises(TouchlineError, match=next(iter(option))):
        SimulatedRobot(SteppedClock(), **option)
