"""The way to the goal: the few numbers by which a correction on the fan carries over to other layouts.

Algorithm 3 weighs all slots alike, so a far corner counts as much as a robot in front of the ball.
"""

from collections.abc import Sequence
from math import atan2, hypot, pi

from touchline.ext.plane import clearances
from touchline.runtime.corrections.features import Feature
from touchline.runtime.data import schema
from touchline.runtime.fan import SLOT_WIDTH, SLOTS, Fan, to_thousandths
from touchline.runtime.geometry import Point

# The goal's distance and bearing, then the clearance of each ray.
Way = Sequence[float]

RAYS = tuple(step * pi / 20 for step in range(-2, 3))  # rad from the line between the ball and the goal
CLEAR = 0.2  # rad, beyond which more clearance makes no difference
SHORT_OF_THE_GOAL = 0.83  # of its distance. What seems further may be the goal itself, as ranges are rough.
ENOUGH_ROOM, ROOM_NOISE = 2.0, 0.2  # m

_NAMES = ("goal distance", "goal bearing", *(f"ray {number}" for number in range(len(RAYS))))
# Fitted to a planner's values on simulated random layouts; see docs/corrections.md.
ACTION_REACHES = (2.0, 4.0, 2.0, 0.5, 0.17, 0.5, 2.0)
DIRECTION_REACHES = (4.0, 4.0, 0.9, 0.45, 0.3, 0.45, 0.9)
# Of a reach, by which a mirror image must be nearer. Else noise would pick the side between like blockers.
MIRROR_MARGIN = 0.15

check_way = schema.list_of(schema.number(-1000, 1000), len(_NAMES), len(_NAMES))


def way_to_goal(ranges: Sequence[float | None], ball: Point, goal: Point) -> Way | None:
    """From free metres at even bearings, right to left. None if the sweep did not look towards the goal."""
    distance, bearing = hypot(*goal), atan2(goal[1], goal[0])
    if (angles := clearances(ranges, ball, goal, SHORT_OF_THE_GOAL * distance, RAYS, CLEAR)) is None:
        return None
    return [to_thousandths(each) for each in (distance, bearing, *angles)]


def features_of(reaches: Sequence[float], stretch: float) -> dict[str, Feature]:
    return {
        name: Feature("continuous", min(max(reach * stretch, 1e-6), 1e6))
        for name, reach in zip(_NAMES, reaches, strict=True)
    }


def named(way: Way) -> dict[str, float]:
    return dict(zip(_NAMES, way, strict=True))


def mirrored(way: Way) -> Way:
    """With left and right exchanged."""
    return [way[0], -way[1], *way[:1:-1]]


def carried_slot(slot: int, room: float, taught: Way, side: int, fan: Fan, way: Way) -> int:
    """The slot that lies as far from the goal as the taught one did, on the same side (1) or the other (-1).

    If that has too little room, and less than the coach accepted, it is the nearest one that has enough.
    """
    middle = SLOTS // 2
    wanted = middle + way[1] / SLOT_WIDTH + side * (slot - middle - taught[1] / SLOT_WIDTH)
    needed, distances = min(ENOUGH_ROOM, room - ROOM_NOISE), fan.distances
    return min(range(SLOTS), key=lambda each: (distances[each] < needed, abs(each - wanted)))
