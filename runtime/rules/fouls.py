"""Braking, and keeping the ball out of the own goal."""

from math import atan2, dist, hypot, pi

from touchline.runtime.bridge import Kick, Motion
from touchline.runtime.geometry import Point, Pose, wrap_angle
from touchline.runtime.world import World

BALL_GAP = 0.16  # m from the robot's middle to the ball's edge
SQUEEZED = 0.02  # m less than that
TRICKLE = 0.6  # m/s; a ball that is quicker is not pushed, but rebounds
BRAKING_TIME = 1.0  # s in which a gap may be closed
LONG_ROLL, SCATTER = 1.5, 0.35  # a kick may go this many times as far as usual, and this many rad astray
NUDGE = 0.8  # m that a ball may roll when it is walked into
AT_THE_BALL = 0.75  # m
IN_THE_LANE, REBOUND = 0.3, 0.25  # m to the side of a kick; share of its way that a ball comes straight back


def brake_before(world: World, motion: Motion, point: Point, gap: float, backs: bool = False) -> bool:
    """Take away as much of the speed towards a point as would close the gap. Says whether there was any.

    With `backs`, a gap that is too small is also opened again.
    """
    x, y = Pose(*world.delay.ahead()).to_local(point)
    distance = hypot(x, y) or 1.0
    x, y = x / distance, y / distance
    room = distance - gap if backs else max(distance - gap, 0.0)
    excess = motion.forward * x + motion.sideways * y - room / BRAKING_TIME
    if excess > 0:
        set_speed(world, motion, motion.forward - excess * x, motion.sideways - excess * y)
    return excess > 0


def set_speed(world: World, motion: Motion, forward: float, sideways: float) -> None:
    """Within the body's limits, and in this very direction."""
    scale = max(1.0, abs(forward) / world.body.max_forward, abs(sideways) / world.body.max_sideways)
    motion.forward, motion.sideways = forward / scale, sideways / scale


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


def _may_rebound(world: World, length: float) -> bool:
    """Whether a kick straight ahead may go off a robot into the own goal. The more it turns, the less far."""
    if (goal := world.own_goal) is None:
        return False
    for x, y, _, _ in world.robots:
        if 0 < x < length and abs(y) < IN_THE_LANE + x * SCATTER / 2:
            straight = 1 - abs(wrap_angle(atan2(goal.y - y, goal.x - x))) / pi
            reach = (length - x) * (REBOUND + (1 - REBOUND) * straight**2)
            if dist((x, y), goal.point) - world.field.goal_width / 4 < reach:
                return True
    return False


def _safe_kick(world: World, kick: Kick) -> Kick | None:
    """None for a kick towards the own goal, and a softer one for a kick that may rebound into it."""
    lengths = world.body.kick_lengths
    if endangers_goal(world, 0.0, LONG_ROLL * lengths[kick]):
        return None
    softer = sorted((each for each in lengths if lengths[each] <= lengths[kick]), key=lengths.__getitem__)
    return next(
        (each for each in reversed(softer) if not _may_rebound(world, LONG_ROLL * lengths[each])), None
    )


def _trickles_by(world: World, ball: Point, gap: float) -> bool:
    """Whether a slow ball is about to roll by the feet on the own goal line, where a step may help it in."""
    velocity, location = world.ball_velocity, world.location
    if velocity is None or location is None or not 0 < hypot(*velocity) < TRICKLE:
        return False
    soon = ball[0] + velocity[0] * BRAKING_TIME / 2, ball[1] + velocity[1] * BRAKING_TIME / 2
    x, y = location.pose.to_outer(soon)
    in_the_mouth = x + world.field.length / 2 < NUDGE / 2 and abs(y) < world.field.goal_width / 2
    return in_the_mouth and min(hypot(*ball), hypot(*soon)) < 2 * gap


def drop_own_goal(world: World, motion: Motion) -> bool:
    """Drops or softens a kick that may end in the own goal, and any step that would push the ball into it."""
    if motion.kick is not None and (safe := _safe_kick(world, Kick(motion.kick))) != motion.kick:
        motion.kick = safe
        return True
    ball = world.ball
    if ball is None or ball.distance > AT_THE_BALL or world.own_goal is None:
        return False
    gap = BALL_GAP + world.field.ball_radius
    if _trickles_by(world, ball.point, gap):
        motion.forward = motion.sideways = 0.0
        return True
    if not endangers_goal(world, ball.bearing, NUDGE + gap):
        return False
    if ball.distance < gap - SQUEEZED:  # as when a post is in its way round, and turns its steps to the ball
        motion.sideways = 0.0
    return brake_before(world, motion, ball.point, gap, backs=True)
