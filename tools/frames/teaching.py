"""Makes a colour table from pixels that a coach pointed at."""

from collections.abc import Iterable

import numpy as np

from touchline.runtime.bridge import Frame
from touchline.runtime.errors import TouchlineError
from touchline.runtime.vision.colours import SIDE, Colour, ColourTable
from touchline.runtime.vision.taught import MAX_SAMPLES
from touchline.tools.frames.pictures import to_yuv

Sample = tuple[int, int, int, int]  # Colour, Y, U, V

DIMMEST, BRIGHTEST = 0.55, 1.5  # a sample stands for its surface under this range of light
NOISE, SPREAD = 6.0, 0.22  # and for chroma within this much, plus this share of its own


def sample_at(frame: Frame, column: int, row: int, colour: Colour) -> Sample:
    """The median of the pixels around a click."""
    yuv = to_yuv(np.asarray(frame))
    if not (0 <= row < yuv.shape[0] and 0 <= column < yuv.shape[1]):
        raise TouchlineError(f"the pixel ({column}, {row}) is outside the frame", "invalid")
    y, u, v = np.median(yuv[max(row - 1, 0) : row + 2, max(column - 1, 0) : column + 2], (0, 1))
    return int(colour), int(y), int(u), int(v)


def _checked(samples: Iterable[Sample]) -> list[Sample]:
    checked: list[Sample] = []
    for sample in samples:
        if len(checked) == MAX_SAMPLES:
            raise TouchlineError(f"a colour table takes at most {MAX_SAMPLES} samples", "limit")
        whole = isinstance(sample, tuple | list) and all(
            isinstance(each, int | np.integer) for each in sample
        )
        if not (
            whole and len(sample) == 4 and min(sample) >= 0 and max(sample) < 256 and sample[0] < len(Colour)
        ):
            raise TouchlineError(
                f"a sample must be a class and Y, U, V of 0 to 255, not {sample!r:.60}", "invalid"
            )
        checked.append((int(sample[0]), int(sample[1]), int(sample[2]), int(sample[3])))
    return checked


def teach_colours(samples: Iterable[Sample]) -> ColourTable:
    """Makes a table in which each cell has the class of the nearest sample in reach, the newest on a tie.

    A sample of OTHER takes back what a similar sample claimed.
    """
    middles = 4 * np.arange(SIDE, dtype=np.float32) + 1.5
    cells, nearest = np.zeros((SIDE,) * 3, np.uint8), np.full((SIDE,) * 3, np.inf, np.float32)
    for colour, y, u, v in _checked(samples):
        # Light scales luma and chroma alike. White differs from grey only in luma, so it may not dim as far.
        dimmest = 0.8 if colour == Colour.WHITE else DIMMEST
        lumas = slice(int(dimmest * y) // 4, int(BRIGHTEST * y) // 4 + 1)
        gain = np.clip(middles[lumas] / max(y, 1), dimmest, BRIGHTEST)[:, None, None]
        off_u, off_v = middles[:, None] - 128 - gain * (u - 128), middles - 128 - gain * (v - 128)
        square = off_u**2 + off_v**2
        reach = NOISE + SPREAD * gain * float(np.hypot(u - 128, v - 128))
        distance = square + (0.2 * (gain - 1) * y) ** 2
        claimed = (square <= reach**2) & (distance <= nearest[lumas])
        cells[lumas][claimed], nearest[lumas][claimed] = colour, distance[claimed]
    return ColourTable(cells.tobytes())
