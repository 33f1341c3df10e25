"""Bright upright bars that cross the carpet's far edge. Every white post is one, and so is much else.

Luma is read along a few paths beside the edge. A rise and then a fall is a seed, which is followed up and
down by its two sides. Nothing here needs the bar to be white, as light and lenses colour it.
"""

from libc.stdint cimport int16_t, uint8_t
from libc.stdlib cimport abs

from vision.grid cimport MAX_COLUMNS, Grid
from vision.image cimport Image, has_colour, luma_at, pair_at
from vision.pixels cimport COLUMN_STEP, FIELD, Pixel, pixel_of

cdef extern from "vision/sums.h" nogil:
    enum: STEP_MARGIN

    int next_step(const int16_t *path, int at, int end)

cdef enum:
    MAX_SEEDS = 160  # under 256
    PATH_LENGTH = 640  # samples, at most
    COARSE = 4  # samples in one of the second pass, which finds wide and blurred bars
    MOST_SLICES = 14  # in each direction


cdef struct Seed:
    int left, right, row


cdef struct Seeds:
    int count
    int brightest  # luma among them, which shows how bright white is here
    Seed items[MAX_SEEDS]
    int ranks[MAX_SEEDS]  # each one's promise, over a byte that counts down from 255; 0 once it is dealt with


cdef struct Trace:
    # What following a bar one way found. The sums are over its slices.
    int left, right, row  # of the last slice
    int luma  # there
    int slices, tried, two_sided
    int strong, weak  # the contrast of the stronger and the weaker side
    int lumas, roughness, wobble, widths, u, v
    bint cut  # by the picture's top or bottom


cdef struct Upright:
    Seed seed
    Trace up, down


cdef inline void _add_seed(Seeds *seeds, const Image *image, Seed seed, int promise) noexcept nogil:
    cdef int middle = (seed.left + seed.right) >> 1
    cdef Pixel pixel = pixel_of(pair_at(image, middle, seed.row))
    if 8 * pixel.y < 7 * image.palette.luma or seeds.count == MAX_SEEDS:
        return
    if promise > 10 + (pixel.y >> 2) or not has_colour(image, middle, seed.row, FIELD):
        promise = max(promise + pixel.y - (abs(pixel.u) + abs(pixel.v) >> 1), 1)
        seeds.items[seeds.count], seeds.ranks[seeds.count] = seed, promise << 8 | 255 - seeds.count
        seeds.count += 1
        seeds.brightest = max(seeds.brightest, pixel.y)


