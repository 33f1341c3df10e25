# A pinhole camera over flat ground. A pixel's centre has whole coordinates.

cdef struct View:
    bint known  # False if the frame came without a camera
    double x, y, height
    double forward[3]  # the camera's axes in the robot's ground frame
    double left[3]
    double up[3]
    double focal_x, focal_y, centre_x, centre_y  # pixels
    double corner[3]  # the ray of pixel (0, 0), and what each column and each row adds to it
    double across[3]
    double down[3]


cdef struct Spot:
    double x, y  # m
    double depth  # m along the optical axis


cdef tuple CAMERA_FIELDS = ("x", "y", "height", "yaw", "pitch", "roll", "horizontal_view", "vertical_view")


cdef int read_camera(View *view, camera, int width, int height) except -1:
    cdef double values[8]
    cdef int index
    view.known = camera is not None
    if not view.known:
        return 0
    if not isinstance(camera, tuple) or len(<tuple>camera) != 8:
        raise TypeError(f"camera must be a Camera, not {type(camera).__name__}")
    for index in range(8):
        value, name = (<tuple>camera)[index], CAMERA_FIELDS[index]
        try:
            values[index] = value
        except (TypeError, OverflowError):
            raise TypeError(f"the camera's {name} must be a number, not {value!r:.40}") from None
        if not fabs(values[index]) <= 1000:
            raise ValueError(f"the camera's {name} must be finite and within 1000, not {value}")
        if index >= 6 and not 0.01 <= values[index] <= 3.1:
            raise ValueError(f"the camera's {name} must be 0.01 to 3.1 radians, not {value}")
    if values[2] < 0.001:
        raise ValueError(f"the camera's height must be above the ground, not {values[2]} m")

    cdef double cos_yaw = cos(values[3]), sin_yaw = sin(values[3])
    cdef double cos_pitch = cos(values[4]), sin_pitch = sin(values[4])
    cdef double cos_roll = cos(values[5]), sin_roll = sin(values[5])
    cdef double[3] left = [-sin_yaw, cos_yaw, 0]
    cdef double[3] up = [cos_yaw * sin_pitch, sin_yaw * sin_pitch, cos_pitch]
    view.x, view.y, view.height = values[0], values[1], values[2]
    view.forward = [cos_yaw * cos_pitch, sin_yaw * cos_pitch, -sin_pitch]
    for index in range(3):
        view.left[index] = cos_roll * left[index] + sin_roll * up[index]
        view.up[index] = cos_roll * up[index] - sin_roll * left[index]
    view.focal_x, view.focal_y = width / (2 * tan(values[6] / 2)), height / (2 * tan(values[7] / 2))
    view.centre_x, view.centre_y = (width - 1) / 2.0, (height - 1) / 2.0
    for index in range(3):
        view.across[index] = -view.left[index] / view.focal_x
        view.down[index] = -view.up[index] / view.focal_y
        view.corner[index] = (
            view.forward[index] - view.centre_x * view.across[index] - view.centre_y * view.down[index]
        )
    return 0


cdef inline double ray(const View *view, double column, double row, int axis) noexcept nogil:
    """How far a pixel's ray goes along a ground axis for each metre of depth."""
    return view.corner[axis] + column * view.across[axis] + row * view.down[axis]


cdef inline Spot at_depth(const View *view, double column, double row, double depth) noexcept nogil:
    return Spot(view.x + depth * ray(view, column, row, 0), view.y + depth * ray(view, column, row, 1), depth)


cdef inline double nearness(const View *view, double column, double row, double level) noexcept nogil:
    """One over the depth at which a ray falls to `level` metres; not positive if it never does."""
    return -ray(view, column, row, 2) / (view.height - level) if view.height > level else 0


cdef int top_ground_row(const View *view, int width, int height) noexcept nogil:
    """The first row with a pixel under the horizon, or `height`. 0 if the camera is unknown or upturned."""
    if not view.known or view.down[2] > -1e-9:
        return 0
    cdef double row = min(ray(view, 0, 0, 2), ray(view, width - 1, 0, 2)) / -view.down[2]
    return <int>min(max(row + 1, 0.0), <double>height)


cdef int read_view(View *view, camera, int width, int height) except -1:
    if camera is None:
        raise TypeError("camera must be a Camera, not None")
    if width <= 0 or height <= 0:
        raise ValueError(f"the picture is empty: {width}x{height} pixels")
    return read_camera(view, camera, width, height)


def to_ground(camera, int width, int height, double column, double row, double level):
    cdef View view
    read_view(&view, camera, width, height)
    cdef double near = nearness(&view, column, row, level)
    if not near > 1e-9:
        return None
    cdef Spot spot = at_depth(&view, column, row, 1 / near)
    return spot.x, spot.y


def to_pixel(camera, int width, int height, double x, double y, double level):
    cdef View view
    read_view(&view, camera, width, height)
    x, y, level = x - view.x, y - view.y, level - view.height
    cdef double depth = view.forward[0] * x + view.forward[1] * y + view.forward[2] * level
    if not depth > 1e-9:
        return None
    return (
        view.centre_x - view.focal_x * (view.left[0] * x + view.left[1] * y + view.left[2] * level) / depth,
        view.centre_y - view.focal_y * (view.up[0] * x + view.up[1] * y + view.up[2] * level) / depth,
    )
