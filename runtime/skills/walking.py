"""Walking up to things without touching others."""

from math import atan2, cos, inf, sin

from touchline.runtime.bridge import Body, Motion
from touchline.runtime.geometry import Point, wrap_angle
from touchline.runtime.skills.head import look_at
from touchline.runtime.skills.skill import Skill, Status, Target
from touchline.runtime.world import World

LOOK_AHEAD = 0.8  # m
HALF_WIDTH = 0.21  # m: the robot's shoulders, and a margin
QUICKEST_GAIN = 3.0  # 1/s
# Gain times delay. A late gait also takes its orders only once a step, which no prediction can follow.
PATIENT_GAIN = 0.9
REACH = 0.25  # m from the target at which the robot has arrived
NEARLY, NEARLY_TIME = 0.35, 3.0  # m that will do after these s, since another robot may be in the way
GIVE_WAY_TIME = 5.0  # s
LONGEST_SMALL_FOOT = 0.2  # m to the kick spot, up to which the lengths above hold as they are


def size_of(body: Body) -> float:
    """How many times as far from the ball as a small robot this one must keep."""
    return max(1.0, body.kick_spot[0] / LONGEST_SMALL_FOOT)


def steering_gain(world: World) -> float:
    """The speed to order for each unit of error, in 1/s. A robot that obeys late is steered more gently."""
    return PATIENT_GAIN / max(world.delay.seconds, PATIENT_GAIN / QUICKEST_GAIN)


def walk_towards(world: World, motion: Motion, point: Point, distance: float = LOOK_AHEAD) -> None:
    """Head for a point in the robot's frame, around whatever stands within `distance` metres."""
    x, y, heading = world.delay.ahead()
    bearing = atan2(point[1] - y, point[0] - x)
    free = world.obstacles.free_bearing(bearing, min(max(distance, 0.0), LOOK_AHEAD), HALF_WIDTH)
    if free is None:
        motion.forward = -world.body.max_sideways  # boxed in
        return
    free = wrap_angle(free - heading)
    motion.turn = steering_gain(world) * free
    ahead, left = cos(free), sin(free)
    if ahead > 0:
        # As fast along that direction as both limits allow.
        body = world.body
        speed = 1 / max(ahead / body.max_forward, abs(left) / body.max_sideways)
        motion.forward, motion.sideways = speed * ahead, speed * left


class GiveWay(Skill):
    """Step back from the ball and watch it, so that another robot can get by."""

    def enter(self, world: World) -> None:
        self._until = world.now + GIVE_WAY_TIME

    def step(self, world: World, motion: Motion) -> Status:
        if (ball := world.ball) is None:
            return Status.DONE
        motion.look = look_at(world.senses.camera, ball.point)
        if world.soon(ball).distance < 2 * REACH:
            motion.forward = -world.body.max_forward
        return Status.DONE if world.now > self._until or ball.distance > 3 * REACH else Status.RUNNING


class Approach(Skill):
    """Walk up to a target, watching it. Fails when the target is unknown."""

    def __init__(self, target: Target) -> None:
        self._target, self._enough_at, self._size = target, inf, 1.0

    def enter(self, world: World) -> None:
        self._enough_at, self._size = inf, size_of(world.body)

    def step(self, world: World, motion: Motion) -> Status:
        place = self._target(world)
        if place is None:
            return Status.FAILED
        motion.look = look_at(world.senses.camera, place.point)
        soon = world.soon(place)
        distance = soon.distance / self._size
        self._enough_at = inf if distance > NEARLY else min(self._enough_at, world.now + NEARLY_TIME)
        if distance > REACH and world.now < self._enough_at:
            walk_towards(world, motion, place.point, place.distance - REACH / 2)
        elif abs(soon.bearing) > 0.4:
            motion.turn = QUICKEST_GAIN * soon.bearing
        else:
            return Status.DONE
        return Status.RUNNING
