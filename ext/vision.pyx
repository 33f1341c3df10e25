"""Finds free space, lines, the ball and posts in a frame. Each file in vision/ holds one stage."""

cimport cython
from cpython cimport array
from cpython.buffer cimport (
    PyBUF_RECORDS_RO, PyBuffer_Release, PyBuffer_ToContiguous, PyObject_CheckBuffer, PyObject_GetBuffer
)
from cpython.bytearray cimport PyByteArray_AS_STRING, PyByteArray_FromStringAndSize
from libc.math cimport hypot
from libc.stdint cimport uint8_t
from libc.string cimport memcpy

from vision.ball cimport Ball, find_ball
from vision.edge cimport find_edge
from vision.field_colour cimport assume_field_colour, learn_field_colour
from vision.free_space cimport find_free_rows, project_boundary
from vision.grid cimport Grid
from vision.image cimport Image, check_frame, pair_at, prefetch
from vision.lines cimport MAX_LINE_POINTS, find_line_points, keep_clear
from vision.patches cimport Patches
from vision.pixels cimport AMBER, COLUMN_STEP, ROWS_AHEAD, TABLE_CELLS, Palette, segment_row
from vision.posts cimport MAX_POSTS, Post, find_posts
from vision.projection cimport Spot, View, at_depth, nearness, pixel_over, read_camera, read_field
from vision.robots cimport MAX_ROBOTS, Robot, drop_arms, find_robots
from vision.white_posts cimport (
    MAX_CANDIDATES, POST_WEIGHTS, Candidate, Candidates, PostWeights, find_candidates, find_white_posts,
    measure,
)

cdef array.array INTEGERS = array.array("i"), FLOATS = array.array("f")
cdef tuple POST_COLOURS = (None, None, "white", None, "yellow", "blue")  # by class
cdef tuple JERSEYS = (
    "blue", "red", "yellow", "black", "white", "green", "orange", "purple", "brown", "gray", None
)


cdef tuple place(const View *view, Spot spot):
    return ((spot.x, spot.y), hypot(spot.x, spot.y)) if view.known else (None, None)


cdef int read_view(View *view, camera, int width, int height) except -1:
    if camera is None:
        raise TypeError("camera must be a Camera, not None")
    if width <= 0 or height <= 0:
        raise ValueError(f"the picture is empty: {width}x{height} pixels")
    return read_camera(view, camera, width, height)


def to_ground(camera, int width, int height, double column, double row, double level):
    cdef View view
    read_view(&view, camera, width, height)
    cdef double near = nearness(&view, column, row, level)
    if not near > 1e-9:
        return None
    cdef Spot spot = at_depth(&view, column, row, 1 / near)
    return spot.x, spot.y


def to_pixel(camera, int width, int height, double x, double y, double level):
    cdef View view
    read_view(&view, camera, width, height)
    cdef double column = 0, row = 0
    return (column, row) if pixel_over(&view, x, y, level, &column, &row) else None


