"""Measures how well marks, which are sightings of lines and posts, fit the field from a given pose."""

from libc.math cimport cos, fabs, sin, sqrt
from libc.string cimport memset

cdef enum:
    X, Y, HEADING, PITCH  # PITCH is what must be added to the camera's reported pitch
    SEEN = 4  # the parts of the state that a frame tells about

cdef extern from *:
    const double GATE "3.0"  # standard deviations beyond which a mark is taken for something else
    const double ROW_ERROR "0.004"  # rad; about a pixel
    const double SHAKE_ANGLE "0.015"  # rad by which a walking robot misreports its camera, about each axis
    const double MARK_ERROR "0.03", BEARING_ERROR "0.008"  # m, rad
    const double FOOT_RANGE_ERROR "0.025", WIDTH_RANGE_ERROR "0.1"  # shares of a post's distance
    const double WIDTH_ERROR_GROWTH "0.03"  # for each metre, as the post's width shrinks to a few pixels
    const double INDEPENDENT_POINTS "10.0"  # neighbouring line points err alike, so more add no certainty
    # A white goal's frame and net look like lines. Points there neither correct a pose nor count against it.
    const double GOAL_DEPTH "1.0", GOAL_SIDE "0.2", FRAME_FIT "0.7"  # m, m, share of a point that fits

ctypedef double[SEEN][SEEN] Matrix


cdef struct Field:
    # One quarter of it, which mirrors into the others.
    double half_length, half_width, post_y, area_x, area_y, circle_radius, cross_x, border
    double goal_area_x, goal_area_y  # 0 without one
    bint symmetric  # nothing tells its ends apart


cdef struct Mark:
    double x, y, cosine, sine, height  # the camera, and the direction it faced
    double ahead, left  # from the camera, in that direction
    double variance  # m², the same in every direction
    double tilt_variance  # rad², of its ray's pitch
    int end  # a hint of a post's goal: 1 the attacked, -1 the own; 0 without one, and for a line point
    int side  # 1 for a left post, -1 for a right one, 0 if unknown
    bint grounded  # its distance comes from its row in the picture, and so depends on the pitch


cdef struct Fit:
    Matrix information
    double pull[SEEN]
    double lines, posts  # how many of each fit, counting a poor fit as a fraction


cdef struct Placed:
    # A mark on the field, and how it moves with the state.
    double x, y
    double arm_x, arm_y  # from the robot
    double tilt_x, tilt_y  # for each radian of pitch
    double tilt_variance


cdef struct Residual:
    double value, weight  # m; one over its variance
    double surprise  # its square over the variance that the state's uncertainty lets it have
    double slope[SEEN]


cdef struct Offset:
    double distance, x, y  # from the nearest line, along this unit vector


cdef inline void _nearer(Offset *best, double x, double y) noexcept nogil:
    if x * x + y * y < best.distance:
        best[0] = Offset(x * x + y * y, x, y)


cdef inline double or_zero(double value) noexcept nogil:
    return value if value > 0 else 0


cdef inline void _nearer_area(
    Offset *best, double x, double y, double front, double back, double side
) noexcept nogil:
    _nearer(best, x - front, or_zero(y - side))
    _nearer(best, or_zero(x - back) - or_zero(front - x), y - side)


cdef inline Offset _line_offset(const Field *field, double at_x, double at_y) noexcept nogil:
    cdef double x = fabs(at_x), y = fabs(at_y), length = sqrt(x * x + y * y) + 1e-12
    cdef double beyond = length - field.circle_radius, outside = 1 - field.circle_radius / length
    cdef Offset best = Offset(beyond * beyond, outside * x, outside * y)
    _nearer(&best, x, or_zero(y - field.half_width))
    _nearer(&best, or_zero(x - field.half_length), y - field.half_width)
    _nearer(&best, x - field.half_length, or_zero(y - field.half_width))
    _nearer_area(&best, x, y, field.area_x, field.half_length, field.area_y)
    if field.goal_area_y:
        _nearer_area(&best, x, y, field.goal_area_x, field.half_length, field.goal_area_y)
    _nearer(&best, x - field.cross_x, y)
    length = sqrt(best.distance) + 1e-12
    x, y = best.x if at_x > 0 else -best.x, best.y if at_y > 0 else -best.y
    return Offset(length, x / length, y / length)


cdef inline Placed place_on_field(
    const Mark *mark, const double *state, double cosine, double sine
) noexcept nogil:
    cdef double ahead = mark.ahead, left = mark.left, tilt_ahead = 0, tilt_left = 0, drop, scale, rate
    if mark.grounded:
        # The ray turns about the camera's left axis. One that then nearly misses the ground is held down.
        drop = 1 / max(mark.height + state[PITCH] * ahead, 0.3 * mark.height)
        scale, rate = mark.height * drop, ahead * drop
        ahead, left = scale * (ahead - state[PITCH] * mark.height), scale * left
        tilt_ahead, tilt_left = -scale * mark.height - rate * ahead, -rate * left
    cdef double facing_x = cosine * mark.cosine - sine * mark.sine
    cdef double facing_y = sine * mark.cosine + cosine * mark.sine
    cdef double x = cosine * mark.x - sine * mark.y + facing_x * ahead - facing_y * left
    cdef double y = sine * mark.x + cosine * mark.y + facing_y * ahead + facing_x * left
    return Placed(
        state[X] + x, state[Y] + y, x, y,
        facing_x * tilt_ahead - facing_y * tilt_left, facing_y * tilt_ahead + facing_x * tilt_left,
        mark.tilt_variance,
    )


