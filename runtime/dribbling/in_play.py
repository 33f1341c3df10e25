"""Keeping the ball in play. The paper's algorithms see free carpet, and know nothing of the lines."""

from math import atan2, cos, dist, sin

from touchline.runtime.bridge import Kick
from touchline.runtime.dribbling.direction_selection import select_direction
from touchline.runtime.fan import Fan, slot_bearing
from touchline.runtime.field import ATTACKED_END
from touchline.runtime.geometry import Point, wrap_angle
from touchline.runtime.skills.kicking import PUSH
from touchline.runtime.skills.skill import sure_pose
from touchline.runtime.world import World

AIM_DISTANCE = 1.5  # m along a slot's middle: the ball, which lies ahead of the fan's origin, meets it there
LONG_ROLL, SCATTER = 1.5, 0.3  # a dribble may well go this many times as far, and this many rad astray
NARROW = 0.28  # rad between the posts, below which a shot misses too often
IN_FRONT = 0.8  # m from the goal line, where a shot can hardly miss


def aim_point(slot: int) -> Point:
    bearing = slot_bearing(slot)
    return AIM_DISTANCE * cos(bearing), AIM_DISTANCE * sin(bearing)


def may_go_out(world: World, aim: Point) -> bool:
    """Whether a dribble towards this point may cross a line, other than into the attacked goal."""
    pose, ball, field = sure_pose(world), world.ball, world.field
    if pose is None or ball is None:
        return False
    (x, y), length = pose.to_outer(ball.point), LONG_ROLL * world.body.kick_lengths.get(Kick.DRIBBLE, PUSH)
    heading = pose.heading + atan2(aim[1] - ball.y, aim[0] - ball.x)
    # A ball that seems to lie outside may still be played inwards.
    most_x, most_y = max(field.length / 2, abs(x)), max(field.width / 2, abs(y))
    for astray in (-SCATTER, SCATTER):
        along, across = length * cos(heading + astray), length * sin(heading + astray)
        if x + along > most_x:
            if abs(y + across * (most_x - x) / along) > field.goal_width / 2:
                return True
        elif x + along < -most_x or abs(y + across) > most_y:
            return True
    return False


def direction_in_play(world: World, fan: Fan) -> int:
    """Algorithm 2's slot. If that may put the ball out, its choice when all such slots count as blocked."""
    slot = select_direction(fan)
    if not may_go_out(world, aim_point(slot)):
        return slot
    slots = (0.0 if may_go_out(world, aim_point(index)) else each for index, each in enumerate(fan.slots))
    return select_direction(fan._replace(slots=tuple(slots)))


def better_angle(world: World) -> tuple[Point, Kick] | None:
    """Where to play the ball and with which kick, if the goal is too narrow from where it lies."""
    pose, ball = sure_pose(world), world.ball
    if pose is None or ball is None:
        return None
    x, y = pose.to_outer(ball.point)
    left, right = (atan2(post[1] - y, post[0] - x) for post in world.field.posts(ATTACKED_END))
    if abs(wrap_angle(left - right)) > NARROW:
        return None
    front, lengths = (world.field.length / 2 - IN_FRONT, 0.0), world.body.kick_lengths
    short_of_it = [kick for kick in lengths if lengths[kick] <= dist((x, y), front)]
    return pose.to_local(front), max(short_of_it, key=lengths.__getitem__, default=Kick.DRIBBLE)
