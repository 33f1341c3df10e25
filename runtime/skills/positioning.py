"""Facing things, going to a place and standing there, and getting in the ball's way."""

from math import atan2, dist, hypot, inf, pi, sin

from touchline.runtime.bridge import Motion
from touchline.runtime.geometry import Point, Pose, clamp, wrap_angle
from touchline.runtime.skills.head import FAR_PITCH, look_at
from touchline.runtime.skills.looking import LookAround
from touchline.runtime.skills.skill import Skill, Status, Target, known_pose, sure_pose
from touchline.runtime.skills.walking import steering_gain, walk_towards
from touchline.runtime.world import Place, World

THERE, STILL_THERE = 0.06, 0.18  # m to arrive, and to set off again
FACING, STILL_FACING = 0.1, 0.3  # rad, likewise
LONGEST_BLIND_WALK = 1.3  # m backwards or sideways
BLIND_IN_CROWD, CROWD = 0.35, 1.5  # m, likewise; m to another robot
SWEEP_YAW, SWEEP_RATE = 1.2, 1.1  # rad, and rad/s of the sine that the head follows
WAY_YAW, WAY_RATE, WAY_PITCH = 0.95, 1.7, 0.42  # likewise; and rad
LOW_PITCH = 0.7  # rad; shows what lies nearer than FAR_PITCH does
CLOSE_BALL = 1.5  # m within which the ball is never let out of sight
GUARD_DISTANCE = 0.6  # m from the middle of the own goal
OVER_THE_SHOULDER = 1.35  # rad of turning, after which a sweep shows what lies behind
LOST_TIME, SWEEP_TIME, UPFIELD_TIME = (
    3.0,
    5.0,
    25.0,
)  # s until it turns; on each side; and until the next time
HIDDEN_TIME, KICKER_REACH, KICKER_GROWTH = 15.0, 0.4, 0.2  # s; m, and share of the ball's distance
SHOT_SPEED = 0.25  # m/s from which a ball is worth stepping into the path of


def sweep(world: World, motion: Motion) -> None:
    """Turn the head from side to side, lower each third time."""
    phase = world.now * SWEEP_RATE
    motion.look = SWEEP_YAW * sin(phase), LOW_PITCH if (phase / pi + 0.5) % 3 < 1 else FAR_PITCH


def watch_the_way(world: World, motion: Motion) -> None:
    """While walking: a quicker sweep, low enough for the feet of a robot that is near."""
    motion.look = WAY_YAW * sin(world.now * WAY_RATE), WAY_PITCH


def watch_ball(world: World, motion: Motion) -> None:
    """Look at the ball. Look about while it is unknown, or far off and the robot's own pose in doubt."""
    ball = world.ball
    if ball is None or (ball.distance > CLOSE_BALL and sure_pose(world) is None):
        sweep(world, motion)
    else:
        motion.look = look_at(world.senses.camera, ball.point)


class AwaitKick(LookAround):
    """Look around until the robot is sure where it is, and then watch the ball."""

    def step(self, world: World, motion: Motion) -> Status:
        if world.ball is None or sure_pose(world) is None:
            return super().step(world, motion)
        watch_ball(world, motion)
        return Status.RUNNING


def step_to(
    world: World, motion: Motion, point: Point, heading: float, blind: float = LONGEST_BLIND_WALK
) -> bool:
    """Move to a point and a heading in the robot's frame, the quickest way. Says whether that is forwards."""
    body, ahead, gain = world.body, Pose(*world.delay.ahead()), steering_gain(world)
    (x, y), heading = ahead.to_local(point), wrap_angle(heading - ahead.heading)
    distance, bearing = hypot(x, y), atan2(y, x)
    back = wrap_angle(bearing + pi)
    forwards, backwards = (
        (abs(turn) + abs(wrap_angle(heading - turn))) / body.max_turn + distance / body.max_forward
        for turn in (bearing, back)
    )
    along, across = Pose(heading=heading).to_local(
        (x, y)
    )  # as it will stand, so that turning changes nothing
    stepping = max(
        abs(along) / body.max_forward, abs(across) / body.max_sideways, abs(heading) / body.max_turn
    )
    if distance > blind or (forwards < min(backwards, stepping) and distance > STILL_THERE):
        walk_towards(world, motion, point, distance)
        return True
    motion.turn = gain * (back if backwards < stepping else heading)
    motion.forward, motion.sideways = clamp(gain * x, body.max_forward), clamp(gain * y, body.max_sideways)
    return False


class Station:
    """Takes a robot to a place, and then lets it stand until that has clearly moved."""

    def __init__(self, blind: float = LONGEST_BLIND_WALK) -> None:
        self.arrived, self._blind = False, blind

    def keep(self, world: World, motion: Motion, point: Point, faced: Point | None) -> None:
        """Both points are in the robot's frame."""
        heading = 0.0 if faced is None else atan2(faced[1] - point[1], faced[0] - point[0])
        near, facing = (STILL_THERE, STILL_FACING) if self.arrived else (THERE, FACING)
        self.arrived = hypot(*point) < near and abs(heading) < facing
        if not self.arrived and step_to(world, motion, point, heading, self._blind_walk(world)):
            watch_the_way(world, motion)
        else:
            watch_ball(world, motion)

    def _blind_walk(self, world: World) -> float:
        """Where it has seen one robot, more may stand behind it. A keeper has no time to turn."""
        robots = () if world.game.goalkeeper else world.robots
        return BLIND_IN_CROWD if robots and hypot(*robots[0].position) < CROWD else self._blind


