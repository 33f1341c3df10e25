# The orange ball: a round patch of the right size for where it lies, with carpet around it.

cdef double BALL_RADIUS = 0.0325  # m

cdef enum:
    MAX_PATCHES = 32  # of one colour that are examined in a frame, nearest first


cdef struct Box:
    int left, top, right, bottom  # inclusive


cdef struct Patches:
    int count
    Box boxes[MAX_PATCHES]


cdef struct Ball:
    double score  # 0 if there is none
    double column, row, radius
    Spot spot


cdef inline int covered_until(const Patches *patches, int column, int row) noexcept nogil:
    """The right edge of an examined patch that holds the pixel, or -1."""
    cdef const Box *box
    cdef int index
    for index in range(patches.count):
        box = &patches.boxes[index]
        if box.left <= column <= box.right and box.top <= row <= box.bottom:
            return box.right
    return -1


cdef Box span_orange(const Image *image, int column, int row) noexcept nogil:
    """The longest chords of a disc cross at its centre, and are found by halving chords in turn."""
    cdef Box box
    cdef int turn
    for turn in range(2):
        box.top = row - reach(image, column, row, 0, -1, ORANGE)
        box.bottom = row + reach(image, column, row, 0, 1, ORANGE)
        row = (box.top + box.bottom) // 2
        box.left = column - 2 * reach(image, column, row, -2, 0, ORANGE)
        box.right = column + 2 * reach(image, column, row, 2, 0, ORANGE) + 1
        column = (box.left + box.right) // 2 & ~1
    return box


cdef double[12] RING_X = [1, 0.87, 0.5, 0, -0.5, -0.87, -1, -0.87, -0.5, 0, 0.5, 0.87]


cdef double carpet_around(const Image *image, const Ball *ball) noexcept nogil:
    """The share of a ring around the ball that is carpet. White counts half: it may be a line."""
    cdef int index, column, row, seen = 0, green = 0, white = 0
    cdef double radius = 1.3 * ball.radius + 2
    for index in range(12):
        column = <int>floor(ball.column + radius * RING_X[index] + 0.5)
        row = <int>floor(ball.row + radius * RING_X[(index + 3) % 12] + 0.5)
        if inside(image, column, row):
            seen += 1
            green += has_colour(image, column, row, FIELD)
            white += has_colour(image, column, row, WHITE)
    return (green + 0.5 * white) / seen if green else 0


cdef Ball judge_ball(const Image *image, const View *view, Box box) noexcept nogil:
    cdef Ball ball
    cdef double width = box.right - box.left + 1, height = box.bottom - box.top + 1, near, expected
    cdef bint cut = (
        box.left == 0 or box.top == 0 or box.right == image.width - 1 or box.bottom == image.height - 1
    )
    ball.score, ball.spot = 0, Spot(0, 0, 0)
    ball.column, ball.row = (box.left + box.right) / 2.0, (box.top + box.bottom) / 2.0
    ball.radius = max(width, height) / 2
    if height < 2 or max(width, height) > (3 if cut else 2) * min(width, height) + 1:
        return ball
    if cut:
        if box.left == 0:
            ball.column = box.right + 0.5 - ball.radius
        elif box.right == image.width - 1:
            ball.column = box.left - 0.5 + ball.radius
        if box.top == 0:
            ball.row = box.bottom + 0.5 - ball.radius
        elif box.bottom == image.height - 1:
            ball.row = box.top - 0.5 + ball.radius
    if view.known:
        near = nearness(view, ball.column, ball.row, BALL_RADIUS)
        expected = BALL_RADIUS * view.focal_x * near
        if near < 0.1 or not 0.5 * expected - 0.5 < ball.radius < 1.5 * expected + 1:
            return ball
        ball.spot = at_depth(view, ball.column, ball.row, 1 / near)
    cdef double carpet = carpet_around(image, &ball)
    if carpet > 0.55:
        ball.score = carpet * ball.radius
    return ball


cdef Ball find_ball(const Image *image, const View *view) noexcept nogil:
    cdef Patches patches
    cdef Ball ball, best
    cdef int column, step, covered, row = image.height - 1
    cdef double near
    cdef const uint8_t *pixels
    patches.count, best = 0, Ball(0, 0, 0, 0, Spot(0, 0, 0))
    while row >= 0:
        step = max(2, image.height // 120)
        if view.known:
            near = nearness(view, 0, row, 0)
            if max(near, nearness(view, image.width - 1, row, 0)) <= 0:
                break
            near = min(near, nearness(view, image.width - 1, row, 0))
            step = <int>min(max(2.0, 0.8 * BALL_RADIUS * view.focal_y * near), 32.0)
        pixels, column = pair_at(image, 0, row), 0
        while column < image.width:
            if pixels[2 * column + 3] > 146 and pair_is(&image.palette, pixels + 2 * column, ORANGE):
                covered = covered_until(&patches, column, row)
                if covered >= 0:
                    column = covered & ~1
                else:
                    patches.boxes[patches.count] = span_orange(image, column, row)
                    ball = judge_ball(image, view, patches.boxes[patches.count])
                    if ball.score > best.score:
                        best = ball
                    patches.count += 1
                    if patches.count == MAX_PATCHES:
                        return best
            column += step & ~1
        row -= step
    return best
