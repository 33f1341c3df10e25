# A frame's pixels, checked once, and the colour tests of vision_pixels.h.

cdef extern from "vision_rows.h" nogil:
    enum: OTHER, FIELD, WHITE, ORANGE, YELLOW, BLUE, AMBER
    enum: MAX_SIDE, COLUMN_STEP, MAX_WORDS, ROWS_AHEAD, UNIT, MAX_TINT, MAX_SHADE, TABLE_CELLS

    ctypedef struct Pixel:
        int16_t y, u, v

    ctypedef struct Palette:
        int16_t warm_u, warm_v, cold_u, cold_v, luma, shade, tint, white
        int taught
        const uint8_t *table

    ctypedef struct Scan:
        int columns

    Pixel pixel_of(const uint8_t *pair)
    int16_t greenness(const Palette *palette, Pixel pixel)
    int16_t colourfulness(Pixel pixel)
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
    int next_reddish(const Palette *palette, const uint8_t *row, int column, int step, int width)
    int next_goal_coloured(const Palette *palette, const uint8_t *row, int column, int step, int width)
    void prefetch_row(const uint8_t *row, int bytes)
    int lowest_bit "__builtin_ctzll"(uint64_t bits)
    int count_bits "__builtin_popcountll"(uint64_t bits)


cdef struct Image:
    const uint8_t *pixels
    Py_ssize_t stride  # bytes from one row to the next
    int width, height
    Palette palette
    bint shows_carpet
    double limit  # the carpet's least greenness for each unit of response, in the picture's middle
    double shading  # the share of that which the lens takes away in the corners
    int16_t limits[MAX_SIDE >> 1]  # for each pair of the middle row
    int16_t fades[MAX_SIDE]  # how much lower they are in each row


cdef inline const uint8_t *pair_at(const Image *image, int column, int row) noexcept nogil:
    """The four bytes Y U Y V that hold a pixel."""
    return image.pixels + row * image.stride + (column >> 1) * 4


cdef inline void prefetch(const Image *image, int row) noexcept nogil:
    if 0 <= row < image.height:
        prefetch_row(pair_at(image, 0, row), 2 * image.width)


cdef inline bint inside(const Image *image, int column, int row) noexcept nogil:
    return <unsigned>column < <unsigned>image.width and <unsigned>row < <unsigned>image.height


cdef inline int limit_at(const Image *image, int column, int row) noexcept nogil:
    return image.limits[column >> 1] - image.fades[row]


cdef inline int colour_at(const Image *image, int column, int row) noexcept nogil:
    return pair_class(&image.palette, pair_at(image, column, row), limit_at(image, column, row))


cdef inline bint has_colour(const Image *image, int column, int row, int colour) noexcept nogil:
    return inside(image, column, row) and pair_is(
        &image.palette, pair_at(image, column, row), limit_at(image, column, row), colour
    )


cdef int reach(
    const Image *image, int column, int row, int right, int down, int colour, int most
) noexcept nogil:
    """How many steps of (right, down) a colour goes on for, up to about `most`, despite single strays."""
    cdef int steps = 0, tried = 0
    while steps < most and tried < steps + 2:
        tried += 1
        if has_colour(image, column + tried * right, row + tried * down, colour):
            steps = tried
    return steps


cdef int check_frame(const Py_buffer *view) except -1:
    if view.itemsize != 1 or (view.format != NULL and view.format[strlen(view.format) - 1] != b"B"):
        raise TypeError(f"a frame must hold uint8 values, not format {view.format.decode()!r}")
    if view.ndim != 3 or view.shape[2] != 2:
        shape = tuple([view.shape[axis] for axis in range(view.ndim)])
        raise ValueError(f"a YUYV frame must have the shape (height, width, 2), not {shape}")
    cdef Py_ssize_t height = view.shape[0], width = view.shape[1]
    if height == 0 or width == 0:
        raise ValueError(f"the frame is empty: {width}x{height} pixels")
    if height > MAX_SIDE or width > MAX_SIDE:
        raise ValueError(f"the frame is too large: {width}x{height} pixels, and a side's limit is {MAX_SIDE}")
    if width % 2:
        raise ValueError(f"a YUYV frame must have an even width, not {width}")
    return 0
