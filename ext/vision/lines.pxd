"""Points on the middles of field lines, read from the grid that the free-space scan leaves."""

from libc.stdint cimport uint64_t

from vision.grid cimport MAX_RANGE, Grid, marked, pixels_per_metre, row_of
from vision.image cimport Image, luma_at
from vision.patches cimport Box, Patches, covered_until
from vision.pixels cimport COLUMN_STEP, lowest_bit
from vision.projection cimport Spot, View, at_depth, nearness

cdef enum:
    MAX_LINE_POINTS = 128

cdef extern from *:
    const uint64_t EVERY_SECOND "0x5555555555555555ULL", EVERY_FOURTH "0x1111111111111111ULL"
    const double FAR "2.5"  # m
    const double LONGEST_CROSSING "0.12"  # m of a scanline on a line that it crosses at 25 degrees


cdef inline uint64_t _beside(uint64_t bits) noexcept nogil:
    return bits << 1 | bits >> 1


cdef inline int _add_point(const View *view, double column, double row, float *point) noexcept nogil:
    cdef double near = nearness(view, column, row, 0)
    if near * MAX_RANGE < 1:
        return 0
    cdef Spot spot = at_depth(view, column, row, 1 / near)
    point[0], point[1] = spot.x, spot.y
    return 1


cdef inline int _cross_upward(
    const Grid *grid, const Image *image, const View *view, int scanline, int level, float *point
) noexcept nogil:
    """Takes the middle of a white run that starts here, if it is short on the ground and carpet follows."""
    cdef int top = level, column = scanline * COLUMN_STEP
    while top + 2 < grid.levels and marked(grid.white[top + 1], scanline):
        top += 1
    if top + 2 >= grid.levels:
        return 0
    if not (marked(grid.field[top + 1], scanline) or marked(grid.field[top + 2], scanline)):
        return 0
    cdef int first = row_of(grid, image, level), last = row_of(grid, image, top)
    cdef double near = nearness(view, column, first, 0), far = nearness(view, column, last, 0)
    if min(near, far) * MAX_RANGE < 1:
        return 0
    cdef Spot start = at_depth(view, column, first, 1 / near), end = at_depth(view, column, last, 1 / far)
    if (end.x - start.x) ** 2 + (end.y - start.y) ** 2 > LONGEST_CROSSING ** 2:
        return 0
    point[0], point[1] = (start.x + end.x) / 2, (start.y + end.y) / 2
    return 1


cdef inline int _cross_rightward(
    const Grid *grid, const Image *image, const View *view, int scanline, int level, float *point
) noexcept nogil:
    """The same along a row, for lines that run with the scanlines."""
    cdef int last = scanline, row = row_of(grid, image, level)
    while last + 1 < grid.columns and marked(grid.white[level], last + 1):
        last += 1
    if last + 1 == grid.columns or not marked(grid.field[level], last + 1):
        return 0
    if (last - scanline) * COLUMN_STEP > view.sizes.stripe_width * pixels_per_metre(grid, view, row):
        return 0
    return _add_point(view, (scanline + last) * COLUMN_STEP / 2.0, row, point)


cdef inline void keep_clear(
    Patches *things, double column, double half_width, double top, double bottom
) noexcept nogil:
    """Notes the place of something white that is no line."""
    things.boxes[things.count] = Box(
        <int>(column - half_width) - 2, <int>top - 2, <int>(column + half_width) + 2, <int>bottom + 2
    )
    things.count += 1


cdef inline bint _is_by_black(const Image *image, int column, int row, int reach) noexcept nogil:
    """The patches and shadow of a ball that was not found, or a robot's joints, are darker than carpet."""
    cdef int darkest = min(luma_at(image, column - reach, row), luma_at(image, column + reach, row))
    darkest = min(darkest, luma_at(image, column, row - reach), luma_at(image, column, row + reach))
    return 5 * darkest < 2 * image.palette.luma


cdef inline int find_line_points(
    const Grid *grid, const Image *image, const View *view, const int *rows, const Patches *things,
    float *points,
) noexcept nogil:
    """Nearest first. A point lies in free space and has white beside it, so a glint gives none.

    Near lines are thinned out before they take the room of far ones."""
    cdef int level, word, bit, scanline, row, reach, count = 0
    cdef double scale
    cdef uint64_t below, here, above, upward, rightward, starts
    cdef float *point
    for level in range(2 + grid.feet_levels, grid.climbed - 1 if view.known else 0):
        for word in range(grid.words):
            here = grid.white[level][word]
            if not here:
                continue
            below, above = grid.white[level - 1][word], grid.white[level + 1][word]
            upward = EVERY_SECOND & ~below & (grid.field[level - 1][word] | grid.field[level - 2][word])
            upward &= _beside(below | here | above)
            rightward = 0
            if level % 4 == 0:
                rightward = grid.field[level][word] << 1 & (below | _beside(below)) & (above | _beside(above))
            if not here & (upward | rightward):
                continue
            row = row_of(grid, image, level)
            scale = pixels_per_metre(grid, view, row)
            reach = 1 + <int>(0.02 * scale)
            if count >= MAX_LINE_POINTS // 4 and scale * FAR > view.focal_y:
                upward &= EVERY_FOURTH
                rightward = 0 if level % 8 else rightward
            starts = here & (upward | rightward)
            while starts:
                bit = lowest_bit(starts)
                starts &= starts - 1
                scanline = 64 * word + bit
                if row <= rows[scanline] or covered_until(things, scanline * COLUMN_STEP, row) >= 0:
                    continue
                if _is_by_black(image, scanline * COLUMN_STEP, row, reach) or _is_by_black(
                    image, scanline * COLUMN_STEP, row, 2 * reach
                ):
                    continue
                point = points + 2 * count
                if rightward >> bit & 1 and _cross_rightward(grid, image, view, scanline, level, point):
                    count += 1
                elif upward >> bit & 1:
                    count += _cross_upward(grid, image, view, scanline, level, point)
                if count == MAX_LINE_POINTS:
                    return count
    return count
