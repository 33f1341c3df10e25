# Free space along vertical scanlines (Meriçli, Veloso and Akin, section III-A).
#
# The grid holds one bit a sample, so all scanlines climb the picture together. A scanline runs up a debt on
# whatever is not carpet and pays it off on carpet, so green reflections do not hide a robot. It is blocked
# when the debt is more than a ball could cause. A white stripe as narrow as a line causes none. Both sizes
# shrink towards the horizon.

cdef enum:
    MAX_LEVELS = 256  # rows of the grid; level 0 is the picture's bottom row
    DEBT_BITS = 8
    MAX_COLUMNS = 64 * MAX_WORDS

cdef enum:
    UNKNOWN, BLOCKED, OPEN

cdef double FLAT_HEIGHT = 0.16  # m: a ball, with its shadow or a line behind it
cdef double LINE_WIDTH = 0.08  # m: a line, with its blur and slant
cdef double USUAL_CAMERA_HEIGHT = 0.48  # m
cdef double MAX_RANGE = 6.0  # m: beyond this, one row is more than a quarter of a metre


cdef struct Grid:
    int columns, words, step
    int levels, climbed  # how many were sampled, and how many the last scanline needed
    double horizon  # the row guessed for it, when there is no camera
    uint64_t field[MAX_LEVELS][MAX_WORDS]
    uint64_t white[MAX_LEVELS][MAX_WORDS]
    uint64_t doubted[MAX_LEVELS][MAX_WORDS]  # the scanlines that are in debt, or have ended
    uint64_t used[MAX_WORDS]  # the bits that are scanlines
    Scan scan
    uint8_t kinds[MAX_COLUMNS]


cdef inline int row_of(const Grid *grid, const Image *image, int level) noexcept nogil:
    return image.height - 1 - level * grid.step


