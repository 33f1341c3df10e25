"""Makes a YUYV frame small enough to send over a crowded wireless network."""

from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from libc.stdint cimport uint8_t
from libc.string cimport memcpy

cdef extern from *:
    """
    /* Each pair of pixels keeps the first one's U and V, and takes its second Y from `step` pixels on. */
    static void pick_pairs(uint8_t *out, const uint8_t *source, Py_ssize_t pairs, Py_ssize_t step) {
        #pragma GCC unroll 4
        for (uint8_t *end = out + 4 * pairs; out != end; out += 4, source += 4 * step) {
            memcpy(out, source, 4);
            out[2] = source[2 * step];
        }
    }
    """
    void pick_pairs(uint8_t *out, const uint8_t *source, Py_ssize_t pairs, Py_ssize_t step)


def shrink(const uint8_t[:, :, :] frame, int longest):
    """Every step-th pixel, so that no side is over `longest`: the step, width, height and YUYV bytes."""
    if frame.shape[2] != 2 or frame.shape[1] % 2 or not frame.shape[0] or not frame.shape[1] or longest < 2:
        raise ValueError("a frame must have the shape (height, width, 2), with an even width")
    cdef Py_ssize_t step = (max(frame.shape[0], frame.shape[1]) + longest - 1) // longest
    cdef Py_ssize_t width = max(2, frame.shape[1] // step // 2 * 2), height = max(1, frame.shape[0] // step)
    cdef Py_ssize_t across = frame.strides[1], chroma = frame.strides[2], row, column
    cdef Py_ssize_t second = min(step, frame.shape[1] - 1) * across
    cdef const uint8_t *source
    pixels = PyBytes_FromStringAndSize(NULL, 2 * width * height)
    cdef uint8_t *out = <uint8_t *>PyBytes_AS_STRING(pixels)
    for row in range(height):
        source = &frame[row * step, 0, 0]
        if across == 2 and chroma == 1 and step < frame.shape[1]:
            if step == 1:
                memcpy(out, source, 2 * width)
            else:
                pick_pairs(out, source, width // 2, step)
            out += 2 * width
            continue
        for column in range(width // 2):
            out[0], out[1], out[2], out[3] = source[0], source[chroma], source[second], source[across + chroma]
            source += 2 * step * across
            out += 4
    return step, width, height, pixels
