# Finds the carpet's colour from a few hundred samples of a frame.

cdef enum:
    SAMPLE_COLUMNS = 16
    SAMPLE_ROWS = 12
    FEWEST_GREEN = 8  # with fewer green samples, the frame says nothing about the carpet


cdef void set_palette(Palette *palette, double y, double u, double v) noexcept nogil:
    cdef double chroma = sqrt(u * u + v * v)
    palette.green_u, palette.green_v = <int>(UNIT * u / chroma), <int>(UNIT * v / chroma)
    palette.slope = <int>min(0.4 * UNIT * chroma / y, 100.0)
    palette.cap = <int>(0.45 * UNIT * chroma)
    palette.floor = UNIT
    palette.white = <int>min(1.1 * y + 10, 230.0)


cdef void learn_field_colour(Image *image) noexcept nogil:
    """Leaves the palette as it was if the frame shows too little carpet."""
    cdef int across, down, y, u, v, count = 0, total = 0, sum_y = 0, sum_u = 0, sum_v = 0
    cdef bint green, was_green
    cdef const uint8_t *pair
    for down in range(SAMPLE_ROWS):
        was_green = False
        for across in range(SAMPLE_COLUMNS):
            pair = pair_at(
                image,
                (2 * across + 1) * image.width // (2 * SAMPLE_COLUMNS),
                (2 * down + 1) * image.height // (2 * SAMPLE_ROWS),
            )
            y, u, v = (pair[0] + pair[2]) >> 1, pair[1] - 128, pair[3] - 128
            green = 4 * v < u and 2 * u < -v and -u - 2 * v > 8 + (y >> 3)
            if green and was_green:
                count += 1
                total += down + 1
                sum_y += (down + 1) * y
                sum_u += (down + 1) * u
                sum_v += (down + 1) * v
            was_green = green
    if count >= FEWEST_GREEN:
        set_palette(&image.palette, 1 + <double>sum_y / total, <double>sum_u / total, <double>sum_v / total)
