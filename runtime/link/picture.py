"""A picture as the link and recordings give it."""

from collections.abc import Sequence
from typing import NamedTuple


class Picture(NamedTuple):
    """The camera's frame, made smaller. What the robot found is in pixels of the whole frame."""

    width: int
    height: int
    step: int  # pixels of the whole frame for each of these
    pixels: bytes  # YUYV
    free_rows: list[int]
    ball: list[float] | None  # column, row, radius
    posts: list[tuple[str, float, float]]  # colour, column, row
    colours: int  # the version of the taught colours
    robots: Sequence[tuple[float, float, float, str | None]] = ()  # column, row, width, jersey
    camera: Sequence[float] | None = None  # the fields of a `Camera`

    @property
    def frame(self) -> memoryview:
        return memoryview(self.pixels).cast("B", (self.height, self.width, 2))
