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


def clamp(value, limit, /):
    """The nearest value between -limit and limit."""
    cdef double number = value, most = limit
    return limit if number > most else -limit if number < -most else value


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


def within(points, centre, double reach, /):
    """The indices of the points that lie less than `reach` from the centre."""
    cdef double[2] middle, other
    read(centre, middle, 2)
    found = []
    for index, point in enumerate(points):
        read(point, other, 2)
        if (other[0] - middle[0]) ** 2 + (other[1] - middle[1]) ** 2 < reach * reach:
            found.append(index)
    return found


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


def clearances(ranges, ball, goal, double near, rays, double most, /):
    """By what angle, up to `most`, each ray from the ball misses all that is nearer to the robot than `near`.

    `ranges` are free metres or None, at even bearings over the half circle ahead, from right to left. Rays are
    angles from the line to the goal. None if nothing is known towards the goal.
    """
    cdef double[2] start, end
    read(ball, start, 2)
    read(goal, end, 2)
    cdef double bearing = atan2(end[1], end[0]), line = atan2(end[1] - start[1], end[0] - start[0])
    cdef double step = M_PI / len(ranges), towards, free, ray, angle, least
    cdef bint looked = False
    cdef int number = 0
    blocked, found = [], []
    for each in ranges:
        towards, number = (number + 0.5) * step - M_PI / 2, number + 1
        if each is not None:
            free, looked = each, looked or fabs(towards - bearing) < step
            if free < near:
                blocked.append(atan2(free * sin(towards) - start[1], free * cos(towards) - start[0]) - line)
    for ray in rays:
        least = most
        for angle in blocked:
            least = min(least, fabs(angle - ray))
        found.append(least)
    return found if looked else None
