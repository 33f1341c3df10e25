"""Finds a patterned ball in a frame. The files in ball/ hold the stages; see docs/ball.md."""

cimport cython
from cpython.buffer cimport PyBUF_RECORDS_RO, PyBuffer_Release, PyObject_GetBuffer
from libc.math cimport hypot
from libc.stdint cimport int16_t, uint32_t, uint8_t
from libc.string cimport memcpy

from vision.image cimport check_frame
from vision.projection cimport Spot, View, at_depth, nearness, read_camera, top_ground_row

cdef extern from "ball/search.h" nogil:
    enum: FINE, ONE, MAX_BLOBS, WINDOW, PATCH, PATCH_ROOM, FEATURES

    ctypedef struct Picture:
        const uint8_t *pixels
        Py_ssize_t stride
        int width, height

    ctypedef struct Circle:
        int column, row, radius

    ctypedef struct Sizing:
        int known, top, corner, across, down, slack

    ctypedef struct Guess:
        Circle circle
        int score

    ctypedef struct Weights:
        pass

    ctypedef struct Pyramid:
        uint32_t blobs[MAX_BLOBS]

    ctypedef struct Search:
        Weights weights
        Pyramid pyramid

    bint is_alike(Circle a, Circle b)
    void find_blobs(Pyramid *pyramid, const Picture *picture, const Sizing *sizing, int wanted)
    Circle blob_circle(const Pyramid *pyramid, uint32_t blob)
    void read_window(const Pyramid *pyramid, uint32_t blob, int16_t *window)
    void read_patch(const Picture *picture, Circle circle, bint mirrored, int16_t *patch)
    Guess sieve(const Weights *weights, const Pyramid *pyramid, uint32_t blob)
    Guess judge(const Weights *weights, const Picture *picture, Circle circle, bint mirrored, int16_t *features)
    Guess find_patterned(Search *search, const Picture *picture, const Sizing *sizing, Circle last)

WEIGHT_BYTES = sizeof(Weights)
cdef double MAX_RANGE = 12.0  # m
cdef double FADING = 0.05  # of a score, in each frame


@cython.final
cdef class _Frame:
    """Holds a frame's pixels, side by side, for as long as it lives."""

    cdef Py_buffer buffer
    cdef bytes packed
    cdef Picture picture

    def __cinit__(self, frame):
        cdef Py_buffer *buffer = &self.buffer
        PyObject_GetBuffer(frame, buffer, PyBUF_RECORDS_RO)
        check_frame(buffer)
        self.picture = Picture(<uint8_t *>buffer.buf, 2 * buffer.shape[1], buffer.shape[1], buffer.shape[0])
        if buffer.strides == NULL:
            return
        if buffer.strides[1] == 2 and buffer.strides[2] == 1:
            self.picture.stride = buffer.strides[0]
        else:
            self.packed = memoryview(frame).tobytes()
            self.picture.pixels = self.packed

    def __dealloc__(self):
        PyBuffer_Release(&self.buffer)


cdef Circle to_circle(double column, double row, double radius) except *:
    if not (-8192 < column < 8192 and -8192 < row < 8192 and 0 < radius <= 2048):
        raise ValueError(f"no ball lies at column {column}, row {row} with radius {radius}")
    return Circle(<int>(FINE * (column + 0.5)), <int>(FINE * (row + 0.5)), <int>(FINE * radius))


cdef tuple in_pixels(Circle circle):
    return <double>circle.column / FINE - 0.5, <double>circle.row / FINE - 0.5, <double>circle.radius / FINE


cdef int fixed(double pixels, double most) noexcept:
    return <int>(256 * FINE * min(max(pixels, -most), most))


def patch(frame, circle):
    """What the judge sees of a circle (column, row, radius), as int16 values."""
    cdef _Frame held = _Frame(frame)
    cdef int16_t[PATCH_ROOM] values
    read_patch(&held.picture, to_circle(circle[0], circle[1], circle[2]), False, values)
    return (<char *>values)[: 2 * PATCH]


