"""From a direction to look in, to a camera and the head's two joints."""

from bisect import bisect_left
from collections.abc import Sequence
from math import asin, atan2, cos, sin

from touchline.runtime.geometry import clamp

MAX_YAW = 2.0857
# The head's shell meets the shoulders. The maker's table, in radians:
_YAWS = (0.0, 0.486074, 0.756077, 0.903033, 1.089958, 1.526988, 2.086017)
_HIGHEST = (-0.671951, -0.671951, -0.548033, -0.479965, -0.430049, -0.330041, -0.449073)
_LOWEST = (0.5149, 0.422021, 0.370010, 0.330041, 0.300022, 0.200015, 0.330041)
WORTH_SWITCHING = 0.04  # rad nearer to the wish; the other camera needs the head to nod by 40 degrees


def pitch_limits(yaw: float) -> tuple[float, float]:
    above = max(1, bisect_left(_YAWS, abs(yaw)))
    share = (abs(yaw) - _YAWS[above - 1]) / (_YAWS[above] - _YAWS[above - 1])
    return (
        _HIGHEST[above - 1] + share * (_HIGHEST[above] - _HIGHEST[above - 1]),
        _LOWEST[above - 1] + share * (_LOWEST[above] - _LOWEST[above - 1]),
    )


class Head:
    """Aims the head, and keeps to one camera for as long as that can look where it should."""

    def __init__(self, cameras: Sequence[int]) -> None:
        self._cameras = cameras
        self.camera = cameras[-1]
        self.mounts: Sequence[float] = (0.0, 0.0)  # rad that each camera points below the head's pitch
        self.lean = 0.0  # rad that the torso leans forward

    def aim(self, yaw: float, pitch: float) -> tuple[float, float]:
        """The joint angles for a direction over the ground."""
        yaw, pitch = clamp(yaw, MAX_YAW), clamp(pitch, 1.4)
        ahead, left, down = cos(pitch) * cos(yaw), cos(pitch) * sin(yaw), sin(pitch)
        cosine, sine = cos(self.lean), sin(self.lean)
        # Rounded, so that a target's jitter costs no calls.
        yaw = round(clamp(atan2(left, cosine * ahead + sine * down), MAX_YAW - 0.005), 2)
        pitch = round(asin(clamp(cosine * down - sine * ahead, 1.0)), 2)
        highest, lowest = pitch_limits(yaw)

        def joint(camera: int) -> float:
            return max(highest, min(pitch - self.mounts[camera], lowest))

        def miss(camera: int) -> float:
            return abs(joint(camera) + self.mounts[camera] - pitch)

        if (missed := miss(self.camera)) > WORTH_SWITCHING:
            best = min(self._cameras, key=miss)
            if miss(best) < missed - WORTH_SWITCHING:
                self.camera = best
        return yaw, joint(self.camera)
