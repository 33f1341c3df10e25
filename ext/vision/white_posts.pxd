"""White goal posts: the uprights that a small trained network accepts, by measures of their shape and
surroundings. A camera's pose then rules out those of the wrong size, and lets in more of the right size.
"""

from libc.stdint cimport int16_t, int32_t, uint8_t
from libc.stdlib cimport abs

from vision.grid cimport Grid
from vision.image cimport Image, has_colour, luma_at, pair_at
from vision.pixels cimport COLUMN_STEP, FIELD, WHITE, Pixel
from vision.posts cimport MAX_POSTS, Post
from vision.projection cimport Spot, View, at_depth, nearness, ray
from vision.uprights cimport Seed, Seeds, Upright, follow_upright, sow, take_best_seed

cdef enum:
    MAX_CANDIDATES = 32
    SHAFT_SAMPLES = 12
    CERTAINTY = 1 << 16  # a score is this many times the logarithm of the odds
    RULED_OUT = -100 * CERTAINTY


cdef extern from "vision/post_weights.h":
    enum: MEASURES, HIDDEN

    ctypedef struct PostWeights:  # in 256ths; the last of each row is its bias
        int16_t hidden[HIDDEN][MEASURES + 1]
        int16_t output[HIDDEN + 1]

    const PostWeights POST_WEIGHTS


cdef extern from "vision/sums.h" nogil:
    void multiply_rows(
        const int16_t *rows, int count, int pitch, const int16_t *values, int length, int32_t *sums
    )


cdef struct Candidate:
    Upright bar
    int16_t measures[MEASURES]  # each from -128 to 128
    int score


cdef struct Candidates:
    int count
    int brightest  # as in `Seeds`
    Candidate items[MAX_CANDIDATES]


