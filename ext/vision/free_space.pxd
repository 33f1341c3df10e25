"""Free space along vertical scanlines (Meriçli, Veloso and Akin, section III-A).

The grid holds one bit a sample, so all scanlines climb the picture together. A scanline runs up a debt on
whatever is not carpet and pays it off on carpet, so green reflections do not hide a robot. It is blocked
when the debt is more than a ball could cause. A white stripe as narrow as a line causes none. Both sizes
shrink towards the horizon.
"""

from libc.stdint cimport uint64_t
from libc.string cimport memset

from vision.grid cimport (
    BLOCKED, MAX_RANGE, OPEN, UNKNOWN, Grid, guess_horizon, pixels_per_metre, row_of, sample_grid
)
from vision.image cimport Image, has_colour
from vision.own_body cimport doubt_behind_shoulder, hide_own_body
from vision.pixels cimport COLUMN_STEP, FIELD, MAX_WORDS, lowest_bit
from vision.projection cimport Spot, View, at_depth, nearness
from vision.second_look cimport pass_flat_things, stop_at_pale_things

cdef extern from "vision/debts.h" nogil:
    enum: DEBT_BITS

    ctypedef struct Climb:
        uint64_t debts[MAX_WORDS][DEBT_BITS]
        uint64_t owing[MAX_WORDS]
        uint64_t blocked[MAX_WORDS]
        uint64_t used[MAX_WORDS]

    bint climb_level(
        Climb *climb, int words, const uint64_t *field, const uint64_t *white, int carpet, int stripe, int allowance,
        uint64_t *doubted,
    )


cdef inline int _last_free_row(const Grid *grid, const Image *image, int scanline, int level) noexcept nogil:
    """Finds, between two levels, the row below an obstacle's foot."""
    if level == 0:
        return image.height
    cdef int row = row_of(grid, image, level - 1), blocked = row - grid.step
    while row - 1 > blocked and has_colour(image, scanline * COLUMN_STEP, row - 1, FIELD):
        row -= 1
    return row


cdef inline void _climb(Grid *grid, const Image *image, const View *view, Climb *climb) noexcept nogil:
    """Fills `doubted` until every scanline is blocked."""
    cdef int word, level, carpet, stripe, allowance
    cdef double scale, width = view.sizes.stripe_width / COLUMN_STEP, flat = view.sizes.flat_height / grid.step
    memset(climb.debts, 0, grid.words * sizeof(climb.debts[0]))
    for word in range(grid.words):
        climb.owing[word], climb.blocked[word], climb.used[word] = 0, 0, grid.used[word]
    grid.climbed = grid.levels
    for level in range(grid.levels):
        scale, carpet, stripe = pixels_per_metre(grid, view, row_of(grid, image, level)), 0, 0
        if grid.words > 1 or grid.white[level][0]:
            carpet = min(<int>(width * scale * (1 / 3.0) + 1.5), grid.columns)
            stripe = min(<int>(width * scale + 2), grid.columns)
        allowance = min(<int>(2 * (flat * scale + 2)), (1 << DEBT_BITS) - 4)
        if not climb_level(
            climb, grid.words, grid.field[level], grid.white[level], carpet, stripe, allowance, grid.doubted[level]
        ):
            grid.climbed = level + 1
            return


cdef inline void _note_resumptions(
    Grid *grid, const Image *image, const View *view, int word
) noexcept nogil:
    """Finds the first four samples of carpet in a row above what blocked each scanline."""
    cdef uint64_t resuming, ended = grid.used[word]
    cdef int level, scanline
    cdef double least, flat = 0.5 * view.sizes.flat_height / grid.step
    for level in range(grid.levels - 4, 0, -1):
        if level <= grid.climbed:
            ended &= grid.doubted[level - 1][word]
            if not ended:
                return
        resuming = ended & grid.field[level][word] & ~grid.field[level - 1][word]
        if resuming:
            resuming &= grid.field[level + 1][word] & grid.field[level + 2][word]
            resuming &= grid.field[level + 3][word]
        while resuming:
            scanline = 64 * word + lowest_bit(resuming)
            least = flat * pixels_per_metre(grid, view, row_of(grid, image, level))
            if level - grid.starts[scanline] > least:
                grid.resumes[scanline] = level
            resuming &= resuming - 1


cdef inline void find_free_rows(
    Grid *grid, const Image *image, const View *view, int *rows, bint plain
) noexcept nogil:
    """A scanline ends where the debt that it never paid off began. `plain` leaves out all corrections."""
    cdef Climb climb
    cdef uint64_t falling, landed
    cdef int word, level, bit
    cdef int fewest = 1 if image.shows_carpet else 8  # levels; without carpet, a few green samples are noise
    sample_grid(grid, image, view)
    if not plain:
        hide_own_body(grid, image, view)
    if not view.known:
        grid.horizon = guess_horizon(grid, image)
    _climb(grid, image, view, &climb)
    for word in range(grid.words):
        falling, level = grid.used[word], grid.climbed
        while falling:
            level = level if level >= fewest else 0
            landed = falling & ~grid.doubted[level - 1][word] if level else falling
            falling ^= landed
            while landed:
                bit = lowest_bit(landed)
                landed &= landed - 1
                rows[64 * word + bit] = _last_free_row(grid, image, 64 * word + bit, level)
                grid.starts[64 * word + bit], grid.resumes[64 * word + bit] = level, 0
                grid.kinds[64 * word + bit] = (
                    BLOCKED if climb.blocked[word] >> bit & 1 else OPEN if level else UNKNOWN
                )
            level -= 1
        _note_resumptions(grid, image, view, word)
    if not plain and image.shows_carpet:
        pass_flat_things(grid, image, view, rows)
        stop_at_pale_things(grid, image, view, rows)
    doubt_behind_shoulder(grid)


cdef inline void project_boundary(
    const Grid *grid, const Image *image, const View *view, const int *rows, float *boundary
) noexcept nogil:
    cdef int scanline, column, kind
    cdef double row, near
    cdef Spot spot
    # Nearness is linear along the bottom row too, so its ends usually speak for all of it.
    cdef bint all_near = view.known and MAX_RANGE * min(
        nearness(view, 0, image.height - 0.5, 0), nearness(view, image.width, image.height - 0.5, 0)
    ) >= 1
    for scanline in range(grid.columns):
        column, row, kind = scanline * COLUMN_STEP, rows[scanline] - 0.5, grid.kinds[scanline]
        spot = Spot(0, 0, 0)
        if not all_near and (not view.known or nearness(view, column, image.height - 0.5, 0) * MAX_RANGE < 1):
            kind = UNKNOWN
        if kind != UNKNOWN:
            near = nearness(view, column, row, 0)
            if near * MAX_RANGE < 1:
                # Nearness is linear in the row, so this is where the scanline crosses the limit.
                row += (1 / MAX_RANGE - near) / (nearness(view, column, row + 1, 0) - near)
                near, kind = 1 / MAX_RANGE, OPEN
            spot = at_depth(view, column, row, 1 / near)
        boundary[3 * scanline], boundary[3 * scanline + 1], boundary[3 * scanline + 2] = spot.x, spot.y, kind
