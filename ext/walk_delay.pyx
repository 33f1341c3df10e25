"""How late the walk obeys, found by comparing the orders with the odometry at every likely delay."""

from libc.math cimport M_PI, cos, fabs, remainder, sin
from libc.string cimport memset

cdef enum:
    AXES = 3  # forward, sideways and turn
    DELAYS = 41  # those tried, one sample apart
    WINDOW = 6  # samples in each stretch that is compared; about a step, which evens out the sway
    KEPT = 48  # samples; at least DELAYS + WINDOW

cdef double SAMPLE = 0.05  # s
cdef double LONGEST_GAP = 1.0  # s between updates, beyond which nobody knows what the legs did
cdef double FADING = 0.998  # for each stretch with motion, so the last minute of walking counts
cdef double TRUST = 0.5  # in odometry that is true to scale: as much as in half a second at top speed
cdef double MOVING = 0.02  # s at top speed within a stretch
cdef double FASTEST = 4.0  # times the top speed; odometry that moves faster has jumped


cdef struct Memory:
    double now, x, y, heading
    double since_sample  # s
    double speeds[AXES]  # as last ordered
    # Ways are in seconds at top speed, so that the axes weigh alike.
    double ordered[AXES]
    double walked[AXES]
    double past_ordered[KEPT][AXES]
    double past_walked[KEPT][AXES]
    int samples  # the newest is at this index
    int unspoilt  # samples since the legs last did anything but walk
    double squares[DELAYS][AXES]  # sums over the stretches: ordered times ordered
    double products[DELAYS][AXES]  # ordered times walked
    int best


