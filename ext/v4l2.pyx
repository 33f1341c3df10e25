"""The Video4Linux calls of a capture device, and the turning and metering of its frames.

The compiler lays out the calls' structures, on 32 bits as on 64. Each call raises OSError, and lets other threads
run: a USB camera takes its time.
"""

from collections import namedtuple

from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from cpython.exc cimport PyErr_SetFromErrno
from libc.errno cimport EAGAIN, EINTR, errno
from libc.stdint cimport int32_t, uint32_t
from libc.string cimport memset
from posix.time cimport timeval

cdef extern from "<sys/ioctl.h>" nogil:
    int ioctl(int file, unsigned long request, ...)

cdef extern from "<linux/videodev2.h>":
    const unsigned long VIDIOC_S_FMT, VIDIOC_S_PARM, VIDIOC_REQBUFS, VIDIOC_QUERYBUF, VIDIOC_QBUF, VIDIOC_DQBUF
    const unsigned long VIDIOC_STREAMON, VIDIOC_QUERYCTRL, VIDIOC_S_CTRL
    const uint32_t V4L2_BUF_TYPE_VIDEO_CAPTURE, V4L2_MEMORY_MMAP, V4L2_PIX_FMT_YUYV, V4L2_FIELD_ANY
    const uint32_t V4L2_BUF_FLAG_ERROR, V4L2_CTRL_FLAG_DISABLED
    const uint32_t V4L2_CID_EXPOSURE_AUTO, V4L2_CID_EXPOSURE_AUTO_PRIORITY, V4L2_CID_EXPOSURE_ABSOLUTE
    const uint32_t V4L2_CID_AUTOGAIN, V4L2_CID_GAIN, V4L2_CID_AUTO_WHITE_BALANCE
    const uint32_t V4L2_CID_WHITE_BALANCE_TEMPERATURE, V4L2_EXPOSURE_MANUAL

    struct v4l2_pix_format:
        uint32_t width, height, pixelformat, field, bytesperline
    struct Formats "unnamed":
        v4l2_pix_format pix
    struct v4l2_format:
        uint32_t type
        Formats fmt
    struct v4l2_fract:
        uint32_t numerator, denominator
    struct v4l2_captureparm:
        v4l2_fract timeperframe
    struct Parameters "unnamed":
        v4l2_captureparm capture
    struct v4l2_streamparm:
        uint32_t type
        Parameters parm
    struct v4l2_requestbuffers:
        uint32_t count, type, memory
    struct Place "unnamed":
        uint32_t offset
    struct v4l2_buffer:
        uint32_t index, type, bytesused, flags, memory, length
        timeval timestamp
        Place m
    struct v4l2_queryctrl:
        uint32_t id, flags
        int32_t minimum, maximum, default_value
    struct v4l2_control:
        uint32_t id
        int32_t value

cdef extern from *:
    """
    /* Two pixels change places, and their shared U and V do not. Words are little-endian. */
    static void reverse_pairs(char *target, const unsigned char *source, Py_ssize_t pairs) {
        source += 4 * pairs;
    #if defined(__SSSE3__) && !defined(__clang__)
        typedef unsigned char Bytes __attribute__((vector_size(16), aligned(1), may_alias));
        const Bytes order = {14, 13, 12, 15, 10, 9, 8, 11, 6, 5, 4, 7, 2, 1, 0, 3};
        #pragma GCC unroll 8
        for (; pairs >= 4; pairs -= 4, target += 16) {
            source -= 16;
            *(Bytes *)target = __builtin_shuffle(*(const Bytes *)source, order);
        }
    #endif
        #pragma GCC unroll 16
        for (char *end = target + 4 * pairs; target != end; target += 4) {
            uint32_t pair;
            memcpy(&pair, source -= 4, 4);
            pair = __builtin_bswap32(pair);
            pair = pair >> 8 | pair << 24;
            memcpy(target, &pair, 4);
        }
    }
    """
    void reverse_pairs(char* target, const unsigned char* source, Py_ssize_t pairs)

cdef enum:
    LUMA_STEP = 101  # pixels; a prime, so that the samples fall in all columns

Range = namedtuple("Range", "least most default")
CONTROLS = {
    "exposure": V4L2_CID_EXPOSURE_ABSOLUTE,
    "gain": V4L2_CID_GAIN,
    "white_balance": V4L2_CID_WHITE_BALANCE_TEMPERATURE,
}
MANUAL = {
    V4L2_CID_EXPOSURE_AUTO: V4L2_EXPOSURE_MANUAL,
    V4L2_CID_EXPOSURE_AUTO_PRIORITY: 0,
    V4L2_CID_AUTOGAIN: 0,
    V4L2_CID_AUTO_WHITE_BALANCE: 0,
}


cdef int attempt(int file, unsigned long request, void* argument) noexcept:
    cdef int result
    with nogil:
        result = ioctl(file, request, argument)
        while result < 0 and errno == EINTR:
            result = ioctl(file, request, argument)
    return result


