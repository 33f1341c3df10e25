"""The robot's pose on the field, from odometry, goal posts and line points. See docs/localisation.md."""

from libc.math cimport INFINITY, M_PI, cos, erf, exp, fabs, sin, sqrt

from localisation.filter cimport (
    STATES, Belief, Pose, add_variance, assume, correct, position_variance, step_between, walk, wrapped,
)
from localisation.marks cimport (
    BEARING_ERROR, HEADING, MARK_ERROR, ROW_ERROR, SHAKE_ANGLE, Field, Fit, Mark, X, Y, or_zero,
)
from localisation.search cimport (
    MAX_CANDIDATES, MAX_GUESSES, MAX_POSTS, REMEMBERED_POINTS, VAGUEST, Guesses, Memory, Search, advance, begin,
    clear, guess_nearby, is_beaten, is_decided, is_elsewhere, lines_prefer_leader, moved, remember,
)

cdef enum:
    FRAME_POINTS = 16  # the line points used of each frame
    TRACKING_PASSES = 2
    SEARCH_TICKS = 2  # between two frames, while a search runs; no tick pays for both
    CONFIRMED = 3  # searches in a row

cdef double MAX_LINE_RANGE = 4.5, MAX_POST_RANGE = 30.0  # m
cdef double MAX_WHITE_RANGE = 4.5  # m; further off, a post is hard to tell from the frame and the poles behind it
cdef double WHITE_POST_ERROR = 0.02  # rad, besides that of any mark
# A frame from nearly the same viewpoint repeats the last one's errors, so it is skipped.
cdef double NEW_WAY = 0.02, NEW_ANGLE = 0.04, NEW_TIME = 0.2  # m, rad, s
cdef double EXPECTED_FIT = 0.5  # share of the marks; doubt grows below it and shrinks above it
cdef double DOUBT_RATE = 0.3  # for each frame in which nothing fits; doubt runs from 0 to 1
cdef double SUSPICIOUS = 0.5  # the doubt from which only a search restores trust
cdef double[CONFIRMED + 1] TRUST = [0.25, 0.75, 0.9, 1]  # the highest confidence, by searches that agreed
cdef double CHECK_PERIOD = 5.0  # s between searches from then on, since a wrong pose can fit most lines
cdef double NEAR = 0.25, NEAR_HEADING = M_PI / 18  # what the confidence is the chance of
cdef double LOST = 1.0  # m of standard deviation
cdef double SPECK = 0.4  # m; line points that lie so close together may be a foot, a ball or litter
cdef double GUESS_RANGE = 2.0  # m walked, after which expected poses are given up


