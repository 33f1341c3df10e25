# A frame's pixels, checked once, and the colour tests of vision_pixels.h.

cdef extern from "vision_pixels.h" nogil:
    enum: OTHER, FIELD, WHITE, ORANGE, YELLOW, BLUE
    enum: MAX_SIDE, COLUMN_STEP, MAX_WORDS, UNIT

    ctypedef struct Palette:
        int16_t green_u, green_v, slope, cap, floor, white

    bint pair_is(const Palette *palette, const uint8_t *pair, int colour)
    void segment_row(const Palette *palette, const uint8_t *row, int pairs, uint8_t *out)
    void scan_row(const Palette *palette, const uint8_t *row, int columns, uint64_t *field, uint64_t *pale)
    int lowest_bit "__builtin_ctzll"(uint64_t bits)
    int count_bits "__builtin_popcountll"(uint64_t bits)


cdef struct Image:
    const uint8_t *pixels
    Py_ssize_t stride  # bytes from one row to the next
    int width, height
    Palette palette


cdef inline const uint8_t *pair_at(const Image *image, int column, int row) noexcept nogil:
    """The four bytes Y U Y V that hold a pixel."""
    return image.pixels + row * image.stride + (column >> 1) * 4


cdef inline bint inside(const Image *image, int column, int row) noexcept nogil:
    return <unsigned>column < <unsigned>image.width and <unsigned>row < <unsigned>image.height


cdef inline bint has_colour(const Image *image, int column, int row, int colour) noexcept nogil:
    return inside(image, column, row) and pair_is(&image.palette, pair_at(image, column, row), colour)


cdef int reach(const Image *image, int column, int row, int right, int down, int colour) noexcept nogil:
    """How many steps of (right, down) a colour goes on for. One stray pixel does not end it."""
    cdef int steps = 0
    while True:
        if has_colour(image, column + (steps + 1) * right, row + (steps + 1) * down, colour):
            steps += 1
        elif has_colour(image, column + (steps + 2) * right, row + (steps + 2) * down, colour):
            steps += 2
        else:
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
