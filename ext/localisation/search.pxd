"""Finds the pose with no first guess.

A post puts the robot on a circle around it. A search starts the filter from points on that circle, a few
each tick, and answers only if one pose explains the marks best. On a symmetric field a pose and its mirror
image count as one, and since a white post is easily missed, the search also starts from poses that are expected.
"""

from libc.math cimport INFINITY, M_PI, atan2, cos, fabs, sin, sqrt
from libc.string cimport memset

from localisation.filter cimport (
    PITCH_ERROR, Belief, Pose, assume, correct, position_variance, step_between, walk, wrapped,
)
from localisation.marks cimport (
    HEADING, PITCH, SEEN, SHAKE_ANGLE, Field, Fit, Mark, Placed, X, Y, place_on_field,
)

cdef enum:
    MAX_POSTS = 4
    REMEMBERED_POINTS = 28
    MAX_CANDIDATES = 128
    MAX_GUESSES = 24
    LEAST_LINES = 12  # points, for a pose that has not two white posts to show
    SEARCH_PASSES = 5
    MOST_WORK = 32  # line points that a tick can fit in all its passes; a post costs three

cdef extern from *:
    const double MEMORY "6.0"  # s
    const double ODOMETRY_ERROR "0.12", MAX_BLUR "0.5"  # share of the way and turn since a mark was seen; m
    const double SEED_GAP "0.5", SEED_ANGLE "0.3"  # m and rad between starting points, at most
    const double GUESS_GAP "0.7", GUESS_TURN "0.5"  # m and rad between the poses around a doubted one
    const double POST_WORTH "4.0"  # line points
    const double LEAD "2.0"  # line points by which the answer must beat any other pose
    const double LEAST_FIT "0.65"  # share of the line points, and of the posts, that it must explain
    const double WARY_FIT "0.87", WARY_LINES "20"  # a wrong corner of the field can fit four points in five
    const double CLOSE_FIT "0.9"
    const double SAME_PLACE "0.4", SAME_HEADING "0.25"  # m, rad
    const double VAGUEST "0.3"  # m of standard deviation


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


cdef struct Guesses:
    int count
    Pose poses[MAX_GUESSES]  # on the field
    double spread  # m of standard deviation
    Pose odometry  # when the robot may have had them
    double walked
    bint complete  # the robot can hardly be anywhere else


cdef struct Search:
    bint running, fits
    bint wary  # the true pose may be none of those tried, so the best must also fit closely
    Mark marks[MAX_POSTS + REMEMBERED_POINTS]  # from where the robot stood when it began
    int posts, lines
    Pose odometry  # at that time
    int seed, seeds  # the next one, and how many lie around each of the goal's two posts
    Guesses guesses  # those still to be tried
    double phase  # differs between searches, so that a repeated one starts from other points
    Candidate candidates[MAX_CANDIDATES]
    int count, leader
    Belief best
    bint has_previous
    Belief previous  # what the robot believed when it began; the first candidate


cdef inline void clear(Memory *memory) noexcept nogil:
    cdef int index
    for index in range(REMEMBERED_POINTS):
        memory.lines[index].seen = memory.posts[index % MAX_POSTS].seen = -INFINITY


cdef inline Mark moved(Mark mark, Pose by, double cosine, double sine) noexcept nogil:
    mark.x, mark.y = by.x + cosine * mark.x - sine * mark.y, by.y + sine * mark.x + cosine * mark.y
    mark.cosine, mark.sine = cosine * mark.cosine - sine * mark.sine, sine * mark.cosine + cosine * mark.sine
    return mark


cdef inline Pose _spot_of(const Mark *mark) noexcept nogil:
    return Pose(
        mark.x + mark.cosine * mark.ahead - mark.sine * mark.left,
        mark.y + mark.sine * mark.ahead + mark.cosine * mark.left,
        0,
    )


cdef inline double _distance_of(const Mark *mark) noexcept nogil:
    return sqrt(mark.ahead * mark.ahead + mark.left * mark.left)


cdef inline bint remember(Memory *memory, Mark mark, bint is_post, double now) noexcept nogil:
    """Stores a mark over an earlier one of the same spot, or else over the oldest. True if it is new."""
    cdef Memo *memos = &memory.posts[0] if is_post else &memory.lines[0]
    cdef Memo *memo = memos
    cdef Pose spot = _spot_of(&mark)
    cdef double reach = (0.3 if is_post else 0.12) + 0.12 * _distance_of(&mark), x, y
    cdef bint is_new = True
    cdef int index
    for index in range(MAX_POSTS if is_post else REMEMBERED_POINTS):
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


