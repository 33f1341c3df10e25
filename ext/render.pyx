"""Draws the simulator's camera frames.

The camera has no roll, so an image row is a plane that meets the ground in a line and each convex shape in
one span. Frames are filled span by span, farthest first, and no work is done per pixel but adding noise
and painting the ball.
"""

from libc.math cimport M_PI, copysignf, cos, fabs, fabsf, hypot, isfinite, log, rint, sin, sqrt, sqrtf, tan
from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

import random

cdef extern from *:
    """
    #if defined(__x86_64__) && defined(__GLIBC__) && __GNUC__ >= 12
    #define WIDEST __attribute__((flatten, target_clones("arch=x86-64-v4", "avx2", "default")))
    #else
    #define WIDEST
    #endif
    """
    ctypedef int widest_int "WIDEST int"  # a function that returns it uses the widest vectors that the CPU has

cpdef enum Shape:
    PATCH, RING, PILLAR, WALL, SPHERE, BALL

cdef enum:
    COLUMNS = 10
    MAX_SHAPES = 512
    MAX_SIDE = 2048
    NOISE_OFFSETS = 16384
    PATTERN_SIDE = 128
    BAND = 8  # rows that are drawn together, so that each shape is asked once whether it shows in them

cdef double NEAR = 0.005  # m; nothing nearer to the lens is drawn
cdef double FAR = 1e6
cdef double LEVEL = 1e-6  # a ray that falls by less misses the ground

cdef struct Item:
    int kind
    uint32_t colour
    # Patches are in field coordinates. The rest are relative to the lens: x along its yaw, y left, z up.
    double x, y, x2, y2, radius, inner, bottom, top
    double distance
    double least_slope, most_slope  # of the rows that can show it
    # Rows between these slopes cut an upright shape's whole outline, which spans these leftward tangents.
    double least_whole, most_whole, least, most

cdef struct Row:
    uint8_t* pixels
    int width
    double focal  # pixels
    double ahead, down  # the ray through the row's middle, per unit of depth
    double slope
    # It meets the ground at this depth, in a line through x and y, where a metre of each is such a tangent.
    double depth, x, y, per_x, per_y

cdef struct View:
    double x, y, height
    double cosine, sine  # of the yaw
    double half_width  # as a tangent
    double pitch_cosine, pitch_sine, row_step
    uint32_t background

cdef struct Paint:
    const uint32_t* colours
    double[3][3] axes  # the ball's own, relative to the lens


cdef inline double lesser(double a, double b) noexcept nogil:
    return a if a < b else b


cdef inline double greater(double a, double b) noexcept nogil:
    return a if a > b else b


cdef inline uint8_t to_byte(double value) noexcept nogil:
    """The nearest end of the range for a number beyond it, and 0 for NaN."""
    return <uint8_t>lesser(greater(value, 0), 255)


cdef uint32_t pack(double y, double u, double v) noexcept nogil:
    cdef uint8_t[4] pair = [to_byte(y), to_byte(u), to_byte(y), to_byte(v)]
    cdef uint32_t colour
    memcpy(&colour, pair, 4)
    return colour


cdef inline void fill(Row* row, double left, double right, uint32_t colour) noexcept nogil:
    """Colour the pixels whose middles lie between two tangents, which grow to the right."""
    cdef double shift = 0.5 * row.width + 0.5
    left, right = greater(left * row.focal + shift, 0), lesser(right * row.focal + shift, row.width)
    if not left < right:
        return
    cdef Py_ssize_t first = <int>left, end = <int>right, pair
    cdef uint8_t* pixels = row.pixels
    cdef uint32_t whole = colour
    if first == end:
        return
    if first & 1:
        memcpy(pixels + 2 * first, <uint8_t*>&colour + 2, 2)
    if end & 1:
        memcpy(pixels + 2 * (end - 1), &colour, 2)
    for pair in range((first + 1) >> 1, end >> 1):
        memcpy(pixels + 4 * pair, &whole, 4)


