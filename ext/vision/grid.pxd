"""The samples that all searches share: is every fifth pixel of about 120 rows carpet, or white?"""

from libc.stdint cimport uint64_t, uint8_t

from vision.image cimport Image, pair_at, prefetch
from vision.pixels cimport MAX_WORDS, ROWS_AHEAD, Scan, count_bits, prepare_scan, scan_row
from vision.projection cimport View, top_ground_row

cdef enum:
    MAX_LEVELS = 256  # rows of the grid; level 0 is the picture's bottom row
    MAX_COLUMNS = 64 * MAX_WORDS

cdef enum:  # how a scanline ends
    UNKNOWN, BLOCKED, OPEN

cdef extern from *:
    const double USUAL_CAMERA_HEIGHT "0.48"  # m
    const double MAX_RANGE "6.0"  # m: beyond this, one row is more than a quarter of a metre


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
    int starts[MAX_COLUMNS]  # the first level that is not free
    int resumes[MAX_COLUMNS]  # the level above that at which carpet comes back, or 0
    int feet_levels  # how many show the robot's own feet
    bint shows_shoulder
    uint64_t shoulder[MAX_LEVELS][MAX_WORDS]  # where the robot's own is, if it shows
    int edge[MAX_COLUMNS]  # the row of the carpet's far edge on each scanline


cdef inline bint marked(const uint64_t *bits, int scanline) noexcept nogil:
    return (<const uint8_t *>bits)[scanline >> 3] >> (scanline & 7) & 1


cdef inline int row_of(const Grid *grid, const Image *image, int level) noexcept nogil:
    return image.height - 1 - level * grid.step


cdef inline void sample_grid(Grid *grid, const Image *image, const View *view) noexcept nogil:
    cdef int level, word, row, ground_rows = image.height - top_ground_row(view, image.width, image.height)
    prepare_scan(&grid.scan, &image.palette, image.limits, image.width)
    grid.columns = grid.scan.columns
    grid.words = (grid.columns + 63) // 64
    grid.step = max(1, (image.height + 60) // 120)
    grid.levels, grid.feet_levels, grid.shows_shoulder = 0, 0, False
    for word in range(grid.words):
        grid.used[word] = ~<uint64_t>0 >> max(0, 64 * (word + 1) - grid.columns)
    for level in range((ground_rows + grid.step - 1) // grid.step):
        row = row_of(grid, image, level)
        prefetch(image, row - ROWS_AHEAD * grid.step)
        scan_row(&grid.scan, pair_at(image, 0, row), image.fades[row], grid.field[level], grid.white[level])
        grid.levels += 1


cdef inline double guess_horizon(const Grid *grid, const Image *image) noexcept nogil:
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
        return min(max(view.focal_y * (-(view.middle_rise + row * view.down[2]) / view.height), 0.0), 1e5)
    return max(row - grid.horizon, 0.0) / USUAL_CAMERA_HEIGHT
