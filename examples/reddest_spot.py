"""A ball detector in place of ours. In robot.toml: ball_detector = "reddest_spot:find_ball" """

from math import pi, sqrt

import numpy as np  # fine on a laptop; the robot's bundle has no numpy

from touchline.runtime.bridge import Camera, Frame


def find_ball(frame: Frame, camera: Camera | None) -> tuple[float, float, float] | None:
    """The ball's column, row and radius in pixels, or None. touchline works out where it lies."""
    redness = np.asarray(frame)[:, 1::2, 1]  # V, which two pixels share
    rows, pairs = np.nonzero(redness > 175)
    if len(rows) < 4:
        return None
    return 2 * float(pairs.mean()) + 0.5, float(rows.mean()), sqrt(2 * len(rows) / pi)
