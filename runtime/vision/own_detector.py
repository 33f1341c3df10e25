"""A user's ball detector, whose pixels become a place on the ground."""

from collections.abc import Callable
from math import hypot, tan

from touchline.runtime.bridge import Camera, Frame
from touchline.runtime.data import schema
from touchline.runtime.geometry import Point
from touchline.runtime.vision.projection import unproject

# Gives the ball's column, row and radius in pixels.
BallDetector = Callable[[Frame, Camera | None], tuple[float, float, float] | None]

_check = schema.list_of(schema.number(-1e4, 1e4), 3, 3)


def detect_ball(
    detector: BallDetector, frame: Frame, camera: Camera | None
) -> tuple[float, float, float, Point | None, float | None] | None:
    """The fields of a `Ball`."""
    if (found := detector(frame, camera)) is None:
        return None
    column, row, radius = _check([float(each) for each in found], "what the ball detector found")
    height, width = frame.shape[:2]
    if camera is None or (ground := unproject(camera, (width, height), (column, row))) is None:
        return column, row, radius, None, None
    # The ball's middle is one radius above the ground, so it is nearer than where its ray comes down.
    x, y = ground[0] - camera.x, ground[1] - camera.y
    half_angle = abs(radius) * 2 * tan(camera.horizontal_view / 2) / width
    share = camera.height / (camera.height + half_angle * hypot(x, y, camera.height))
    position = camera.x + share * x, camera.y + share * y
    return column, row, radius, position, hypot(*position)