cdef void sample_grid(Grid *grid, const Image *image, const View *view) noexcept nogil:
    cdef int level, word, row, ground_rows = image.height - top_ground_row(view, image.width, image.height)
    prepare_scan(&grid.scan, &image.palette, image.limits, image.width)
    grid.columns = grid.scan.columns
    grid.words = (grid.columns + 63) // 64
    grid.step = max(1, (image.height + 60) // 120)
    grid.levels = 0
    for word in range(grid.words):
        grid.used[word] = ~<uint64_t>0 >> max(0, 64 * (word + 1) - grid.columns)
    for level in range((ground_rows + grid.step - 1) // grid.step):
        row = row_of(grid, image, level)
        prefetch(image, row - ROWS_AHEAD * grid.step)
        scan_row(&grid.scan, pair_at(image, 0, row), image.fades[row], grid.field[level], grid.white[level])
        grid.levels += 1


cdef double guess_horizon(const Grid *grid, const Image *image) noexcept nogil:
    """Without a pose: a little above the carpet's far edge, or well above a picture that carpet fills."""
    cdef int level, word, green
    for level in range(grid.levels - 1, 0, -2):
        green = 0
        for word in range(grid.words):
            green += count_bits(grid.field[level][word] & grid.field[level - 1][word])
        if 3 * green > grid.columns:
            return row_of(grid, image, level) - image.height * (0.7 if level == grid.levels - 1 else 0.12)
    return 0


cdef inline double pixels_per_metre(const Grid *grid, const View *view, int row) noexcept nogil:
    if view.known:
        return min(max(view.focal_y * nearness(view, view.centre_x, row, 0), 0.0), 1e5)
    return max(row - grid.horizon, 0.0) / USUAL_CAMERA_HEIGHT


cdef inline void keep_wide(uint64_t *bits, int words, int width) noexcept nogil:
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


cdef inline void find_solid(const Grid *grid, int words, int level, double scale, uint64_t *solid) noexcept nogil:
    """Marks what is neither carpet nor a white stripe with carpet on both sides."""
    cdef uint64_t padded[MAX_WORDS + 2]
    cdef uint64_t *wide = padded + 1
    cdef uint64_t white = 0
    cdef int word
    for word in range(words):
        wide[word] = grid.field[level][word]
        solid[word] = grid.used[word] & ~(grid.field[level][word] | grid.white[level][word])
        white |= grid.white[level][word]
    if not white:
        return
    padded[0] = wide[words] = 0
    keep_wide(wide, words, min(<int>(LINE_WIDTH / 3 / COLUMN_STEP * scale + 1.5), grid.columns))
    for word in range(words):
        wide[word] = grid.used[word] & ~wide[word]
    keep_wide(wide, words, min(<int>(LINE_WIDTH / COLUMN_STEP * scale + 2), grid.columns))
    for word in range(words):
        solid[word] |= wide[word] & grid.white[level][word]


cdef int last_free_row(const Grid *grid, const Image *image, int scanline, int level) noexcept nogil:
    """Finds, between two levels, the row below an obstacle's foot."""
    if level == 0:
        return image.height
    cdef int row = row_of(grid, image, level - 1), blocked = row - grid.step
    while row - 1 > blocked and has_colour(image, scanline * COLUMN_STEP, row - 1, FIELD):
        row -= 1
    return row


cdef inline uint64_t add_debt(uint64_t *debt, uint64_t solid, uint64_t white, uint64_t field) noexcept nogil:
    """Adds 2 for solid white, 3 for other solids, -2 for a stripe and -4 for carpet, and stops at zero.

    `debt[n]` holds bit n of 64 counters. Returns those that are not zero."""
    cdef uint64_t carry = 0, owing = 0, term, half
    cdef int place
    for place in range(DEBT_BITS):
        term = solid & ~white if place == 0 else ~field if place == 1 else ~solid
        half = debt[place] ^ term
        debt[place], carry = half ^ carry, debt[place] & term | half & carry
    for place in range(DEBT_BITS):
        debt[place] &= solid | carry
        owing |= debt[place]
    return owing


cdef inline uint64_t exceeding(const uint64_t *debt, int allowance) noexcept nogil:
    cdef uint64_t more = 0
    cdef int place
    for place in range(DEBT_BITS):
        more = more & debt[place] if allowance >> place & 1 else more | debt[place]
    return more


cdef inline void climb(
    Grid *grid, int words, const Image *image, const View *view, uint64_t *blocked
) noexcept nogil:
    """Fills `doubted` until every scanline is blocked."""
    cdef uint64_t debts[MAX_WORDS][DEBT_BITS]
    cdef uint64_t solid[MAX_WORDS]
    cdef uint64_t climbing, owing
    cdef int word, level, allowance
    cdef double scale
    memset(debts, 0, words * sizeof(debts[0]))
    memset(blocked, 0, words * sizeof(blocked[0]))
    for level in range(grid.levels):
        scale = pixels_per_metre(grid, view, row_of(grid, image, level))
        find_solid(grid, words, level, scale, solid)
        allowance = min(<int>(2 * (FLAT_HEIGHT / grid.step * scale + 2)), (1 << DEBT_BITS) - 4)
        climbing = 0
        for word in range(words):
            owing = grid.doubted[level - 1][word] if level else 0
            if (owing | solid[word]) & ~blocked[word]:
                owing = add_debt(debts[word], solid[word], grid.white[level][word], grid.field[level][word])
                blocked[word] |= exceeding(debts[word], allowance)
            grid.doubted[level][word] = owing | blocked[word]
            climbing |= grid.used[word] & ~blocked[word]
        if not climbing:
            grid.climbed = level + 1
            return
    grid.climbed = grid.levels


cdef void find_free_rows(Grid *grid, const Image *image, const View *view, int *rows) noexcept nogil:
    """A scanline ends where the debt that it never paid off began."""
    cdef uint64_t blocked[MAX_WORDS]
    cdef uint64_t falling, landed
    cdef int word, level, bit
    cdef int fewest = 1 if image.shows_carpet else 8  # levels; without carpet, a few green samples are noise
    sample_grid(grid, image, view)
    if not view.known:
        grid.horizon = guess_horizon(grid, image)
    if grid.words == 1:  # up to 320 columns: the compiler makes a copy without the loops over words
        climb(grid, 1, image, view, blocked)
    else:
        climb(grid, grid.words, image, view, blocked)
    for word in range(grid.words):
        falling, level = grid.used[word], grid.climbed
        while falling:
            level = level if level >= fewest else 0
            landed = falling & ~grid.doubted[level - 1][word] if level else falling
            falling ^= landed
            while landed:
                bit = lowest_bit(landed)
                landed &= landed - 1
                rows[64 * word + bit] = last_free_row(grid, image, 64 * word + bit, level)
                grid.kinds[64 * word + bit] = (
                    BLOCKED if blocked[word] >> bit & 1 else OPEN if level else UNKNOWN
                )
            level -= 1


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
