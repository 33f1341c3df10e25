# Finding the pose with no first guess. A post puts the robot on a circle around it. A search starts the
# filter from points on that circle, a few each tick, and answers only if one pose explains the marks best.

cdef enum:
    MAX_POSTS = 4
    REMEMBERED_POINTS = 28
    MAX_CANDIDATES = 96
    SEARCH_PASSES = 5
    MOST_WORK = 32  # line points that a tick can fit in all its passes; a post costs three

cdef double MEMORY = 6.0  # s
cdef double ODOMETRY_ERROR = 0.12, MAX_BLUR = 0.5  # share of the way and turn since a mark was seen; m
cdef double SEED_GAP = 0.5, SEED_ANGLE = 0.3  # m and rad between starting points, at most
cdef double POST_WORTH = 4  # line points
cdef double LEAD = 2.0  # line points by which the answer must beat any other pose
cdef double LEAST_FIT = 0.65  # share of the line points, and of the posts, that it must explain
cdef double SAME_PLACE = 0.4, SAME_HEADING = 0.25  # m, rad
cdef double VAGUEST = 0.3  # m of standard deviation


cdef struct Memo:
    Mark mark  # in the odometry's frame, as are x and y
    double x, y, seen, walked, turned


cdef struct Memory:
    # Marks of the last seconds, spread out so that staring at one thing does not count as more evidence.
    Memo posts[MAX_POSTS]
    Memo lines[REMEMBERED_POINTS]
    double walked, turned  # by the odometry, in all


cdef struct Candidate:
    double x, y, heading, score


cdef struct Search:
    bint running, fits
    Mark marks[MAX_POSTS + REMEMBERED_POINTS]  # from where the robot stood when it began
    int posts, lines
    Pose odometry  # at that time
    int seed, seeds  # the next one, and how many lie around each of the goal's two posts
    double phase  # differs between searches, so that a repeated one starts from other points
    Candidate candidates[MAX_CANDIDATES]
    int count, leader
    Belief best
    bint has_holder
    Belief holder  # what the robot believed when it began; the first candidate


cdef void clear(Memory *memory) noexcept nogil:
    cdef int index
    for index in range(REMEMBERED_POINTS):
        memory.lines[index].seen = memory.posts[index % MAX_POSTS].seen = -INFINITY


cdef inline Mark moved(Mark mark, Pose by, double cosine, double sine) noexcept nogil:
    mark.x, mark.y = by.x + cosine * mark.x - sine * mark.y, by.y + sine * mark.x + cosine * mark.y
    mark.cosine, mark.sine = cosine * mark.cosine - sine * mark.sine, sine * mark.cosine + cosine * mark.sine
    return mark


cdef inline Pose spot_of(const Mark *mark) noexcept nogil:
    return Pose(
        mark.x + mark.cosine * mark.ahead - mark.sine * mark.left,
        mark.y + mark.sine * mark.ahead + mark.cosine * mark.left,
        0,
    )


cdef inline double distance_of(const Mark *mark) noexcept nogil:
    return sqrt(mark.ahead * mark.ahead + mark.left * mark.left)


cdef bint remember(Memory *memory, Mark mark, double now) noexcept nogil:
    """A mark takes the place of an earlier sighting of the same spot, or else of the oldest: then it is new."""
    cdef Memo *memos = &memory.posts[0] if mark.goal else &memory.lines[0]
    cdef Memo *memo = memos
    cdef Pose spot = spot_of(&mark)
    cdef double reach = (0.3 if mark.goal else 0.12) + 0.12 * distance_of(&mark), x, y
    cdef bint is_new = True
    cdef int index
    for index in range(MAX_POSTS if mark.goal else REMEMBERED_POINTS):
        x, y = memos[index].x - spot.x, memos[index].y - spot.y
        if x * x + y * y < reach * reach and now - memos[index].seen < MEMORY:
            memo, is_new = &memos[index], False
            if memo.mark.grounded and not mark.grounded:
                return False
            mark.side = mark.side or memo.mark.side
            break
        if memos[index].seen < memo.seen:
            memo = &memos[index]
    memo.mark = mark
    memo.x, memo.y, memo.seen, memo.walked, memo.turned = spot.x, spot.y, now, memory.walked, memory.turned
    return is_new


cdef int recall(
    const Memory *memory, const Memo *memos, int size, Pose odometry, double now, Mark *marks
) noexcept nogil:
    cdef Pose back = step_between(odometry, Pose(0, 0, 0))
    cdef double cosine = cos(back.heading), sine = sin(back.heading), blur
    cdef int index, count = 0
    for index in range(size):
        if now - memos[index].seen < MEMORY:
            blur = distance_of(&memos[index].mark) * fabs(memory.turned - memos[index].turned)
            blur = ODOMETRY_ERROR * (blur + memory.walked - memos[index].walked)
            if blur < MAX_BLUR:
                marks[count] = moved(memos[index].mark, back, cosine, sine)
                # They come from different frames, so each has a shake of its own.
                marks[count].variance += blur * blur + (SHAKE_ANGLE * distance_of(&marks[count])) ** 2
                marks[count].tilt_variance += SHAKE_ANGLE * SHAKE_ANGLE
                count += 1
    return count


