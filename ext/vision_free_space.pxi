# Free space along vertical scanlines (Meriçli, Veloso and Akin, section III-A).
#
# The grid holds one bit a sample, so all scanlines climb the picture together. What is not carpet blocks
# if it is taller than a ball and, when white, wider than a line. Both sizes shrink towards the horizon.

cdef enum:
    MAX_LEVELS = 256  # rows of the grid; level 0 is the picture's bottom row
    MAX_COLUMNS = 64 * MAX_WORDS

cdef enum:
    UNKNOWN, BLOCKED, OPEN

cdef double FLAT_HEIGHT = 0.13  # m: a ball, with a line behind it
cdef double LINE_WIDTH = 0.075  # m: a line, with its blur and slant
cdef double USUAL_CAMERA_HEIGHT = 0.48  # m
cdef double MAX_RANGE = 6.0  # m: beyond this, one row is more than a quarter of a metre


cdef struct Grid:
    int columns, words, levels, step
    double horizon, growth  # a metre spans growth * (row - horizon) pixels
    uint64_t field[MAX_LEVELS][MAX_WORDS]
    uint64_t pale[MAX_LEVELS][MAX_WORDS]
    uint64_t solid[MAX_LEVELS][MAX_WORDS]
    uint64_t used[MAX_WORDS]  # the bits that are scanlines
    uint8_t kinds[MAX_COLUMNS]


cdef inline int row_of(const Grid *grid, const Image *image, int level) noexcept nogil:
    return image.height - 1 - level * grid.step


