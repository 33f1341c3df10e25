"""Decodes other projects' colour tables into class numbers, on the cells of a `ColourTable`."""

import re
from typing import NamedTuple

from touchline.runtime.errors import TouchlineError
from touchline.runtime.vision.colours import CELLS, SIDE

TMAP_HEADER = re.compile(rb"TMAP\r?\n(YUV\S{0,4})\r?\n(\d{1,3}) +(\d{1,3}) +(\d{1,3}) *\r?\n")
MAX_TRAILING_BYTES = 16  # many real tables end in a spare byte; a long tail means a wrong header
COLOUR_NAME = re.compile(rb"\)\s{1,80}[\d.]{1,20}\s{1,80}\d{1,9}\s{1,80}(\S{1,40})")
THRESHOLD = re.compile(rb"\((\d{1,3}):(\d{1,3}),(\d{1,3}):(\d{1,3}),(\d{1,3}):(\d{1,3})\)")
MAX_THRESHOLDS = 32  # as in CMVision


class Numbered(NamedTuple):
    """A table whose cells hold the numbers that its team gave the classes."""

    cells: bytes
    upennalizers: bool = False  # or else CMVision
    swapped: bool = False  # the file says that U runs fastest, not V
    names: tuple[str, ...] = ()  # of classes 1, 2 and so on, if the file has them


def decode(data: bytes) -> Numbered:
    if data.startswith(b"TMAP"):
        return _from_tmap(data)
    return _from_thresholds(data) if b"[thresholds]" in data.lower() else _from_upennalizers(data)


def _from_upennalizers(data: bytes) -> Numbered:
    if len(data) != CELLS:
        raise TouchlineError(
            "it has no touchline or TMAP header, no [Thresholds] as in CMVision's text files, "
            f"and {len(data):,} bytes where UPennalizers has {CELLS:,}"
        )
    if strays := data.translate(None, bytes(range(64))):
        raise TouchlineError(f"an UPennalizers table holds flags up to 63, not {strays[0]}")
    lowest_flag = bytes(flags & -flags for flags in range(256))
    return Numbered(data.translate(lowest_flag), upennalizers=True)


def _from_tmap(data: bytes) -> Numbered:
    header = TMAP_HEADER.match(data)
    if not header:
        raise TouchlineError("a CMVision table starts with three lines such as TMAP, YUV8 and 16 64 64")
    sides, cells = [int(side) for side in header.groups()[1:]], data[header.end() :]
    if any(side.bit_count() != 1 or side > 256 for side in sides):
        raise TouchlineError(f"its sides must be powers of two up to 256, not {sides}")
    lumas, us, vs = sides
    if not 0 <= len(cells) - lumas * us * vs <= MAX_TRAILING_BYTES:
        raise TouchlineError(f"its header promises {lumas * us * vs:,} cells, and it has {len(cells):,}")
    # Each of our cells takes the class at its middle.
    y_offsets, u_offsets, v_offsets = (
        [(2 * index + 1) * side // (2 * SIDE) * stride for index in range(SIDE)]
        for side, stride in zip(sides, (us * vs, vs, 1), strict=True)
    )
    cells = bytes(cells[y + u + v] for y in y_offsets for u in u_offsets for v in v_offsets)
    return Numbered(cells, swapped=header[1] == b"YUV8")


def _from_thresholds(data: bytes) -> Numbered:
    boxes: list[list[int]] = []
    section = b""
    for number, spaced in enumerate(data.lower().splitlines(), 1):
        line = b"".join(spaced.partition(b"#")[0].split())
        if line.endswith(b"]"):
            section = line
        elif line and section.endswith(b"[thresholds]"):
            if not (box := THRESHOLD.match(line)) or len(boxes) == MAX_THRESHOLDS:
                raise TouchlineError(
                    f"line {number} must be one of up to {MAX_THRESHOLDS} thresholds "
                    "such as (40:190,70:110,160:210)"
                )
            boxes.append([int(end) for end in box.groups()])
    cells = bytearray(CELLS)
    for number, ends in reversed(list(enumerate(boxes, 1))):  # so that the first wins an overlap
        # The cells whose middles lie from each low end to each high end.
        ys, us, vs = (range(SIDE)[(ends[at] + 1) // 4 : (ends[at + 1] + 2) // 4] for at in (0, 2, 4))
        for row in (SIDE * (SIDE * y + u) for y in ys for u in us):
            cells[row + vs.start : row + vs.stop] = bytes([number]) * len(vs)
    names = COLOUR_NAME.findall(data)[:MAX_THRESHOLDS]
    return Numbered(bytes(cells), names=tuple(name.decode(errors="replace") for name in names))
