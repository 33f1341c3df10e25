"""Lining up behind the ball, choosing a kick, and kicking."""

from math import atan2, copysign, cos, dist, pi, sin, tau

from touchline.runtime.bridge import Body, Foot, Kick, Motion
from touchline.runtime.geometry import clamp, wrap_angle
from touchline.runtime.skills.head import FAR_PITCH, look_at
from touchline.runtime.skills.skill import Skill, Status, Target
from touchline.runtime.world import Place, World

GAIN = 3.0  # 1/s
AIM_TOLERANCE = 0.02  # rad
SPOT_TOLERANCE = 0.012  # m
NEARLY_AIMED = 0.2  # rad
ORBIT_MARGIN = 0.02  # m further from the ball while circling it
OUT_OF_REACH = 0.5  # m
DRIFTING_TURN = 0.15  # rad of turning after which odometry's idea of the target is worth checking
GLANCE_TIME = 3.5  # s
HUNT_DELAY, HUNT_REACH = 0.8, 0.5  # s, rad: a target that is not where it was expected is sought to each side
LINE_UP_TIME = 30.0  # s
ON_THE_LINE = 2.6  # rad between the posts, as seen from a ball on the goal line


def choose_kick(body: Body, distance: float) -> Kick:
    """The kick that usually rolls nearest to this distance."""
    return min(body.kick_lengths, key=lambda kick: abs(body.kick_lengths[kick] - distance))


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


def circle_ball(world: World, motion: Motion, ball: Place, turn: float, x: float, y: float) -> None:
    """Turn as fast as the sidestep allows, up to `turn`, while bringing the ball to (x, y)."""
    body = world.body
    sideways = clamp(GAIN * (ball.y - y), body.max_sideways)
    lever = max(ball.x, 0.1)
    spare = body.max_sideways + (sideways if turn > 0 else -sideways)
    motion.turn = clamp(turn, min(spare / lever, body.max_turn))
    motion.forward = GAIN * (ball.x - x) + motion.turn * ball.y
    motion.sideways = sideways - motion.turn * lever


class LineUp(Skill):
    """Circle the ball until it lies at a foot with the target straight beyond. Fails when either is lost."""

    def __init__(self, target: Target) -> None:
        self._target = target

    def enter(self, world: World) -> None:
        self._started = self._stepped = self._glance_started = world.now
        self._turned = 0.0  # rad since the target was seen
        self._glance_until: float | None = None
        self._side = 0.0

    def step(self, world: World, motion: Motion) -> Status:
        ball, target = world.ball, self._target(world)
        if ball is None or target is None or ball.distance > OUT_OF_REACH:
            return Status.FAILED
        error = atan2(target.y - ball.y, target.x - ball.x)
        # Turning left carries the robot to the ball's right, so the left foot is the shorter way.
        self._side = self._side or copysign(1.0, ball.y + ball.x * error)
        x, y = world.body.kick_spot[0], self._side * world.body.kick_spot[1]
        circling = abs(error) > NEARLY_AIMED
        circle_ball(world, motion, ball, GAIN * error, x + ORBIT_MARGIN * circling, y)
        if self._must_glance(world, motion, target, circling):
            hunted = max(0.0, world.now - self._glance_started - HUNT_DELAY) / (GLANCE_TIME - HUNT_DELAY)
            motion.look = target.bearing + HUNT_REACH * sin(tau * hunted), FAR_PITCH
            return Status.RUNNING
        motion.look = look_at(world.senses.camera, ball.point)
        if (
            abs(error) < AIM_TOLERANCE
            and abs(ball.x - x) + abs(ball.y - y) < SPOT_TOLERANCE
            and ball.age < 0.1
        ):
            return Status.DONE
        return Status.FAILED if world.now - self._started > LINE_UP_TIME else Status.RUNNING

    def _must_glance(self, world: World, motion: Motion, target: Place, circling: bool) -> bool:
        """Once, near the end of a long turn, look up until the target is seen again."""
        self._turned += abs(motion.turn) * (world.now - self._stepped)
        self._stepped = world.now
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
    """Kick once, by default with the foot nearer the ball, and watch it go."""

    def __init__(self, kick: Kick, foot: Foot | None = None) -> None:
        self._kick, self._foot = kick, foot

    def enter(self, world: World) -> None:
        self._kicked = False

    def step(self, world: World, motion: Motion) -> Status:
        ball = world.ball
        motion.look = (0.0, FAR_PITCH) if ball is None else look_at(world.senses.camera, ball.point)
        if world.senses.busy:
            return Status.RUNNING
        if self._kicked:
            return Status.DONE
        motion.kick, motion.foot, self._kicked = self._kick, self._foot or nearer_foot(ball), True
        return Status.RUNNING
