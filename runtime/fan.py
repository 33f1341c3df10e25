"""The free-space fan: the state that decisions are made in, and that corrections are stored with."""

from math import pi
from typing import NamedTuple

SLOTS = 15
SLOT_WIDTH = pi / SLOTS  # 12 degrees
MAX_DISTANCE = 5.0  # m
BEHIND_RIGHT, BEHIND_LEFT = -1, SLOTS


def to_thousandths(value: float) -> float:
    """As `round(value, 3)`, which goes through decimal digits and so takes several times as long."""
    return round(value * 1000) / 1000


def slot_bearing(slot: int) -> float:
    """The direction of a slot's middle. Slot 0 is rightmost."""
    return (slot - SLOTS // 2) * SLOT_WIDTH


def slot_at(bearing: float) -> int:
    """The slot that holds a bearing between -pi and pi, or BEHIND_RIGHT or BEHIND_LEFT."""
    if abs(bearing) > pi / 2:
        return BEHIND_LEFT if bearing > 0 else BEHIND_RIGHT
    return min(int((bearing + pi / 2) / SLOT_WIDTH), SLOTS - 1)


class Fan(NamedTuple):
    slots: tuple[float | None, ...]  # free metres, to the millimetre; None where the sweep saw nothing
    goal_slot: int  # the slot of the goal's centre
    goal_flags: tuple[bool, ...] = (False,) * SLOTS  # which slots point into the goal

    @property
    def distances(self) -> list[float]:
        """The slots with unknown ones taken as blocked."""
        return [distance or 0.0 for distance in self.slots]
