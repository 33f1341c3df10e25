"""Between pixels and the robot's ground frame. `size` is the picture's (width, height).

The camera is a pinhole aimed through the picture's middle, and a pixel's centre has whole coordinates.
"""

from touchline.ext.vision import to_ground, to_pixel
from touchline.runtime.bridge import Camera
from touchline.runtime.geometry import Point


def project(camera: Camera, size: tuple[int, int], point: Point, height: float = 0.0) -> Point | None:
    """The (column, row) of a point `height` metres over the ground; None if it is behind the camera."""
    return to_pixel(camera, *size, *point, height)


def unproject(camera: Camera, size: tuple[int, int], pixel: Point, height: float = 0.0) -> Point | None:
    """Where the ray of a (column, row) comes down to `height` metres; None if it never does."""
    return to_ground(camera, *size, *pixel, height)
