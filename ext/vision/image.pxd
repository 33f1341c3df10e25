"""A frame, checked once, and the colours of its pixels."""

from libc.stdint cimport int16_t, uint8_t
from libc.string cimport strlen

from vision.pixels cimport MAX_SIDE, Palette, Way, pair_class, pair_is, prefetch_row, reach_along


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


cdef inline int luma_at(const Image *image, int column, int row) noexcept nogil:
    """Of the nearest pixel in the picture."""
    column, row = min(max(column, 0), image.width - 1), min(max(row, 0), image.height - 1)
    return image.pixels[row * image.stride + 2 * column]


cdef inline int limit_at(const Image *image, int column, int row) noexcept nogil:
    return image.limits[column >> 1] - image.fades[row]


cdef inline int colour_at(const Image *image, int column, int row) noexcept nogil:
    return pair_class(&image.palette, pair_at(image, column, row), limit_at(image, column, row))


cdef inline bint has_colour(const Image *image, int column, int row, int colour) noexcept nogil:
    return inside(image, column, row) and pair_is(
        &image.palette, pair_at(image, column, row), limit_at(image, column, row), colour
    )


cdef inline int reach(
    const Image *image, int column, int row, int right, int down, int colour, int most
) noexcept nogil:
    """How many steps a colour goes on for from a pixel of the picture, up to about `most`, despite single strays.

    A step is either two columns `right` or left, or one row `down` or up."""
    cdef int pair = column >> 1, pairs = right >> 1
    cdef Way way = Way(
        pair_at(image, column, row), 4 * pairs + down * image.stride, &image.limits[pair], &image.fades[row],
        pairs, down,
        (image.width >> 1) - 1 - pair if right > 0 else pair if right else image.height - 1 - row if down > 0 else row,
    )
    return reach_along(&image.palette, &way, colour, most)


cdef inline int check_frame(const Py_buffer *buffer) except -1:
    if buffer.itemsize != 1 or (buffer.format != NULL and buffer.format[strlen(buffer.format) - 1] != b"B"):
        raise TypeError(f"a frame must hold uint8 values, not format {buffer.format.decode()!r}")
    if buffer.ndim != 3 or buffer.shape[2] != 2:
        shape = tuple([buffer.shape[axis] for axis in range(buffer.ndim)])
        raise ValueError(f"a YUYV frame must have the shape (height, width, 2), not {shape}")
    cdef Py_ssize_t height = buffer.shape[0], width = buffer.shape[1]
    if height == 0 or width == 0:
        raise ValueError(f"the frame is empty: {width}x{height} pixels")
    if height > MAX_SIDE or width > MAX_SIDE:
        raise ValueError(f"the frame is too large: {width}x{height} pixels, and a side's limit is {MAX_SIDE}")
    if width % 2:
        raise ValueError(f"a YUYV frame must have an even width, not {width}")
    return 0
