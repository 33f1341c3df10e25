"""The classes of pixels, and tables that fix some of them to taught colours."""

from collections.abc import Collection
from enum import IntEnum

from touchline.runtime.errors import TouchlineError

SIDE = 64  # cells along each of Y, U and V
CELLS = SIDE**3
MAGIC = b"touchline colours "
HEADER = MAGIC + b"1\n"


class Colour(IntEnum):
    """The values of `Vision.segment`."""

    OTHER = 0
    FIELD = 1
    WHITE = 2
    ORANGE = 3
    YELLOW = 4
    BLUE = 5


class ColourTable:
    """Taught colours: one `Colour` for each cell, at 4096 * (Y // 4) + 64 * (U // 4) + V // 4.

    The classes in `colours` are found in their cells and nowhere else. The others stay automatic.
    """

    def __init__(self, cells: bytes) -> None:
        if not isinstance(cells, bytes) or len(cells) != CELLS:
            raise TouchlineError(f"a colour table must be {CELLS:,} bytes, one for each cell", "invalid")
        if strays := cells.translate(None, bytes(Colour)):
            raise TouchlineError(f"a colour table's cells must be 0 to 5, not {strays[0]}", "invalid")
        self.cells = cells
        self.colours = frozenset(colour for colour in Colour if colour and colour in cells)

    def only(self, colours: Collection[Colour]) -> "ColourTable":
        return ColourTable(self.cells.translate(bytes(value * (value in colours) for value in range(256))))

    def to_bytes(self) -> bytes:
        """The form to store or send. It carries its version."""
        return HEADER + self.cells

    @classmethod
    def from_bytes(cls, data: bytes) -> "ColourTable":
        if not isinstance(data, bytes) or not data.startswith(MAGIC):
            raise TouchlineError("this is not a touchline colour table", "invalid")
        if not data.startswith(HEADER):
            raise TouchlineError("the colour table comes from another version of touchline", "invalid")
        return cls(data[len(HEADER) :])