cdef inline int _recall(
    const Memory *memory, const Memo *memos, int size, Pose odometry, double now, Mark *marks
) noexcept nogil:
    cdef Pose back = step_between(odometry, Pose(0, 0, 0))
    cdef double cosine = cos(back.heading), sine = sin(back.heading), blur
    cdef int index, count = 0
    for index in range(size):
        if now - memos[index].seen < MEMORY:
            blur = _distance_of(&memos[index].mark) * fabs(memory.turned - memos[index].turned)
            blur = ODOMETRY_ERROR * (blur + memory.walked - memos[index].walked)
            if blur < MAX_BLUR:
                marks[count] = moved(memos[index].mark, back, cosine, sine)
                # They come from different frames, so each has a shake of its own.
                marks[count].variance += blur * blur + (SHAKE_ANGLE * _distance_of(&marks[count])) ** 2
                marks[count].tilt_variance += SHAKE_ANGLE * SHAKE_ANGLE
                count += 1
    return count


cdef inline void guess_nearby(Guesses *guesses, const Belief *belief, Pose odometry) noexcept nogil:
    """The poses around a believed one, which may be off by a line."""
    cdef int index
    memset(guesses, 0, sizeof(Guesses))
    guesses.count, guesses.spread, guesses.odometry = 18, GUESS_GAP / 2, odometry
    for index in range(guesses.count):
        guesses.poses[index] = Pose(
            belief.mean[X] + (index % 3 - 1) * GUESS_GAP, belief.mean[Y] + (index // 3 % 3 - 1) * GUESS_GAP,
            belief.mean[HEADING] + (index // 9 - 0.5) * GUESS_TURN,
        )


cdef inline void begin(
    Search *search, const Memory *memory, const Guesses *guesses, Pose odometry, double now
) noexcept nogil:
    """Does nothing unless it has a post, or guesses and enough lines."""
    cdef int index
    search.posts = _recall(memory, memory.posts, MAX_POSTS, odometry, now, search.marks)
    if not (search.posts or guesses.count):
        return
    cdef Mark *points = search.marks + search.posts
    search.lines = _recall(memory, memory.lines, REMEMBERED_POINTS, odometry, now, points)
    if not search.posts and search.lines < LEAST_LINES:
        return
    search.guesses.count = 0
    if guesses.count and search.lines >= LEAST_LINES:
        search.guesses = guesses[0]
    search.phase = (search.phase + 0.618034) % 1
    # The first post is the circle's centre. They take turns, in case one is a spectator's leg.
    index = <int>(search.phase * search.posts)
    cdef Mark centre = search.marks[index]
    search.marks[index] = search.marks[0]
    search.marks[0] = centre
    search.seeds = <int>(2 * M_PI * max(1 / SEED_ANGLE, 1.5 * _distance_of(&centre) / SEED_GAP))
    if not search.posts:
        search.seeds = 0
    elif search.posts > 1:
        search.seeds //= 2  # the other post draws the seeds together
    search.lines = min(search.lines, MOST_WORK - 3 * search.posts)
    search.running, search.fits, search.odometry = True, False, odometry
    search.seed = search.count = search.leader = 0


cdef inline bint _on_carpet(const Field *field, double x, double y) noexcept nogil:
    return fabs(x) < field.half_length + field.border and fabs(y) < field.half_width + field.border


cdef inline void _consider(Search *search, const Field *field, Belief *belief) noexcept nogil:
    cdef Fit fit = correct(belief, field, search.marks, search.posts, search.lines, SEARCH_PASSES)
    cdef double score = fit.lines + POST_WORTH * fit.posts
    if search.count == MAX_CANDIDATES:
        return
    if not _on_carpet(field, belief.mean[X], belief.mean[Y]):
        score = fit.posts = 0
    search.candidates[search.count] = Candidate(belief.mean[X], belief.mean[Y], belief.mean[HEADING], score)
    if score >= search.candidates[search.leader].score:
        search.leader, search.best = search.count, belief[0]
        search.fits = fit.lines >= LEAST_FIT * search.lines and fit.posts >= LEAST_FIT * min(search.posts, 2)
        if field.symmetric:  # any white post may be a leg or a pole, so lines may do without
            search.fits = fit.lines >= LEAST_FIT * search.lines and (
                search.lines >= LEAST_LINES or (fit.posts >= 2 * LEAST_FIT and 2 * search.lines >= LEAST_LINES)
            )
            if search.wary:
                search.fits &= fit.lines >= WARY_FIT * max(search.lines, WARY_LINES) - min(fit.posts, 2)
    search.count += 1


cdef inline void advance(Search *search, const Field *field) noexcept nogil:
    """Does one tick's work."""
    cdef const Mark *post = &search.marks[0]
    cdef double[SEEN] tilted = [0, 0, 0, 0]
    cdef Placed spot
    cdef Pose pose
    cdef double radius, angle, best
    cdef int end = post.end or 1
    cdef int side, work = MOST_WORK, cost = 3 * search.posts + search.lines + 6
    cdef Belief belief
    if search.has_previous and not search.count:
        _consider(search, field, &search.previous)
        return
    if search.guesses.count:
        search.guesses.count -= 1
        assume(&belief, search.guesses.poses[search.guesses.count], search.guesses.spread, SEED_ANGLE)
        walk(&belief, step_between(search.guesses.odometry, search.odometry), 0)
        _consider(search, field, &belief)
        best = search.candidates[search.leader].score
        if not search.guesses.count and best >= CLOSE_FIT * search.lines + POST_WORTH * min(search.posts, 2) / 2:
            search.seeds = 0  # the circle around a post would take seconds, and could hardly do better
        return
    while search.seed < 2 * search.seeds and (work == MOST_WORK or work >= cost):
        side = 1 if search.seed < search.seeds else -1
        angle = 2 * M_PI * (search.seed + search.phase) / search.seeds
        # A degree of pitch moves a far post by a metre, so the seeds take turns with three guesses.
        tilted[PITCH] = (search.seed % 3 - 1) * PITCH_ERROR
        spot = place_on_field(post, tilted, 1, 0)
        radius = sqrt(spot.x * spot.x + spot.y * spot.y)
        search.seed += 1
        pose.x = end * field.half_length - radius * cos(angle)
        if side == -post.side and end * pose.x < field.half_length:
            continue
        pose.y = end * side * field.post_y - radius * sin(angle)
        if _on_carpet(field, pose.x, pose.y):
            pose.heading = wrapped(angle - atan2(spot.y, spot.x))
            assume(&belief, pose, SEED_GAP, SEED_ANGLE)
            belief.mean[PITCH] = tilted[PITCH]
            # The posts alone first, so that the lines are matched from a pose that suits them.
            correct(&belief, field, search.marks, search.posts, 0, 1)
            _consider(search, field, &belief)
            work -= cost
    search.running = search.seed < 2 * search.seeds


cdef inline bint is_elsewhere(const Search *search, const Field *field, int index) noexcept nogil:
    """Whether a candidate is another pose than the leader."""
    cdef const Candidate *leader = &search.candidates[search.leader]
    cdef const Candidate *rival = &search.candidates[index]
    cdef double turn = fabs(wrapped(rival.heading - leader.heading)), sign = 1
    if field.symmetric and turn > M_PI / 2:
        turn, sign = M_PI - turn, -1
    return (
        (sign * rival.x - leader.x) ** 2 + (sign * rival.y - leader.y) ** 2 > SAME_PLACE * SAME_PLACE
        or turn > SAME_HEADING
    )


cdef inline bint is_beaten(const Search *search, int index, double leads) noexcept nogil:
    return search.candidates[index].score <= search.candidates[search.leader].score - leads * LEAD


cdef inline bint lines_prefer_leader(const Search *search, const Field *field, double leads) noexcept nogil:
    """Whether it beats the previous belief without the help of any post."""
    cdef Belief leader = search.best, previous = search.previous
    cdef const Mark *points = search.marks + search.posts
    cdef Fit new = correct(&leader, field, points, 0, search.lines, 1)
    cdef Fit old = correct(&previous, field, points, 0, search.lines, 1)
    return new.lines >= old.lines + leads * LEAD


cdef inline bint is_decided(const Search *search, const Field *field) noexcept nogil:
    cdef int index
    for index in range(search.count):
        if is_elsewhere(search, field, index) and not is_beaten(search, index, 1):
            return False
    return search.fits and position_variance(&search.best) < VAGUEST * VAGUEST
