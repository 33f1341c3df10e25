"""What a robot must not do wherever it stands: push, endanger its own goal, or hold up play."""

from math import atan2, dist, hypot, inf, pi

from touchline.runtime.bridge import Kick, Motion
from touchline.runtime.geometry import Point, Pose
from touchline.runtime.world import World

ROBOT_GAP = 0.38  # m between two robots' middles, at which their shoulders are nearly touching
BALL_GAP = 0.16  # m from the robot's middle to the ball's edge
BRAKING_TIME = 1.0  # s in which a gap may be closed
LONG_ROLL, SCATTER = 1.5, 0.35  # a kick may go this many times as far as usual, and this many rad astray
NUDGE = 0.8  # m that a ball may roll when it is walked into
AT_THE_BALL = 0.75  # m
BALL_MOVED = 0.25  # m
# Seconds until it steps back. Referees call a stuck game after 10 s of a duel, or 30 s of one team alone.
DUEL_TIME, LONE_TIME = 6.5, 24.0
UNATTENDED_TIME = 2.0  # s with no robot seen at the ball, after which the referee has surely begun again
WATCHING = 4.0  # m from the ball, within which a robot can tell who is at it
YIELD_TIME, UNSEEN_TIME, SEEN_LATELY, LOOK_PERIOD = 2.5, 1.0, 3.0, 0.25  # s


def brake_before(world: World, motion: Motion, point: Point, gap: float) -> bool:
    """Take away as much of the speed towards a point as would close the gap. Says whether there was any."""
    x, y = Pose(*world.delay.ahead()).to_local(point)
    distance = hypot(x, y) or 1.0
    x, y = x / distance, y / distance
    excess = motion.forward * x + motion.sideways * y - max(distance - gap, 0.0) / BRAKING_TIME
    if excess > 0:
        set_speed(world, motion, motion.forward - excess * x, motion.sideways - excess * y)
    return excess > 0


def set_speed(world: World, motion: Motion, forward: float, sideways: float) -> None:
    """Within the body's limits, and in this very direction."""
    scale = max(1.0, abs(forward) / world.body.max_forward, abs(sideways) / world.body.max_sideways)
    motion.forward, motion.sideways = forward / scale, sideways / scale


def avoid_pushing(world: World, motion: Motion) -> bool:
    reach, braked = ROBOT_GAP + 2 * world.body.max_forward * BRAKING_TIME, False
    for robot in world.robots:
        if hypot(robot.x, robot.y) > reach:
            break
        braked |= brake_before(world, motion, robot.position, ROBOT_GAP)
    return braked


def endangers_goal(world: World, direction: float, length: float) -> bool:
    """Whether a ball that goes from the robot in this direction and this far may enter the own goal."""
    if (goal := world.own_goal) is None:
        return world.goal is None or abs(world.goal.bearing) > pi / 2
    half = world.field.goal_width / 2
    off = abs((goal.bearing - direction + pi) % (2 * pi) - pi)
    width = atan2(half, goal.distance - half) if goal.distance > half else pi / 2
    if (location := world.location) is not None:  # from beside the goal, a kick upfield passes it safely
        heading = (location.pose.heading + direction + pi) % (2 * pi) - pi
        if abs(heading) < pi / 2 - SCATTER:
            return False
    return goal.distance - half < length and off < width + SCATTER


def drop_own_goal(world: World, motion: Motion) -> bool:
    """Drops a kick towards the own goal, and any step that would push the ball into it."""
    if motion.kick is not None and endangers_goal(
        world, 0.0, LONG_ROLL * world.body.kick_lengths[Kick(motion.kick)]
    ):
        motion.kick = None
        return True
    ball = world.ball
    if ball is None or ball.distance > AT_THE_BALL or world.own_goal is None:
        return False
    gap = BALL_GAP + world.field.ball_radius
    return endangers_goal(world, ball.bearing, NUDGE + gap) and brake_before(world, motion, ball.point, gap)


class StuckWatch:
    """Tells when to keep back from a ball that is not moving, before the referee removes the nearest robot.

    Lining up takes longer than a duel may last, so a ball is left to an opponent who is at it first.
    """

    def __init__(self) -> None:
        self._ball: Point | None = None
        self._since = self._duel_since = inf
        self._attended = self._duel_seen = self._yields_until = self._next_look = -inf

    def must_yield(self, world: World, seen: Point, ball: Point) -> bool:
        """The ball is `seen` from the robot, and at `ball` in any frame that does not move."""
        now = world.now
        if self._ball is None or dist(ball, self._ball) > BALL_MOVED + 0.1 * hypot(*seen):
            self._ball, self._since, self._duel_since, self._yields_until = ball, now, now, -inf
        if now >= self._next_look:
            self._next_look = now + LOOK_PERIOD
            if self._is_overdue(world, seen):
                self._yields_until = now + YIELD_TIME
        return now < self._yields_until

    def _is_overdue(self, world: World, seen: Point) -> bool:
        now, mine, teammate, opponent = world.now, hypot(*seen), inf, inf
        for robot in world.robots if mine < WATCHING else ():
            if robot.jersey in world.game.jerseys:
                teammate = min(teammate, dist(robot.position, seen))
            elif robot.age < SEEN_LATELY:
                opponent = min(opponent, dist(robot.position, seen))
        if min(mine, teammate, opponent) < AT_THE_BALL:
            if now - self._attended > UNATTENDED_TIME:
                # Whoever is found at the ball may have been there for some time.
                self._since = now - LONE_TIME / 2 * (teammate < min(mine, AT_THE_BALL))
            self._attended = now
        if now - self._attended > UNATTENDED_TIME or now - self._since > 1.5 * LONE_TIME:
            self._since = now
        if max(mine, opponent) < AT_THE_BALL:
            self._duel_seen = now
        if now - self._duel_seen > UNSEEN_TIME:
            self._duel_since = now
        if world.game.goalkeeper and mine > min(teammate, opponent):
            return False  # it guards its goal, and is not the one to be removed
        is_second = world.ball is not None and opponent < min(mine, AT_THE_BALL)
        return is_second or now - self._duel_since > DUEL_TIME or now - self._since > LONE_TIME
