"""Where something is, from the robot."""

from math import atan2, hypot
from typing import NamedTuple

from touchline.runtime.geometry import Point


class Place(NamedTuple):
    x: float
    y: float
    age: float = 0.0  # s since it was seen

    @property
    def point(self) -> Point:
        return self.x, self.y

    @property
    def distance(self) -> float:
        return hypot(self.x, self.y)

    @property
    def bearing(self) -> float:
        return atan2(self.y, self.x)


class OtherRobot(NamedTuple):
    x: float
    y: float
    age: float  # s since it was seen
    jersey: str | None  # None until it has shown

    @property
    def position(self) -> Point:
        return self.x, self.y

    @property
    def place(self) -> Place:
        return Place(self.x, self.y, self.age)
