"""Plane geometry in metres and radians: x forward, y left, angles anticlockwise."""

from math import remainder, tau
from typing import NamedTuple

from touchline.ext import plane

Point = tuple[float, float]
clamp = plane.clamp


def wrap_angle(angle: float) -> float:
    """The same direction, between -pi and pi."""
    return remainder(angle, tau)


class Pose(NamedTuple):
    """Where one frame of reference lies in an outer one."""

    x: float = 0.0
    y: float = 0.0
    heading: float = 0.0

    def to_outer(self, point: Point) -> Point:
        return plane.to_outer(self, point)

    def to_local(self, point: Point) -> Point:
        return plane.to_local(self, point)

    def mirrored(self) -> "Pose":
        """After a half turn of the outer frame."""
        return Pose(-self.x, -self.y, wrap_angle(self.heading + tau / 2))
