"""Measuring the walk's delay, and walking and kicking in spite of it."""

from math import atan2, dist, pi
from random import Random

import numpy as np
import pytest

from tests.support.pitch import Pitch
from touchline.ext.walk_delay import WalkDelay
from touchline.runtime import skills
from touchline.runtime.automata.built_ins import make_repertoire
from touchline.runtime.bridge import Kick
from touchline.runtime.geometry import Pose, wrap_angle
from touchline.runtime.skills import Approach, KickBall, LineUp, Scan, Search

TOPS, TICK = (0.12, 0.05, 0.35), 1 / 30


def wander(seed, late, scale=1.0, ticks=450):
    """Random orders, and the poses of a walk that obeys them `late` ticks late."""
    random, orders, poses = Random(seed), [], [Pose(1.0, -2.0, 3.0)]
    while len(orders) < ticks:
        orders += [[random.uniform(-top, top) for top in TOPS]] * random.randint(3, 40)
    orders = orders[:ticks]
    for speeds in [(0, 0, 0)] * late + orders:
        (x, y, heading), (forward, sideways, turn) = poses[-1], scale * TICK * np.array(speeds)
        place = Pose(x, y, heading + turn / 2).to_outer((forward, sideways))
        poses.append(Pose(*place, wrap_angle(heading + turn)))
    return orders, poses


def follow(delay, orders, poses, start=0.0):
    for tick, speeds in enumerate(orders):
        delay.update(start + tick * TICK, poses[tick], True)
        delay.order(*speeds)
    delay.update(start + len(orders) * TICK, poses[len(orders)], True)
    return delay


@pytest.mark.parametrize("scale", [0.7, 1.0, 1.3])
@pytest.mark.parametrize("late", [0, 9, 18, 45])
def test_it_finds_the_delay_and_where_the_walk_will_end(late, scale):
    orders, poses = wander(late, late, scale)
    delay, present = follow(WalkDelay(*TOPS), orders, poses), poses[len(orders)]
    assert delay.seconds == pytest.approx(late * TICK, abs=0.01)
    assert delay.ahead()[:2] == pytest.approx(present.to_local(poses[-1][:2]), abs=0.005)
    assert delay.ahead()[2] == pytest.approx(wrap_angle(poses[-1].heading - present.heading), abs=0.02)


def test_it_follows_a_change_of_gait_and_outlasts_standing_and_a_jump():
    delay = follow(WalkDelay(*TOPS), *wander(1, 6))
    follow(delay, *wander(2, 24, ticks=1500), start=15.0)  # its odometry starts elsewhere
    follow(delay, [(0, 0, 0)] * 9000, [Pose()] * 9001, start=70.0)
    assert (delay.seconds, delay.ahead()) == (pytest.approx(0.8), (0, 0, 0))


def test_orders_to_a_robot_that_kicks_or_lies_are_void():
    orders, poses = wander(3, 18)
    delay = follow(WalkDelay(*TOPS), orders, poses)
    delay.update(15.03, poses[451], False)
    assert (delay.seconds, delay.ahead()) == (pytest.approx(0.6), (0, 0, 0))


def test_a_robot_without_odometry_predicts_next_to_nothing():
    delay = follow(WalkDelay(*TOPS), [(0.12, 0, 0)] * 900, [Pose()] * 901)
    assert delay.ahead()[0] < 0.01


@pytest.mark.parametrize("delay", [0.3, 0.8, 1.5])
def test_a_late_robot_lines_up_without_touching_the_ball_and_kicks(delay):
    pitch = Pitch(seed=3, delay=delay)
    pitch.truth.place_ball((0.5, 0.5))
    pitch.truth.robot = Pose(*Pose(0.5, 0.5, 0.9).to_outer((-0.7, 0)), 0.9)
    for skill in (Search(skills.ball), Approach(skills.ball), Scan()):
        assert pitch.finish(skill)
    assert pitch.finish(LineUp(skills.goal), seconds=12)
    assert pitch.truth.ball == (0.5, 0.5)
    assert pitch.finish(KickBall(Kick.DRIBBLE))
    assert abs(wrap_angle(pitch.truth.robot.heading - atan2(-0.5, 2.5))) < pi / 45
    assert pitch.truth.ball[0] > 0.9


def test_automata_can_read_where_the_ball_will_be():
    pitch = Pitch(delay=1.0)
    features = make_repertoire(pitch.corrections).features
    assert pitch.finish(Search(skills.ball))
    pitch.start(Approach(skills.ball))
    pitch.play(3)
    soon = features["distance soon"].function(pitch.world, pitch.world.ball)
    assert features["walk delay"].function(pitch.world) == pytest.approx(1.0)
    assert pitch.world.ball.distance - soon > 0.1
    pitch.runtime.supervisor.stop("enough")
    pitch.play(2)
    assert dist(pitch.truth.robot[:2], pitch.truth.ball) == pytest.approx(soon, abs=0.03)
