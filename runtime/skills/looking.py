"""Searching for a target, and sweeping the head to measure the free space."""

from math import atan2, copysign, hypot, pi, tau

from touchline.ext.free_space import Sweep
from touchline.runtime.bridge import Motion
from touchline.runtime.fan import MAX_DISTANCE, SLOTS, Fan, slot_at, to_thousandths
from touchline.runtime.geometry import Point, Pose, wrap_angle
from touchline.runtime.skills.head import ARRIVED, FAR_PITCH, GLANCE_TIME, NEAR_PITCH, has_arrived
from touchline.runtime.skills.skill import Skill, Status, Target, sure_pose
from touchline.runtime.skills.walking import walk_towards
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
WALKING_LOOKS = [
    (0.0, FAR_PITCH),
    (0.0, 2 * FAR_PITCH),
    (0.7, FAR_PITCH),
    (-0.7, FAR_PITCH),
]  # and the way ahead
FAR_OFF = 1.5  # m from which a ball can be hard to see, such as beside a post
CLOSE_BY = 0.7  # m
SWEEP_YAW = 1.3  # rad


class Search(Skill):
    """Turn and look around until the target is known. After each full turn, walk to a new viewpoint.

    If the ball was last seen far off, it walks there first.
    """

    def __init__(self, target: Target) -> None:
        self._target = target

    def enter(self, world: World) -> None:
        last, pose = world.last_ball, sure_pose(world)
        self._side = copysign(1.0, last[1]) if last else 1.0
        self._started = self._glance_started = world.now
        self._glance = 0
        self._unvisited = last is not None  # the place where the ball was last seen
        self._hurries = last is not None and hypot(*last) > FAR_OFF
        # Odometry would lose that place within a turn or two.
        self._on_field = pose.to_outer(last) if last and pose else None

    def step(self, world: World, motion: Motion) -> Status:
        if self._target(world) is not None:
            return Status.DONE
        turn_time = tau / world.body.max_turn
        if self._hurries:
            self._started = world.now
        elif (world.now - self._started) % (turn_time + STROLL_TIME) < turn_time:
            motion.turn = self._side * world.body.max_turn
            self._look_about(world, motion, SEARCH_LOOKS)
            return Status.RUNNING
        walk_towards(world, motion, self._viewpoint(world))
        self._look_about(world, motion, WALKING_LOOKS)
        return Status.RUNNING

    def _viewpoint(self, world: World) -> Point:
        """Where the ball was last seen; after that the middle of the field, or else straight on."""
        location = world.location
        if self._unvisited:
            last = location.pose.to_local(self._on_field) if location and self._on_field else world.last_ball
            if last is not None and hypot(*last) > CLOSE_BY:
                return last
            self._unvisited = self._hurries = False
        if location is not None and hypot(*location.pose[:2]) > CLOSE_BY:
            return location.pose.to_local((0.0, 0.0))
        return FAR_OFF, 0.0

    def _look_about(self, world: World, motion: Motion, looks: list[tuple[float, float]]) -> None:
        yaw, pitch = looks[self._glance % len(looks)]
        motion.look = yaw * self._side, pitch
        if has_arrived(world.senses.camera, motion.look) or world.now - self._glance_started > GLANCE_TIME:
            self._glance, self._glance_started = self._glance + 1, world.now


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
        x, y, turn = world.delay.ahead()  # the fan is seen from where the robot comes to stand
        odometry = world.senses.odometry
        self._origin = Pose(*odometry.to_outer((x, y)), odometry.heading + turn)
        self._sweep = Sweep()

    def ranges(self) -> list[float | None]:
        """The free metres that the fan was made from, every 2 degrees from right to left."""
        return self._sweep.bins()

    def step(self, world: World, motion: Motion) -> Status:
        camera, odometry = world.senses.camera, world.senses.odometry
        # A frame shows the free space only from that pitch. Sightings say what they know.
        if world.sight is not None and (
            abs(camera.pitch - FAR_PITCH) < 2 * ARRIVED or world.senses.frame is None
        ):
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
        slots = (
            None if slot is None else to_thousandths(min(slot, MAX_DISTANCE)) for slot in self._sweep.slots()
        )
        # Measured from the goal's centre, so that a goal behind the robot does not span the front.
        edges = [goal.bearing + wrap_angle(atan2(y, x) - goal.bearing) for x, y in world.goal_posts]
        right, left = slot_at(min(edges)), slot_at(max(edges))
        world.fan = Fan(tuple(slots), slot_at(goal.bearing), tuple(right <= i <= left for i in range(SLOTS)))
        return Status.DONE
