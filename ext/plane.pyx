"""The plane geometry that every tick does dozens of times. Poses and points are sequences."""

from cpython.tuple cimport PyTuple_GET_ITEM, PyTuple_GET_SIZE
from libc.math cimport M_PI, atan2, cos, fabs, hypot, remainder, sin


cdef inline int read(values, double *numbers, int count) except -1:
    # Cython would unpack a named tuple through an iterator, which costs more than the arithmetic.
    if not isinstance(values, tuple):
        values = tuple(values)
    if PyTuple_GET_SIZE(values) < count:
        raise ValueError(f"{count} numbers are needed, not {values}")
    for index in range(count):
        numbers[index] = <object>PyTuple_GET_ITEM(values, index)
    return 0


def to_outer(pose, point, /):
    cdef double[3] frame
    cdef double[2] inner
    read(pose, frame, 3)
    read(point, inner, 2)
    cdef double cosine = cos(frame[2]), sine = sin(frame[2])
    return frame[0] + cosine * inner[0] - sine * inner[1], frame[1] + sine * inner[0] + cosine * inner[1]


def to_local(pose, point, /):
    cdef double[3] frame
    cdef double[2] outer
    read(pose, frame, 3)
    read(point, outer, 2)
    cdef double cosine = cos(frame[2]), sine = sin(frame[2]), x = outer[0] - frame[0], y = outer[1] - frame[1]
    return cosine * x + sine * y, cosine * y - sine * x


cdef double MIDDLE_OF_VIEW = 0.4  # share of the field of view, to each side


cdef inline (double, double) direction(camera, point) except *:
    cdef double[2] ground
    cdef double x = camera.x, y = camera.y
    read(point, ground, 2)
    return atan2(ground[1], ground[0]), atan2(camera.height, hypot(ground[0] - x, ground[1] - y))


def direction_from(camera, point, /):
    """The yaw and pitch that put a point on the ground in the middle of the picture."""
    return direction(camera, point)


def in_plain_view(camera, point, /):
    """Whether a point on the ground is well inside the picture."""
    cdef double yaw, pitch
    yaw, pitch = direction(camera, point)
    return (
        fabs(remainder(yaw - <double>camera.yaw, 2 * M_PI)) < MIDDLE_OF_VIEW * <double>camera.horizontal_view
        and fabs(pitch - <double>camera.pitch) < MIDDLE_OF_VIEW * <double>camera.vertical_view
    )
