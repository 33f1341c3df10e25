"""Searching for a target, and sweeping the head to measure the free space."""

from math import atan2, copysign, hypot, pi, tau

from touchline.ext.free_space import Sweep
from touchline.runtime.bridge import Motion
from touchline.runtime.fan import MAX_DISTANCE, SLOTS, Fan, slot_at
from touchline.runtime.geometry import wrap_angle
from touchline.runtime.skills.head import ARRIVED, FAR_PITCH, GLANCE_TIME, NEAR_PITCH, has_arrived
from touchline.runtime.skills.skill import Skill, Status, Target
from touchline.runtime.skills.walking import LOOK_AHEAD, walk_towards
from touchline.runtime.world import World

SEARCH_LOOKS = [
    (0.0, FAR_PITCH),
    (1.5, FAR_PITCH),
    (1.0, 0.8),
    (0.0, NEAR_PITCH),
    (-1.0, 0.8),
    (-1.0, FAR_PITCH),
]
STROLL_TIME = 8.0  # s
SWEEP_YAW = 1.3  # rad


class Search(Skill):
    """Turn and look around until the target is known. After each full turn, walk to a new viewpoint."""

    def __init__(self, target: Target) -> None:
        self._target = target

    def enter(self, world: World) -> None:
        last = world.last_ball
        self._side = copysign(1.0, last[1]) if last else 1.0
        self._started = self._glance_started = world.now
        self._glance = 0

    def step(self, world: World, motion: Motion) -> Status:
        if self._target(world) is not None:
            return Status.DONE
        yaw, pitch = SEARCH_LOOKS[self._glance % len(SEARCH_LOOKS)]
        motion.look = yaw * self._side, pitch
        if has_arrived(world.senses.camera, motion.look) or world.now - self._glance_started > GLANCE_TIME:
            self._glance, self._glance_started = self._glance + 1, world.now
        turn_time = tau / world.body.max_turn
        if (world.now - self._started) % (turn_time + STROLL_TIME) < turn_time:
            motion.turn = self._side * world.body.max_turn
        else:
            motion.look = 0.0, 2 * FAR_PITCH  # it must see where it walks
            x, y = world.last_ball or (1.0, 0.0)
            walk_towards(world, motion, atan2(y, x) if hypot(x, y) > 0.3 else 0.0, LOOK_AHEAD)
        return Status.RUNNING


class LookAround(Skill):
    """Stand, and sweep the head from side to side for as long as it runs. That finds the robot's location."""

    state = "looking around"

    def enter(self, world: World) -> None:
        self._yaw = copysign(min(SWEEP_YAW, world.body.max_look_yaw), world.senses.camera.yaw)
        self._leg_started = world.now

    def step(self, world: World, motion: Motion) -> Status:
        motion.look = self._yaw, FAR_PITCH
        if has_arrived(world.senses.camera, motion.look) or world.now - self._leg_started > 2 * GLANCE_TIME:
            self._yaw, self._leg_started = -self._yaw, world.now
        return Status.RUNNING


class Scan(Skill):
    """Stand, sweep the head over the half circle ahead, and set `world.fan`. Fails if no goal is known."""

    def enter(self, world: World) -> None:
        camera = world.senses.camera
        reach = min(pi / 2 - 0.4 * camera.horizontal_view, world.body.max_look_yaw)
        self._ends = [copysign(reach, camera.yaw), -copysign(reach, camera.yaw)]
        self._leg_started = world.now
        self._origin = world.senses.odometry
        self._sweep = Sweep()

    def step(self, world: World, motion: Motion) -> Status:
        camera, odometry = world.senses.camera, world.senses.odometry
        if world.sight is not None and abs(camera.pitch - FAR_PITCH) < 2 * ARRIVED:
            turned = odometry.heading - self._origin.heading
            self._sweep.add(world.sight.boundary, *self._origin.to_local((odometry.x, odometry.y)), turned)
        if self._ends:
            motion.look = self._ends[0], FAR_PITCH
            if has_arrived(camera, motion.look) or world.now - self._leg_started > 2 * GLANCE_TIME:
                del self._ends[0]
                self._leg_started = world.now
            return Status.RUNNING
        if (goal := world.goal) is None:
            return Status.FAILED
        slots = (None if slot is None else round(min(slot, MAX_DISTANCE), 3) for slot in self._sweep.slots())
        # Measured from the goal's centre, so that a goal behind the robot does not span the front.
        edges = [goal.bearing + wrap_angle(atan2(y, x) - goal.bearing) for x, y in world.goal_posts]
        right, left = slot_at(min(edges)), slot_at(max(edges))
        world.fan = Fan(tuple(slots), slot_at(goal.bearing), tuple(right <= i <= left for i in range(SLOTS)))
        return Status.DONE
