"""The ball's memory and velocity, and other robots, from sightings made by geometry and from pixels."""

from math import dist, hypot, pi
from random import Random

import msgpack
import pytest

from tests.support.pitch import Pitch
from touchline.runtime.bridge import Camera, Senses
from touchline.runtime.field import Field
from touchline.runtime.geometry import Pose
from touchline.runtime.skills.looking import LookAround
from touchline.runtime.vision import Ball, Robot, Sight
from touchline.runtime.world import World
from touchline.tools.simulator import SimulatedRobot
from touchline.tools.simulator.bodies import MODELS

SPL = Field.named("spl")
AHEAD = Camera(0.0, 0.0, 0.45, 0.0, 0.3, 0.0, 1.06, 0.83)
NOTHING = memoryview(b"").cast("f")


class Watcher:
    """A world whose sightings are off by 3% in range and 1% across."""

    def __init__(self, seed=0):
        self.world, self.random, self.now = World(MODELS["nao"].body, field=SPL), Random(seed), 0.0

    def show(self, ball=None, robots=(), odometry=Pose(), camera=AHEAD):  # noqa: B008
        def seen(point):
            (x, y), far, aside = (
                odometry.to_local(point),
                self.random.gauss(1, 0.03),
                self.random.gauss(0, 0.01),
            )
            return x * far - y * aside, y * far + x * aside

        self.now += 1 / 30
        others = tuple(Robot(0, 0, 0, seen(point), 0, jersey) for point, jersey in robots)
        sight = Sight(ball and Ball(0, 0, 0, seen(ball), 0), (), NOTHING, NOTHING, NOTHING, others)
        self.world.update(self.now, Senses(None, camera, odometry), sight)

    def anywhere(self):
        return self.random.uniform(0.3, 4), self.random.uniform(-2, 2)


@pytest.mark.parametrize("seed", range(5))
def test_the_ball_stays_put_through_missed_frames_and_false_balls(seed):
    watcher, wrong, moving = Watcher(seed), 0, 0
    for _ in range(5):
        watcher.show((2.0, 0.3))
    for tick in range(900):
        draw = watcher.random.random()
        flicker = (0.8, -0.3) if tick % 100 < 4 else None  # a foot, for a few frames on end
        watcher.show(flicker or ((2.0, 0.3) if draw < 0.4 else watcher.anywhere() if draw < 0.5 else None))
        wrong += dist(watcher.world.ball.point, (2.0, 0.3)) > 0.7
        moving += hypot(*watcher.world.ball_velocity) > 0
    assert wrong < 9
    assert moving < 18


def test_a_ball_that_is_gone_is_forgotten_and_found_elsewhere():
    watcher = Watcher()
    for ball in [(1.5, 0.0)] * 10 + [(3.0, 1.0), None] * 25:
        watcher.show(ball)
    assert dist(watcher.world.ball.point, (3.0, 1.0)) < 0.3


@pytest.mark.parametrize("velocity", [(-1.5, 0.3), (0.0, 0.5), (1.0, -1.0)])
def test_a_rolling_balls_velocity_is_over_the_ground_along_the_robots_axes(velocity):
    watcher = Watcher()
    for tick in range(25):
        odometry, seconds = Pose(0.2 * tick / 30, 0.0, pi / 2), tick / 30
        ball = 2.0 + velocity[0] * seconds, velocity[1] * seconds
        watcher.show(None if tick % 3 == 2 else ball, odometry=odometry)
    assert dist(watcher.world.ball_velocity, (velocity[1], -velocity[0])) < 0.25


def test_a_fast_ball_is_followed_across_a_gap():
    watcher = Watcher()
    for tick in range(22):
        watcher.show(None if 10 < tick < 21 else (0.8, 2 * tick / 30 - 0.7))
    assert watcher.world.ball.age == 0


def test_robots_are_kept_apart_with_their_jerseys_and_carried_by_odometry():
    watcher = Watcher()
    robots = [((1.5, 0.4), "red"), ((1.7, -0.3), "blue"), ((3.0, 0.0), None)]
    for tick in range(60):
        shown = [each for each in robots if watcher.random.random() < 0.6]
        if tick % 10 == 5:
            shown = [((1.5, 0.4), "blue"), (watcher.anywhere(), "red")]
        watcher.show(robots=shown)
    turned = Pose(0.5, 0.0, pi)
    for _ in range(30):
        watcher.show(odometry=turned)
    found = watcher.world.robots
    assert [each.jersey for each in found] == ["red", "blue", None]
    for each, (point, _) in zip(found, robots, strict=True):
        assert dist(turned.to_outer(each.position), point) < 0.15
        assert 0.99 < each.age < 1.3

    other = World(watcher.world.body, field=SPL)
    other.senses = watcher.world.senses
    other.load(msgpack.unpackb(msgpack.packb(watcher.world.save())))
    assert other.robots == found


@pytest.mark.parametrize(("camera", "seconds"), [(AHEAD, 0.6), (AHEAD._replace(yaw=2.0), 6.1)])
def test_a_robot_is_forgotten_soon_if_it_is_missed_and_later_if_it_is_out_of_view(camera, seconds):
    watcher = Watcher()
    for _ in range(5):
        watcher.show(robots=[((1.5, 0.0), "red")])
    counts = []
    for _ in range(round(30 * seconds)):
        watcher.show(camera=camera)
        counts.append(len(watcher.world.robots))
    assert (counts[-8], counts[-1]) == (1, 0)


def test_the_status_has_a_robot_and_a_rolling_ball_from_pixels():
    pitch = Pitch(field=SPL)
    pitch.robot.put(Pose(-2.5, 0.0, 0.0))
    SimulatedRobot(pitch.clock, beside=pitch.robot, jersey="red").put(Pose(-1.0, 0.5, pi))
    pitch.start(LookAround())
    pitch.play(6)
    ((x, y, _, jersey),) = pitch.runtime.telemetry.status()["robots"]
    assert (dist((x, y), (1.5, 0.5)) < 0.25, jersey) == (True, "red")

    pitch.runtime.supervisor.stop("the head stays still")
    pitch.robot.put(pitch.robot.pose)
    pitch.truth.place_ball((-1.3, -0.2))
    pitch.play(1.5)
    assert pitch.world.ball_velocity == (0, 0)
    pitch.truth.kick_ball("pass", pi, 1.0)
    pitch.play(0.6)
    assert dist(pitch.runtime.telemetry.status()["ball_velocity"], (-pitch.truth.ball_speed, 0)) < 0.2
