"""Telling a robot's foot from a patterned ball. From near by it is as round and as white, but has a leg."""

from math import hypot
from typing import Any

from touchline.runtime.bridge import Camera, Frame
from touchline.runtime.vision.projection import project

CLEARLY_A_BALL = 5.0  # a score that feet hardly reach
FOOT_RANGE, KNEE_HEIGHT = 1.3, 0.2  # m
# In radii from the middle: where a leg is looked for, and where the carpet beside it.
LEVELS, ACROSS, BESIDE = (1.3, 1.9), (-0.7, -0.35, 0.0, 0.35, 0.7), 2.0
LEAST_ACROSS = 3  # wider than a line


def has_leg(frame: Frame, camera: Camera | None, ball: tuple[Any, ...]) -> bool:
    """Whether something stands on a near ball, which has the fields of a `Ball`."""
    (column, row, radius, position, distance), pixels = ball, memoryview(frame)
    if camera is None or distance > FOOT_RANGE or pixels.shape is None:
        return False
    height, width = pixels.shape[:2]
    if (knee := project(camera, (width, height), position, KNEE_HEIGHT)) is None:
        return False
    scale = radius / (hypot(knee[0] - column, knee[1] - row) or 1.0)
    for level in LEVELS:
        x, y = column + level * scale * (knee[0] - column), round(row + level * scale * (knee[1] - row))
        if not 0 <= y < height:
            return level > LEVELS[0]
        columns = (
            min(max(round(x + across * radius), 0), width - 1) | 1 for across in (*ACROSS, -BESIDE, BESIDE)
        )
        *leg, left, right = ((pixels[y, each, 1], pixels[y, each, 0]) for each in columns)
        red, luma = min(left, right)  # the greener side, since a line or the other leg may be on one
        if sum(2 * abs(v - red) + abs(each - luma) > 16 + luma / 8 for v, each in leg) < LEAST_ACROSS:
            return False
    return True
