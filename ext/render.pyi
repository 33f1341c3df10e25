from collections.abc import Sequence
from enum import IntEnum
from typing import Any

class Shape(IntEnum):
    """The first of a shape's ten numbers. Four that place it follow, then its bottom, top, Y, U and V."""

    PATCH = 0  # on the ground: least x and y, greatest x and y
    RING = 1  # on the ground: x, y, outer radius, inner radius
    PILLAR = 2  # an upright cylinder: x, y, radius, unused
    WALL = 3  # an upright rectangle: x and y of each end
    SPHERE = 4  # x, y, radius, unused

class Renderer:
    def __init__(self, width: int, height: int, noise: float, seed: int | str) -> None: ...
    def render(self, frame: Any, camera: Any, shapes: Any, backdrop: Sequence[int]) -> None:
        """Draw (count, 10) float64 `shapes` into a YUYV `frame`, from a `Camera` in field coordinates."""
