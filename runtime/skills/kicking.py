"""Lining up behind the ball, choosing a kick, and kicking."""

from math import atan2, copysign, cos, dist, inf, pi, sin, tau

from touchline.ext.plane import to_local, to_outer
from touchline.runtime.bridge import Body, Foot, Kick, Motion
from touchline.runtime.geometry import Point, clamp, wrap_angle
from touchline.runtime.skills.head import FAR_PITCH, look_at
from touchline.runtime.skills.skill import Skill, Status, Target
from touchline.runtime.skills.walking import size_of, steering_gain
from touchline.runtime.vision.sight import End
from touchline.runtime.world import Place, World

AIM_TOLERANCE = 0.02  # rad
SPOT_TOLERANCE = 0.012  # m
PATIENCE, MOST_LENIENT = (
    1.5,
    2.5,
)  # s of being nearly there, after which the tolerances grow to this many times
STEADYING_TIME, BALL_MOVED = 0.15, 0.06  # s; m between two frames that is no longer a shake
STALL_TIME, STALLED_WAY = 1.5, 0.04  # s in which the way that is left must change by these m
PASSING_TIME = 3.0  # s to wait for a robot that is just beyond the ball
SCREEN_DEPTH, SCREEN_HALF_WIDTH = 0.25, 0.06  # m of ground beyond the ball
NEARLY_AIMED = 0.2  # rad
ORBIT_MARGIN = 0.02  # m further from the ball while circling it
SMALL_BALL = 0.05  # m of radius
OUT_OF_REACH = 0.5  # m
DRIFTING_TURN = 0.15  # rad of turning after which odometry's idea of the target is worth checking
GLANCE_TIME = 3.5  # s
HUNT_DELAY, HUNT_REACH = 0.8, 0.5  # s, rad: a target that is not where it was expected is sought to each side
LINE_UP_TIME = 30.0  # s
PUSH = 1.0  # m that a robot without a kick walks the ball on
SLIPPED = 0.7  # rad to the side at which that ball has got away
PUSH_LENIENCE = 6.0  # a push goes so far astray that these many tolerances will do
ON_THE_LINE = 2.6  # rad between the posts, as seen from a ball on the goal line


def choose_kick(body: Body, distance: float) -> Kick:
    """The kick that usually rolls nearest to this distance."""
    return min(
        body.kick_lengths, key=lambda kick: abs(body.kick_lengths[kick] - distance), default=Kick.DRIBBLE
    )


def nearer_foot(ball: Place | None) -> Foot:
    return Foot.RIGHT if ball is not None and ball.y < 0 else Foot.LEFT


def between_the_posts(world: World) -> Place | None:
    """Where a shot has most room. From beside the goal's middle, a kick at that would run along the line."""
    goal, ball, posts = world.goal, world.ball, world.goal_posts
    if goal is None or ball is None or len(posts) < 2:
        return goal
    first, second = (atan2(y - ball.y, x - ball.x) for x, y in posts)
    opening = wrap_angle(second - first)
    aim = first + opening / 2
    if abs(opening) > ON_THE_LINE and cos(aim - ball.bearing) < 0:
        aim += pi  # the ball seems to be just past the line, and the robot has come from the field
    reach = max(dist(goal.point, ball.point), 1.0)
    return Place(ball.x + reach * cos(aim), ball.y + reach * sin(aim), goal.age)


def circle_ball(world: World, motion: Motion, ball: Point, error: float, x: float, y: float) -> None:
    """Turn through `error` as fast as the sidestep allows, while bringing the ball to (x, y)."""
    body, gain = world.body, steering_gain(world)
    sideways = clamp(gain * (ball[1] - y), body.max_sideways)
    lever = max(ball[0], 0.1)
    spare = body.max_sideways + (sideways if error > 0 else -sideways)
    motion.turn = clamp(gain * error, min(spare / lever, body.max_turn))
    motion.forward = gain * (ball[0] - x) + motion.turn * ball[1]
    motion.sideways = sideways - motion.turn * lever


def _misplacement(ball: Point, target: Point, x: float, y: float) -> float:
    """How far the robot is from being lined up, in tolerances."""
    error = atan2(target[1] - ball[1], target[0] - ball[0])
    return max(abs(error) / AIM_TOLERANCE, (abs(ball[0] - x) + abs(ball[1] - y)) / SPOT_TOLERANCE)


def _is_screened(world: World, ball: Point) -> bool:
    """Whether this frame shows something that would stop the ball at once. Without a frame, it may."""
    if world.sight is None:
        return True
    boundary, nearest = world.sight.boundary, ball[0] + world.field.ball_radius
    return any(
        nearest < x < nearest + SCREEN_DEPTH and abs(y - ball[1]) < SCREEN_HALF_WIDTH and kind == End.BLOCKED
        for x, y, kind in zip(
            boundary[::12], boundary[1::12], boundary[2::12], strict=True
        )  # each fourth line
    )


