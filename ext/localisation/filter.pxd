"""An iterated Kalman filter over the pose, the camera's pitch error and the odometry's three scale errors."""

from libc.math cimport M_PI, cos, fabs, remainder, sin, sqrt
from libc.string cimport memcpy, memset

from localisation.marks cimport HEADING, SEEN, SHAKE_ANGLE, Field, Fit, Mark, Matrix, X, Y, measure

cdef enum:
    FORWARD_SCALE = 4, SIDEWAYS_SCALE, TURN_SCALE, STATES

cdef extern from *:
    const double PITCH_ERROR "0.015", SCALE_ERROR "0.12"  # before anything is learned
    const double SLIP "0.08", TWIST "0.05"  # m and rad, after walking a metre or turning a radian
    const double NARROWING "0.3"  # share of its variance that the gate keeps from one pass to the next


cdef struct Pose:
    double x, y, heading


cdef struct Belief:
    double mean[STATES]
    double covariance[STATES][STATES]


cdef inline double wrapped(double angle) noexcept nogil:
    return angle if fabs(angle) <= M_PI else remainder(angle, 2 * M_PI)


cdef inline Pose step_between(Pose start, Pose end) noexcept nogil:
    cdef double cosine = cos(start.heading), sine = sin(start.heading)
    cdef double x = end.x - start.x, y = end.y - start.y
    return Pose(cosine * x + sine * y, cosine * y - sine * x, wrapped(end.heading - start.heading))


cdef inline void assume(Belief *belief, Pose pose, double distance, double angle) noexcept nogil:
    cdef double[STATES] errors = [
        distance, distance, angle, PITCH_ERROR, SCALE_ERROR, SCALE_ERROR, SCALE_ERROR
    ]
    cdef int index
    memset(belief, 0, sizeof(Belief))
    belief.mean = [pose.x, pose.y, pose.heading, 0, 1, 1, 1]
    for index in range(STATES):
        belief.covariance[index][index] = errors[index] * errors[index]


cdef inline double position_variance(const Belief *belief) noexcept nogil:
    return belief.covariance[X][X] + belief.covariance[Y][Y]


cdef inline void walk(Belief *belief, Pose step, double seconds) noexcept nogil:
    # Standard deviations that each part of the state gains in a second, even at rest.
    cdef double[STATES] drift = [0.01, 0.01, 0.005, 0.001, 0.004, 0.004, 0.004]
    cdef double *mean = belief.mean
    cdef double cosine = cos(mean[HEADING]), sine = sin(mean[HEADING])
    cdef double ahead = step.x * mean[FORWARD_SCALE], left = step.y * mean[SIDEWAYS_SCALE]
    cdef double x = cosine * ahead - sine * left, y = sine * ahead + cosine * left
    cdef double way = sqrt(step.x * step.x + step.y * step.y)
    cdef double *cells = &belief.covariance[0][0]
    cdef double *line
    cdef int turn, index, along
    # The step's Jacobian, applied to the covariance's columns and then to its rows.
    for turn in range(2):
        along = 1 if turn else STATES
        for index in range(STATES):
            line = cells + index * (STATES if turn else 1)
            ahead, left = step.x * line[FORWARD_SCALE * along], step.y * line[SIDEWAYS_SCALE * along]
            line[X * along] += cosine * ahead - sine * left - y * line[HEADING * along]
            line[Y * along] += sine * ahead + cosine * left + x * line[HEADING * along]
            line[HEADING * along] += step.heading * line[TURN_SCALE * along]
    mean[X] += x
    mean[Y] += y
    mean[HEADING] = wrapped(mean[HEADING] + step.heading * mean[TURN_SCALE])
    cdef double angle = fabs(step.heading)
    add_variance(belief, SLIP * SLIP * (way + 0.1 * angle), TWIST * TWIST * (way + angle))
    for index in range(STATES):
        belief.covariance[index][index] += drift[index] * drift[index] * seconds


cdef inline void add_variance(Belief *belief, double position, double heading) noexcept nogil:
    belief.covariance[X][X] += position
    belief.covariance[Y][Y] += position
    belief.covariance[HEADING][HEADING] += heading


cdef inline void _invert(Matrix matrix) noexcept nogil:
    """In place, by Gauss-Jordan elimination. A positive definite matrix needs no pivoting."""
    cdef int pivot, row, column
    cdef double factor
    for pivot in range(SEEN):
        factor, matrix[pivot][pivot] = 1 / matrix[pivot][pivot], 1
        for column in range(SEEN):
            matrix[pivot][column] *= factor
        for row in range(SEEN):
            if row != pivot:
                factor, matrix[row][pivot] = matrix[row][pivot], 0
                for column in range(SEEN):
                    matrix[row][column] -= factor * matrix[pivot][column]


cdef inline Fit correct(
    Belief *belief, const Field *field, const Mark *marks, int posts, int lines, int passes
) noexcept nogil:
    """Finds the shaken state that the marks were seen from, and lets the belief follow it."""
    cdef double[SEEN] shake = [0.02, 0.02, SHAKE_ANGLE, SHAKE_ANGLE]  # deviations that a frame's marks share
    cdef Matrix prior, precision, posterior, gate
    cdef double[SEEN] state, shift, pull
    cdef double[STATES][SEEN] gain, gained
    cdef Fit fit
    cdef int row, column, inner
    for row in range(SEEN):
        state[row], shift[row] = belief.mean[row], 0
        for column in range(SEEN):
            prior[row][column] = belief.covariance[row][column]
        prior[row][row] += shake[row] * shake[row]
    memcpy(gate, prior, sizeof(Matrix))
    memcpy(precision, prior, sizeof(Matrix))
    _invert(precision)
    for _ in range(passes):
        measure(&fit, field, marks, posts, lines, state, gate)
        for row in range(SEEN):
            pull[row] = fit.pull[row]
            for column in range(SEEN):
                pull[row] += fit.information[row][column] * shift[column]
                posterior[row][column] = precision[row][column] + fit.information[row][column]
        _invert(posterior)
        for row in range(SEEN):
            shift[row] = 0
            for column in range(SEEN):
                shift[row] += posterior[row][column] * pull[column]
                gate[row][column] = NARROWING * gate[row][column] + posterior[row][column]
            state[row] = belief.mean[row] + shift[row]

    memset(gain, 0, sizeof(gain))
    memset(gained, 0, sizeof(gained))
    for row in range(STATES):
        for inner in range(SEEN):
            for column in range(SEEN):
                gain[row][column] += belief.covariance[row][inner] * precision[inner][column]
        for inner in range(SEEN):
            belief.mean[row] += gain[row][inner] * shift[inner]
            for column in range(SEEN):
                gained[row][column] += gain[row][inner] * (prior[inner][column] - posterior[inner][column])
    for row in range(STATES):
        for column in range(row + 1):
            for inner in range(SEEN):
                belief.covariance[row][column] -= gained[row][inner] * gain[column][inner]
            belief.covariance[column][row] = belief.covariance[row][column]
    belief.mean[HEADING] = wrapped(belief.mean[HEADING])
    return fit
