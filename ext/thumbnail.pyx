"""Makes a YUYV frame small enough to send over a crowded wireless network."""

from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from libc.stdint cimport uint8_t
from libc.string cimport memcpy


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
        if step == 1 and across == 2 and chroma == 1:
            memcpy(out, source, 2 * width)
            out += 2 * width
            continue
        for column in range(width // 2):
            out[0], out[1], out[2], out[3] = source[0], source[chroma], source[second], source[across + chroma]
            source += 2 * step * across
            out += 4
    return step, width, height, pixels