cdef class Localiser:
    """Finds the pose, tracks it and says how sure it is. Not for use by two threads at once."""

    cdef Field field
    cdef double ball_diameter
    cdef Belief belief
    cdef Memory memory
    cdef Search search
    cdef Guesses guesses
    cdef bint tracking  # the belief holds a pose
    cdef int agreed  # searches that have given that pose since anything contradicted it
    cdef int searched_ticks  # since the last frame that was not skipped
    cdef double next_search
    cdef double line_doubt, post_doubt  # apart, since lines look the same from the other half
    cdef Pose odometry
    cdef double now
    cdef double used_time, used_walked, used_yaw, used_pitch  # of the last frame that was not skipped

    def __init__(self, field):
        if not all(0 <= measure <= 200 for measure in field if not isinstance(measure, str)):
            raise ValueError(f"a field's measures must be 0 to 200 m, not {field}")
        cdef double half_length = field.length / 2
        self.field = Field(
            half_length=half_length, half_width=field.width / 2, post_y=field.goal_width / 2,
            area_x=half_length - field.area_depth, area_y=field.area_width / 2, border=field.border,
            circle_radius=field.circle_diameter / 2, cross_x=half_length - field.cross_distance,
            goal_area_x=half_length - field.goal_area_depth, symmetric=field.symmetric,
            goal_area_y=field.goal_area_width / 2 if field.goal_area_depth else 0,
        )
        self.ball_diameter, self.now = field.ball_diameter, INFINITY
        self.forget()

    def forget(self):
        self.tracking = False
        self.used_time = -INFINITY
        self.start_over()

    cdef void start_over(self) noexcept:
        """What was seen until now may have been seen from somewhere else."""
        self.agreed, self.search.running = 0, False
        clear(&self.memory)

    def place(self, pose, double distance, double angle):
        """Believe a pose, with these standard deviations."""
        if not (1e-3 <= distance <= 100 and 1e-3 <= angle <= 100):
            raise ValueError(f"the standard deviations must be 0.001 to 100, not {distance} and {angle}")
        assume(&self.belief, read_pose(pose, "pose"), distance, angle)
        self.start_over()
        self.tracking, self.agreed, self.line_doubt, self.post_doubt = True, CONFIRMED, 0, 0

    def expect(self, poses, double spread, bint complete):
        """Have searches also start from these poses, each with this standard deviation in metres.

        Unless they are `complete`, the robot may be anywhere, and its first pose must fit more closely."""
        if len(poses) > MAX_GUESSES or not 1e-3 <= spread <= 100:
            raise ValueError(f"there may be {MAX_GUESSES} poses, with a spread of 0.001 to 100")
        self.guesses.count, self.guesses.spread, self.guesses.complete = 0, spread, complete
        self.guesses.odometry, self.guesses.walked = self.odometry, self.memory.walked
        for pose in poses[:MAX_GUESSES]:
            self.guesses.poses[self.guesses.count] = read_pose(pose, "pose")
            self.guesses.count += 1

    def mirror(self):
        """Believe the pose that a half turn of the field gives."""
        cdef Belief *belief = &self.belief
        cdef int row, column
        for row in range(HEADING):
            belief.mean[row] *= -1
            for column in range(HEADING, STATES):
                belief.covariance[row][column] *= -1
                belief.covariance[column][row] *= -1
        belief.mean[HEADING] = wrapped(belief.mean[HEADING] + M_PI)

    @property
    def confirmed(self):
        """Whether more than one search has given the pose."""
        return self.agreed > 1

    def travel(self):
        """The odometry's latest x, y and heading, and how far it has walked and turned in all."""
        return self.odometry.x, self.odometry.y, self.odometry.heading, self.memory.walked, self.memory.turned

    def update(self, double now, odometry, camera, sight, dict ends not None, ball=None):
        """Take in one tick. `sight` is None when there is no new frame, or none from an upright robot.

        `ends` gives the end that a post's colour hints at: 1 for the attacked, -1 for the own.
        `ball` is where a ball with white on it lies, if that is known: it looks like a piece of line.
        Returns whether it took up a new pose on a symmetric field, which may lie either way round."""
        cdef Pose pose = read_pose(odometry, "odometry"), step = Pose(0, 0, 0)
        cdef double seconds = or_zero(now - self.now)
        if self.now != INFINITY:
            step = step_between(self.odometry, pose)
        self.odometry, self.now = pose, now
        self.memory.walked += sqrt(step.x * step.x + step.y * step.y)
        self.memory.turned += step.heading
        if self.tracking:
            walk(&self.belief, step, seconds)
        if sight is not None and (not self.search.running or self.searched_ticks >= SEARCH_TICKS):
            if self.look(camera, sight, ends, ball):
                self.searched_ticks = 0
                if self.search.running:
                    return False
        if self.search.running:
            self.searched_ticks += 1
            advance(&self.search, &self.field)
            if not self.search.running:
                return self.conclude() and self.field.symmetric
        elif self.agreed < CONFIRMED or now >= self.next_search:
            self.begin_search()
        return False

    cdef void begin_search(self) noexcept:
        cdef Guesses other
        cdef Guesses *guesses = &self.guesses
        if self.memory.walked - guesses.walked > GUESS_RANGE:
            guesses.count = 0
        if self.agreed == CONFIRMED:
            guesses, other.count = &other, 0
        elif self.field.symmetric and self.tracking and (self.search.phase < 0.5 or not guesses.count):
            guesses = &other
            guess_nearby(guesses, &self.belief, self.odometry)
        self.guesses.complete |= self.agreed == CONFIRMED
        self.search.wary = not self.guesses.complete
        begin(&self.search, &self.memory, guesses, self.odometry, self.now)
        if self.search.running:
            self.search.has_previous, self.search.previous = self.tracking, self.belief

    cdef bint conclude(self) noexcept:
        """Whether the search's answer became the belief."""
        cdef Search *search = &self.search
        # One false white post must not be enough to overturn a confirmed pose.
        cdef double leads = 2.5 if self.field.symmetric and self.agreed == CONFIRMED else 1
        cdef bint replaced = search.has_previous and is_beaten(search, 0, leads)
        self.next_search = self.now + CHECK_PERIOD
        if replaced and self.field.symmetric and self.agreed > 1:
            if not lines_prefer_leader(search, &self.field, leads):
                return False  # nor must several, which other robots' white legs can give
        if replaced and search.fits and is_elsewhere(search, &self.field, 0):
            self.agreed = 0
        if not is_decided(search, &self.field):
            return False
        replaced = replaced or not self.agreed
        if replaced:
            self.belief, self.tracking, self.line_doubt, self.post_doubt = search.best, True, 0, 0
            walk(&self.belief, step_between(search.odometry, self.odometry), 1.0)
        self.agreed = min(self.agreed + 1, CONFIRMED)
        return replaced

    cdef bint look(self, camera, sight, dict ends, ball) except -1:
        """Whether the frame was used."""
        cdef Mark[MAX_POSTS + FRAME_POINTS] marks
        cdef double x = camera.x, y = camera.y, height = camera.height, yaw = camera.yaw, pitch = camera.pitch
        if not (fabs(x) + fabs(y) + fabs(yaw) + fabs(pitch) < 1e4 and 1e-3 <= height < 1e4):
            raise ValueError(f"the camera is out of range: {camera}")
        if (
            self.now - self.used_time < NEW_TIME
            and self.memory.walked - self.used_walked < NEW_WAY
            and fabs(yaw + self.memory.turned - self.used_yaw) + fabs(pitch - self.used_pitch) < NEW_ANGLE
        ):
            return False
        self.used_time, self.used_walked = self.now, self.memory.walked
        self.used_yaw, self.used_pitch = yaw + self.memory.turned, pitch
        cdef Mark origin = Mark(x, y, cos(yaw), sin(yaw), height, 0, 0, 0, 0, 0, 0, True)
        cdef int index, posts = read_posts(marks, origin, sight.posts, ends, self.field.symmetric)
        cdef int lines = read_lines(marks + posts, origin, sight.lines)
        if ball is not None:
            lines = drop_covered(marks + posts, lines, ball[0], ball[1], self.ball_diameter)
        if self.tracking and posts + lines:
            self.follow(marks, posts, lines)
        x, y = cos(self.odometry.heading), sin(self.odometry.heading)
        for index in range(posts + lines):
            if index < posts and not (marks[index].end or self.field.symmetric):
                continue  # a search must know which goal it circles
            is_new = remember(&self.memory, moved(marks[index], self.odometry, x, y), index < posts, self.now)
            if is_new and index < posts and self.search.posts == 1 and not self.field.symmetric:
                self.search.running = False  # one with both posts is shorter, and surer
        return True

    cdef void follow(self, const Mark *marks, int posts, int lines) noexcept:
        cdef Belief *belief = &self.belief
        if position_variance(belief) > VAGUEST * VAGUEST:
            self.agreed = 0  # it could now take one line for the next
        cdef Fit fit = correct(belief, &self.field, marks, posts, lines, TRACKING_PASSES)
        if self.field.symmetric and fit.lines < EXPECTED_FIT * lines and is_a_speck(marks + posts, lines):
            return
        self.line_doubt = doubted(self.line_doubt, fit.lines, lines, FRAME_POINTS)
        if not self.field.symmetric:  # much else is white and upright
            self.post_doubt = doubted(self.post_doubt, fit.posts, posts, 1)
        if self.agreed and max(self.line_doubt, self.post_doubt) > SUSPICIOUS:
            self.start_over()
        if self.line_doubt > SUSPICIOUS and fit.lines < EXPECTED_FIT * lines:
            # After a mere push, the wider gate soon takes in the lines again.
            add_variance(belief, 0.03 * 0.03, 0.02 * 0.02)

    def estimate(self):
        """x, y, heading and the confidence, or None."""
        cdef Belief *belief = &self.belief
        cdef double doubt = max(self.line_doubt, self.post_doubt), variance = position_variance(belief)
        if not (self.tracking and doubt < 1 and variance < LOST * LOST):
            return None
        cdef double confidence = (
            (1 - exp(-NEAR * NEAR / (variance + NEAR * NEAR / 5)))
            * erf(NEAR_HEADING / sqrt(2 * belief.covariance[HEADING][HEADING]))
            * (1 - doubt) * (1 - doubt)
            * TRUST[self.agreed]
        )
        return belief.mean[X], belief.mean[Y], belief.mean[HEADING], confidence

    def save(self):
        """Plain data for `load`."""
        return (
            self.belief, self.memory, self.search, self.agreed, self.tracking, self.searched_ticks,
            self.next_search, self.line_doubt, self.post_doubt, self.odometry, self.now,
            self.used_time, self.used_walked, self.used_yaw, self.used_pitch, self.guesses,
        )

    def load(self, saved):
        cdef Search search
        cdef Guesses guesses
        _, _, search, agreed, *_, guesses = saved  # an index would not be checked against the length
        if not (
            0 <= search.posts <= MAX_POSTS and 0 <= search.lines <= REMEMBERED_POINTS
            and 0 <= search.count <= MAX_CANDIDATES and 0 <= search.leader < MAX_CANDIDATES
            and 0 <= search.seed and 0 <= search.seeds < 10**6 and 0 <= agreed <= CONFIRMED
            and 0 <= guesses.count <= MAX_GUESSES and 0 <= search.guesses.count <= MAX_GUESSES
        ):
            raise ValueError("the search's counts are out of range")
        (
            self.belief, self.memory, self.search, self.agreed, self.tracking, self.searched_ticks,
            self.next_search, self.line_doubt, self.post_doubt, self.odometry, self.now,
            self.used_time, self.used_walked, self.used_yaw, self.used_pitch, self.guesses,
        ) = saved

    def state(self):
        """The filter's mean and covariance: x, y, heading, the pitch correction and the odometry's scales."""
        return self.belief.mean, self.belief.covariance


