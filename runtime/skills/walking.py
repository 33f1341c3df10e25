"""Walking up to things without touching others."""

from math import cos, sin

from touchline.runtime.bridge import Motion
from touchline.runtime.skills.head import look_at
from touchline.runtime.skills.skill import Skill, Status, Target
from touchline.runtime.world import World

LOOK_AHEAD = 0.8  # m
HALF_WIDTH = 0.21  # m: the robot's shoulders, and a margin
TURN_GAIN = 3.0  # 1/s
REACH = 0.25  # m from the target at which the robot has arrived


def walk_towards(world: World, motion: Motion, bearing: float, distance: float) -> None:
    """Head for a direction, around whatever stands within `distance` metres."""
    free = world.obstacles.free_bearing(bearing, min(max(distance, 0.0), LOOK_AHEAD), HALF_WIDTH)
    if free is None:
        motion.forward = -world.body.max_sideways  # boxed in
        return
    motion.turn = TURN_GAIN * free
    ahead, left = cos(free), sin(free)
    if ahead > 0:
        # As fast along that direction as both limits allow.
        body = world.body
        speed = 1 / max(ahead / body.max_forward, abs(left) / body.max_sideways)
        motion.forward, motion.sideways = speed * ahead, speed * left


class Approach(Skill):
    """Walk up to a target, watching it. Fails when the target is unknown."""

    def __init__(self, target: Target) -> None:
        self._target = target

    def step(self, world: World, motion: Motion) -> Status:
        place = self._target(world)
        if place is None:
            return Status.FAILED
        motion.look = look_at(world.senses.camera, place.point)
        distance, bearing = place.distance, place.bearing
        if distance > REACH:
            walk_towards(world, motion, bearing, distance - REACH / 2)
        elif abs(bearing) > 0.4:
            motion.turn = TURN_GAIN * bearing
        else:
            return Status.DONE
        return Status.RUNNING