cdef class BallFinder:
    """Finds the ball in one camera's frames, and looks first where the last frame had it."""

    cdef Search search
    cdef double real_radius  # m
    cdef Circle last  # its radius is 0 if the last frame had no ball
    cdef Spot spot  # its depth is 0 if the last frame had no camera
    cdef int right, down  # how far the ball moved in the last frame, beyond what the head explains
    cdef readonly double trust  # the best score of late for the ball that was last found
    cdef cython.pymutex lock

    def __init__(self, bytes weights not None, double real_radius):
        self.real_radius = real_radius
        self.set_weights(weights)

    def set_weights(self, bytes weights not None):
        if len(weights) != WEIGHT_BYTES:
            raise ValueError(f"a ball's weights must be {WEIGHT_BYTES} bytes, not {len(weights)}")
        with self.lock:
            memcpy(&self.search.weights, <const char *>weights, sizeof(Weights))
            self.last.radius = 0

    cdef Sizing sizing(self, const View *view, const Picture *picture) noexcept:
        cdef double scale = self.real_radius * view.focal_x, corner = nearness(view, 0, 0, self.real_radius)
        return Sizing(
            True,
            max(top_ground_row(view, picture.width, picture.height) - picture.height // 16, 0) & ~3,
            fixed(scale * corner, 50000),
            fixed(scale * (nearness(view, 1, 0, self.real_radius) - corner), 8),
            fixed(scale * (nearness(view, 0, 1, self.real_radius) - corner), 8),
            FINE * picture.width // 200,  # what 3 degrees of error in the pitch do to the radius
        )

    cdef Circle expected(self, const View *view, const Picture *picture) noexcept:
        """Where the last ball shows now, if only the head has moved."""
        cdef Circle circle = self.last
        cdef double x = self.spot.x - view.x, y = self.spot.y - view.y, z = self.real_radius - view.height
        cdef double depth, column, row
        if circle.radius and view.known and self.spot.depth:
            depth = max(view.forward[0] * x + view.forward[1] * y + view.forward[2] * z, 1e-6)
            column = view.centre_x - view.focal_x * (view.left[0] * x + view.left[1] * y + view.left[2] * z) / depth
            row = view.centre_y - view.focal_y * (view.up[0] * x + view.up[1] * y + view.up[2] * z) / depth
            circle.column, circle.row = fixed(column + 0.5, 8192) >> 8, fixed(row + 0.5, 8192) >> 8
        if 0 <= circle.column < FINE * picture.width and 0 <= circle.row < FINE * picture.height:
            return circle
        return Circle(0, 0, 0)

    def find(self, frame, camera=None):
        """The fields of a `Ball`, or None."""
        cdef _Frame held = _Frame.__new__(_Frame, frame)
        cdef View view
        cdef Guess guess
        cdef Circle still, last
        cdef double near
        read_camera(&view, camera, held.picture.width, held.picture.height)
        cdef Sizing sizing = self.sizing(&view, &held.picture) if view.known else Sizing(0, 0, 0, 0, 0, 0)
        with self.lock:
            still = self.expected(&view, &held.picture)
            last = Circle(still.column + self.right, still.row + self.down, still.radius)
            with nogil:
                guess = find_patterned(&self.search, &held.picture, &sizing, last)
            self.last.radius, self.spot.depth = 0, 0
            if guess.score <= 0:
                return None
            self.trust = self.trust - FADING if is_alike(guess.circle, last) else 0
            self.trust = max(self.trust, <double>guess.score / ONE)
            self.right, self.down = guess.circle.column - still.column, guess.circle.row - still.row
            if abs(self.right) + abs(self.down) >= 4 * still.radius:
                self.right = self.down = 0
            column, row, radius = in_pixels(guess.circle)
            if not view.known:
                self.last = guess.circle
                return column, row, radius, None, None
            near = nearness(&view, column, row, self.real_radius)
            if near * MAX_RANGE < 1:
                return None
            self.last, self.spot = guess.circle, at_depth(&view, column, row, 1 / near)
            return column, row, radius, (self.spot.x, self.spot.y), hypot(self.spot.x, self.spot.y)

    def blobs(self, frame, int most):
        """For training: each of the strongest blobs' circle and int16 window, and the sieve's circle and score."""
        cdef _Frame held = _Frame(frame)
        cdef Sizing sizing = Sizing(0, 0, 0, 0, 0, 0)
        cdef Pyramid *pyramid = &self.search.pyramid
        cdef int16_t[WINDOW] window
        cdef uint32_t blob
        cdef Guess guess
        if not 0 < most <= MAX_BLOBS:
            raise ValueError(f"the number of blobs must be 1 to {MAX_BLOBS}, not {most}")
        found = []
        with self.lock:
            find_blobs(pyramid, &held.picture, &sizing, most)
            for blob in pyramid.blobs[:most]:
                if blob:
                    read_window(pyramid, blob, window)
                    guess = sieve(&self.search.weights, pyramid, blob)
                    found.append((
                        in_pixels(blob_circle(pyramid, blob)), (<char *>window)[: 2 * WINDOW],
                        in_pixels(guess.circle), <double>guess.score / ONE,
                    ))
        return found

    def judge(self, frame, circle, bint mirrored=False):
        """The judge's better circle, its score, and the int16 features that its last layer weighed."""
        cdef _Frame held = _Frame(frame)
        cdef int16_t[FEATURES] features
        cdef Circle given = to_circle(circle[0], circle[1], circle[2])
        cdef Guess guess
        with self.lock:
            guess = judge(&self.search.weights, &held.picture, given, mirrored, features)
        return in_pixels(guess.circle), <double>guess.score / ONE, (<char *>features)[: 2 * FEATURES]
