"""Where the rules put the ball and the robots, and where they let no robot be.

An `end` is the sign of the x of a team's own goal. A depth is how far a robot's middle is inside what is
forbidden to it, in metres. It is positive only when half of the robot is, so that the offence is clear.
"""

from collections.abc import Sequence
from math import copysign, dist, hypot, inf, pi

from touchline.runtime.field import Field
from touchline.runtime.geometry import Point, Pose, clamp
from touchline.tools.simulator.bodies import FEET_RADIUS

FREE_KICK_DISTANCE = 0.75
ON_THE_LINE = 0.25  # from the goal line, within which a goalkeeper counts as on it
SPACING = 0.4  # between robots that wait at a touchline


def at_touchline(x: float, y: float) -> Pose:
    return Pose(x, y, -copysign(pi / 2, y))


def start_pose(field: Field, end: int, number: int, count: int) -> Pose:
    """On the own half's touchlines, alternately, and player 1 nearest to the goal."""
    x = end * field.length / 2 * (0.75 - 0.55 * (number - 1) / max(count - 1, 1))
    return at_touchline(x, end * (-1) ** number * field.width / 2)


def re_entry_pose(field: Field, end: int, outside: float, near: float, others: Sequence[Point]) -> Pose:
    """Level with the own penalty mark or beside those who wait there, at the touchline nearer to `near`."""
    x, y = penalty_mark(field, end)[0], copysign(field.width / 2 + outside, near)
    places = [(x + step * SPACING * end, y) for step in (0, 1, -1, 2, -2, 3, -3, -4, -5, -6)]
    free = (place for place in places if all(dist(place, other) >= SPACING - 0.01 for other in others))
    return at_touchline(*next(free, (x, -y)))


def penalty_mark(field: Field, end: int) -> Point:
    return end * (field.length / 2 - field.cross_distance), 0.0


def restart_spot(field: Field, kind: str, ball: Point) -> Point:
    """Where a free kick is taken, for a ball that went out or lay here."""
    (x, y), half_length, half_width = ball, field.length / 2, field.width / 2
    if kind == "goal kick":
        return copysign(half_length - field.goal_area_depth, x), copysign(field.goal_area_width / 2, y)
    if kind == "corner kick":
        return copysign(half_length, x), copysign(half_width, y)
    return clamp(x, half_length), clamp(y, half_width)


def in_penalty_area(field: Field, end: int, place: Sequence[float]) -> float:
    return min(end * place[0] - field.length / 2 + field.area_depth, field.area_width / 2 - abs(place[1]))


def in_goal_area(field: Field, end: int, place: Sequence[float]) -> float:
    front = field.length / 2 - field.goal_area_depth
    return min(end * place[0] - front, field.goal_area_width / 2 - abs(place[1]))


def is_on_goal_line(field: Field, end: int, place: Sequence[float]) -> bool:
    return end * place[0] > field.length / 2 - ON_THE_LINE and abs(place[1]) < field.goal_width / 2


def is_off_field(field: Field, end: int, place: Sequence[float]) -> bool:
    """Wholly outside the lines, and not in the own goal."""
    beyond = max(abs(place[0]) - field.length / 2, abs(place[1]) - field.width / 2)
    return beyond > FEET_RADIUS + field.line_width / 2 and not is_on_goal_line(field, end, place)


def is_off_carpet(field: Field, place: Sequence[float]) -> bool:
    x, y = field.carpet_corner
    return abs(place[0]) > x or abs(place[1]) > y


def kick_off_depth(field: Field, end: int, place: Sequence[float], kicks: bool, crosses: bool) -> float:
    """`kicks` if its team has the kick-off, and `crosses` for the one robot that may leave its half."""
    over, in_circle = -end * place[0], field.circle_diameter / 2 - hypot(place[0], place[1])
    return min(over, -in_circle) if crosses else over if kicks else max(over, in_circle)


def free_kick_depth(field: Field, end: int, place: Sequence[float], ball: Point, clear_area: bool) -> float:
    """For an opponent of the team that takes it. With `clear_area` that team's penalty area is forbidden."""
    if is_on_goal_line(field, end, place):
        return -inf
    depth = FREE_KICK_DISTANCE - dist(place[:2], ball)
    return max(depth, in_penalty_area(field, -end, place)) if clear_area else depth


def penalty_kick_depth(field: Field, goal: int, place: Sequence[float], behind_mark: bool) -> float:
    """For all but the taker and the goalkeeper. `goal` is the end that is shot at."""
    depth, mark = in_penalty_area(field, goal, place), penalty_mark(field, goal)
    if behind_mark:
        return max(depth, goal * (place[0] - mark[0]), FREE_KICK_DISTANCE - dist(place[:2], mark))
    return depth
