"""What moves on the field, followed in the odometry's frame: the ball's velocity, and the other robots."""

from libc.math cimport M_PI, atan2, cos, fabs, remainder, sin, sqrt
from libc.string cimport memset

cdef enum:
    SAMPLES = 16
    LEAST_SAMPLES = 5
    MAX_ROBOTS = 16
    MAX_JERSEYS = 16
    SIGHTINGS_NEEDED = 3
    MISSES_ALLOWED = 15  # frames that look straight at a remembered robot and do not show it
    MOST_VOTES = 30  # for a jersey, so that a robot that was taken for another soon has its own again

cdef double WINDOW = 0.6  # s of sightings that give the velocity
cdef double SLOWEST = 0.1  # m/s; odometry's errors make a resting ball seem this fast
cdef double SIGNIFICANT = 5.0  # standard errors
cdef double OUTLYING = 4.0  # times the mean squared residual

cdef double MEMORY = 6.0, UNCONFIRMED_MEMORY = 0.5  # s
cdef double SAME_ROBOT = 0.25  # m
cdef double RANGE_ERROR = 0.25, BEARING_ERROR = 0.08  # the largest, as shares of the distance
cdef double ROBOT_SPEED = 0.25  # m/s
cdef double SMOOTHING = 0.3  # share of a new sighting in the estimate
cdef double PLAIN_RANGE = 3.5, MIDDLE_OF_VIEW = 0.4  # m; share of the field of view, to each side
cdef double FARTHEST = 30.0  # m

cdef struct Sample:
    double time, x, y

cdef struct Line:
    int count
    double time, x, y  # the means
    double speed_x, speed_y
    double spread, residual  # sums of squares: of the times, and of the distances from the line

cdef struct Robot:
    double x, y, seen
    int sightings, misses  # no sightings: the entry is free
    int votes[MAX_JERSEYS]


cdef inline double squared_miss(const Line *line, const Sample *sample) noexcept:
    cdef double time = sample.time - line.time
    return (sample.x - line.x - line.speed_x * time) ** 2 + (sample.y - line.y - line.speed_y * time) ** 2


cdef Line fit(const Sample *samples, int count) noexcept:
    """Steady motion, by least squares."""
    cdef Line line = Line(count, 0, 0, 0, 0, 0, 1e-9, 0)
    cdef int index
    cdef double time
    for index in range(count):
        line.time += samples[index].time / count
        line.x += samples[index].x / count
        line.y += samples[index].y / count
    for index in range(count):
        time = samples[index].time - line.time
        line.spread += time * time
        line.speed_x += time * (samples[index].x - line.x)
        line.speed_y += time * (samples[index].y - line.y)
    line.speed_x /= line.spread
    line.speed_y /= line.spread
    for index in range(count):
        line.residual += squared_miss(&line, &samples[index])
    return line


cdef class Trail:
    """The ball's latest sightings, which give its velocity."""

    cdef Sample[SAMPLES] samples
    cdef unsigned int next

    def __init__(self):
        self.clear()

    def clear(self):
        for index in range(SAMPLES):
            self.samples[index].time = -1e30

    def add(self, double now, point, /):
        cdef Sample *sample = &self.samples[self.next % SAMPLES]
        sample.x, sample.y = point
        sample.time = now
        self.next += 1

    def velocity(self, double now, double heading, /):
        """Along the axes of a robot with this heading. Zero unless the sightings clearly show motion."""
        cdef Sample[SAMPLES] recent
        cdef int index, count = 0
        for index in range(SAMPLES):
            if now - self.samples[index].time < WINDOW:
                recent[count] = self.samples[index]
                count += 1
        if count < LEAST_SAMPLES:
            return 0.0, 0.0
        cdef Line line = fit(recent, count)
        count = 0
        for index in range(line.count):
            if squared_miss(&line, &recent[index]) <= OUTLYING * line.residual / line.count + 1e-9:
                recent[count] = recent[index]
                count += 1
        if count < LEAST_SAMPLES:
            return 0.0, 0.0
        line = fit(recent, count)
        cdef double x = line.speed_x, y = line.speed_y, cosine = cos(heading), sine = sin(heading)
        cdef double squared_speed = x * x + y * y, scatter = 0, time
        if not squared_speed > SLOWEST * SLOWEST:
            return 0.0, 0.0
        for index in range(count):  # along the motion, since range is far less exact than bearing
            time = recent[index].time - line.time
            scatter += (x * (recent[index].x - line.x - x * time) + y * (recent[index].y - line.y - y * time)) ** 2
        # Few samples tell their own scatter poorly, so they must show more.
        scatter /= squared_speed * (count - LEAST_SAMPLES + 0.3)
        if not squared_speed * line.spread > SIGNIFICANT * SIGNIFICANT * scatter:
            return 0.0, 0.0
        return cosine * x + sine * y, cosine * y - sine * x

    def save(self):
        return self.samples, self.next

    def load(self, saved):
        samples, self.next = saved
        self.samples = samples


