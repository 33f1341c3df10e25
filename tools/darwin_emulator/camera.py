"""The emulated camera: the simulator's picture, turned to wherever the head points in the physics."""

from math import asin, atan2, cos, radians, sin, tan
from random import Random

import numpy as np
from numpy.typing import NDArray

from touchline.runtime.bridge import Camera
from touchline.tools.darwin_emulator.physics import Physics
from touchline.tools.simulator.robot import GAINS
from touchline.tools.simulator.scenery import Scenery

WIDTH, HEIGHT = 320, 240
VIEW = radians(58), radians(46)
# The simulator draws no roll and nothing beyond straight down, so a wider, level picture is resampled.
WIDE_SIDE, WIDE_VIEW = 448, radians(74)
STEEPEST = radians(89.5) - WIDE_VIEW / 2


class EmulatedCamera:
    """Draws field and ball, but not the robot's body. It is mounted upside down, as the real one is."""

    def __init__(self, physics: Physics, seed: int) -> None:
        random = Random(seed)
        self._physics = physics
        self._scenery = Scenery(physics.field, WIDE_SIDE, WIDE_SIDE, random.uniform(*GAINS), random)
        self._right = (1 - (np.arange(WIDTH) * 2 + 1) / WIDTH).astype(np.float32)[None, :] * tan(VIEW[0] / 2)
        self._up = ((np.arange(HEIGHT) * 2 + 1) / HEIGHT - 1).astype(np.float32)[:, None] * tan(VIEW[1] / 2)

    def photograph(self) -> NDArray[np.uint8]:
        (x, y, height), axes = self._physics.lens
        yaw = atan2(axes[0, 0], -axes[1, 0])  # square to the right axis, which is defined when looking down
        pitch = min(max(asin(min(max(axes[2, 2], -1), 1)), -STEEPEST), STEEPEST)
        camera = Camera(x, y, max(height, 0.01), yaw, pitch, 0.0, WIDE_VIEW, WIDE_VIEW)
        wide = self._scenery.render(camera, self._physics.ball, [])

        forward = np.array([cos(yaw) * cos(pitch), sin(yaw) * cos(pitch), -sin(pitch)])
        right = np.array([sin(yaw), -cos(yaw), 0.0])
        to_wide = np.array([right, np.cross(forward, right), forward]) @ axes
        across, down, depth = (a * self._right + (b * self._up - c) for a, b, c in to_wide.tolist())
        scale = WIDE_SIDE / 2 / tan(WIDE_VIEW / 2) / np.maximum(depth, 0.01)
        column, row = (
            np.clip(each * scale + WIDE_SIDE / 2, 0, WIDE_SIDE - 1).astype(np.int32)
            for each in (across, down)
        )
        source, flat = 2 * (row * WIDE_SIDE + column), wide.reshape(-1)
        frame = np.empty((HEIGHT, WIDTH, 2), np.uint8)
        frame[:, :, 0] = flat.take(source)
        pairs = source[:, ::2] & ~3
        frame[:, ::2, 1], frame[:, 1::2, 1] = flat.take(pairs + 1), flat.take(pairs + 3)
        return frame