cdef class WalkDelay:
    """Is told each order and each odometry reading. It needs no trial walk: any change of speed teaches it."""

    cdef Memory m
    cdef double tops[AXES]

    def __init__(self, double max_forward, double max_sideways, double max_turn):
        self.tops = [max_forward, max_sideways, max_turn]
        for axis in range(AXES):
            if not 1e-6 < self.tops[axis] < 1e6:
                self.tops[axis] = 1  # a body that cannot move this way
        self.m.now = -1e18

    def save(self):
        return self.m

    def load(self, saved):
        cdef Memory loaded
        try:
            loaded = saved
        except OverflowError as error:
            raise ValueError(error) from None
        if not (0 <= loaded.samples < KEPT and 0 <= loaded.best < DELAYS and 0 <= loaded.since_sample <= SAMPLE):
            raise ValueError("this is not a saved walk")
        self.m = loaded

    @property
    def seconds(self):
        """From an order to its effect on the odometry, on average."""
        return self.m.best * SAMPLE

    def order(self, double forward, double sideways, double turn):
        """These speeds hold from the last update on."""
        if not fabs(forward) + fabs(sideways) + fabs(turn) < 1e6:
            forward = sideways = turn = 0
        self.m.speeds = [forward / self.tops[0], sideways / self.tops[1], turn / self.tops[2]]

    def update(self, double now, odometry, bint can_walk):
        """`can_walk` is false while the robot kicks, lies or is at fault. Orders until then are void."""
        cdef Memory *m = &self.m
        cdef double x = odometry[0], y = odometry[1], heading = odometry[2], left = now - m.now, part
        cdef double turn = remainder(heading - m.heading, 2 * M_PI)
        cdef double cosine = cos(heading - turn / 2), sine = sin(heading - turn / 2)
        cdef double[AXES] way = [
            (cosine * (x - m.x) + sine * (y - m.y)) / self.tops[0],
            (cosine * (y - m.y) - sine * (x - m.x)) / self.tops[1],
            turn / self.tops[2],
        ]
        cdef double elapsed = left
        cdef int axis
        m.now, m.x, m.y, m.heading = now, x, y, heading
        if not (can_walk and 0 <= elapsed < LONGEST_GAP):
            self.void_orders()
            return
        if not fabs(way[0]) + fabs(way[1]) + fabs(way[2]) < FASTEST * (elapsed + WINDOW * SAMPLE):
            way, m.unspoilt = [0, 0, 0], 0
        while left > 0:
            part = min(left, SAMPLE - m.since_sample)
            for axis in range(AXES):
                m.ordered[axis] += m.speeds[axis] * part
                m.walked[axis] += way[axis] * part / elapsed
            left -= part
            m.since_sample += part
            if left > 0 or m.since_sample >= SAMPLE:
                self.sample()

    def ahead(self):
        """Where the orders so far will have taken the robot: x, y and heading from where it is."""
        cdef Memory *m = &self.m
        cdef double x = 0, y = 0, heading = 0, cosine, sine, share
        cdef double[AXES] step, scale
        cdef double *later
        cdef int age, axis
        if not m.best:
            return 0.0, 0.0, 0.0
        for axis in range(AXES):
            share = (m.products[m.best][axis] + TRUST) / (m.squares[m.best][axis] + TRUST)
            scale[axis] = self.tops[axis] * max(0.0, min(share, 1.5))
        for age in range(m.best, -1, -1):
            later = &m.past_ordered[self.index(age - 1)][0] if age else &m.ordered[0]
            share = 1 - m.since_sample / SAMPLE if age == m.best else 1  # the rest has been walked
            for axis in range(AXES):
                step[axis] = (later[axis] - m.past_ordered[self.index(age)][axis]) * share * scale[axis]
            cosine, sine = cos(heading + step[2] / 2), sin(heading + step[2] / 2)
            x += cosine * step[0] - sine * step[1]
            y += sine * step[0] + cosine * step[1]
            heading += step[2]
        return x, y, heading

    cdef inline int index(self, int age) noexcept:
        return (self.m.samples + KEPT - age) % KEPT

    cdef void void_orders(self) noexcept:
        cdef Memory *m = &self.m
        m.ordered, m.walked, m.speeds, m.unspoilt = [0, 0, 0], [0, 0, 0], [0, 0, 0], 0
        memset(m.past_ordered, 0, sizeof(m.past_ordered))
        memset(m.past_walked, 0, sizeof(m.past_walked))

    cdef void sample(self) noexcept:
        cdef Memory *m = &self.m
        m.since_sample, m.samples, m.unspoilt = 0, (m.samples + 1) % KEPT, min(m.unspoilt + 1, KEPT)
        m.past_ordered[m.samples], m.past_walked[m.samples] = m.ordered, m.walked
        if m.unspoilt > WINDOW and m.samples % 2:
            self.compare()

    cdef void compare(self) noexcept:
        """Least squares at each delay, with a scale for each axis, since odometry is never true to scale."""
        cdef Memory *m = &self.m
        cdef double[AXES] walked
        cdef double ordered, fit, best_fit = -1, motion = 0
        cdef double *later
        cdef double *earlier
        cdef int delay, axis
        for axis in range(AXES):
            walked[axis] = m.walked[axis] - m.past_walked[self.index(WINDOW)][axis]
            motion += fabs(walked[axis]) + fabs(m.ordered[axis] - m.past_ordered[self.index(KEPT - 1)][axis])
        if motion < MOVING:
            return
        for delay in range(DELAYS):
            later, earlier = &m.past_ordered[self.index(delay)][0], &m.past_ordered[self.index(delay + WINDOW)][0]
            fit = 0
            for axis in range(AXES):
                ordered = later[axis] - earlier[axis]
                m.squares[delay][axis] = FADING * m.squares[delay][axis] + ordered * ordered
                m.products[delay][axis] = FADING * m.products[delay][axis] + ordered * walked[axis]
                ordered = max(0.0, m.products[delay][axis] + TRUST)
                fit += ordered * ordered / (m.squares[delay][axis] + TRUST)
            if fit > best_fit + 1e-9:  # of delays that fit alike, the shortest
                best_fit, m.best = fit, delay
