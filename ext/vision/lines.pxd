"""Points on the middles of field lines, read from the grid that the free-space scan leaves."""

from libc.stdint cimport uint64_t

from vision.grid cimport MAX_RANGE, Grid, pixels_per_metre, row_of
from vision.image cimport Image
from vision.pixels cimport COLUMN_STEP, lowest_bit
from vision.projection cimport Spot, View, at_depth, nearness

cdef enum:
    MAX_LINE_POINTS = 128

cdef extern from *:
    const uint64_t EVERY_SECOND "0x5555555555555555ULL"
    const double LONGEST_CROSSING "0.12"  # m of a scanline on a line that it crosses at 25 degrees


cdef inline bint _marked(const uint64_t *bits, int scanline) noexcept nogil:
    return bits[scanline >> 6] >> (scanline & 63) & 1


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
    while top + 2 < grid.levels and _marked(grid.white[top + 1], scanline):
        top += 1
    if top + 2 >= grid.levels:
        return 0
    if not (_marked(grid.field[top + 1], scanline) or _marked(grid.field[top + 2], scanline)):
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
    while last + 1 < grid.columns and _marked(grid.white[level], last + 1):
        last += 1
    if last + 1 == grid.columns or not _marked(grid.field[level], last + 1):
        return 0
    if (last - scanline) * COLUMN_STEP > view.sizes.stripe_width * pixels_per_metre(grid, view, row):
        return 0
    return _add_point(view, (scanline + last) * COLUMN_STEP / 2.0, row, point)


cdef inline int find_line_points(
    const Grid *grid, const Image *image, const View *view, const int *rows, float *points
) noexcept nogil:
    """Nearest first. A point lies in free space and has white beside it, so a glint gives none."""
    cdef int level, word, bit, scanline, count = 0
    cdef uint64_t below, here, above, upward, rightward, starts
    cdef float *point
    for level in range(2, grid.climbed - 1 if view.known else 0):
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
            starts = here & (upward | rightward)
            while starts:
                bit = lowest_bit(starts)
                starts &= starts - 1
                scanline = 64 * word + bit
                if row_of(grid, image, level) <= rows[scanline]:
                    continue
                point = points + 2 * count
                if rightward >> bit & 1 and _cross_rightward(grid, image, view, scanline, level, point):
                    count += 1
                elif upward >> bit & 1:
                    count += _cross_upward(grid, image, view, scanline, level, point)
                if count == MAX_LINE_POINTS:
                    return count
    return count
