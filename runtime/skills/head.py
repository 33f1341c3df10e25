"""Pointing the camera."""

from touchline.ext.plane import direction_from
from touchline.runtime.bridge import Camera
from touchline.runtime.geometry import Point

FAR_PITCH = 0.3  # rad; shows the horizon, and the ground from about half a metre on
NEAR_PITCH = 0.95  # rad; shows the feet
ARRIVED = 0.05  # rad
GLANCE_TIME = 2.0  # s in which any head turns a quarter circle; one that has not arrived by then cannot


def look_at(camera: Camera, point: Point) -> tuple[float, float]:
    """Keeps a point low in the picture, which leaves room for the way ahead and the goal."""
    yaw, pitch = direction_from(camera, point)
    return yaw, max(FAR_PITCH, pitch - 0.2 * camera.vertical_view)


def has_arrived(camera: Camera, look: tuple[float, float]) -> bool:
    return abs(camera.yaw - look[0]) < ARRIVED and abs(camera.pitch - look[1]) < ARRIVED