cdef inline void _pair_sides(
    Seeds *seeds, const Image *image, const int16_t *path, int length, int step, int widest, const int *rows
) noexcept nogil:
    """`path` holds four times the luma, every `step` pixels. A fall pairs with the last rise, and with a
    stronger one before that, since a round post brightens in stages."""
    cdef int at = 1, column, before, here, after, rise = 0, rise_at = 0, best = 0, best_at = 0
    cdef Seed seed
    while True:
        at = next_step(path, at + 1, length - 2)
        if at >= length - 2:
            return
        here, after = path[at + 1] - path[at - 1], path[at + 2] - path[at]
        before, column = path[at] - path[at - 2] if at > 2 else 0, at * step + (step >> 1)
        if here > 0 and here >= before and here > after:
            if here > best or at - best_at > widest:
                best, best_at = here, at
            rise, rise_at = here, at
        elif here < 0 and here <= before and here < after and best:
            if rise and rise_at != best_at and 1 < at - rise_at <= widest and 3 * rise > best:
                seed = Seed(column - (at - rise_at) * step, column, rows[column // COLUMN_STEP])
                _add_seed(seeds, image, seed, min(rise, -here) >> 2)
            if 1 < at - best_at <= widest:
                seed = Seed(column - (at - best_at) * step, column, rows[column // COLUMN_STEP])
                _add_seed(seeds, image, seed, min(best, -here) >> 2)
            rise = 0
            if -2 * here > best:
                best = 0


cdef inline void sow(
    Seeds *seeds, const Image *image, const Grid *grid, int offset, int highest
) noexcept nogil:
    """Adds the seeds on the path `offset` rows under the edge, which stays under the row `highest`."""
    cdef int16_t path[PATH_LENGTH + 2 * STEP_MARGIN]
    cdef int rows[MAX_COLUMNS]
    cdef int at, step = (image.width + PATH_LENGTH - 1) // PATH_LENGTH, length = image.width // step
    cdef int scanline, index, column = 0, end
    cdef const uint8_t *upper
    cdef const uint8_t *lower
    at = 0
    for scanline in range(grid.columns):
        rows[scanline] = min(max(grid.edge[scanline] + offset, highest + 1), image.height - 2)
        upper, lower = pair_at(image, 0, rows[scanline] - 1), pair_at(image, 0, rows[scanline] + 1)
        end = min(COLUMN_STEP * (scanline + 1), image.width)
        if step == 1 and end == column + COLUMN_STEP:  # the usual case, which the compiler unrolls
            for index in range(COLUMN_STEP):
                path[at + index] = 2 * (upper[2 * (at + index)] + lower[2 * (at + index)])
            at = column = end
        while column < end:
            path[at] = 2 * (upper[2 * column] + lower[2 * column])
            at, column = at + 1, column + step
    for index in range(STEP_MARGIN):
        path[at + index] = 0
    _pair_sides(seeds, image, path, length, step, 3 * COARSE, rows)
    for at in range(length // COARSE):
        path[at] = path[4 * at] + path[4 * at + 1] + path[4 * at + 2] + path[4 * at + 3] >> 2
    _pair_sides(seeds, image, path, length // COARSE, COARSE * step, length // (5 * COARSE), rows)


cdef inline Seed *take_best_seed(Seeds *seeds) noexcept nogil:
    cdef int index, best = 0
    for index in range(seeds.count):
        best = max(best, seeds.ranks[index])
    if not best:
        return NULL
    seeds.ranks[255 - (best & 255)] = 0
    return &seeds.items[255 - (best & 255)]


cdef inline int _find_side(const uint8_t *row, int *column, int span, int unit, int sign) noexcept nogil:
    """Moves `column` by up to two units, to where luma changes most in the sense of `sign`. Returns that."""
    cdef const uint8_t *at = row + 2 * column[0]
    cdef int shift, change, best = -256 * 8  # the change, and under it 5 down to 1 for the shift
    for shift in range(-2, 3):
        change = sign * (at[2 * (shift * unit + span)] - at[2 * (shift * unit - span)]) - 2 * abs(shift)
        best = max(best, 8 * change + 3 - shift)
    column[0] += (3 - (best & 7)) * unit
    return best >> 3


cdef inline Trace _follow(const Image *image, const Seed *seed, int down, int lean) noexcept nogil:
    """`down` is 1 or -1. `lean` is a guess of the columns gained in 256 rows that way."""
    cdef int width = seed.right - seed.left, span = 1 + width // 6, unit = 1 + width // 12
    cdef int margin = span + 2 * unit, step = max(2, width >> 1), missed = 0, drift = 0
    cdef int row = seed.row, left, right, rise, fall, middle, luma, least, shift, gone
    cdef const uint8_t *pixels
    cdef Pixel pixel
    cdef Trace trace = Trace(seed.left, seed.right, row, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, False)
    trace.luma = luma_at(image, (seed.left + seed.right) >> 1, row)
    while trace.tried < MOST_SLICES and missed < 2:
        row += down * step
        shift = lean * abs(row - trace.row) + 128 >> 8
        left, right = trace.left + shift, trace.right + shift
        trace.cut = not 0 <= row < image.height
        if trace.cut or left < 0 or right >= image.width:
            break
        trace.tried += 1
        pixels, least = pair_at(image, 0, row), 4 + (trace.luma >> 4)
        rise = _find_side(pixels, &left, span, unit, 1) if margin <= left < image.width - margin else 0
        fall = _find_side(pixels, &right, span, unit, -1) if margin <= right < image.width - margin else 0
        if min(rise, fall) < least or 3 * abs(right - left - width) > width + 3 or right - left < 2:
            # One side is lost against something as bright, or has strayed: the other leads.
            if rise > fall:
                right, fall = left + trace.right - trace.left, 0
            else:
                left, rise = right - trace.right + trace.left, 0
        middle = (left + right) >> 1
        if left < 0 or right >= image.width:
            break
        luma = pixels[2 * middle]
        if 10 * luma < 7 * trace.luma or 10 * trace.luma < 6 * luma or (
            down > 0 and 8 * luma < 7 * trace.luma and has_colour(image, middle, row, FIELD)
        ):
            missed += 1 if down < 0 else 2
            continue
        if max(rise, fall) < least or (max(rise, fall) < 4 * least and has_colour(image, middle, row, FIELD)):
            missed += 1
            continue
        pixel, missed = pixel_of(pair_at(image, middle, row)), 0
        trace.slices += 1
        trace.two_sided += min(rise, fall) > 0
        trace.strong += max(rise, fall)
        trace.weak += min(rise, fall)
        trace.lumas += luma
        trace.roughness += abs(luma - trace.luma)
        trace.wobble += abs(left + right - trace.left - trace.right - 2 * shift)
        trace.widths += abs(right - left - trace.right + trace.left)
        trace.u, trace.v = trace.u + pixel.u, trace.v + pixel.v
        trace.left, trace.right, trace.row, trace.luma = left, right, row, (luma + trace.luma) >> 1
        gone = abs(row - seed.row)
        if trace.slices >= 2:
            lean = min(max(128 * (left + right - seed.left - seed.right) // gone, -128), 128)
            step = max(3, width) if down < 0 or trace.slices > 5 else step
    return trace


cdef inline void _find_foot(const Image *image, Trace *down) noexcept nogil:
    """Goes on row by row while the bar is bright. Where it has no sides it is crossing the goal line, or
    has turned into a line; only the first ends soon."""
    cdef int width = down.right - down.left, middle = (down.left + down.right) >> 1, luma, beside
    cdef int row, out = 1 + width // 3
    cdef int dark = (down.luma + (down.luma >> 3) + min(image.palette.luma, down.luma >> 1)) >> 1
    for row in range(down.row + 1, min(down.row + width + 3, image.height)):
        luma = luma_at(image, middle, row)
        if luma < dark or (8 * luma < 7 * down.luma and has_colour(image, middle, row, FIELD)):
            down.row = row - 1
            return
        beside = min(luma_at(image, down.left - out, row), luma_at(image, down.right + out, row))
        if 8 * beside < 7 * luma and row == down.row + 1:
            down.row = row
        elif row > down.row + 2 + (width >> 1):
            return


cdef inline bint _sharpen(const Image *image, Seed *seed) noexcept nogil:
    """Places the sides of a seed from the coarse pass to the pixel. False if it is a thin bar in truth."""
    cdef int width = seed.right - seed.left, span = 1 + width // 10, unit = 1 + width // 24
    if width < 2 * COARSE or seed.left < span + 2 * unit or seed.right + span + 2 * unit >= image.width:
        return True
    _find_side(pair_at(image, 0, seed.row), &seed.left, span, unit, 1)
    _find_side(pair_at(image, 0, seed.row), &seed.right, span, unit, -1)
    return seed.right - seed.left > COARSE + 1


cdef inline bint follow_upright(const Image *image, const Seed *seed, Upright *bar) noexcept nogil:
    """False if it is too short for a post."""
    bar.seed, bar.up.tried, bar.down.tried = seed[0], 0, 0
    if not _sharpen(image, &bar.seed):
        return False
    seed = &bar.seed
    bar.up = _follow(image, seed, -1, 0)
    cdef int risen = seed.row - bar.up.row, width = seed.right - seed.left
    cdef int lean = 128 * (seed.left + seed.right - bar.up.left - bar.up.right) // max(risen, 2 * width)
    bar.down = _follow(image, seed, 1, lean)
    _find_foot(image, &bar.down)
    return 2 * (bar.down.row - bar.up.row) >= (2 if bar.up.cut else 4) * width + 6