cdef inline void draw_patch(Row* row, Item* patch) noexcept nogil:
    cdef double first_x = (patch.x - row.x) * row.per_x, last_x = (patch.x2 - row.x) * row.per_x
    cdef double first_y = (patch.y - row.y) * row.per_y, last_y = (patch.y2 - row.y) * row.per_y
    fill(row, greater(lesser(first_x, last_x), lesser(first_y, last_y)),
         lesser(greater(first_x, last_x), greater(first_y, last_y)), patch.colour)


cdef inline void draw_ring(Row* row, Item* ring) noexcept nogil:
    cdef double depth = row.depth, offset = depth * row.ahead - ring.x
    cdef double outer = sqrt(greater(ring.radius * ring.radius - offset * offset, 0))
    cdef double inner = sqrt(greater(ring.inner * ring.inner - offset * offset, 0))
    fill(row, (-ring.y - outer) / depth, (-ring.y - inner) / depth, ring.colour)
    fill(row, (-ring.y + inner) / depth, (-ring.y + outer) / depth, ring.colour)


cdef void paint_ball(Row* row, Item* ball, Paint* paint, double left, double right) noexcept nogil:
    """Colour a span of the ball by its pattern, lit from above."""
    cdef double shift = 0.5 * row.width + 0.5, z = 0.5 * (ball.bottom + ball.top)
    left, right = greater(left * row.focal + shift, 0), lesser(right * row.focal + shift, row.width)
    if not (left < right and fabs(ball.x) + fabs(ball.y) + fabs(z) < 1e4 * ball.radius):
        return
    cdef int first = <int>left, count = <int>right - first, index, light
    cdef int[MAX_SIDE] cells, lights
    cdef uint32_t[MAX_SIDE] colours
    cdef uint16_t[MAX_SIDE] pixels
    cdef float[3][3] axes
    for index in range(9):
        axes[index // 3][index % 3] = paint.axes[index // 3][index % 3]
    # Single precision and no branches, so that compilers vectorise the loop. The ball's radius is 1 in it.
    cdef float ahead = row.ahead, rise = -row.down, per_pixel = 1 / row.focal, start = shift - 1 - first
    cdef float ball_x = ball.x / ball.radius, ball_y = ball.y / ball.radius, ball_z = z / ball.radius
    cdef float one = 1, middle = 0.5 * PATTERN_SIDE, half = middle - 0.01, ambient = 190, overhead = 65
    cdef float aside, inverse, depth, x, y, up, a, b, c, scale, folded
    for index in range(count):
        aside = (start - index) * per_pixel
        inverse = one / (ahead * ahead + aside * aside + rise * rise)
        depth = (ahead * ball_x + aside * ball_y + rise * ball_z) * inverse
        x, y, up = depth * ahead - ball_x, depth * aside - ball_y, depth * rise - ball_z
        depth = sqrtf(fabsf(one - x * x - y * y - up * up) * inverse)
        x, y, up = x - depth * ahead, y - depth * aside, up - depth * rise
        a = axes[0][0] * x + axes[0][1] * y + axes[0][2] * up
        b = axes[1][0] * x + axes[1][1] * y + axes[1][2] * up
        c = axes[2][0] * x + axes[2][1] * y + axes[2][2] * up
        scale = half / (fabsf(a) + fabsf(b) + fabsf(c))
        folded = (fabsf(c) - c) / (one + one)
        a, b = (a + copysignf(folded, a)) * scale, (b + copysignf(folded, b)) * scale
        cells[index] = <int>(middle + a) * PATTERN_SIDE + <int>(middle + b)
        lights[index] = <int>(ambient + overhead * up) & 255
    for index in range(count):
        colours[index] = paint.colours[cells[index] & (PATTERN_SIDE * PATTERN_SIDE - 1)]
    cdef int chroma
    for index in range(count):
        light, chroma = lights[index], (colours[index] >> (16 if (first + index) & 1 else 8)) & 255
        chroma = 128 + (((chroma - 128) * light) >> 8)
        pixels[index] = (((colours[index] & 255) * light) >> 8) | (chroma << 8)  # little-endian, as in vision
    memcpy(row.pixels + 2 * first, pixels, 2 * count)


cdef inline void draw_sphere(Row* row, Item* sphere, Paint* paint) noexcept nogil:
    cdef double z = 0.5 * (sphere.bottom + sphere.top), norm = sqrt(row.ahead**2 + row.down**2)
    cdef double off_plane = (row.down * sphere.x + row.ahead * z) / norm
    cdef double along = (row.ahead * sphere.x - row.down * z) / norm
    cdef double cut = sphere.radius**2 - off_plane**2  # the squared radius of the row's slice
    cdef double room = along * along - cut, spread, left, right
    if cut > 0 and along > 0 and room > 0:
        spread = sqrt(cut * (sphere.y**2 + room))
        left, right = -norm * (sphere.y * along + spread) / room, -norm * (sphere.y * along - spread) / room
        if sphere.kind == BALL and paint.colours:
            paint_ball(row, sphere, paint, left, right)
        else:
            fill(row, left, right, sphere.colour)


cdef inline (double, double) outline(Item* item, double near, double far) noexcept nogil:
    """The least and most leftward tangents of a pillar or a wall, between two depths."""
    cdef double half, lean, room, spread, ratio, x, least, most
    cdef int side
    if item.kind == WALL:
        least, most = item.y / near, item.y2 / far
        if item.x2 > item.x:
            lean = (item.y2 - item.y) / (item.x2 - item.x)
            least, most = (item.y + lean * (near - item.x)) / near, (item.y + lean * (far - item.x)) / far
        least, most = lesser(least, most), greater(least, most)
    else:
        least, most = FAR, -FAR
        for side in range(2):
            x = far if side else near
            half = sqrt(greater(item.radius**2 - (x - item.x) ** 2, 0))
            least, most = lesser(least, (item.y - half) / x), greater(most, (item.y + half) / x)
        room = item.x**2 + item.y**2 - item.radius**2
        if room > 0:  # the two points where a ray grazes it
            for side in range(2):
                spread = item.radius * sqrt(room) * (1 if side else -1)
                x = item.x * room + item.y * spread
                if near * (room + item.radius**2) <= x <= far * (room + item.radius**2):
                    ratio = (item.y * room - item.x * spread) / x
                    least, most = lesser(least, ratio), greater(most, ratio)
    return least, most


cdef inline void draw_upright(Row* row, Item* item) noexcept nogil:
    """A pillar or a wall: the part of its outline where the row's plane is between its bottom and top."""
    cdef double near = NEAR, far = FAR, least = item.least, most = item.most
    if not item.least_whole < row.slope < item.most_whole:
        if row.slope != 0:
            near = greater(NEAR, lesser(-item.top / row.slope, -item.bottom / row.slope))
            far = greater(-item.top / row.slope, -item.bottom / row.slope)
        near, far = greater(near, item.x - item.radius), lesser(far, item.x2 + item.radius)
        if near > far:
            return
        least, most = outline(item, near, far)
    fill(row, -row.ahead * most, -row.ahead * least, item.colour)


cdef inline void add_noise(
    uint8_t* out, const uint8_t* clean, const uint8_t* up, const uint8_t* down, Py_ssize_t count
) noexcept nogil:
    # Saturating arithmetic on bytes, in the form that compilers turn into vector instructions.
    cdef Py_ssize_t index
    cdef uint8_t value, room
    for index in range(count):
        value, room = clean[index], 255 - up[index]
        value = (value if value < room else room) + up[index]
        room = down[index]
        out[index] = (value if value > room else room) - room


cdef inline void aim(Row* row, const View* view, double tangent) noexcept nogil:
    row.ahead = view.pitch_cosine - tangent * view.pitch_sine
    row.down = view.pitch_sine + tangent * view.pitch_cosine
    row.slope = row.down / row.ahead
    if row.down > LEVEL:
        row.depth = view.height / row.down
        row.x, row.y = view.x + view.cosine * row.depth * row.ahead, view.y + view.sine * row.depth * row.ahead
        row.per_x = 1 / (row.depth * view.sine) if view.sine else 1e12
        row.per_y = -1 / (row.depth * view.cosine) if view.cosine else 1e12


cdef inline void draw_in_band(Row* rows, int count, Item* item, Paint* paint) noexcept nogil:
    cdef Row* row
    cdef int index
    if item.most_slope < rows[0].slope or item.least_slope > rows[count - 1].slope:
        return
    for index in range(count):
        row = &rows[index]
        if not item.least_slope <= row.slope <= item.most_slope:
            continue
        if item.kind == PATCH:
            if row.down > LEVEL:
                draw_patch(row, item)
        elif item.kind == RING:
            if row.down > LEVEL:
                draw_ring(row, item)
        elif item.kind == SPHERE or item.kind == BALL:
            draw_sphere(row, item, paint)
        else:
            draw_upright(row, item)


cdef widest_int draw_frame(Renderer renderer, uint8_t* frame, const View* view, Paint* paint) noexcept:
    cdef const uint8_t* up = renderer.up
    cdef const uint8_t* down = renderer.down
    cdef uint8_t[BAND * 2 * MAX_SIDE] clean
    cdef Row[BAND] rows
    cdef int width = renderer.width, height = renderer.height, band, count, index, offset
    for index in range(BAND):
        rows[index].pixels, rows[index].width = clean + 2 * width * index, width
        rows[index].focal = 0.5 * width / view.half_width
    with nogil:
        for band in range((height + BAND - 1) // BAND):
            count = min(<int>BAND, height - BAND * band)
            for index in range(count):
                aim(&rows[index], view, (BAND * band + index + 0.5 - 0.5 * height) * view.row_step)
                fill(&rows[index], -FAR, FAR, view.background)
            for index in range(renderer.flat_count):
                draw_in_band(rows, count, &renderer.flats[index], paint)
            for index in range(renderer.solid_count):
                draw_in_band(rows, count, &renderer.solids[renderer.order[index]], paint)
            for index in range(count):
                renderer.state = renderer.state * 6364136223846793005ULL + 1442695040888963407ULL
                offset = (renderer.state >> 40) % NOISE_OFFSETS
                add_noise(frame, rows[index].pixels, up + offset, down + offset, 2 * width)
                frame += 2 * width
    return 0


cdef tuple draw_noise(uniform, double spread, int count):
    # Box and Muller's method, since `random.gauss` would take most of the time that a trial needs to start.
    cdef bytearray up = bytearray(count), down = bytearray(count)
    cdef double angle = 0, radius = 0, draw
    cdef int index
    for index in range(count):
        if index % 2 == 0:
            angle = 2 * M_PI * <double>uniform()
            radius = sqrt(-2 * log(1 - <double>uniform()))
        draw = rint((sin(angle) if index % 2 else cos(angle)) * radius * spread)
        up[index], down[index] = <uint8_t>min(max(draw, 0), 255), <uint8_t>min(max(-draw, 0), 255)
    return bytes(up), bytes(down)


cdef class Figure:
    """Shapes that are placed together. Patches cannot turn, so a figure that has any must keep heading 0."""

    cdef double[:, ::1] shapes
    cdef double reach  # m from its origin, of all but patches and walls; without limit if it has those

    def __cinit__(self, const double[:, ::1] shapes not None):
        if shapes.shape[1] != COLUMNS or not 0 < shapes.shape[0] <= MAX_SHAPES:
            raise ValueError(f"shapes must be 1 to {MAX_SHAPES} rows of {COLUMNS} numbers")
        self.shapes = shapes.copy()
        cdef int index
        for index in range(shapes.shape[0]):
            if to_byte(shapes[index, 0]) in (PATCH, WALL):
                self.reach = FAR
            self.reach = greater(
                self.reach, hypot(shapes[index, 1], shapes[index, 2]) + shapes[index, 3] + shapes[index, 6]
            )


cdef class Pattern:
    """What a ball is painted with, and how it has turned by rolling."""

    cdef uint32_t[PATTERN_SIDE * PATTERN_SIDE] colours  # Y, U and V, from the lowest byte
    cdef double[3][3] axes  # the ball's own, in field coordinates
    cdef double x, y

    def __cinit__(self, const uint8_t[:, :, ::1] colours not None):
        if (colours.shape[0], colours.shape[1], colours.shape[2]) != (PATTERN_SIDE, PATTERN_SIDE, 3):
            raise ValueError(f"a pattern must have the shape ({PATTERN_SIDE}, {PATTERN_SIDE}, 3)")
        cdef const uint8_t* given = &colours[0, 0, 0]
        cdef int index
        for index in range(PATTERN_SIDE * PATTERN_SIDE):
            self.colours[index] = given[3 * index] | given[3 * index + 1] << 8 | given[3 * index + 2] << 16
        self.axes[0][0] = self.axes[1][1] = self.axes[2][2] = 1

    def roll_to(self, double x, double y, double radius):
        cdef double length = hypot(x - self.x, y - self.y)
        if not (0 < length < FAR and radius > 1 / FAR):
            return
        cdef double way_x = (x - self.x) / length, way_y = (y - self.y) / length, along, change
        cdef double cosine = cos(length / radius), sine = sin(length / radius)
        cdef double* axis
        cdef int index
        self.x, self.y = x, y
        for index in range(3):
            axis = self.axes[index]
            along = axis[0] * way_x + axis[1] * way_y
            change = along * cosine + axis[2] * sine - along
            axis[0], axis[1] = axis[0] + change * way_x, axis[1] + change * way_y
            axis[2] = axis[2] * cosine - along * sine


cdef class Renderer:
    """Renders frames of one size, with Gaussian noise that is drawn once and read at random offsets."""

    cdef int width, height, flat_count, solid_count
    cdef uint64_t state
    cdef bytes up, down
    cdef Item[MAX_SHAPES] flats
    cdef Item[MAX_SHAPES] solids
    cdef int[MAX_SHAPES] order  # of the solids, farthest first

    def __cinit__(self, int width, int height, double noise, seed):
        if not (2 <= width <= MAX_SIDE and 2 <= height <= MAX_SIDE) or width & 1:
            raise ValueError(f"a frame needs an even width, and sides of 2 to {MAX_SIDE} pixels")
        self.width, self.height = width, height
        generator = random.Random(seed)
        self.state = generator.getrandbits(64)
        self.up, self.down = draw_noise(generator.random, noise, NOISE_OFFSETS + 2 * width)

    def render(self, uint8_t[:, :, ::1] frame not None, camera, figures, backdrop, Pattern pattern=None):
        cdef double x = camera.x, y = camera.y, height = camera.height, yaw = camera.yaw, pitch = camera.pitch
        cdef double horizontal_view = camera.horizontal_view, vertical_view = camera.vertical_view
        if frame.shape[0] != self.height or frame.shape[1] != self.width or frame.shape[2] != 2:
            raise ValueError(f"the frame must have the shape ({self.height}, {self.width}, 2)")
        if not (isfinite(x + y + yaw) and height > 0 and camera.roll == 0 and 0 < horizontal_view < 3
                and vertical_view > 0 and fabs(pitch) + vertical_view / 2 < 1.57):
            raise ValueError("the camera must be above the ground, without roll, and see only ahead")

        cdef double cosine = cos(yaw), sine = sin(yaw), at_x, at_y, heading
        cdef View view = View(
            x, y, height, cosine, sine, tan(horizontal_view / 2), cos(pitch), sin(pitch),
            2 * tan(vertical_view / 2) / self.height, pack(backdrop[0], backdrop[1], backdrop[2]),
        )
        cdef Paint paint
        cdef int index
        self.flat_count = self.solid_count = 0
        for figure, at_x, at_y, heading in figures:
            self.gather(figure, at_x, at_y, heading, &view)
        paint.colours = NULL
        if pattern is not None:
            paint.colours = pattern.colours
            for index in range(3):
                paint.axes[index][0] = cosine * pattern.axes[index][0] + sine * pattern.axes[index][1]
                paint.axes[index][1] = cosine * pattern.axes[index][1] - sine * pattern.axes[index][0]
                paint.axes[index][2] = pattern.axes[index][2]
        draw_frame(self, &frame[0, 0, 0], &view, &paint)

    cdef int gather(self, Figure figure, double at_x, double at_y, double heading, View* view) except -1:
        """List the shapes that may be in view: flat ones in the given order, solid ones farthest first."""
        if figure is None or self.flat_count + self.solid_count + figure.shapes.shape[0] > MAX_SHAPES:
            raise ValueError(f"a picture must be of figures, with at most {MAX_SHAPES} shapes")
        cdef Item item
        item.least = item.most = 0
        cdef const double* shape
        cdef double near, far, reach, middle, x, y
        cdef double cosine = view.cosine, sine = view.sine
        cdef double turn_cosine = cos(heading), turn_sine = sin(heading)
        cdef int index, place
        if cosine * (at_x - view.x) + sine * (at_y - view.y) < -figure.reach:
            return 0
        for index in range(figure.shapes.shape[0]):
            shape = &figure.shapes[index, 0]
            item.kind = to_byte(shape[0])
            item.bottom, item.top = shape[5] - view.height, shape[6] - view.height
            x = at_x + turn_cosine * shape[1] - turn_sine * shape[2] - view.x
            y = at_y + turn_sine * shape[1] + turn_cosine * shape[2] - view.y
            item.x = item.x2 = cosine * x + sine * y
            item.y = item.y2 = cosine * y - sine * x
            item.radius, item.inner = shape[3], shape[4]
            if item.kind == WALL or item.kind == PATCH:
                x = at_x + turn_cosine * shape[3] - turn_sine * shape[4] - view.x
                y = at_y + turn_sine * shape[3] + turn_cosine * shape[4] - view.y
                item.x2, item.y2, item.radius = cosine * x + sine * y, cosine * y - sine * x, 0
                if item.x > item.x2:
                    item.x, item.y, item.x2, item.y2 = item.x2, item.y2, item.x, item.y
            near, far = item.x - item.radius, item.x2 + item.radius
            middle, reach = 0.5 * (item.y + item.y2), 0.5 * fabs(item.y2 - item.y) + item.radius
            if item.kind == PATCH:
                reach = 0.5 * (fabs(cosine) * (shape[3] - shape[1]) + fabs(sine) * (shape[4] - shape[2]))
                near, far = 0.5 * (near + far) - reach, 0.5 * (near + far) + reach
                reach = 0.5 * (fabs(sine) * (shape[3] - shape[1]) + fabs(cosine) * (shape[4] - shape[2]))
                item.x, item.y = at_x + shape[1], at_y + shape[2]
                item.x2, item.y2 = at_x + shape[3], at_y + shape[4]
            reach += view.half_width * (far + greater(fabs(item.bottom), fabs(item.top)))
            if not far > NEAR or fabs(middle) > reach:
                continue
            near = greater(near, NEAR)
            item.colour = pack(shape[7], shape[8], shape[9])
            item.least_slope = lesser(-item.top / near, -item.top / far)
            item.most_slope = greater(-item.bottom / near, -item.bottom / far)
            if item.kind == PATCH or item.kind == RING:
                self.flats[self.flat_count] = item
                self.flat_count += 1
                continue
            item.distance = (item.x + item.x2) ** 2 + (item.y + item.y2) ** 2
            item.least_whole = greater(-item.top / near, -item.top / far)
            item.most_whole = lesser(-item.bottom / near, -item.bottom / far)
            if item.least_whole < item.most_whole:
                item.least, item.most = outline(&item, near, far)
            place = self.solid_count
            while place and self.solids[self.order[place - 1]].distance < item.distance:
                self.order[place] = self.order[place - 1]
                place -= 1
            self.order[place], self.solids[self.solid_count] = self.solid_count, item
            self.solid_count += 1
        return 0