cdef inline double doubted(double doubt, double fitting, int count, int full) noexcept:
    """`full` is the number of marks from which a frame counts in full."""
    return min(1.0, or_zero(doubt + DOUBT_RATE * (count - fitting / EXPECTED_FIT) / max(count, full)))


cdef inline bint is_a_speck(const Mark *marks, int count) noexcept:
    cdef int index
    for index in range(1, count):
        if fabs(marks[index].ahead - marks[0].ahead) > SPECK or fabs(marks[index].left - marks[0].left) > SPECK:
            return False
    return True


cdef int drop_covered(Mark *marks, int count, double x, double y, double diameter) noexcept:
    """Leaves out the line points on the ground that a ball hides, and tells how many remain."""
    cdef Mark ball
    if not (count and make_mark(&ball, marks[0], x, y, MAX_LINE_RANGE)):
        return count
    cdef double distance = sqrt(ball.ahead * ball.ahead + ball.left * ball.left) + 1e-9, along, across
    cdef double stretch = ball.height / max(ball.height - diameter, 0.3 * ball.height)
    cdef int index, kept = 0
    for index in range(count):
        along = (marks[index].ahead * ball.ahead + marks[index].left * ball.left) / distance
        across = (marks[index].left * ball.ahead - marks[index].ahead * ball.left) / distance
        if not (fabs(across) < diameter and distance - diameter < along < stretch * distance + diameter):
            marks[kept] = marks[index]
            kept += 1
    return kept