cdef inline void _compare(
    Residual *residual, const Placed *placed, Offset offset, double variance, const Matrix spread
) noexcept nogil:
    cdef double x = offset.x, y = offset.y
    cdef double turn = y * placed.arm_x - x * placed.arm_y, tilt = x * placed.tilt_x + y * placed.tilt_y
    cdef double leeway = (
        x * (x * spread[X][X] + 2 * (y * spread[X][Y] + turn * spread[X][HEADING] + tilt * spread[X][PITCH]))
        + y * (y * spread[Y][Y] + 2 * (turn * spread[Y][HEADING] + tilt * spread[Y][PITCH]))
        + turn * (turn * spread[HEADING][HEADING] + 2 * tilt * spread[HEADING][PITCH])
        + tilt * tilt * spread[PITCH][PITCH]
    )
    variance += placed.tilt_variance * tilt * tilt
    residual.value, residual.weight = offset.distance, 1 / variance
    residual.surprise = offset.distance * offset.distance / (variance + leeway)
    residual.slope[X], residual.slope[Y], residual.slope[HEADING], residual.slope[PITCH] = x, y, turn, tilt


cdef inline double _goodness(double surprise) noexcept nogil:
    """Tukey's biweight: 1 for a perfect fit, and nothing beyond the gate."""
    cdef double rest = or_zero(1 - surprise / (GATE * GATE))
    return rest * rest


cdef inline void _add(Fit *fit, const Residual *residual, double share) noexcept nogil:
    cdef int row, column
    cdef double weighted
    for row in range(SEEN):
        weighted = share * residual.weight * residual.slope[row]
        fit.pull[row] -= weighted * residual.value
        for column in range(row + 1):
            fit.information[row][column] += weighted * residual.slope[column]


cdef inline void _fit_post(
    Fit *fit, const Field *field, const Mark *mark, const Placed *placed, double robot_x, const Matrix spread
) noexcept nogil:
    """Against whichever post of its goal suits it better. From behind the goal, left and right swap."""
    cdef Residual[2] tried, best
    cdef double distance = sqrt(placed.arm_x * placed.arm_x + placed.arm_y * placed.arm_y) + 1e-12
    cdef double x = placed.arm_x / distance, y = placed.arm_y / distance, off_x, off_y, goodness, share = 0
    cdef double error = distance * (
        FOOT_RANGE_ERROR if mark.grounded else WIDTH_RANGE_ERROR + WIDTH_ERROR_GROWTH * distance
    )
    cdef double radial = mark.variance + error * error
    cdef int side, end = mark.end or (1 if placed.x > 0 else -1)
    cdef bint in_front = end * robot_x < field.half_length
    memset(best, 0, sizeof(best))
    for side in range(-1, 2, 2):
        if in_front and side == -mark.side:
            continue
        off_x, off_y = placed.x - end * field.half_length, placed.y - end * side * field.post_y
        _compare(&tried[0], placed, Offset(x * off_x + y * off_y, x, y), radial, spread)
        _compare(&tried[1], placed, Offset(x * off_y - y * off_x, -y, x), mark.variance, spread)
        goodness = _goodness((tried[0].surprise + tried[1].surprise) / 2)
        if goodness > share:
            share, best[0], best[1] = goodness, tried[0], tried[1]
    if share:
        fit.posts += share
        _add(fit, &best[0], share)
        _add(fit, &best[1], share)


cdef inline bint _is_in_goal(const Field *field, double x, double y) noexcept nogil:
    return 0 < fabs(x) - field.half_length < GOAL_DEPTH and fabs(y) < field.post_y + GOAL_SIDE


cdef inline void measure(
    Fit *fit, const Field *field, const Mark *marks, int posts, int lines, const double *state,
    const Matrix spread,
) noexcept nogil:
    """`marks` holds the posts, then the line points. `spread` is the state's covariance."""
    cdef double cosine = cos(state[HEADING]), sine = sin(state[HEADING]), share
    cdef double each = INDEPENDENT_POINTS / max(<double>lines, INDEPENDENT_POINTS)
    cdef Placed placed
    cdef Residual residual
    cdef int index, column
    memset(fit, 0, sizeof(Fit))
    for index in range(posts + lines):
        placed = place_on_field(&marks[index], state, cosine, sine)
        if index < posts:
            _fit_post(fit, field, &marks[index], &placed, state[X], spread)
            continue
        _compare(&residual, &placed, _line_offset(field, placed.x, placed.y), marks[index].variance, spread)
        share = _goodness(residual.surprise)
        if share:
            fit.lines += share
            _add(fit, &residual, each * share)
        if share < FRAME_FIT and field.symmetric and _is_in_goal(field, placed.x, placed.y):
            fit.lines += FRAME_FIT - share
    for index in range(SEEN):
        for column in range(index):
            fit.information[column][index] = fit.information[index][column]
