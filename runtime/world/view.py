"""Where on the ground the camera looks."""

from math import atan2, hypot

from touchline.runtime.bridge import Camera
from touchline.runtime.geometry import Point, wrap_angle

MIDDLE_OF_VIEW = 0.4  # share of the field of view, to each side


def direction_from(camera: Camera, point: Point) -> tuple[float, float]:
    """The yaw and pitch that put a point on the ground in the middle of the picture."""
    return atan2(point[1], point[0]), atan2(camera.height, hypot(point[0] - camera.x, point[1] - camera.y))


def in_plain_view(camera: Camera, point: Point) -> bool:
    yaw, pitch = direction_from(camera, point)
    return (
        abs(wrap_angle(yaw - camera.yaw)) < MIDDLE_OF_VIEW * camera.horizontal_view
        and abs(pitch - camera.pitch) < MIDDLE_OF_VIEW * camera.vertical_view
    )
