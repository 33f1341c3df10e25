"""Reads colour tables: touchline's own, and those that teams made for UPennalizers or CMVision."""

import re
import zlib
from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from touchline.runtime import schema
from touchline.runtime.errors import TouchlineError
from touchline.runtime.vision.colours import CELLS, MAGIC, SIDE, Colour, ColourTable

MAX_FILE_BYTES = 256**3 + 64  # a CMVision table with a cell for every colour
NAMES = {colour.name.lower(): colour for colour in Colour}
USES = {"ball-and-goals": (Colour.ORANGE, Colour.YELLOW, Colour.BLUE), "everything": tuple(Colour)}
# A cell can have several flags; the first of these wins. Flag 32, a pink robot, has no class here.
UPENN_FLAGS = {1: Colour.ORANGE, 2: Colour.YELLOW, 4: Colour.BLUE, 8: Colour.FIELD, 16: Colour.WHITE}
TMAP_HEADER = re.compile(rb"TMAP\r?\nYUV\S{0,4}\r?\n(\d{1,3}) +(\d{1,3}) +(\d{1,3}) *\r?\n")
TABLE_FILE_CHECK = schema.record(
    {"file": schema.text(4096)},
    {"use": schema.one_of(USES), "classes": schema.table, "swap_uv": schema.boolean},
)


class TableFile(NamedTuple):
    """Where a table is, and how to read it."""

    file: Path
    use: str = "ball-and-goals"
    classes: Mapping[str, str] = MappingProxyType({})  # CMVision only: the name for each class number
    swap_uv: bool = False  # CMVision only: U runs fastest, not V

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
        if data.startswith(b"TMAP"):
            return _from_cmvision(data, self.classes, self.swap_uv)
        if self.classes or self.swap_uv:
            raise TouchlineError("class numbers and swapping U and V are only for CMVision tables")
        return ColourTable.from_bytes(data) if data.startswith(MAGIC) else _from_upennalizers(data)


def _from_upennalizers(data: bytes) -> ColourTable:
    if len(data) != CELLS:
        raise TouchlineError(
            f"it has no known header, and {len(data):,} bytes where UPennalizers has {CELLS:,}"
        )
    if strays := data.translate(None, bytes(range(64))):
        raise TouchlineError(f"an UPennalizers table holds flags up to 63, not {strays[0]}")
    classes = (
        next((colour for flag, colour in UPENN_FLAGS.items() if flags & flag), 0) for flags in range(256)
    )
    return ColourTable(data.translate(bytes(classes)))


def _translation(classes: Mapping[str, str]) -> bytes:
    colours = bytearray(256)
    for number, name in classes.items():
        if not re.fullmatch("[0-9]{1,3}", number) or int(number) > 255:
            raise TouchlineError(f"a class number must be 0 to 255, not {number!r}")
        if not isinstance(name, str) or name.lower() not in NAMES:
            raise schema.unknown("class", str(name), list(NAMES))
        colours[int(number)] = NAMES[name.lower()]
    return bytes(colours)


def _from_cmvision(data: bytes, classes: Mapping[str, str], swap_uv: bool) -> ColourTable:
    header = TMAP_HEADER.match(data)
    if not header:
        raise TouchlineError("a CMVision table starts with three lines such as TMAP, YUV8 and 16 64 64")
    sides, cells = [int(side) for side in header.groups()], data[header.end() :]
    if any(side.bit_count() != 1 or side > 256 for side in sides):
        raise TouchlineError(f"its sides must be powers of two up to 256, not {sides}")
    lumas, us, vs = sides
    if len(cells) != lumas * us * vs:
        raise TouchlineError(f"its header promises {lumas * us * vs:,} cells, and it has {len(cells):,}")
    held = [number for number in range(256) if number in cells]
    if not classes:
        raise TouchlineError(f"each team numbers its own classes: name those of {held} that you want")
    cells = cells.translate(_translation(classes))
    if missing := [number for number in classes if int(number) not in held]:
        raise TouchlineError(f"it has no class {missing[0]}, only {held}")
    # Each of our cells takes the class at its middle.
    strides = (us * vs, 1, us) if swap_uv else (us * vs, vs, 1)
    y_offsets, u_offsets, v_offsets = (
        [(2 * index + 1) * side // (2 * SIDE) * stride for index in range(SIDE)]
        for side, stride in zip(sides, strides, strict=True)
    )
    return ColourTable(bytes(cells[y + u + v] for y in y_offsets for u in u_offsets for v in v_offsets))