class LineUp(Skill):
    """Circle the ball until it lies at a foot with the target straight beyond. Fails when either is lost.

    It also fails when something, such as another robot, keeps it from getting there. `blocked` is then 1 if
    that stands to its left and -1 if to its right; otherwise it is 0.
    """

    def __init__(self, target: Target) -> None:
        self._target = target
        self.blocked = 0

    def enter(self, world: World) -> None:
        self._started = self._stepped = self._glance_started = world.now
        self._turned = 0.0  # rad since the target was seen
        self._glance_until: float | None = None
        self._side = 0.0
        self._steady_ball: Point | None = None  # in the odometry's frame
        self._near_for = 0.0  # s that it has been nearly lined up
        self._checked, self._way_left = world.now, inf
        self._kick_by = inf
        self._reach = OUT_OF_REACH * size_of(world.body)
        # A large ball is kept a little further off, or the toes would push it away.
        self._ahead = world.body.kick_spot[0] + max(world.field.ball_radius - SMALL_BALL, 0.0) / 2
        self._lenience = 1.0 if world.body.kick_lengths else PUSH_LENIENCE
        self.blocked = 0

    def step(self, world: World, motion: Motion) -> Status:
        seen, target = world.ball, self._target(world)
        if seen is None or target is None or seen.distance > self._reach:
            return Status.FAILED
        seconds, self._stepped = world.now - self._stepped, world.now
        ahead, present = world.delay.ahead(), self._steadied(world, seen, seconds)
        ball, aim = to_local(ahead, present), to_local(ahead, target)
        error = atan2(aim[1] - ball[1], aim[0] - ball[0])
        # Turning left carries the robot to the ball's right, so the left foot is the shorter way.
        self._side = self._side or copysign(1.0, ball[1] + ball[0] * error)
        x, y = self._ahead, self._side * world.body.kick_spot[1]
        if not world.body.kick_lengths:
            y = 0.0  # it pushes with both feet
        circling = abs(error) > NEARLY_AIMED
        circle_ball(world, motion, ball, error, x + ORBIT_MARGIN * circling, y)
        if world.now - self._checked > STALL_TIME + world.delay.seconds:
            way_left = x * abs(error) + dist(ball, (x, y))
            if way_left > STALLED_WAY * self._lenience and abs(way_left - self._way_left) < STALLED_WAY:
                self.blocked = 1 if motion.sideways > 0 else -1
            self._checked, self._way_left = world.now, way_left
        if self.blocked or world.now - self._started > LINE_UP_TIME:
            return Status.FAILED
        self._turned += abs(motion.turn) * seconds
        if self._must_glance(world, target, circling):
            hunted = max(0.0, world.now - self._glance_started - HUNT_DELAY) / (GLANCE_TIME - HUNT_DELAY)
            motion.look = target.bearing + HUNT_REACH * sin(tau * hunted), FAR_PITCH
            return Status.RUNNING
        motion.look = look_at(world.senses.camera, seen.point)
        if circling or seen.age >= 0.1:
            return Status.RUNNING
        # It must be there, and stay there. Steps of a fixed size may never do better than nearly.
        off = max(_misplacement(ball, aim, x, y), _misplacement(present, target.point, x, y)) / self._lenience
        self._near_for += seconds * (off < 2 * MOST_LENIENT)
        if off > min(1 + max(0.0, self._near_for - PATIENCE), MOST_LENIENT):
            return Status.RUNNING
        self._kick_by = min(self._kick_by, world.now + PASSING_TIME)
        return Status.RUNNING if world.now < self._kick_by and _is_screened(world, present) else Status.DONE

    def _steadied(self, world: World, seen: Place, seconds: float) -> Point:
        """The ball over the last few frames, since the camera shakes with each step."""
        odometry = world.senses.odometry
        (x, y), before = to_outer(odometry, seen), self._steady_ball
        if before is not None and dist(before, (x, y)) < BALL_MOVED:
            share = seconds / (seconds + STEADYING_TIME)
            x, y = before[0] + share * (x - before[0]), before[1] + share * (y - before[1])
        self._steady_ball = x, y
        return to_local(odometry, (x, y))

    def _must_glance(self, world: World, target: Place, circling: bool) -> bool:
        """Once, near the end of a long turn, look up until the target is seen again."""
        if target.age < 0.1 and self._glance_until is None:
            self._turned = 0.0
        if self._glance_until is None and not circling and self._turned > DRIFTING_TURN:
            self._glance_started, self._glance_until = world.now, world.now + GLANCE_TIME
        if self._glance_until is None:
            return False
        if target.age < 0.1 and world.senses.camera.pitch < FAR_PITCH + 0.05:
            self._glance_until = world.now
        return world.now < self._glance_until


class KickBall(Skill):
    """Kick once, by default with the foot nearer the ball, and watch it go.

    A robot without a kick walks through the ball.
    """

    def __init__(self, kick: Kick, foot: Foot | None = None) -> None:
        self._kick, self._foot = kick, foot

    def enter(self, world: World) -> None:
        self._kicked = False
        self._start, self._started = world.senses.odometry, world.now

    def step(self, world: World, motion: Motion) -> Status:
        ball = world.ball
        motion.look = (0.0, FAR_PITCH) if ball is None else look_at(world.senses.camera, ball.point)
        if not world.body.kick_lengths:
            return self._push(world, motion)
        if world.senses.busy:
            return Status.RUNNING
        if self._kicked:
            return Status.DONE
        motion.kick, motion.foot, self._kicked = self._kick, self._foot or nearer_foot(ball), True
        return Status.RUNNING

    def _push(self, world: World, motion: Motion) -> Status:
        """Straight on, stepping sideways to keep the ball between the feet."""
        body, ball, game = world.body, world.ball, world.game
        if ball is None or abs(ball.bearing) > SLIPPED or not (game.may_kick and world.side_known):
            return Status.DONE
        walked, _ = self._start.to_local(world.senses.odometry[:2])
        if walked > PUSH or world.now - self._started > 3 * PUSH / body.max_forward:
            return Status.DONE
        ball = world.soon(ball)
        motion.forward = body.max_forward * max(0.2, 1 - 2 * abs(ball.bearing) / SLIPPED)
        motion.sideways = steering_gain(world) * ball.y
        return Status.RUNNING
