from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import Any

class Shape(IntEnum):
    """The first of a shape's ten numbers. Four that place it follow, then its bottom, top, Y, U and V."""

    PATCH = 0  # on the ground: least x and y, greatest x and y
    RING = 1  # on the ground: x, y, outer radius, inner radius
    PILLAR = 2  # an upright cylinder: x, y, radius, unused
    WALL = 3  # an upright rectangle: x and y of each end
    SPHERE = 4  # x, y, radius, unused
    BALL = 5  # a sphere that shows the picture's pattern, if it has one

class Figure:
    def __init__(self, shapes: Any) -> None:
        """From (count, 10) float64 `shapes`."""

class Pattern:
    def __init__(self, colours: Any) -> None:
        """From (128, 128, 3) bytes of Y, U and V: an octahedron's faces, unfolded around its top."""
    def roll_to(self, x: float, y: float, radius: float) -> None: ...

class Renderer:
    def __init__(self, width: int, height: int, noise: float, seed: int | str) -> None: ...
    def render(
        self,
        frame: Any,
        camera: Any,
        figures: Iterable[tuple[Figure, Sequence[float]]],
        backdrop: Sequence[int],
        pattern: Pattern | None = None,
    ) -> None:
        """Draw figures, each at an x, y and heading, into a YUYV `frame`, from a `Camera` on the field."""
