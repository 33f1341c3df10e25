"""The kernels' rules as docs/vision.md states them, in wide numbers and plain loops."""

from itertools import groupby
from math import cos, sin, tan

import numpy as np

from touchline.runtime.vision import Colour


def pairs(frame):
    wide = np.asarray(frame).astype(int)
    return (wide[:, 0::2, 0] + wide[:, 1::2, 0]) // 2, wide[:, 0::2, 1] - 128, wide[:, 1::2, 1] - 128


def radii(rows, columns):
    """Squared, and 1 in the corners."""
    down, across = (((2 * np.arange(count) + 1) / count - 1) ** 2 for count in (rows, columns))
    return 0.36 * down[:, None] + 0.64 * across


def response(y, shade=64):
    return np.minimum((y + 24) * shade // 128, y // 16 + 38)


def classes(frame, carpet, slack=0.0):
    """`slack` moves the carpet's limit, which the kernel rounds for each row and column."""
    y, u, v = pairs(frame)
    greenness = np.minimum(*(carpet[side][0] * u + carpet[side][1] * v for side in ("warm", "cold")))
    tinted = response(y, carpet["shade"]) + np.maximum(y - carpet["luma"], 0) * carpet["tint"] // 64
    field = greenness > tinted * (carpet["limit"] * (1 - carpet["shading"] * radii(*y.shape)) + slack)
    vivid = np.maximum(abs(u), v) > 14 + y // 8
    rules = {
        Colour.FIELD: field,
        Colour.WHITE: ~vivid & (y > carpet["white"]),
        Colour.ORANGE: vivid & (2 * v > -u) & (2 * u + v < 8),
        Colour.YELLOW: vivid & (u < 0) & (2 * v <= -u) & (3 * v > u),
        Colour.BLUE: vivid & (u > 0) & (v < 0),
    }
    return np.select(list(rules.values()), list(rules), Colour.OTHER).repeat(2, 1)


def with_table(frame, automatic, table):
    y, u, v = pairs(frame)
    cells = np.frombuffer(table.cells, np.uint8).reshape(64, 64, 64)
    listed = cells[y // 4, (u + 128) // 4, (v + 128) // 4].repeat(2, 1)
    return np.where(listed, listed, np.where(np.isin(automatic, list(table.colours)), 0, automatic))


def without_short_runs(flags, length):
    runs = [list(run) for _, run in groupby(flags)]
    return [flag and len(run) >= length for run in runs for flag in run]


def guess_horizon(field, rows, height):
    for level in range(len(rows) - 1, 0, -2):
        if 3 * (field[level] & field[level - 1]).sum() > field.shape[1]:
            return rows[level] - height * (0.7 if level == len(rows) - 1 else 0.12)
    return 0


def free_rows(classes, camera=None, carpet_seen=True):
    """The camera must have no roll, and no sky in view."""
    height = len(classes)
    step = max(1, (height + 60) // 120)
    rows = range(height - 1, -1, -step)
    field, white = (classes[rows, ::5] == colour for colour in (Colour.FIELD, Colour.WHITE))
    columns = field.shape[1]
    if camera:
        focal = height / 2 / tan(camera.vertical_view / 2)
        drops = [focal * sin(camera.pitch) + (row - (height - 1) / 2) * cos(camera.pitch) for row in rows]
        scales = [drop / camera.height for drop in drops]
    else:
        horizon = guess_horizon(field, rows, height)
        scales = [max(row - horizon, 0) / 0.48 for row in rows]
    wide = []
    for level, scale in enumerate(scales):
        carpet = without_short_runs(field[level], min(int(0.08 / 3 / 5 * scale + 1.5), columns))
        wide.append(
            without_short_runs([not each for each in carpet], min(int(0.08 / 5 * scale + 2), columns))
        )

    ends = []
    for scanline in range(columns):
        debt = free_levels = 0
        for level, scale in enumerate(scales):
            if field[level, scanline]:
                debt -= 4
            elif white[level, scanline]:
                debt += 2 if wide[level][scanline] else -2
            else:
                debt += 3
            if debt <= 0:
                debt, free_levels = 0, level + 1 if carpet_seen or level >= 7 else 0
            if debt > min(int(2 * (0.16 / step * scale + 2)), 252):
                break
        end = rows[free_levels - 1] if free_levels else height
        for _ in range(step - 1 if free_levels else 0):
            end -= end > 0 and classes[end - 1, 5 * scanline] == Colour.FIELD
        ends.append(int(end))
    return ends
