"""The orange ball: a round patch of the right size for where it lies, with carpet around it."""

from libc.math cimport floor
from libc.stdint cimport uint64_t, uint8_t

from vision.grid cimport Grid, pixels_per_metre
from vision.image cimport Image, colour_at, has_colour, inside, pair_at, reach
from vision.patches cimport MAX_PATCHES, Box, Patches, covered_until
from vision.pixels cimport (
    AMBER, COLUMN_STEP, DULL, FIELD, MAX_SIDE, MAX_WORDS, ORANGE, WHITE, YELLOW, Palette, Pixel,
    colourfulness, least_paint, lowest_bit, next_reddish, pixel_of,
)
from vision.projection cimport Spot, View, at_depth, nearness, top_ground_row

cdef extern from *:
    const double MAX_BALL_RANGE "8.0"  # m

cdef struct Ball:
    double score  # 0 if there is none
    double column, row, radius
    Spot spot


cdef inline Box _span_patch(const Image *image, int column, int row, int colour, int longest) noexcept nogil:
    """The longest chords of a disc cross at its centre, and are found by halving chords in turn."""
    cdef Box box
    cdef int turn
    for turn in range(2):
        box.top = row - reach(image, column, row, 0, -1, colour, longest)
        box.bottom = row + reach(image, column, row, 0, 1, colour, longest)
        row = (box.top + box.bottom) // 2
        box.left = column - 2 * reach(image, column, row, -2, 0, colour, longest // 2)
        box.right = column + 2 * reach(image, column, row, 2, 0, colour, longest // 2) + 1
        column = (box.left + box.right) // 2 & ~1
    return box


cdef inline double _carpet_around(const Image *image, const Ball *ball, bint orange) noexcept nogil:
    """The share of a ring around the ball that is carpet.

    White counts half, as it may be a line. Anything reddish counts against, as the patch may be part of a
    hand. So does yellow, unless the patch is plainly `orange`: then it lies before a post."""
    cdef int index, column, row, colour, seen = 0, green = 0, white = 0, paint = 0
    cdef double[12] cosines = [1, 0.87, 0.5, 0, -0.5, -0.87, -1, -0.87, -0.5, 0, 0.5, 0.87]
    cdef double radius = 1.3 * ball.radius + 2
    for index in range(12):
        column = <int>floor(ball.column + radius * cosines[index] + 0.5)
        row = <int>floor(ball.row + radius * cosines[(index + 3) % 12] + 0.5)
        if inside(image, column, row):
            colour = colour_at(image, column, row)
            if orange and colour == YELLOW:
                continue
            seen += 1
            green += colour == FIELD
            if colour != FIELD and (colour in (ORANGE, YELLOW) or has_colour(image, column, row, DULL)):
                paint += 1
                column, row = (3 * column - <int>ball.column) >> 1, (3 * row - <int>ball.row) >> 1
                if has_colour(image, column, row, DULL):
                    return 0  # an arm
            else:
                white += colour == WHITE
    return (green + 0.5 * white - 3 * paint) / seen if 4 * green >= seen > 0 else 0


cdef inline bint _is_round(const Image *image, const Ball *ball, int colour) noexcept nogil:
    """A disc fills its diagonals half way out, but for a glint or shadow. Only a box fills its corners."""
    cdef int index, right, down, column = <int>(ball.column + 0.5), row = <int>(ball.row + 0.5)
    cdef int inner = <int>(0.45 * ball.radius), outer = <int>(0.8 * ball.radius + 1), filled = 0, corners = 0
    for index in range(4):
        right, down = 2 * (index & 1) - 1, (index & 2) - 1
        filled += has_colour(image, column + right * inner, row + down * inner, colour)
        corners += has_colour(image, column + right * outer, row + down * outer, colour)
    return ball.radius < 4 or (filled >= 3 and corners <= 1)


cdef inline bint _has_vivid_core(const Image *image, Box box) noexcept nogil:
    """White in warm light passes for orange here and there, but only barely."""
    cdef int part, row, margin = 0
    cdef Pixel pixel
    for part in range(3, 7):
        row = box.top + part * (box.bottom - box.top + 1) // 8
        pixel = pixel_of(pair_at(image, (box.left + box.right) // 2, row))
        margin += 5 * colourfulness(pixel) - 6 * least_paint(pixel)
    return margin > 0 or image.palette.taught >> ORANGE & 1


cdef inline Ball _judge_ball(
    const Image *image, const View *view, const Grid *grid, Box box, int colour
) noexcept nogil:
    cdef Ball ball
    cdef double width = box.right - box.left + 1, height = box.bottom - box.top + 1, near, expected
    cdef double real_radius = view.sizes.ball_radius
    cdef bint cut = (
        box.left == 0 or box.top == 0 or box.right == image.width - 1 or box.bottom == image.height - 1
    )
    ball.score, ball.spot = 0, Spot(0, 0, 0)
    ball.column, ball.row = (box.left + box.right) / 2.0, (box.top + box.bottom) / 2.0
    ball.radius = max(width, height) / 2
    if height < 2 or max(width, height) > (3 if cut else 2) * min(width, height) + 1:
        return ball
    if cut and colour != ORANGE:
        return ball  # it may be a yellow post's foot, or a hand
    if not cut and max(width, height) > (1.25 if colour == DULL else 1.5) * min(width, height) + 2:
        return ball
    if box.bottom < grid.edge[(box.left + box.right) // (2 * COLUMN_STEP)] - 1 - grid.step:
        return ball  # off the carpet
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
        near = nearness(view, ball.column, ball.row, real_radius)
        expected = real_radius * view.focal_x * near
        if near * MAX_BALL_RANGE < 1 or not 0.5 * expected - 0.5 < ball.radius < 1.5 * expected + 1:
            return ball
        ball.spot = at_depth(view, ball.column, ball.row, 1 / near)
    else:
        expected = real_radius * pixels_per_metre(grid, view, box.bottom)
        if not max(1.5, 0.5 * expected) < ball.radius < 4 * expected + 2:
            return ball
    if cut and ball.radius < 0.7 * expected:
        return ball
    if not (cut or _is_round(image, &ball, colour)):
        return ball
    cdef double carpet = _carpet_around(image, &ball, colour == ORANGE)
    cdef const Palette *light = &image.palette
    if 2 * (light.warm_v + light.cold_v) > light.warm_u + light.cold_u and carpet < 0.75:
        return ball  # olive carpet tells of warm light, in which skin and wood are orange
    if colour == DULL:  # as skin and cardboard are, so all else must be right
        if carpet > 0.8 and ball.radius >= max(3.0, 0.7 * expected):
            ball.score = 0.4 * carpet * ball.radius
    elif carpet > 0.55 and _has_vivid_core(image, box):
        ball.score = carpet * ball.radius * (1.0 if colour == ORANGE else 0.5)
    return ball


cdef inline bint _in_the_open(
    const Image *image, const View *view, const Grid *grid, int column, int row
) noexcept nogil:
    """Whether carpet shows on both sides of where a ball with this pixel would end."""
    cdef int out = 4 + <int>(4 * view.sizes.ball_radius * pixels_per_metre(grid, view, row))
    return has_colour(image, column - out, row, FIELD) and has_colour(image, column + out, row, FIELD)


cdef inline int _examine(
    const Image *image, const View *view, const Grid *grid, int column, int row, int longest,
    Patches *patches, Ball *best, int *looks,
) noexcept nogil:
    """Judges the patch around a reddish pixel, and returns the last column that needs no look.

    Cold or bright light turns a ball yellowish. Such a patch takes in all yellow, so only its shape tells it
    from a post. `patches` holds a list each for orange patches, those, and dull ones. No ball is
    `longest` pixels across."""
    if row < grid.edge[column // COLUMN_STEP] - image.height // 16:
        return column + 2 * COLUMN_STEP
    cdef int colour = colour_at(image, column, row)
    cdef Pixel pixel = pixel_of(pair_at(image, column, row))
    if image.palette.taught >> ORANGE & 1:
        if colour != ORANGE:
            return column
    elif colour != YELLOW and 5 * colourfulness(pixel) <= 6 * least_paint(pixel) and _in_the_open(
        image, view, grid, column, row
    ):
        colour, patches = DULL, patches + 2
    elif colour != ORANGE and colour != YELLOW:
        return column
    elif 3 * pixel.v < -2 * pixel.u:
        colour, patches = AMBER, patches + 1
    cdef int covered = covered_until(patches, column, row)
    if covered >= 0 or patches.count == MAX_PATCHES:
        return max(column, covered) if colour == ORANGE else column
    if (
        has_colour(image, column, row - longest, colour)
        and has_colour(image, column, row - longest // 2, colour)
    ):
        return column + longest // 4  # too tall
    cdef Box box = _span_patch(image, column, row, colour, longest)
    cdef Ball ball = _judge_ball(image, view, grid, box, colour)
    patches.boxes[patches.count] = box
    patches.count += 1
    looks[0] -= 2 + (box.right - box.left) // 6 + (box.bottom - box.top) // 3  # as many as cost the same
    if ball.score > best.score:
        best[0] = ball
    return column


cdef inline int _next_near_carpet(
    const Grid *grid, const uint64_t *carpet, int column, int within
) noexcept nogil:
    """The first even column from this one that is near a scanline with carpet, or MAX_SIDE."""
    cdef int word, first = max(column - within, 0) // COLUMN_STEP
    cdef uint64_t bits
    for word in range(first >> 6, grid.words):
        bits = carpet[word] & (~<uint64_t>0 << max(first - 64 * word, 0))
        if bits:
            return max(column, (64 * word + lowest_bit(bits)) * COLUMN_STEP - within) & ~1
    return MAX_SIDE


cdef inline void _search_row(
    const Image *image, const View *view, const Grid *grid, int row, int step, int longest, Patches *patches,
    Ball *best, int *looks, int spare,
) noexcept nogil:
    """Skips what has no carpet beside or under it, which is most of what is reddish. The `spare` last of
    the frame's `looks` are kept for vivid pixels, so that a wooden floor cannot hide a plain ball."""
    cdef uint64_t carpet[MAX_WORDS]
    cdef const uint8_t *pixels = pair_at(image, 0, row)
    cdef int word, near, column
    cdef int level = min((image.height - 1 - row) // grid.step, grid.levels - 1)
    cdef int lower = max(level - longest // (2 * grid.step), 0)
    for word in range(grid.words):
        carpet[word] = grid.field[level][word] | grid.field[lower][word]
    column = _next_near_carpet(grid, carpet, 0, longest)
    while looks[0] > 0 and column < image.width:
        column = next_reddish(&image.palette, pixels, column, step, image.width, looks[0] > spare)
        if column >= image.width:
            return
        near = _next_near_carpet(grid, carpet, column, longest)
        if near <= column:
            near = (_examine(image, view, grid, column, row, longest, patches, best, looks) & ~1) + step
        column = near
        looks[0] -= 1


cdef inline Ball find_ball(const Image *image, const View *view, const Grid *grid) noexcept nogil:
    """Looks at pixels a little less than the ball's radius apart, nearest first."""
    cdef Patches patches[3]
    cdef Ball best = Ball(0, 0, 0, 0, Spot(0, 0, 0))
    cdef int step = max(2, image.height // 120), longest = image.height // 2, row = image.height - 1
    cdef int top = top_ground_row(view, image.width, image.height)
    cdef double left, right, real_radius = view.sizes.ball_radius
    cdef int scanline, edge = image.height, spare = max(image.width, 320), looks = spare + spare // 2
    for scanline in range(grid.columns):
        edge = min(edge, grid.edge[scanline])
    patches[0].count = patches[1].count = patches[2].count = 0
    while row >= top:
        if view.known:
            left = nearness(view, 0, row, real_radius)
            right = nearness(view, image.width - 1, row, real_radius)
            if max(left, right) * MAX_BALL_RANGE < 1:
                row -= 2
                continue
            step = <int>min(max(2.0, 0.9 * real_radius * view.focal_y * min(left, right)), 32.0)
            longest = <int>min(4 * real_radius * view.focal_x * max(left, right) + 4, <double>MAX_SIDE)
        else:
            step = max(2, image.height // 120, <int>(0.45 * real_radius * pixels_per_metre(grid, view, row)))
        if row < edge - 2 * step - 2 * grid.step:
            break  # a ball touches the carpet
        _search_row(image, view, grid, row, step & ~1, longest, patches, &best, &looks, spare)
        row -= step
    return best