class Face(Skill):
    """Turn on the spot towards a target, watching it. Done while it faces it; fails when it is unknown."""

    def __init__(self, target: Target) -> None:
        self._target = target

    def step(self, world: World, motion: Motion) -> Status:
        if (place := self._target(world)) is None:
            return Status.FAILED
        motion.look = look_at(world.senses.camera, place.point)
        bearing = world.soon(place).bearing
        if abs(bearing) < FACING:
            return Status.DONE
        motion.turn = steering_gain(world) * bearing
        return Status.RUNNING


def ball_or_upfield(world: World) -> Place | None:
    """What a waiting player faces."""
    if world.ball is not None or (pose := known_pose(world)) is None:
        return world.ball
    return Place(*pose.to_local((world.field.length, pose.y / 2)))


class Lookout:
    """What a robot that guards its goal faces. A lost ball may lie behind it, so it turns to each side."""

    def __init__(self, now: float) -> None:
        self._known = now

    def awaits_shot(self, world: World, motion: Motion) -> bool:
        """A ball is hard to see against the robot that is about to kick it. So it watches that place."""
        if world.ball or (last := world.last_ball) is None or world.now - self._known > HIDDEN_TIME:
            return False
        reach = KICKER_REACH + KICKER_GROWTH * hypot(*last)
        if hides := any(dist(robot.position, last) < reach for robot in world.robots):
            motion.look = look_at(world.senses.camera, last)
        return hides

    def __call__(self, world: World) -> Place | None:
        if world.ball is not None or (pose := known_pose(world)) is None:
            self._known = world.now
            return world.ball
        quarter_turn = OVER_THE_SHOULDER / world.body.max_turn
        seconds = (world.now - self._known - LOST_TIME) % (4 * quarter_turn + 2 * SWEEP_TIME + UPFIELD_TIME)
        if seconds > 3 * quarter_turn + 2 * SWEEP_TIME:
            return ball_or_upfield(world)
        heading = OVER_THE_SHOULDER if seconds < quarter_turn + SWEEP_TIME else -OVER_THE_SHOULDER
        return Place(*pose.to_local(Pose(pose.x, pose.y, heading).to_outer((world.field.length, 0.0))))


class StandAt(Skill):
    """Walk to a place and stand there, facing a target. It never ends, even if the place is unknown."""

    def __init__(self, place: Target, faced: Target = ball_or_upfield) -> None:
        self._place, self._faced = place, faced

    def enter(self, world: World) -> None:
        self._station = Station()

    def step(self, world: World, motion: Motion) -> Status:
        if (place := self._place(world)) is None:
            sweep(world, motion)
            return Status.RUNNING
        faced = self._faced(world)
        motion.destination = place.point
        self._station.keep(world, motion, place.point, faced and faced.point)
        return Status.RUNNING


def goal_line_crossing(world: World) -> tuple[float, float] | None:
    """The y at which the ball would cross our goal line, and the seconds to that, if it rolled on as now."""
    ball, velocity, pose = world.ball, world.ball_velocity, known_pose(world)
    if ball is None or velocity is None or pose is None:
        return None
    (x, y), (along, across) = pose.to_outer(ball.point), Pose(heading=pose.heading).to_outer(velocity)
    seconds = max(x + world.field.length / 2, 0.0) / -along if along < 0 else inf
    return (y + across * seconds, seconds) if abs(across * seconds) < 2 * world.field.width else None


def in_the_path(world: World) -> Place | None:
    """The nearest point of a rolling ball's path, if the ball has yet to get there."""
    ball, velocity = world.ball, world.ball_velocity
    if ball is None or velocity is None or (speed := hypot(*velocity)) < SHOT_SPEED:
        return None
    seconds = -(ball.x * velocity[0] + ball.y * velocity[1]) / speed**2
    return Place(ball.x + seconds * velocity[0], ball.y + seconds * velocity[1]) if seconds > 0 else None


def before_the_goal(world: World, distance: float = GUARD_DISTANCE) -> Place | None:
    """This far from the middle of the own goal towards the ball, but never beyond it or a post."""
    if (pose := known_pose(world)) is None:
        return None
    line, ball = -world.field.length / 2, world.ball
    x, y = pose.to_outer(ball.point) if ball else (0.0, 0.0)
    ahead = max(x - line, 0.3)
    length = hypot(ahead, y)
    share = min(distance / length, 0.5)
    across = clamp(share * y, world.field.goal_width / 2 - 0.3 + max(distance - GUARD_DISTANCE, 0.0))
    return Place(*pose.to_local((line + max(share * ahead, min(distance, 0.15)), across)))


class Block(Skill):
    """Step into the path of a rolling ball, and otherwise between the ball and the own goal. It never ends.

    It stays `distance` from that goal, or with None about as far as it was at the start.
    """

    def __init__(self, distance: float | None = None) -> None:
        self._wanted = distance

    def enter(self, world: World) -> None:
        self._distance, self._lookout = self._wanted, Lookout(world.now)
        self._stand = StandAt(
            lambda world: before_the_goal(world, self._distance or GUARD_DISTANCE), self._lookout
        )
        self._stand.enter(world)

    def step(self, world: World, motion: Motion) -> Status:
        if self._distance is None and (goal := world.own_goal):
            self._distance = max(goal.distance, GUARD_DISTANCE)
        if self._lookout.awaits_shot(world, motion):
            return Status.RUNNING
        path = in_the_path(world)
        if path is None or path.distance > world.field.goal_width / 2:
            return self._stand.step(world, motion)
        soon, gain = world.soon(path), steering_gain(world)
        motion.forward, motion.sideways = gain * soon.x, gain * soon.y  # no time to turn
        watch_ball(world, motion)
        return Status.RUNNING