cdef class RobotMemory:
    """Other robots. One counts after three sightings, and until it is missed, or unseen for six seconds."""

    cdef Robot[MAX_ROBOTS] robots
    cdef tuple jerseys
    cdef int used  # entries from the first that may hold a robot

    def __init__(self, jerseys):
        self.jerseys = tuple(jerseys)
        if len(self.jerseys) > MAX_JERSEYS:
            raise ValueError(f"there may be {MAX_JERSEYS} jerseys")

    def update(self, double now, senses, sightings, /):
        """Take in the robots of one frame."""
        if not (self.used or sightings):
            return
        cdef double x, y, heading, ahead, left
        x, y, heading = senses.odometry
        cdef double cosine = cos(heading), sine = sin(heading)
        cdef Robot *robot
        for sighting in sightings:
            if (position := sighting.position) is None:
                continue
            ahead, left = position
            if not fabs(ahead) + fabs(left) < FARTHEST:
                continue
            robot = self.take(now, x, y, cosine * ahead - sine * left, sine * ahead + cosine * left)
            if robot and (jersey := sighting.jersey) is not None:
                vote(robot, self.jerseys.index(jersey))
        self.drop_missing(now, x, y, heading, senses.camera)

    cdef Robot *take(self, double now, double x, double y, double arm_x, double arm_y) noexcept:
        """The remembered robot that suits a sighting best, or a new one if there is room."""
        cdef double distance = sqrt(arm_x * arm_x + arm_y * arm_y) + 1e-9, least = 1, slack, misfit, off_x, off_y
        cdef Robot *best = NULL
        cdef Robot *robot
        cdef int index, free = self.used
        for index in range(self.used):
            robot = &self.robots[index]
            if not robot.sightings:
                free = min(free, index)
            elif robot.seen != now:
                off_x, off_y = x + arm_x - robot.x, y + arm_y - robot.y
                slack = SAME_ROBOT + ROBOT_SPEED * min(now - robot.seen, 3.0)
                misfit = (
                    ((off_x * arm_x + off_y * arm_y) / (slack + RANGE_ERROR * distance)) ** 2
                    + ((off_y * arm_x - off_x * arm_y) / (slack + BEARING_ERROR * distance)) ** 2
                ) / (distance * distance)
                if robot.sightings >= SIGHTINGS_NEEDED:
                    misfit *= 0.5  # so that a stray sighting does not grow into its twin
                if misfit < least:
                    best, least = robot, misfit
        if not best:
            if free == MAX_ROBOTS:
                return NULL
            best, self.used = &self.robots[free], max(self.used, free + 1)
            memset(best, 0, sizeof(Robot))
        cdef double share = max(SMOOTHING, 1.0 / (best.sightings + 1), min(1.0, now - best.seen))
        best.x += share * (x + arm_x - best.x)
        best.y += share * (y + arm_y - best.y)
        best.seen, best.misses, best.sightings = now, 0, min(best.sightings, SIGHTINGS_NEEDED) + 1
        return best

    cdef int drop_missing(self, double now, double x, double y, double heading, camera) except -1:
        cdef double yaw = heading + camera.yaw, pitch = camera.pitch, height = camera.height, distance
        cdef double wide = MIDDLE_OF_VIEW * camera.horizontal_view, tall = MIDDLE_OF_VIEW * camera.vertical_view
        cdef Robot *robot
        cdef int index, used = 0
        for index in range(self.used):
            robot = &self.robots[index]
            if robot.sightings and robot.seen != now:
                distance = sqrt((robot.x - x) ** 2 + (robot.y - y) ** 2)
                robot.misses += (
                    distance < PLAIN_RANGE
                    and fabs(atan2(height, distance) - pitch) < tall
                    and fabs(remainder(atan2(robot.y - y, robot.x - x) - yaw, 2 * M_PI)) < wide
                )
                if robot.misses > MISSES_ALLOWED or not (
                    now - robot.seen < (MEMORY if robot.sightings >= SIGHTINGS_NEEDED else UNCONFIRMED_MEMORY)
                ):
                    robot.sightings = 0
            if robot.sightings:
                used = index + 1
        self.used = used
        return 0

    def recall(self, double now, odometry, /):
        """Each robot's x and y from the odometry's pose, its age and its jersey, nearest first."""
        cdef double x, y, heading, off_x, off_y
        x, y, heading = odometry
        cdef double cosine = cos(heading), sine = sin(heading)
        cdef Robot *robot
        cdef int index, jersey, best
        found = []
        for index in range(self.used):
            robot, best = &self.robots[index], 0
            if robot.sightings < SIGHTINGS_NEEDED or not now - robot.seen < MEMORY:
                continue
            for jersey in range(len(self.jerseys)):
                if robot.votes[jersey] > robot.votes[best]:
                    best = jersey
            off_x, off_y = robot.x - x, robot.y - y
            found.append((
                off_x * off_x + off_y * off_y, index, cosine * off_x + sine * off_y, cosine * off_y - sine * off_x,
                now - robot.seen, self.jerseys[best] if self.jerseys and robot.votes[best] > 1 else None,
            ))
        return [each[2:] for each in sorted(found)]

    def save(self):
        return [self.robots[index] for index in range(self.used)]

    def load(self, saved):
        if len(saved) > MAX_ROBOTS:
            raise ValueError(f"there may be {MAX_ROBOTS} robots")
        self.used = 0
        for robot in saved[:MAX_ROBOTS]:
            self.robots[self.used] = robot
            self.used += 1


cdef inline void vote(Robot *robot, int jersey) noexcept:
    cdef int index
    robot.votes[jersey] += 1
    if robot.votes[jersey] > MOST_VOTES:
        for index in range(MAX_JERSEYS):
            robot.votes[index] //= 2