cdef void begin(Search *search, const Memory *memory, Pose odometry, double now) noexcept nogil:
    """Does nothing if no post is remembered."""
    cdef int index
    search.posts = recall(memory, memory.posts, MAX_POSTS, odometry, now, search.marks)
    if not search.posts:
        return
    search.lines = recall(memory, memory.lines, REMEMBERED_POINTS, odometry, now, search.marks + search.posts)
    search.phase = (search.phase + 0.618034) % 1
    # The first post is the circle's centre. They take turns, in case one is a spectator's leg.
    index = <int>(search.phase * search.posts)
    cdef Mark centre = search.marks[index]
    search.marks[index] = search.marks[0]
    search.marks[0] = centre
    search.seeds = <int>(2 * M_PI * max(1 / SEED_ANGLE, 1.5 * distance_of(&centre) / SEED_GAP))
    if search.posts > 1:
        search.seeds //= 2  # the other post draws the seeds together
    search.lines = min(search.lines, MOST_WORK - 3 * search.posts)
    search.running, search.fits, search.odometry = True, False, odometry
    search.seed = search.count = search.leader = 0


cdef inline bint on_carpet(const Field *field, double x, double y) noexcept nogil:
    return fabs(x) < field.end + field.border and fabs(y) < field.side + field.border


cdef void consider(Search *search, const Field *field, Belief *belief) noexcept nogil:
    cdef Fit fit = correct(belief, field, search.marks, search.posts, search.lines, SEARCH_PASSES)
    cdef double score = fit.lines + POST_WORTH * fit.posts
    if search.count == MAX_CANDIDATES:
        return
    if not on_carpet(field, belief.mean[X], belief.mean[Y]):
        score = fit.posts = 0
    search.candidates[search.count] = Candidate(belief.mean[X], belief.mean[Y], belief.mean[HEADING], score)
    if score >= search.candidates[search.leader].score:
        search.leader, search.best = search.count, belief[0]
        search.fits = fit.lines >= LEAST_FIT * search.lines and fit.posts >= LEAST_FIT * min(search.posts, 2)
    search.count += 1


cdef void advance(Search *search, const Field *field) noexcept nogil:
    """Does one tick's work."""
    cdef const Mark *post = &search.marks[0]
    cdef double[SEEN] tilted = [0, 0, 0, 0]
    cdef Landing spot
    cdef Pose pose
    cdef double radius, angle
    cdef int side, work = MOST_WORK, cost = 3 * search.posts + search.lines + 6
    cdef Belief belief
    if search.has_holder and not search.count:
        consider(search, field, &search.holder)
        return
    while search.seed < 2 * search.seeds and (work == MOST_WORK or work >= cost):
        side = 1 if search.seed < search.seeds else -1
        angle = 2 * M_PI * (search.seed + search.phase) / search.seeds
        # A degree of pitch moves a far post by a metre, so the seeds take turns with three guesses.
        tilted[PITCH] = (search.seed % 3 - 1) * PITCH_ERROR
        spot = land(post, tilted, 1, 0)
        radius = sqrt(spot.x * spot.x + spot.y * spot.y)
        search.seed += 1
        pose.x = post.goal * field.end - radius * cos(angle)
        if side == -post.side and post.goal * pose.x < field.end:
            continue
        pose.y = post.goal * side * field.post - radius * sin(angle)
        if on_carpet(field, pose.x, pose.y):
            pose.heading = wrapped(angle - atan2(spot.y, spot.x))
            assume(&belief, pose, SEED_GAP, SEED_ANGLE)
            belief.mean[PITCH] = tilted[PITCH]
            # The posts alone first, so that the lines are matched from a pose that suits them.
            correct(&belief, field, search.marks, search.posts, 0, 1)
            consider(search, field, &belief)
            work -= cost
    search.running = search.seed < 2 * search.seeds


cdef bint is_elsewhere(const Search *search, int index) noexcept nogil:
    """Whether a candidate is another pose than the leader."""
    cdef const Candidate *leader = &search.candidates[search.leader]
    cdef const Candidate *rival = &search.candidates[index]
    return (
        (rival.x - leader.x) ** 2 + (rival.y - leader.y) ** 2 > SAME_PLACE * SAME_PLACE
        or fabs(wrapped(rival.heading - leader.heading)) > SAME_HEADING
    )


cdef inline bint is_beaten(const Search *search, int index) noexcept nogil:
    return search.candidates[index].score <= search.candidates[search.leader].score - LEAD


cdef bint is_decided(const Search *search) noexcept nogil:
    cdef int index
    for index in range(search.count):
        if is_elsewhere(search, index) and not is_beaten(search, index):
            return False
    return search.fits and position_variance(&search.best) < VAGUEST * VAGUEST