cdef void sample_grid(Grid *grid, const Image *image, const View *view) noexcept nogil:
    cdef int level, word, row
    grid.columns = (image.width + COLUMN_STEP - 1) // COLUMN_STEP
    grid.words = (grid.columns + 63) // 64
    grid.step = max(1, (image.height + 60) // 120)
    grid.levels = 0
    for word in range(grid.words):
        grid.used[word] = ~<uint64_t>0 >> max(0, 64 * (word + 1) - grid.columns)
    for level in range((image.height + grid.step - 1) // grid.step):
        row = row_of(grid, image, level)
        if view.known and max(nearness(view, 0, row, 0), nearness(view, image.width - 1, row, 0)) <= 0:
            break
        scan_row(&image.palette, pair_at(image, 0, row), grid.columns, grid.field[level], grid.pale[level])
        grid.levels += 1


cdef double guess_horizon(const Grid *grid, const Image *image) noexcept nogil:
    """Without a pose: a little above the carpet's far edge, or well above a picture that carpet fills."""
    cdef int level, word, green
    for level in range(grid.levels - 1, 0, -2):
        green = 0
        for word in range(grid.words):
            green += count_bits(grid.field[level][word] & grid.field[level - 1][word])
        if 3 * green > grid.columns:
            return row_of(grid, image, level) - image.height * (0.3 if level == grid.levels - 1 else 0.12)
    return 0


cdef inline double pixels_per_metre(const Grid *grid, const View *view, int row) noexcept nogil:
    if view.known:
        return min(max(view.focal_y * nearness(view, view.centre_x, row, 0), 0.0), 1e5)
    return max(row - grid.horizon, 0.0) / USUAL_CAMERA_HEIGHT


cdef void keep_wide(uint64_t *bits, int words, int width) noexcept nogil:
    """Clears every run of fewer than `width` bits. bits[-1] and bits[words] must be zero."""
    cdef int word, shift, done = 1
    while done < width:
        shift = min(done, width - done, 32)
        for word in range(words):
            bits[word] &= bits[word] >> shift | bits[word + 1] << (64 - shift)
        done += shift
    done = 1
    while done < width:
        shift = min(done, width - done, 32)
        for word in range(words - 1, -1, -1):
            bits[word] |= bits[word] << shift | bits[word - 1] >> (64 - shift)
        done += shift


cdef void mark_solid(Grid *grid, const Image *image, const View *view) noexcept nogil:
    """Marks what is neither carpet nor a line that runs along the scanlines."""
    cdef uint64_t wide[MAX_WORDS + 2]
    cdef uint64_t below, here, above, pale
    cdef int level, word, width
    wide[0] = wide[grid.words + 1] = 0
    for level in range(grid.levels):
        pale = 0
        for word in range(grid.words):
            # Two of three samples decide, so that noise neither makes nor breaks an obstacle.
            below = grid.field[max(level - 1, 0)][word]
            here = grid.field[level][word]
            above = grid.field[min(level + 1, grid.levels - 1)][word]
            wide[word + 1] = grid.used[word] & ~(below & here | here & above | below & above)
            grid.solid[level][word] = wide[word + 1] & ~grid.pale[level][word]
            pale |= wide[word + 1] & grid.pale[level][word]
        if pale:
            width = <int>(LINE_WIDTH / COLUMN_STEP * pixels_per_metre(grid, view, row_of(grid, image, level)))
            keep_wide(&wide[1], grid.words, min(width + 2, grid.columns))
            for word in range(grid.words):
                grid.solid[level][word] |= wide[word + 1]


cdef int last_free_row(const Grid *grid, const Image *image, int scanline, int level) noexcept nogil:
    """Finds, between two levels, the row below an obstacle's foot."""
    if level == 0:
        return image.height
    cdef int row = row_of(grid, image, level - 1), blocked = row - grid.step
    while row - 1 > blocked and has_colour(image, scanline * COLUMN_STEP, row - 1, FIELD):
        row -= 1
    return row


cdef void find_free_rows(Grid *grid, const Image *image, const View *view, int *rows) noexcept nogil:
    cdef int word, level, top, above, scanline, kind
    cdef uint64_t climbing, ended
    sample_grid(grid, image, view)
    if not view.known:
        grid.horizon = guess_horizon(grid, image)
    mark_solid(grid, image, view)
    for word in range(grid.words):
        climbing = grid.used[word]
        for level in range(grid.levels + 1):
            ended, kind = climbing, OPEN
            if level < grid.levels:
                ended &= grid.solid[level][word]
                if not ended:
                    continue
                top = level + 3 + <int>(
                    FLAT_HEIGHT / grid.step * pixels_per_metre(grid, view, row_of(grid, image, level))
                )
                for above in range(level + 1, min(top, grid.levels)):
                    ended &= grid.solid[above][word]
                    if not ended:
                        break
                # What the picture's top cuts short may be only a line.
                kind = BLOCKED if top <= grid.levels else OPEN
            climbing &= ~ended
            while ended:
                scanline = 64 * word + lowest_bit(ended)
                ended &= ended - 1
                rows[scanline] = last_free_row(grid, image, scanline, level)
                grid.kinds[scanline] = kind if level or kind == BLOCKED else UNKNOWN
            if not climbing:
                break


cdef void project_boundary(
    const Grid *grid, const Image *image, const View *view, const int *rows, float *boundary
) noexcept nogil:
    cdef int scanline, column, kind
    cdef double row, near
    cdef Spot spot
    for scanline in range(grid.columns):
        column, row, kind = scanline * COLUMN_STEP, rows[scanline] - 0.5, grid.kinds[scanline]
        spot = Spot(0, 0, 0)
        if not view.known or nearness(view, column, image.height - 0.5, 0) * MAX_RANGE < 1:
            kind = UNKNOWN
        if kind != UNKNOWN:
            near = nearness(view, column, row, 0)
            if near * MAX_RANGE < 1:
                # Nearness is linear in the row, so this is where the scanline crosses the limit.
                row += (1 / MAX_RANGE - near) / (nearness(view, column, row + 1, 0) - near)
                near, kind = 1 / MAX_RANGE, OPEN
            spot = at_depth(view, column, row, 1 / near)
        boundary[3 * scanline], boundary[3 * scanline + 1], boundary[3 * scanline + 2] = spot.x, spot.y, kind
