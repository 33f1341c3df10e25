"""The patterned ball's kernel in plain numpy. Places are in sixteenths of a pixel."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from touchline.tools.ball.layers import unpack

EDGE = 4


def levels(frame):
    """Each level's luma and paleness, with its edge repeated, and the pixels along a first cell."""
    thinning = (max(frame.shape[:2]) - 1) // 832 + 1
    rows, columns = (side // (4 * thinning) for side in frame.shape[:2])
    pairs = frame.reshape(len(frame), -1, 4)[::thinning, thinning // 2 :: thinning].astype(int)
    pairs = pairs[: 4 * rows, : 2 * columns]
    y0, u, y1, v = np.moveaxis(
        ((pairs[1::4] + pairs[3::4] + 1) // 2).reshape(rows, columns, 2, 4).sum(2), -1, 0
    )
    planes, found = np.array([2 * (y0 + y1), (y0 + y1 + 6 * u + 8 * v) // 2]), []
    while len(found) < 6 and sum(planes.shape[1:]) > 6:
        found.append(np.pad(planes, ((0, 0), (EDGE, EDGE), (EDGE, EDGE)), "edge"))
        planes = boxes(found[-1])[:, EDGE : 1 - EDGE : 2, EDGE : 1 - EDGE : 2] // 4
    return found, 4 * thinning


def boxes(cells):
    return cells[..., :-1, :-1] + cells[..., 1:, :-1] + cells[..., :-1, 1:] + cells[..., 1:, 1:]


def strengths(pale):
    box, (rows, columns) = boxes(pale), np.subtract(pale.shape, 2 * EDGE)

    def at(down, right):
        return box[EDGE + down :, EDGE + right :][:rows, :columns]

    return 2 * at(0, 0) - np.max([at(y, x) + at(-y, -x) for y, x in ((0, 2), (2, 0), (1, 1), (1, -1))], 0)


def blobs(frame, most):
    """The circle and the window of each of the strongest."""
    pyramid, cell = levels(frame)
    greens = [1792 + luma // 4 - pale for luma, pale in pyramid]
    first = greens[0][EDGE:-EDGE, EDGE:-EDGE]
    some = first[len(first) // 3 :: 8, ::8].clip(0, 1023)
    carpet, found = (some**2).sum() // (some.sum() + 1) + 16, []
    for index, (_, pale) in enumerate(pyramid):
        s = np.pad(strengths(pale), 1)
        here = s[1:-1, 1:-1]
        peak = (here > 24) & (here >= s[1:-1, :-2]) & (here > s[1:-1, 2:])
        for row, column in np.argwhere(peak & (here >= s[:-2, 1:-1]) & (here > s[2:, 1:-1])):
            under = greens[index][row + EDGE + 3, column + EDGE :][:2].sum()
            footing = min(max(16 * under // carpet, 0), 32)
            found.append((min(here[row, column] * (16 + footing) // 64, 8191), index, row, column, footing))
    for rank, index, row, column, footing in sorted(found)[-most:]:
        luma, pale = pyramid[index][:, row + EDGE - 2 :, column + EDGE - 3 :][:, :6, :8]
        own_luma, own_pale = luma[2:4, 3:5].sum() // 4, pale[2:4, 3:5].sum() // 4
        pale = 8 * (pale - own_pale) * (2**20 // (rank // 4 + 40)) >> 16
        luma = 16 * (luma - own_luma) * (2**21 // (own_luma + 160)) >> 16
        luma[0, 0] = np.clip(int(256 * (1792 + own_luma // 4 - own_pale) / carpet), -512, 512)
        luma[0, 7] = 8 * footing
        size = 16 * cell << index
        yield ((column + 1) * size, (row + 1) * size, 3 * size // 2), np.r_[pale, luma].ravel()


def patch(frame, circle, mirrored=False):
    away = np.trunc(np.arange(-21, 22, 2) * circle[2] * 7 / 88).astype(int)
    columns = ((circle[0] + (-away if mirrored else away)) // 16).clip(0, frame.shape[1] - 1)
    rows, frame = ((circle[1] + away) // 16).clip(0, len(frame) - 1), frame.astype(int)
    luma = frame[np.ix_(rows, columns)][..., 0].reshape(11, 2, 11, 2).swapaxes(1, 2).reshape(11, 11, 4)
    pairs = frame[..., 1].reshape(len(frame), -1, 2)[np.ix_(rows, columns // 2)]
    chroma = pairs[0::2, 0::2] + pairs[1::2, 1::2] - 256
    mean = luma.sum() // luma.size
    gain = 2**25 // (abs(luma[..., [0, 3]] - mean).sum() + 15 * mean + 750) * 3 // 5
    return np.dstack([(luma - mean) * gain, chroma * (2**25 // (abs(chroma).sum() + 2000) * 3 // 4)]) >> 9


def weigh(layer, values, rectify=True):
    sums = values @ np.rint(layer.weights.T * 1024) + np.rint((layer.biases * 256 + 0.5) * 1024)
    return (sums.astype(np.int64).astype(np.int32) >> 10).clip(0 if rectify else -32768, 32767)


def corrected(circle, out, mirrored=False):
    (column, row, radius), (across, down) = circle, out[1:3].clip(-256, 256)
    larger = np.clip(radius + (radius * out[3].clip(-128, 256) >> 8), 32, 32768)
    return column + (radius * (-across if mirrored else across) >> 8), row + (radius * down >> 8), larger


def sieve(weights, circle, window):
    first, second, third = unpack(weights)[:3]
    out = weigh(third, weigh(second, weigh(first, window)), False)
    return corrected(circle, out), out[0]


def judge(weights, frame, circle, mirrored):
    *convolutions, last = unpack(weights)[3:]
    values = patch(frame, circle, mirrored)
    for layer, step in zip(convolutions, (2, 1, 1), strict=True):
        windows = np.moveaxis(sliding_window_view(values, (3, 3), (0, 1))[::step, ::step], 2, -1)
        values = weigh(layer, windows.reshape(*windows.shape[:2], -1))
    out = weigh(last, values.ravel(), False)
    return corrected(circle, out, mirrored), out[0], values.ravel()


def in_pixels(circle):
    return circle[0] / 16 - 0.5, circle[1] / 16 - 0.5, circle[2] / 16
