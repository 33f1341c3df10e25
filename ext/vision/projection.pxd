"""A pinhole camera over flat ground. A pixel's centre has whole coordinates."""

from libc.math cimport cos, hypot, sin, tan


cdef struct Sizes:
    # Of the things on the field, in metres.
    double ball_radius, post_width, post_height
    double stripe_width  # of a line, with its blur and slant
    double flat_height  # of a ball, with its shadow or a line behind it
    double post_range  # the field's diagonal, and the error of a range so long


cdef extern from *:
    const double PITCH_ERROR "0.04"  # radians: a walking robot knows its pitch no better


cdef struct View:
    Sizes sizes
    bint known  # False if the frame came without a camera
    double x, y, height
    double forward[3]  # the camera's axes in the robot's ground frame
    double left[3]
    double up[3]
    double focal_x, focal_y, centre_x, centre_y  # pixels
    double pitch_slack  # by how much the error of the pitch can change a nearness
    double corner[3]  # the ray of pixel (0, 0), and what each column and each row adds to it
    double across[3]
    double down[3]
    double middle_rise  # of the ray of the top row's middle


cdef struct Spot:
    double x, y  # m
    double depth  # m along the optical axis


cdef inline double _measure_of(owner, str what, str name, double least, double most) except? -1:
    cdef double value
    try:
        value = getattr(owner, name)
    except (AttributeError, TypeError, OverflowError):
        raise TypeError(f"the {what} must have a number as its {name}: {owner!r:.200}") from None
    if not least <= value <= most:
        raise ValueError(f"the {what}'s {name} must be {least:g} to {most:g}, not {value}")
    return value


cdef inline int read_field(Sizes *sizes, field) except -1:
    sizes.ball_radius = _measure_of(field, "field", "ball_radius", 0.001, 100)
    sizes.post_width = _measure_of(field, "field", "post_diameter", 0.001, 100)
    sizes.post_height = _measure_of(field, "field", "post_height", 0.001, 100)
    sizes.stripe_width = _measure_of(field, "field", "line_width", 0.001, 100) + 0.03
    sizes.flat_height = 2 * sizes.ball_radius + 0.095
    sizes.post_range = 1.25 * hypot(field.length, field.width)
    return 0


cdef inline int read_camera(View *view, camera, int width, int height) except -1:
    cdef int index
    view.known = camera is not None
    if not view.known:
        return 0
    view.x = _measure_of(camera, "camera", "x", -1000, 1000)
    view.y = _measure_of(camera, "camera", "y", -1000, 1000)
    view.height = _measure_of(camera, "camera", "height", 0.001, 1000)
    view.focal_x = width / (2 * tan(_measure_of(camera, "camera", "horizontal_view", 0.01, 3.1) / 2))
    view.focal_y = height / (2 * tan(_measure_of(camera, "camera", "vertical_view", 0.01, 3.1) / 2))
    cdef double yaw = _measure_of(camera, "camera", "yaw", -1000, 1000)
    cdef double pitch = _measure_of(camera, "camera", "pitch", -1000, 1000)
    cdef double roll = _measure_of(camera, "camera", "roll", -1000, 1000)
    cdef double cos_yaw = cos(yaw), sin_yaw = sin(yaw)
    cdef double cos_pitch = cos(pitch), sin_pitch = sin(pitch)
    cdef double cos_roll = cos(roll), sin_roll = sin(roll)
    cdef double[3] left = [-sin_yaw, cos_yaw, 0]
    cdef double[3] up = [cos_yaw * sin_pitch, sin_yaw * sin_pitch, cos_pitch]
    view.forward = [cos_yaw * cos_pitch, sin_yaw * cos_pitch, -sin_pitch]
    for index in range(3):
        view.left[index] = cos_roll * left[index] + sin_roll * up[index]
        view.up[index] = cos_roll * up[index] - sin_roll * left[index]
    view.pitch_slack = PITCH_ERROR / view.height
    view.centre_x, view.centre_y = (width - 1) / 2.0, (height - 1) / 2.0
    for index in range(3):
        view.across[index] = -view.left[index] / view.focal_x
        view.down[index] = -view.up[index] / view.focal_y
        view.corner[index] = (
            view.forward[index] - view.centre_x * view.across[index] - view.centre_y * view.down[index]
        )
    view.middle_rise = view.corner[2] + view.centre_x * view.across[2]
    return 0


cdef inline double ray(const View *view, double column, double row, int axis) noexcept nogil:
    """How far a pixel's ray goes along a ground axis for each metre of depth."""
    return view.corner[axis] + column * view.across[axis] + row * view.down[axis]


cdef inline Spot at_depth(const View *view, double column, double row, double depth) noexcept nogil:
    return Spot(view.x + depth * ray(view, column, row, 0), view.y + depth * ray(view, column, row, 1), depth)


cdef inline double nearness(const View *view, double column, double row, double level) noexcept nogil:
    """One over the depth at which a ray falls to `level` metres; not positive if it never does."""
    return -ray(view, column, row, 2) / (view.height - level) if view.height > level else 0


cdef inline bint pixel_over(
    const View *view, double x, double y, double level, double *column, double *row
) noexcept nogil:
    """Where a point appears that is `level` metres over the ground. False if it is behind the camera."""
    x, y, level = x - view.x, y - view.y, level - view.height
    cdef double depth = view.forward[0] * x + view.forward[1] * y + view.forward[2] * level
    if not depth > 1e-9:
        return False
    cdef double left = view.left[0] * x + view.left[1] * y + view.left[2] * level
    cdef double up = view.up[0] * x + view.up[1] * y + view.up[2] * level
    column[0], row[0] = view.centre_x - view.focal_x * left / depth, view.centre_y - view.focal_y * up / depth
    return True


cdef inline int top_ground_row(const View *view, int width, int height) noexcept nogil:
    """The first row with a pixel under the horizon, or `height`. 0 if the camera is unknown or upturned."""
    if not view.known or view.down[2] > -1e-9:
        return 0
    cdef double row = min(ray(view, 0, 0, 2), ray(view, width - 1, 0, 2)) / -view.down[2]
    return <int>min(max(row + 1, 0.0), <double>height)
