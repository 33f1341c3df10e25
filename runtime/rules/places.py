"""Where the rules let a robot be, and where it starts by default. All points are on the field."""

from collections.abc import Callable, Sequence
from functools import partial
from math import atan2, copysign, cos, dist, sin
from typing import NamedTuple

from touchline.runtime.field import ATTACKED_END, OWN_END, Field
from touchline.runtime.geometry import Point, clamp
from touchline.runtime.referee.restarts import PENALTY_KICK
from touchline.runtime.world import Game

MARGIN = 0.3  # m kept from what is forbidden, for the error of the pose and a walk that obeys late
FREE_KICK_DISTANCE = 0.75  # m
BEYOND_LINES = 0.45  # m: room to get behind a ball on the line
BEHIND_BALL = 0.5  # m, for whoever kicks off or takes a penalty
ON_THE_LINE, OFF_THE_LINE = 0.05, 0.6  # m from the goal line, for a keeper
DETOURS = [side * step * 0.4 for step in range(9) for side in (1, -1)][1:]  # rad round a circle
# Shares of half the length and width, for the field players from the highest number down.
FORMATION = (-0.26, 0.0), (-0.3, 0.4), (-0.55, -0.2), (-0.3, -0.55), (-0.6, 0.3), (-0.65, -0.55)


class Zone(NamedTuple):
    rule: str
    nearest: Callable[[Point], Point]  # the nearest point that the rule allows


def nearest_legal(zones: Sequence[Zone], point: Point) -> tuple[Point, str | None]:
    """The nearest point that all zones allow, and the last rule that forbade this one."""
    broken = None
    for rule, nearest in zones:
        if (allowed := nearest(point)) != point:
            point, broken = allowed, rule
    return point, broken


def _between(least: float, most: float, point: Point) -> Point:
    return min(max(point[0], least), most), point[1]


def _outside_area(field: Field, end: int, depth: float, width: float, point: Point) -> Point:
    (x, y), front, side = point, field.length / 2 - depth - MARGIN, width / 2 + MARGIN
    if end * x <= front or abs(y) >= side:
        return point
    return (end * front, y) if end * x - front < side - abs(y) else (x, copysign(side, y))


def _outside_circle(centre: Point, radius: float, others: Sequence[Zone], point: Point) -> Point:
    if dist(point, centre) >= radius:
        return point
    away = atan2(point[1] - centre[1], point[0] - centre[0])
    for detour in DETOURS:
        point = centre[0] + radius * cos(away + detour), centre[1] + radius * sin(away + detour)
        if nearest_legal(others, point)[1] is None:
            break
    return point


def with_circle(zones: list[Zone], rule: str, centre: Point, radius: float) -> list[Zone]:
    """These zones and a forbidden circle, which is left at a point that they allow."""
    return [*zones, Zone(rule, partial(_outside_circle, centre, radius + MARGIN, zones))]


def carpet(field: Field) -> Zone:
    beyond = min(BEYOND_LINES, max(field.border - MARGIN, 0.0))
    x, y = field.length / 2 + beyond, field.width / 2 + beyond
    return Zone("stay on the field", lambda point: (clamp(point[0], x), clamp(point[1], y)))


def inside_lines(field: Field, rule: str) -> Zone:
    x, y = field.length / 2 - ON_THE_LINE, field.width / 2 - MARGIN
    return Zone(rule, lambda point: (clamp(point[0], x), clamp(point[1], y)))


def goal_area(field: Field) -> Zone:
    """For a robot that must keep out of its own. The 2010 field has only a penalty area."""
    return Zone("keep out of our goal area", partial(_outside_area, field, OWN_END, *field.areas[-1]))


def penalty_area(field: Field, rule: str) -> Zone:
    """For a robot that must keep out of the opponents'."""
    return Zone(rule, partial(_outside_area, field, ATTACKED_END, *field.areas[0]))


def kick_off_zones(field: Field, game: Game, rule: str) -> list[Zone]:
    zones = [inside_lines(field, rule), Zone(rule, partial(_between, -field.length, -MARGIN))]
    return (
        zones if game.kick_off == "ours" else with_circle(zones, rule, (0.0, 0.0), field.circle_diameter / 2)
    )


def penalty_kick_zones(field: Field, game: Game, rule: str) -> list[Zone]:
    """For all but the taker and the keeper who faces it: out of the area, and well behind the mark."""
    most = field.length / 2 - max(field.area_depth, field.cross_distance + FREE_KICK_DISTANCE) - MARGIN
    ends = (-field.length, most) if game.kicking == "us" else (-most, field.length)
    return [inside_lines(field, rule), Zone(rule, partial(_between, *ends))]


def rank_of(game: Game, player: int) -> int:
    """How many field players have a higher number. The one with none takes kick-offs and penalties."""
    return sum(number > player for number in game.field_players)


def penalty_role(game: Game, player: int) -> str | None:
    """ "take" or "keep", for the two robots of a penalty kick."""
    if game.phase == "shoot-out":
        return "take" if game.kicking == "us" else "keep"
    if game.set_play != PENALTY_KICK:
        return None
    if game.kicking != "us":
        return "keep" if game.goalkeeper else None
    return None if game.goalkeeper or rank_of(game, player) else "take"


def restart_spot(field: Field, game: Game) -> Point:
    """Where the ball will lie after Ready."""
    mark = field.length / 2 - field.cross_distance
    return (0.0 if game.set_play != PENALTY_KICK else mark if game.kicking == "us" else -mark), 0.0


def default_place(field: Field, game: Game, player: int) -> Point:
    """In Ready. It may have yet to be made legal."""
    line, role, rank = -field.length / 2, penalty_role(game, player), rank_of(game, player)
    if game.goalkeeper:
        return line + (ON_THE_LINE if role else OFF_THE_LINE), 0.0
    if role or (game.kick_off == "ours" and not rank):
        return restart_spot(field, game)[0] - BEHIND_BALL, 0.0
    along, across = FORMATION[rank % len(FORMATION)]
    forward = field.length / 3 if game.set_play == PENALTY_KICK and game.kicking == "us" else 0.0
    return forward - along * line, across * field.width / 2