cdef inline int _share(int part, int whole) noexcept nogil:
    """In 64ths."""
    return min(max(64 * part // max(whole, 1), -128), 128)


cdef inline int _eased(int part, int whole) noexcept nogil:
    """A ratio of any size, pressed into -128 to 128."""
    return 128 * part // max(abs(part) + whole, 1)


cdef inline int _carpet_along(const Image *image, int column, int row, int right, int down) noexcept nogil:
    cdef int index, count = 0
    for index in range(3):
        count += has_colour(image, column + index * right, row + index * down, FIELD)
    return 24 * count


cdef inline int _crossbar(const Image *image, const Upright *bar, int sign) noexcept nogil:
    """How well a bar as bright as the top leaves it to one side, level or slanted, with darker rows under."""
    cdef int width = bar.up.right - bar.up.left, middle = (bar.up.left + bar.up.right) >> 1
    cdef int slant, out, column, row, luma, worst, best = -255
    for slant in range(-1, 2):
        worst = 255
        for out in range(2, 5, 2):
            column, row = middle + sign * out * width, bar.up.row - (width >> 1) + (slant * out * width >> 2)
            luma = max(luma_at(image, column, row), luma_at(image, column, row - (width + 1 >> 1)))
            luma = max(luma, luma_at(image, column, row + (width + 1 >> 1)))
            worst = min(worst, min(luma, bar.up.luma) - luma_at(image, column, row + 2 * width))
        best = max(best, worst)
    return _share(2 * best, bar.up.luma)


cdef inline Pixel _pixel_at(const Image *image, int column, int row) noexcept nogil:
    """The nearest pair's colour, with the pixel's own luma."""
    column, row = min(max(column, 0), image.width - 1), min(max(row, 0), image.height - 1)
    cdef const uint8_t *pair = pair_at(image, column, row)
    return Pixel(pair[2 * (column & 1)], pair[1] - 128, pair[3] - 128)


cdef inline void _measure_shaft(const Image *image, const Upright *bar, int luma, int16_t *out) noexcept nogil:
    """Eight measures along the bar's middle. A post is even; a robot has joints and a jersey."""
    cdef int width = bar.down.right - bar.down.left, foot = bar.down.row - 1 - (width >> 2)
    cdef int column = 128 * (bar.down.left + bar.down.right), index, row, last = 0
    cdef int right = (128 * (bar.up.left + bar.up.right) - column) // SHAFT_SAMPLES
    cdef int rise = 256 * max(foot - bar.up.row, 0) // SHAFT_SAMPLES
    cdef int darkest = 255, brightest = 0, jump = 0, jumps = 0, paint = 0, least_v = 127, most_v = -128
    cdef Pixel pixel
    for index in range(SHAFT_SAMPLES):
        pixel = _pixel_at(image, column + index * right >> 8, foot - (index * rise >> 8))
        if index:
            jump, jumps = max(jump, abs(pixel.y - last)), jumps + abs(pixel.y - last)
        else:
            out[0], out[1] = _share(pixel.y, luma), _eased(-8 * pixel.v, luma)
        last, darkest, brightest = pixel.y, min(darkest, pixel.y), max(brightest, pixel.y)
        paint, least_v, most_v = max(paint, abs(pixel.u)), min(least_v, pixel.v), max(most_v, pixel.v)
    out[2], out[3] = _share(darkest, luma), _share(brightest, luma)
    out[4], out[5] = _eased(4 * jump, luma), _eased(jumps, luma)
    out[6], out[7] = _eased(8 * paint, luma), _eased(8 * (most_v - least_v), luma)


cdef inline void _measure_around(
    const Image *image, const Grid *grid, const int *rows, const Upright *bar, int luma, int16_t *out
) noexcept nogil:
    """Fourteen measures further out: of free space, the goal line, a second leg and a jersey."""
    cdef int width = bar.down.right - bar.down.left, reach = width + 2, foot = bar.down.row
    cdef int column = (bar.down.left + bar.down.right) >> 1, top = (bar.up.left + bar.up.right) >> 1
    cdef int sides[2][6]
    cdef int index, sign, far
    cdef Pixel own = _pixel_at(image, (bar.seed.left + bar.seed.right) >> 1, bar.seed.row), near, high
    for index in range(2):
        sign = 2 * index - 1
        far = min(max((column + sign * (2 * reach + 3)) // COLUMN_STEP, 0), grid.columns - 1)
        near = _pixel_at(image, (column + top >> 1) + sign * (reach - (width >> 2)), foot + bar.up.row >> 1)
        high = _pixel_at(image, top + sign * (reach - (width >> 2)), bar.up.row + (width >> 1))
        sides[index][0] = _eased(foot - rows[far], reach)
        sides[index][1] = _share(luma_at(image, column + sign * 3 * reach, foot), luma)
        sides[index][2] = _eased(6 * (abs(near.u - own.u) + abs(near.v - own.v)), luma)
        sides[index][3] = _eased(6 * (abs(high.u - own.u) + abs(high.v - own.v)), luma)
        sides[index][4] = _share(high.y, luma)
        sides[index][5] = _share(luma_at(image, column + sign * (reach >> 1), foot - (reach >> 1)), luma)
    for index in range(6):
        out[2 * index] = max(sides[0][index], sides[1][index])
        out[2 * index + 1] = min(sides[0][index], sides[1][index])
    high = _pixel_at(image, top, bar.up.row - reach)
    out[12], out[13] = _share(high.y, luma), _eased(6 * (abs(high.u - own.u) + abs(high.v - own.v)), luma)


cdef inline void measure(
    const Image *image, const Grid *grid, const int *rows, const Upright *bar, int brightest, int16_t *out
) noexcept nogil:
    """Lengths are in the bar's widths or the picture's height, and lumas in the bar's. Left and right are
    given as the greater and the lesser, so that a mirrored bar measures the same."""
    cdef int width = bar.down.right - bar.down.left, foot = bar.down.row, height = foot - bar.up.row
    cdef int column = (bar.down.left + bar.down.right) >> 1, scanline = column // COLUMN_STEP
    cdef int slices = max(bar.up.slices + bar.down.slices, 1), edge = grid.edge[scanline]
    cdef int luma = max((bar.up.lumas + bar.down.lumas) // slices, 1), reach = width + 2, unit = image.height
    cdef int u = (bar.up.u + bar.down.u) // slices, v = (bar.up.v + bar.down.v) // slices
    cdef int top = (bar.up.left + bar.up.right) >> 1, index, left, right, row, across, aside
    out[0] = _eased(40 * width, unit)
    out[1] = _eased(5 * height, unit)
    out[2] = _eased(height, 5 * width)
    out[3] = _eased(foot - edge, width)
    out[4] = _eased(24 * (foot - edge), unit)
    out[5] = _eased(edge - bar.up.row, 4 * width)
    out[6] = _eased(foot - rows[scanline], reach)
    out[7] = 64 * bar.up.cut
    out[8] = 64 * bar.down.cut
    out[9] = _eased(8 * abs(top - column), height)
    out[10] = _eased(luma - image.palette.luma, image.palette.luma)
    out[11] = _eased(4 * abs(u), luma)
    out[12] = _eased(8 * v, luma)
    out[13] = _share(bar.up.two_sided + bar.down.two_sided, slices)
    out[14] = _share(slices, bar.up.tried + bar.down.tried)
    out[15] = _eased(3 * (bar.up.strong + bar.down.strong), slices * luma)
    out[16] = _eased(6 * (bar.up.weak + bar.down.weak), slices * luma)
    out[17] = _eased(12 * (bar.up.roughness + bar.down.roughness), slices * luma)
    out[18] = _eased(4 * (bar.up.wobble + bar.down.wobble), slices * reach)
    out[19] = _eased(6 * (bar.up.widths + bar.down.widths), slices * reach)
    out[20] = _eased(4 * (bar.up.right - bar.up.left - width), reach)
    out[21] = _eased(4 * (bar.up.luma - bar.down.luma), luma)
    out[22] = _carpet_along(image, column, foot + 1 + (reach >> 2), 0, reach >> 1)
    out[23] = _share(luma_at(image, column, foot + 1 + (reach >> 2)), luma)
    out[24] = _share(luma_at(image, top, bar.up.row - 2 * reach), luma)
    out[25] = _share(luma_at(image, top, bar.up.row - 4 * reach), luma)
    for index in range(6):
        if index == 0:
            left = _carpet_along(image, column - reach, foot, 0, -(reach >> 1))
            right = _carpet_along(image, column + reach, foot, 0, -(reach >> 1))
        elif index == 1:
            left, right = _crossbar(image, bar, -1), _crossbar(image, bar, 1)
        else:
            # Beside the foot, where the goal line runs; beside the shin; and near and far beside the middle.
            row = foot if index == 2 else foot - reach if index == 3 else foot - (height >> 1)
            across, aside = column if index < 4 else (column + top) >> 1, 2 * reach if index == 5 else reach
            left = _share(luma_at(image, across - aside, row), luma)
            right = _share(luma_at(image, across + aside, row), luma)
        out[26 + 2 * index], out[27 + 2 * index] = max(left, right), min(left, right)
    out[38] = _eased(slices, 8)
    # A post at the edge of a field is a fixed share of the picture's depth of ground wide.
    out[39] = _eased(6 * width, max(foot - edge, 0) + unit // 16)
    out[40] = _share(luma, brightest)
    out[41] = _share(luma_at(image, column, foot + reach), luma)
    _measure_shaft(image, bar, luma, out + 42)
    _measure_around(image, grid, rows, bar, luma, out + 50)


cdef inline int _score(const PostWeights *weights, const int16_t *measures) noexcept nogil:
    cdef int32_t totals[HIDDEN]
    cdef int unit, score = 256 * weights.output[HIDDEN]
    multiply_rows(<const int16_t *>weights.hidden, HIDDEN, MEASURES + 1, measures, MEASURES, totals)
    for unit in range(HIDDEN):
        score += weights.output[unit] * min(max((totals[unit] >> 6) + weights.hidden[unit][MEASURES], 0), 8191)
    return score


cdef inline void _drop_seeds_on(Seeds *seeds, const Upright *bar) noexcept nogil:
    cdef int index, shift, width = bar.seed.right - bar.seed.left, slack = 2 + (width >> 1)
    cdef int lean = 128 * (bar.down.left + bar.down.right - bar.up.left - bar.up.right)
    cdef Seed *seed
    lean //= bar.down.row - bar.up.row
    cdef int nearest = bar.seed.left - 3 * slack + 1
    cdef unsigned span = 6 * slack - 1
    for index in range(seeds.count):
        seed = &seeds.items[index]
        if <unsigned>(seed.left - nearest) < span and bar.up.row <= seed.row <= bar.down.row:
            shift = lean * (seed.row - bar.seed.row) >> 8
            if abs(seed.left - bar.seed.left - shift) + abs(seed.right - bar.seed.right - shift) <= slack:
                seeds.ranks[index] = 0


cdef inline void find_candidates(
    const Image *image, const Grid *grid, int wanted, Candidates *found
) noexcept nogil:
    """The work is bounded, and in proportion to the picture's width up to 640."""
    cdef Seeds seeds
    cdef Seed *seed
    cdef Candidate *candidate
    cdef int unit = image.height, slices = min(image.width, 640), most = min(max(slices // 20, 8), wanted)
    found.count = seeds.count = seeds.brightest = 0
    if image.height < 16 or not image.shows_carpet:
        return
    sow(&seeds, image, grid, -unit // 80, unit // 40)
    sow(&seeds, image, grid, unit // 96, unit // 12)
    sow(&seeds, image, grid, -unit // 28, 0)
    found.brightest = seeds.brightest
    while slices > 0 and found.count < most:
        seed, candidate = take_best_seed(&seeds), &found.items[found.count]
        if seed == NULL:
            return
        if follow_upright(image, seed, &candidate.bar):
            _drop_seeds_on(&seeds, &candidate.bar)
            if candidate.bar.down.row >= grid.edge[seed.left // COLUMN_STEP] - unit // 24:
                found.count += 1
        slices -= 2 + candidate.bar.up.tried + candidate.bar.down.tried


cdef inline bint _merges(const Image *image, const Upright *bar) noexcept nogil:
    """Whether the top was lost against something as bright."""
    cdef int up, width = bar.up.right - bar.up.left
    for up in range(1, 4):
        if 8 * luma_at(image, bar.up.left + (width >> 1), bar.up.row - up * width) < 7 * bar.up.luma:
            return False
    return True


cdef inline int _weigh_size(
    const Image *image, const View *view, const Grid *grid, const Upright *bar
) noexcept nogil:
    """What the pose adds to a score."""
    cdef int column = (bar.down.left + bar.down.right) >> 1, slices = max(bar.up.slices + bar.down.slices, 1)
    cdef double near = nearness(view, column, bar.down.row + 0.5, 0), slack = view.pitch_slack
    cdef double width = (bar.down.right - bar.down.left + bar.seed.right - bar.seed.left) / 2.0
    cdef double real = view.sizes.post_width * view.focal_x
    if near * view.sizes.post_range < 1 or bar.down.row == image.height - 1:
        return RULED_OUT
    if not 0.8 * real * (near - slack) - 0.5 < width < 1.25 * real * (near + slack) + 1:
        return RULED_OUT
    # Carpet goes on behind a post, and a pole beyond the field has none. From afar only a crossbar tells.
    cdef double behind = nearness(view, column, grid.edge[column // COLUMN_STEP] + 1, 0)
    cdef bint inside_field = behind * (1 / near + 0.3) < 1
    cdef bint crossed = not bar.up.cut and max(_crossbar(image, bar, -1), _crossbar(image, bar, 1)) > 20
    if not (inside_field or crossed or grid.edge[column // COLUMN_STEP] == 0):
        return RULED_OUT
    # A post is taller than a robot, and has no joints.
    cdef double top = (view.height + ray(view, column, bar.up.row, 2) / near) / view.sizes.post_height
    if top > 1.5 or (top < 0.7 and not (bar.up.cut or _merges(image, bar))):
        return RULED_OUT
    if top >= 0.7:
        return CERTAINTY * (inside_field + (2 if crossed else 1 if bar.up.cut else 0))
    if 2 * (bar.up.two_sided + bar.down.two_sided) < slices or top < 0.15:
        return -2 * CERTAINTY
    return 2 * CERTAINTY if top > 0.4 else CERTAINTY


cdef inline int find_white_posts(
    const Image *image, const View *view, const Grid *grid, const int *rows, const PostWeights *weights,
    Post *posts,
) noexcept nogil:
    """The surest first."""
    cdef Candidates found
    cdef Candidate *each
    cdef Candidate *best
    cdef int index, column, width, count = 0, left, right
    cdef Post *post
    cdef int looks = max(image.width * image.width // 12800, 8)  # at the most promising
    find_candidates(image, grid, MAX_CANDIDATES if view.known else looks, &found)  # a pose weeds them
    for index in range(found.count):
        each = &found.items[index]
        each.score = _weigh_size(image, view, grid, &each.bar) if view.known else 0
        if looks == 0:
            each.score = RULED_OUT
        if each.score > RULED_OUT:
            looks -= 1
            measure(image, grid, rows, &each.bar, found.brightest, each.measures)
            each.score += _score(weights, each.measures)
    while count < MAX_POSTS:
        best = NULL
        for index in range(found.count):
            if found.items[index].score > (best.score if best else 0):
                best = &found.items[index]
        if best == NULL:
            break
        column, width = best.bar.down.left + best.bar.down.right, best.bar.down.right - best.bar.down.left
        for index in range(found.count):
            each = &found.items[index]
            if abs(each.bar.down.left + each.bar.down.right - column) <= 5 * width:
                each.score = 0
        post = &posts[count]
        post[0] = Post(WHITE, 0, True, column / 2.0, best.bar.down.row + 0.5, width, Spot(0, 0, 0))
        if not best.bar.up.cut:
            left, right = _crossbar(image, &best.bar, -1), _crossbar(image, &best.bar, 1)
            post.side = (left > 32 and right < 12) - (right > 32 and left < 12)
        if view.known:
            post.spot = at_depth(
                view, post.column, post.row,
                1 / nearness(view, post.column, post.row, 0) + view.sizes.post_width / 2,
            )
        count += 1
    return count