cdef class Scanner:
    """Runs the stages over frames of one field, in buffers that it keeps."""

    cdef Image image
    cdef View view
    cdef Grid grid
    cdef bint white_goals, orange_ball
    cdef PostWeights post_weights
    cdef Py_buffer buffer
    cdef bytearray packed  # a copy of a frame whose pixels are not side by side
    cdef bytes table
    cdef object rows, boundary, lines  # memoryviews, so that no caller can resize them
    cdef int *row_values
    cdef float *boundary_values
    cdef float *line_values
    cdef cython.pymutex lock

    def __cinit__(self):
        assume_field_colour(&self.image)
        self.post_weights = POST_WEIGHTS
        self.packed = bytearray()
        self.rows = self.boundary = ()
        cdef array.array lines = array.clone(FLOATS, 2 * MAX_LINE_POINTS, True)
        self.lines, self.line_values = memoryview(lines).toreadonly(), lines.data.as_floats

    def __init__(self, field):
        read_field(&self.view.sizes, field)
        self.white_goals, self.orange_ball = field.goal_look == "white", field.ball_look == "orange"

    def set_post_weights(self, bytes weights not None):
        """For trying the network of white posts with other weights than those of vision/post_weights.h."""
        if len(weights) != sizeof(PostWeights):
            raise ValueError(f"the weights must be {sizeof(PostWeights)} bytes, not {len(weights)}")
        with self.lock:
            memcpy(&self.post_weights, <const char *>weights, sizeof(PostWeights))

    def set_table(self, bytes cells, int taught):
        """`taught` has one bit for each class that the 64 x 64 x 64 cells decide."""
        if taught and (cells is None or len(cells) != TABLE_CELLS or not 0 < taught < 1 << AMBER):
            raise ValueError(f"a colour table must have {TABLE_CELLS} cells and only the six classes")
        with self.lock:
            self.table, self.image.palette.taught = cells, taught
            self.image.palette.table = <const uint8_t *>cells if taught else NULL

    def field_colour(self):
        """What the last frames taught about the carpet, in the terms of vision/pixels.h."""
        cdef Palette *palette = &self.image.palette
        with self.lock:
            return {
                "warm": (palette.warm_u, palette.warm_v), "cold": (palette.cold_u, palette.cold_v),
                "luma": palette.luma, "shade": palette.shade, "tint": palette.tint, "white": palette.white,
                "seen": self.image.shows_carpet, "limit": self.image.limit, "shading": self.image.shading,
            }

    cdef int open(self, frame, camera) except -1:
        """On success the caller must release `buffer`."""
        cdef Py_buffer *buffer = &self.buffer
        if not PyObject_CheckBuffer(frame):
            raise TypeError(f"a frame must be a buffer of YUYV pixels, not {type(frame).__name__}")
        PyObject_GetBuffer(frame, buffer, PyBUF_RECORDS_RO)
        try:
            check_frame(buffer)
            self.image.height, self.image.width = buffer.shape[0], buffer.shape[1]
            read_camera(&self.view, camera, self.image.width, self.image.height)
            self.image.pixels, self.image.stride = <uint8_t *>buffer.buf, 2 * self.image.width
            if buffer.strides == NULL:
                return 0
            if buffer.strides[1] == 2 and buffer.strides[2] == 1:
                self.image.stride = buffer.strides[0]
                return 0
            if len(self.packed) != buffer.len:
                self.packed = bytearray(buffer.len)
            self.image.pixels = <uint8_t *>PyByteArray_AS_STRING(self.packed)
            return PyBuffer_ToContiguous(<void *>self.image.pixels, buffer, buffer.len, b"C")
        except BaseException:
            PyBuffer_Release(buffer)
            raise

    cdef int scanlines(self) noexcept:
        return (self.image.width + COLUMN_STEP - 1) // COLUMN_STEP

    def segment(self, frame):
        """Each pixel's class, as a new (height, width) uint8 buffer."""
        cdef Image *image = &self.image
        cdef uint8_t *out
        cdef int row
        with self.lock:
            self.open(frame, None)
            try:
                classes = PyByteArray_FromStringAndSize(NULL, image.width * image.height)
                out = <uint8_t *>PyByteArray_AS_STRING(classes)
                with nogil:
                    learn_field_colour(image, &self.view)
                    for row in range(image.height):
                        prefetch(image, row + ROWS_AHEAD)
                        segment_row(
                            &image.palette, pair_at(image, 0, row), image.limits, image.fades[row],
                            image.width // 2, out + row * image.width,
                        )
            finally:
                PyBuffer_Release(&self.buffer)
            return memoryview(classes).cast("B", (image.height, image.width))

    def free_rows(self, frame, camera=None, *, bint plain=False):
        """For columns 0, 5, 10, ...: the topmost free row, or the height if none is. A new array.

        `plain` gives the scan alone, without the mask of the robot's body and the second look."""
        cdef array.array rows
        with self.lock:
            self.open(frame, camera)
            try:
                rows = array.clone(INTEGERS, self.scanlines(), False)
                with nogil:
                    learn_field_colour(&self.image, &self.view)
                    find_free_rows(&self.grid, &self.image, &self.view, rows.data.as_ints, plain)
            finally:
                PyBuffer_Release(&self.buffer)
        return rows

    cdef int fit_results(self) except -1:
        cdef array.array rows, boundary
        if len(self.rows) != self.scanlines():
            rows = array.clone(INTEGERS, self.scanlines(), True)
            boundary = array.clone(FLOATS, 3 * self.scanlines(), True)
            self.rows, self.boundary = memoryview(rows).toreadonly(), memoryview(boundary).toreadonly()
            self.row_values, self.boundary_values = rows.data.as_ints, boundary.data.as_floats
        return 0

    def post_candidates(self, frame):
        """For training: the column, row and width of each upright's foot, and what the network sees of it."""
        cdef Candidates found
        cdef Candidate each
        cdef int index
        with self.lock:
            self.open(frame, None)
            try:
                self.fit_results()
                learn_field_colour(&self.image, &self.view)
                find_free_rows(&self.grid, &self.image, &self.view, self.row_values, False)
                find_edge(&self.grid, self.row_values)
                find_candidates(&self.image, &self.grid, MAX_CANDIDATES, &found)
                for index in range(found.count):
                    measure(
                        &self.image, &self.grid, self.row_values, &found.items[index].bar, found.brightest,
                        found.items[index].measures,
                    )
            finally:
                PyBuffer_Release(&self.buffer)
        return [
            ((each.bar.down.left + each.bar.down.right) / 2.0, each.bar.down.row + 0.5,
             each.bar.down.right - each.bar.down.left, each.measures)
            for each in found.items[: found.count]
        ]

    def scan(self, frame, camera, patterned=None):
        """The fields of a `Sight`, with plain tuples for the ball, each post and each robot.

        On a field with a patterned ball, the ball is the one given: its column, row and radius come first."""
        cdef Image *image = &self.image
        cdef View *view = &self.view
        cdef Grid *grid = &self.grid
        cdef Ball ball = Ball(0, 0, 0, 0, Spot(0, 0, 0))
        cdef Post[MAX_POSTS] posts
        cdef Post post
        cdef Robot[MAX_ROBOTS] robots
        cdef Robot robot
        cdef Patches things  # that are no lines
        cdef double reach
        cdef int count, points, robot_count
        if patterned is not None:
            ball.score, ball.column, ball.row, ball.radius = 1, patterned[0], patterned[1], patterned[2]
        with self.lock:
            self.open(frame, camera)
            try:
                self.fit_results()
                with nogil:
                    learn_field_colour(image, view)
                    find_free_rows(grid, image, view, self.row_values, False)
                    find_edge(grid, self.row_values)
                    project_boundary(grid, image, view, self.row_values, self.boundary_values)
                    if self.orange_ball:
                        ball = find_ball(image, view, grid)
                    if self.white_goals:
                        count = find_white_posts(
                            image, view, grid, self.row_values, &self.post_weights, posts
                        )
                    else:
                        count = find_posts(image, view, grid, posts)
                    robot_count = find_robots(image, view, grid, self.row_values, &ball, posts, count, robots)
                    if self.white_goals and view.known:
                        count = drop_arms(view, grid, robots, robot_count, posts, count)
                    if self.white_goals:
                        count = min(count, 2)  # one goal is in view, so any more are the least sure and false
                    things.count = 0
                    if ball.score:
                        reach = 1.2 * ball.radius
                        keep_clear(&things, ball.column, reach, ball.row - reach, ball.row + reach)
                    for post in posts[:count]:
                        keep_clear(&things, post.column, post.width, 0, post.row - 0.3 * post.width - 2)
                    for robot in robots[:robot_count]:
                        keep_clear(&things, robot.column, 0.8 * robot.width, 0, robot.row)
                    points = find_line_points(grid, image, view, self.row_values, &things, self.line_values)
            finally:
                PyBuffer_Release(&self.buffer)
            found = []
            for post in posts[:count]:
                colour = POST_COLOURS[post.colour]
                side = "left" if post.side < 0 else "right" if post.side else None
                found.append((colour, post.column, post.row, side, *place(view, post.spot), post.grounded))
            seen = patterned
            if self.orange_ball and ball.score:
                seen = (ball.column, ball.row, ball.radius, *place(view, ball.spot))
            others = [
                (robot.column, robot.row, robot.width, *place(view, robot.spot), JERSEYS[robot.jersey])
                for robot in robots[:robot_count]
            ]
            return seen, found, self.rows, self.boundary, self.lines[: 2 * points], others
