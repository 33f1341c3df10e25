"""The colour tests of pixels.h, and the loops over many pixels of rows.h."""

from libc.stdint cimport int16_t, uint64_t, uint8_t

cdef extern from "vision/rows.h" nogil:
    enum: OTHER, FIELD, WHITE, ORANGE, YELLOW, BLUE, AMBER, DULL
    enum: MAX_SIDE, COLUMN_STEP, MAX_WORDS, ROWS_AHEAD, UNIT, MAX_TINT, MAX_SHADE, TABLE_CELLS

    ctypedef struct Pixel:
        int16_t y, u, v

    ctypedef struct Palette:
        int16_t warm_u, warm_v, cold_u, cold_v, luma, shade, tint, white
        int taught
        const uint8_t *table

    ctypedef struct Scan:
        int columns

    ctypedef struct Way:
        const uint8_t *pair
        Py_ssize_t stride
        const int16_t *limit
        const int16_t *fade
        int right, down, room

    Pixel pixel_of(const uint8_t *pair)
    int16_t greenness(const Palette *palette, Pixel pixel)
    int16_t colourfulness(Pixel pixel)
    int16_t is_vivid(Pixel pixel)
    int16_t least_paint(Pixel pixel)
    int16_t response(int16_t luma, int16_t shade)
    int pair_class(const Palette *palette, const uint8_t *pair, int16_t limit)
    bint pair_is(const Palette *palette, const uint8_t *pair, int16_t limit, int colour)
    void segment_row(
        const Palette *palette, const uint8_t *row, const int16_t *limits, int16_t fade, int pairs,
        uint8_t *out,
    )
    void prepare_scan(Scan *scan, const Palette *palette, const int16_t *limits, int width)
    void scan_row(Scan *scan, const uint8_t *row, int16_t fade, uint64_t *field, uint64_t *white)
    int reach_along(const Palette *palette, const Way *way, int colour, int most)
    int next_reddish(const Palette *palette, const uint8_t *row, int column, int step, int width, bint dull)
    int next_goal_coloured(const Palette *palette, const uint8_t *row, int column, int width)
    void prefetch_row(const uint8_t *row, int bytes)
    int lowest_bit(uint64_t bits)
    int count_bits "__builtin_popcountll"(uint64_t bits)
