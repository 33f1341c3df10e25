"""Reads colour tables: touchline's own, and those that teams made for UPennalizers or CMVision."""

import logging
import re
import zlib
from cmath import phase, rect
from collections.abc import Mapping
from math import radians
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from touchline.runtime.data import schema
from touchline.runtime.errors import TouchlineError
from touchline.runtime.vision.colours import CELLS, MAGIC, SIDE, Colour, ColourTable
from touchline.runtime.vision.table_formats import Numbered, decode

log = logging.getLogger(__name__)

MAX_FILE_BYTES = 256**3 + 64  # a CMVision table with a cell for every colour
NAMES = {colour.name.lower(): colour for colour in Colour}
USES = {"ball-and-goals": (Colour.ORANGE, Colour.YELLOW, Colour.BLUE), "everything": tuple(Colour)}
# The flags that mean the same in every year's tables, as long as their colours bear it out.
UPENN_FLAGS = {1: Colour.ORANGE, 2: Colour.YELLOW, 8: Colour.FIELD, 16: Colour.WHITE}
# Degrees from +U towards +V. With the leeway, orange takes in pink and red, and blue takes in cyan.
HUES, HUE_LEEWAY = {Colour.ORANGE: 120, Colour.YELLOW: 160, Colour.BLUE: -35}, 60
GREYEST = 14  # levels of U and V: a class whose mean is nearer to grey also covers robots and lines
NAMING = 'Name the classes that you want, as in --class 2=yellow or classes = { 2 = "yellow" }'
TABLE_FILE_CHECK = schema.record(
    {"file": schema.text(4096)},
    {"use": schema.one_of(USES), "classes": schema.table, "swap_uv": schema.boolean},
)


class TableFile(NamedTuple):
    """Where a table is, and how to read it."""

    file: Path
    use: str = "ball-and-goals"
    classes: Mapping[str, str] = MappingProxyType({})  # the name for each class number or flag
    swap_uv: bool | None = None  # CMVision only: U runs fastest, not V. None follows the file's header

    def read(self) -> ColourTable:
        try:
            if self.use not in USES:
                raise schema.unknown("use", self.use, list(USES))
            table = self._decode(self._content()).only(USES[self.use])
            if self.use == "everything" and Colour.FIELD not in table.colours:
                raise TouchlineError("it has no field colour, so it cannot be used for everything")
            if not table.colours:
                raise TouchlineError("it has no ball or goal colour")
            return table
        except OSError as error:
            raise TouchlineError(f"cannot read {self.file}: {error.strerror}") from error
        except (TouchlineError, zlib.error) as error:
            raise TouchlineError(f"cannot use the colour table {self.file}: {error}", "invalid") from None

    def _content(self) -> bytes:
        with self.file.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if data.startswith(b"\x1f\x8b"):
            data = zlib.decompressobj(wbits=31).decompress(data, MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise TouchlineError(f"it is larger than the limit of {MAX_FILE_BYTES:,} bytes")
        return data

    def _decode(self, data: bytes) -> ColourTable:
        if data.startswith(MAGIC):
            if self.classes or self.swap_uv:
                raise TouchlineError("a touchline table takes no class numbers, and no swapping of U and V")
            return ColourTable.from_bytes(data)
        table = decode(data)
        if table.upennalizers and self.swap_uv:
            raise TouchlineError("swapping U and V is only for CMVision tables")
        if table.swapped if self.swap_uv is None else self.swap_uv:
            table = table._replace(cells=_with_uv_swapped(table.cells), swapped=True)
        colours = self._colours(table)
        for number, colour in colours.items():
            if colour in HUES:
                self._check_hue(table, number, colour)
        if table.upennalizers and not self.classes and 4 in table.cells:
            raise TouchlineError(
                "its flag 4 is a blue goal in older tables and a blue robot in later ones. "
                f"{NAMING}, with 4 as blue only if it is a goal. {_listing(table)}"
            )
        return ColourTable(table.cells.translate(bytes(colours.get(number, 0) for number in range(256))))

    def _colours(self, table: Numbered) -> dict[int, Colour]:
        """What each of the table's numbers stands for."""
        if not self.classes:
            if not table.upennalizers:
                raise TouchlineError(f"each team numbers its own classes. {NAMING}. {_listing(table)}")
            return {flag: colour for flag, colour in UPENN_FLAGS.items() if flag in table.cells}
        for number, name in self.classes.items():
            if not re.fullmatch("[0-9]{1,3}", number) or int(number) > 255:
                raise TouchlineError(f"a class number must be 0 to 255, not {number!r}")
            if not isinstance(name, str) or name.lower() not in NAMES:
                raise schema.unknown("class", str(name), list(NAMES))
            if int(number) not in table.cells:
                raise TouchlineError(f"it has no class {number}. {_listing(table)}")
        return {int(number): NAMES[name.lower()] for number, name in self.classes.items()}

    def _check_hue(self, table: Numbered, number: int, colour: Colour) -> None:
        """A ball or goal class replaces the automatic one, so a misread class would blind the robot."""
        chroma, name = _mean_chroma(table.cells, number), colour.name.lower()
        if abs(chroma) < GREYEST:
            raise TouchlineError(
                f"its class {number} is grey, as for a black-and-white ball or a white goal, and would hide "
                f"what is {name}. {NAMING}, and leave out {number}. {_listing(table)}"
            )
        if abs(phase(chroma / rect(1, radians(HUES[colour])))) <= radians(HUE_LEEWAY):
            return
        doubt = f"class {number} does not look {name}"
        if self.classes if table.upennalizers else self.swap_uv is not None:
            log.warning("%s: %s, and is used as that all the same", self.file, doubt)
        elif table.upennalizers:
            raise TouchlineError(f"its {doubt}. {NAMING}. {_listing(table)}")
        else:
            orders = "--no-swap-uv or swap_uv = false", "--swap-uv or swap_uv = true"
            raise TouchlineError(
                f"its {doubt}. If U and V are the other way round, give {orders[not table.swapped]}. "
                f"If it really has another colour, give {orders[table.swapped]}"
            )


def _listing(table: Numbered) -> str:
    names = {number: f"{number} {name!r}" for number, name in enumerate(table.names, 1)}
    held = (names.get(number, str(number)) for number in range(256) if number in table.cells)
    return f"It has {', '.join(held)}"


def _with_uv_swapped(cells: bytes) -> bytes:
    plane = SIDE * SIDE
    return b"".join(cells[y + u : y + plane : SIDE] for y in range(0, CELLS, plane) for u in range(SIDE))


def _mean_chroma(cells: bytes, number: int) -> complex:
    """U + Vj of the cells of this class, measured from grey."""
    u, v = (
        sum((4 * index - 126) * ordered[index::SIDE].count(number) for index in range(SIDE))
        for ordered in (_with_uv_swapped(cells), cells)
    )
    return complex(u, v) / cells.count(number)
