"""The simulated balls' patterns. They are no maker's, and no detector may be trained on them."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

SIDE = 128
LEATHER, INK = (225, 225, 222), (32, 32, 36)
FLASHES = [(28, 48, 120), (200, 45, 50), (25, 135, 150)]
LARGEST_FOAM_BALL = 0.11  # m across


def _directions() -> NDArray[np.float64]:
    """The unit vector of each cell of a `Pattern`."""
    a, b = (np.mgrid[:SIDE, :SIDE] + 0.5) * 2 / SIDE - 1
    c = 1 - abs(a) - abs(b)
    folded = np.maximum(-c, 0)
    directions = np.dstack([a - np.copysign(folded, a), b - np.copysign(folded, b), c])
    return np.asarray(directions / np.linalg.norm(directions, axis=2, keepdims=True))


@cache
def ball_pattern(diameter: float) -> NDArray[np.float64]:
    """Red, green and blue for each cell: black patches on a small ball, coloured flashes on a larger one."""
    directions, colours = _directions(), np.full((SIDE, SIDE, 3), LEATHER, float)
    foam = diameter <= LARGEST_FOAM_BALL
    count = 13 if foam else 9
    for index in range(count):  # along a spiral, which spreads them evenly and has no symmetry
        height, around = 1 - (2 * index + 1) / count, 2.39996 * index
        east = np.array([-np.sin(around), np.cos(around), 0])
        middle = np.array([east[1], -east[0], 0]) * np.sqrt(1 - height**2) + (0, 0, height)
        away = np.arccos(np.clip(directions @ middle, -1, 1))
        angle = np.arctan2(directions @ np.cross(middle, east), directions @ east) + index
        if foam:  # squares with round corners
            colours[away < 0.29 + 0.03 * np.cos(4 * angle)] = INK
        else:  # three curved blades around a dark hub
            colours[away < 0.33 + 0.2 * np.cos(3 * angle + 7 * away)] = FLASHES[index % 3]
            colours[away < 0.12] = INK
    return colours