cdef int call(int file, unsigned long request, void* argument) except -1:
    if attempt(file, request, argument) < 0:
        PyErr_SetFromErrno(OSError)
    return 0


cdef v4l2_buffer buffer_number(uint32_t index) noexcept:
    cdef v4l2_buffer buffer
    memset(&buffer, 0, sizeof(buffer))
    buffer.type, buffer.memory, buffer.index = V4L2_BUF_TYPE_VIDEO_CAPTURE, V4L2_MEMORY_MMAP, index
    return buffer


def set_format(int file, uint32_t width, uint32_t height):
    cdef v4l2_format wish
    memset(&wish, 0, sizeof(wish))
    wish.type = V4L2_BUF_TYPE_VIDEO_CAPTURE
    wish.fmt.pix.width, wish.fmt.pix.height = width, height
    wish.fmt.pix.pixelformat, wish.fmt.pix.field = V4L2_PIX_FMT_YUYV, V4L2_FIELD_ANY
    call(file, VIDIOC_S_FMT, &wish)
    if wish.fmt.pix.pixelformat != V4L2_PIX_FMT_YUYV:
        return None
    return wish.fmt.pix.width, wish.fmt.pix.height, max(wish.fmt.pix.bytesperline, 2 * wish.fmt.pix.width)


def set_rate(int file, uint32_t frames_per_second):
    cdef v4l2_streamparm wish
    memset(&wish, 0, sizeof(wish))
    wish.type = V4L2_BUF_TYPE_VIDEO_CAPTURE
    wish.parm.capture.timeperframe.numerator = 1
    wish.parm.capture.timeperframe.denominator = frames_per_second
    attempt(file, VIDIOC_S_PARM, &wish)


def control_range(int file, uint32_t control):
    cdef v4l2_queryctrl query
    memset(&query, 0, sizeof(query))
    query.id = control
    if attempt(file, VIDIOC_QUERYCTRL, &query) < 0 or query.flags & V4L2_CTRL_FLAG_DISABLED:
        return None
    return Range(query.minimum, query.maximum, query.default_value)


def set_control(int file, uint32_t control, int32_t value):
    cdef v4l2_control wish = v4l2_control(control, value)
    call(file, VIDIOC_S_CTRL, &wish)


def request_buffers(int file, uint32_t count):
    cdef v4l2_requestbuffers wish
    cdef v4l2_buffer buffer
    memset(&wish, 0, sizeof(wish))
    wish.count, wish.type, wish.memory = count, V4L2_BUF_TYPE_VIDEO_CAPTURE, V4L2_MEMORY_MMAP
    call(file, VIDIOC_REQBUFS, &wish)
    places = []
    for index in range(wish.count):
        buffer = buffer_number(index)
        call(file, VIDIOC_QUERYBUF, &buffer)
        places.append((buffer.m.offset, buffer.length))
    return places


def start(int file):
    cdef int kind = V4L2_BUF_TYPE_VIDEO_CAPTURE
    call(file, VIDIOC_STREAMON, &kind)


def give_back(int file, uint32_t index):
    cdef v4l2_buffer buffer = buffer_number(index)
    call(file, VIDIOC_QBUF, &buffer)


def take(int file):
    cdef v4l2_buffer buffer = buffer_number(0)
    if attempt(file, VIDIOC_DQBUF, &buffer) < 0:
        if errno == EAGAIN:
            return None
        PyErr_SetFromErrno(OSError)
    size = 0 if buffer.flags & V4L2_BUF_FLAG_ERROR else buffer.bytesused
    return buffer.index, size, buffer.timestamp.tv_sec + 1e-6 * buffer.timestamp.tv_usec


def turn(const unsigned char[:, :, ::1] frame not None):
    cdef Py_ssize_t height = frame.shape[0], width = frame.shape[1], pairs = height * width // 2
    if not pairs or width % 2 or frame.shape[2] != 2:
        raise ValueError("a YUYV frame has an even width, and two bytes for each pixel")
    turned = PyBytes_FromStringAndSize(NULL, 4 * pairs)
    reverse_pairs(PyBytes_AS_STRING(turned), &frame[0, 0, 0], pairs)
    return memoryview(turned).cast("B", (height, width, 2))


def mean_luma(const unsigned char[:, :, ::1] frame not None):
    cdef Py_ssize_t pixels = frame.shape[0] * frame.shape[1], samples = (pixels + LUMA_STEP - 1) // LUMA_STEP, index
    if not pixels or frame.shape[2] != 2:
        raise ValueError("a YUYV frame has two bytes for each pixel")
    cdef const unsigned char* luma = &frame[0, 0, 0]
    cdef double total = 0
    for index in range(samples):
        total += luma[2 * LUMA_STEP * index]
    return total / samples