cdef Pose read_pose(values, str what) except *:
    cdef Pose pose
    pose.x, pose.y, pose.heading = values
    if not fabs(pose.x) + fabs(pose.y) + fabs(pose.heading) < 1e6:
        raise ValueError(f"the {what} is out of range: {values}")
    return pose


cdef inline bint make_mark(Mark *mark, Mark origin, double x, double y, double farthest) noexcept:
    """Makes the mark of a point in the robot's frame, and tells whether it is near enough to use."""
    mark[0] = origin
    x, y = x - origin.x, y - origin.y
    mark.ahead, mark.left = origin.cosine * x + origin.sine * y, origin.cosine * y - origin.sine * x
    mark.variance = MARK_ERROR * MARK_ERROR + BEARING_ERROR * BEARING_ERROR * (x * x + y * y)
    # The camera's roll tilts the rays at the picture's sides.
    mark.tilt_variance = ROW_ERROR**2 + (SHAKE_ANGLE * mark.left) ** 2 / (x * x + y * y + origin.height**2)
    return x * x + y * y < farthest * farthest


cdef int read_posts(Mark *marks, Mark origin, posts, dict ends, bint white) except -1:
    cdef int count = 0
    cdef Mark *mark
    for post in posts:
        position, side = post.position, post.side
        if count == MAX_POSTS or position is None:
            continue
        mark = &marks[count]
        if make_mark(mark, origin, position[0], position[1], MAX_WHITE_RANGE if white else MAX_POST_RANGE):
            mark.end, mark.grounded = ends.get(post.colour, 0), post.grounded
            mark.side = 0 if side is None else 1 if side == "left" else -1
            if white:
                mark.variance += WHITE_POST_ERROR**2 * (mark.ahead * mark.ahead + mark.left * mark.left)
            count += 1
    return count


cdef int read_lines(Mark *marks, Mark origin, const float[::1] points) except -1:
    """Takes points evenly from a list that runs from near to far."""
    cdef Py_ssize_t total = points.shape[0] // 2, wanted = min(total, FRAME_POINTS), index, at
    cdef int count = 0
    for index in range(wanted):
        at = (2 * index + 1) * total // (2 * wanted)
        count += make_mark(&marks[count], origin, points[2 * at], points[2 * at + 1], MAX_LINE_RANGE)
    return count
