# distutils: extra_compile_args = -fno-trapping-math
"""Draws the simulator's camera frames.

The camera has no roll, so an image row is a plane that meets the ground in a line and each convex shape in
one span. Frames are filled span by span, farthest first, and no work is done per pixel but adding noise
and painting the ball. Spans are short and many, so a branch that the CPU cannot foresee costs more than the
arithmetic that it would save: a shape's spans are worked out for several rows at once, in loops without branches.
"""

from libc.math cimport M_PI, copysignf, cos, fabs, fabsf, hypot, isfinite, log, rint, sin, sqrt, sqrtf, tan
from libc.stdint cimport int8_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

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
    BAND = 48  # rows, at most, that are drawn together on a canvas that stays in the nearest cache
    CANVAS_BYTES = 36 * 1024
    BATCH = 8  # rows whose spans are worked out together
    STROKE = 64  # bytes that are filled at once
    STROKE_PAIRS = 16

cdef double NEAR = 0.005  # m; nothing nearer to the lens is drawn
cdef double FAR = 1e6
cdef double LEVEL = 1e-6  # a ray that falls by less misses the ground

cdef struct Item:
    int kind
    uint32_t colour
    # Patches are in field coordinates. The rest are relative to the lens: x along its yaw, y left, z up.
    double x, y, x2, y2, radius, inner, bottom, top
    double least_slope, most_slope  # of the rows that can show it
    int first_row, end_row  # the same rows, and perhaps one more at each end
    # Rows between these slopes cut an upright shape's whole outline, which spans these leftward tangents.
    double least_whole, most_whole, least, most
    double[2] grazed_at, grazing  # where rays graze a pillar: a scaled depth, and the tangent
    double scale  # of that depth; or a wall's lean

cdef struct Scene:
    int count, flat_count, solid_count
    Item[MAX_SHAPES] items
    int[MAX_SHAPES] flats  # in the given order
    int[MAX_SHAPES] solids
    double[MAX_SHAPES + BATCH] distances  # of those

cdef struct Band:
    uint8_t* pixels
    int width, pitch  # a row's pixels, and its bytes with room for a last stroke
    double focal  # pixels
    double[BAND + BATCH] ahead, down  # the ray through each row's middle, per unit of depth
    double[BAND + BATCH] slope
    # It meets the ground at this depth, in a line through x and y, where a metre of each is such a tangent.
    double[BAND + BATCH] depth, x, y, per_x, per_y

cdef struct Spans:
    double[BATCH] first, end  # pixels, to be rounded down

cdef struct View:
    double x, y, height
    double cosine, sine  # of the yaw
    double half_width  # as a tangent
    double pitch_cosine, pitch_sine, row_step
    int rows
    double least_slope, most_slope  # a little beyond those of the first and the last row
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


cdef uint8_t[2 * STROKE] MASKS  # a stroke's first n bytes are chosen by those from STROKE - n on
memset(MASKS, 255, STROKE)


cdef inline void stroke(uint8_t* pixels, uint32_t colour, int count) noexcept nogil:
    cdef uint32_t[STROKE_PAIRS] pairs, chosen
    cdef int index
    memcpy(pairs, pixels, STROKE)
    memcpy(chosen, &MASKS[STROKE - count], STROKE)
    for index in range(STROKE_PAIRS):
        pairs[index] ^= (pairs[index] ^ colour) & chosen[index]
    memcpy(pixels, pairs, STROKE)


cdef inline void fill(uint8_t* row, int first, int end, uint32_t colour) noexcept nogil:
    cdef int index, count = 2 * (end - first), turn = 16 * (first & 1)
    row, colour = row + 2 * first, colour << turn | colour >> (-turn & 31)
    while count > STROKE:
        for index in range(STROKE_PAIRS):
            memcpy(row + 4 * index, &colour, 4)
        row, count = row + STROKE, count - STROKE
    stroke(row, colour, count)


cdef inline void set_span(
    Spans* spans, int index, const Band* band, double left, double right, bint shows
) noexcept nogil:
    """The pixels whose middles lie between two tangents, which grow to the right."""
    cdef double shift = 0.5 * band.width + 0.5, width = band.width if shows else 0
    spans.first[index] = greater(left * band.focal + shift, 0)
    spans.end[index] = lesser(right * band.focal + shift, width)


cdef inline bint in_reach(const Item* item, double slope) noexcept nogil:
    return (item.least_slope <= slope) & (slope <= item.most_slope)


cdef inline void cut_patch(const Band* band, Py_ssize_t top, const Item* patch, Spans* spans) noexcept nogil:
    cdef double first_x, last_x, first_y, last_y
    cdef Py_ssize_t index, row
    for index in range(BATCH):
        row = top + index
        first_x, last_x = (patch.x - band.x[row]) * band.per_x[row], (patch.x2 - band.x[row]) * band.per_x[row]
        first_y, last_y = (patch.y - band.y[row]) * band.per_y[row], (patch.y2 - band.y[row]) * band.per_y[row]
        set_span(
            spans, index, band, greater(lesser(first_x, last_x), lesser(first_y, last_y)),
            lesser(greater(first_x, last_x), greater(first_y, last_y)),
            in_reach(patch, band.slope[row]) & (band.down[row] > LEVEL),
        )


cdef inline void cut_ring(const Band* band, Py_ssize_t top, const Item* ring, Spans* halves) noexcept nogil:
    cdef double depth, offset, outer, inner
    cdef Py_ssize_t index, row
    cdef bint shows
    for index in range(BATCH):
        row = top + index
        depth = band.depth[row]
        offset, shows = depth * band.ahead[row] - ring.x, in_reach(ring, band.slope[row]) & (band.down[row] > LEVEL)
        outer = sqrt(greater(ring.radius * ring.radius - offset * offset, 0))
        inner = sqrt(greater(ring.inner * ring.inner - offset * offset, 0))
        set_span(halves, index, band, (-ring.y - outer) / depth, (-ring.y - inner) / depth, shows)
        set_span(halves + 1, index, band, (-ring.y + inner) / depth, (-ring.y + outer) / depth, shows)


cdef void paint_ball(
    const Band* band, int row, const Item* ball, const Paint* paint, int first, int count
) noexcept nogil:
    """Colour a span of the ball by its pattern, lit from above."""
    cdef double shift = 0.5 * band.width + 0.5, z = 0.5 * (ball.bottom + ball.top)
    if not fabs(ball.x) + fabs(ball.y) + fabs(z) < 1e4 * ball.radius:
        return
    cdef int index, light
    cdef int[MAX_SIDE] cells, lights
    cdef uint32_t[MAX_SIDE] colours
    cdef uint16_t[MAX_SIDE] pixels
    cdef float[3][3] axes
    for index in range(9):
        axes[index // 3][index % 3] = paint.axes[index // 3][index % 3]
    # Single precision and no branches, so that compilers vectorise the loop. The ball's radius is 1 in it.
    cdef float ahead = band.ahead[row], rise = -band.down[row], per_pixel = 1 / band.focal, start = shift - 1 - first
    cdef float ball_x = ball.x / ball.radius, ball_y = ball.y / ball.radius, ball_z = z / ball.radius
    cdef float one = 1, middle = 0.5 * PATTERN_SIDE, half = middle - 0.01, ambient = 190, overhead = 65
    cdef float aside, inverse, depth, x, y, up, a, b, c, scale, folded
    for index in range((count + 15) & ~15):  # whole vectors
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
    memcpy(band.pixels + row * band.pitch + 2 * first, pixels, 2 * count)


cdef inline void cut_sphere(const Band* band, Py_ssize_t top, const Item* sphere, Spans* spans) noexcept nogil:
    cdef double z = 0.5 * (sphere.bottom + sphere.top), ahead, down, norm, off_plane, along, cut, room, spread
    cdef Py_ssize_t index
    for index in range(BATCH):
        ahead, down = band.ahead[top + index], band.down[top + index]
        norm = sqrt(ahead**2 + down**2)
        off_plane, along = (down * sphere.x + ahead * z) / norm, (ahead * sphere.x - down * z) / norm
        cut = sphere.radius**2 - off_plane**2  # the squared radius of the row's slice
        room = along * along - cut
        spread = sqrt(fabs(cut * (sphere.y**2 + room)))
        set_span(
            spans, index, band, -norm * (sphere.y * along + spread) / room,
            -norm * (sphere.y * along - spread) / room,
            in_reach(sphere, band.slope[top + index]) & (cut > 0) & (along > 0) & (room > 0),
        )


cdef inline void prepare_outline(Item* item) noexcept nogil:
    cdef double room = item.x**2 + item.y**2 - item.radius**2, spread
    cdef int side
    if item.kind == WALL:
        item.scale = (item.y2 - item.y) / (item.x2 - item.x) if item.x2 > item.x else 0
        return
    item.scale = room + item.radius**2
    for side in range(2):
        spread = item.radius * sqrt(fabs(room)) * (1 if side else -1)
        item.grazed_at[side] = item.x * room + item.y * spread if room > 0 else -1
        item.grazing[side] = (item.y * room - item.x * spread) / item.grazed_at[side]


cdef inline (double, double) outline(const Item* item, bint is_wall, double near, double far) noexcept nogil:
    """The least and most leftward tangents of a pillar or a wall, between two depths."""
    cdef double half, x, ratio, least = FAR, most = -FAR, last_y = item.y2
    cdef int side
    cdef bint grazed
    if is_wall:
        x = item.y + item.scale * (far - item.x)
        least = (item.y + item.scale * (near - item.x)) / near
        most = (x if item.x2 > item.x else last_y) / far
        return lesser(least, most), greater(least, most)
    for side in range(2):
        x = far if side else near
        half = sqrt(greater(item.radius**2 - (x - item.x) ** 2, 0))
        least, most = lesser(least, (item.y - half) / x), greater(most, (item.y + half) / x)
    for side in range(2):
        x, ratio = item.grazed_at[side], item.grazing[side]
        grazed = (near * item.scale <= x) & (x <= far * item.scale)
        least, most = lesser(least, ratio if grazed else FAR), greater(most, ratio if grazed else -FAR)
    return least, most


cdef inline void cut_upright(
    const Band* band, Py_ssize_t top, const Item* item, bint is_wall, Spans* spans
) noexcept nogil:
    """A pillar or a wall: the part of its outline where the row's plane is between its bottom and top."""
    cdef double slope, ahead, near, far, least, most, whole_least = item.least, whole_most = item.most
    cdef Py_ssize_t index
    cdef bint whole
    if item.least_whole < band.slope[top] and band.slope[top + BATCH - 1] < item.most_whole:
        for index in range(BATCH):
            ahead = band.ahead[top + index]
            set_span(spans, index, band, -ahead * whole_most, -ahead * whole_least, True)
        return
    for index in range(BATCH):
        slope, ahead = band.slope[top + index], band.ahead[top + index]
        near = greater(NEAR, lesser(-item.top / slope, -item.bottom / slope))
        far = greater(-item.top / slope, -item.bottom / slope)
        near = greater(near if slope else NEAR, item.x - item.radius)
        far = lesser(far if slope else FAR, item.x2 + item.radius)
        least, most = outline(item, is_wall, near, far)
        whole = (item.least_whole < slope) & (slope < item.most_whole)
        set_span(
            spans, index, band, -ahead * (whole_most if whole else most), -ahead * (whole_least if whole else least),
            in_reach(item, slope) & (whole | (near <= far)),
        )


cdef inline void add_noise(uint8_t* out, const uint8_t* clean, const int8_t* noise, Py_ssize_t count) noexcept nogil:
    # Saturating arithmetic on bytes, in the form that compilers turn into vector instructions.
    cdef Py_ssize_t index
    cdef uint8_t value, room, up, down
    cdef int8_t change, none = 0
    for index in range(count):
        value, change = clean[index], noise[index]
        up = change if change > none else none
        room, down = 255 - up, up - change
        value = (value if value < room else room) + up
        out[index] = (value if value > down else down) - down


cdef inline void aim(Band* band, const View* view, int top) noexcept nogil:
    cdef double tangent, ahead, down, depth, sine = view.sine, cosine = view.cosine, per_x, per_y
    cdef int row
    for row in range(BAND + BATCH):
        tangent = (min(top + row, view.rows - 1) + 0.5 - 0.5 * view.rows) * view.row_step
        ahead, down = view.pitch_cosine - tangent * view.pitch_sine, view.pitch_sine + tangent * view.pitch_cosine
        depth = view.height / down
        band.ahead[row], band.down[row], band.slope[row], band.depth[row] = ahead, down, down / ahead, depth
        band.x[row], band.y[row] = view.x + cosine * depth * ahead, view.y + sine * depth * ahead
        per_x, per_y = 1 / (depth * sine), -1 / (depth * cosine)
        band.per_x[row], band.per_y[row] = per_x if sine else 1e12, per_y if cosine else 1e12


cdef inline void fill_spans(const Band* band, int top, int count, const Spans* spans, uint32_t colour) noexcept nogil:
    cdef uint8_t* row = band.pixels + top * band.pitch
    cdef int index, pitch = band.pitch
    for index in range(count):
        if spans.first[index] < spans.end[index]:
            fill(row, <int>spans.first[index], <int>spans.end[index], colour)
        row += pitch


cdef inline void draw_item(const Band* band, int top, int end, const Item* item, const Paint* paint) noexcept nogil:
    """In these rows of the band."""
    cdef Spans[2] spans
    cdef int index, count, first
    while top < end:
        count = min(end - top, <int>BATCH)
        if item.kind == PATCH:
            cut_patch(band, top, item, spans)
        elif item.kind == RING:
            cut_ring(band, top, item, spans)
            fill_spans(band, top, count, &spans[1], item.colour)
        elif item.kind == SPHERE or item.kind == BALL:
            cut_sphere(band, top, item, spans)
        elif item.kind == WALL:
            cut_upright(band, top, item, True, spans)
        else:
            cut_upright(band, top, item, False, spans)
        if item.kind == BALL and paint.colours:
            for index in range(count):
                if spans[0].first[index] < spans[0].end[index]:
                    first = <int>spans[0].first[index]
                    paint_ball(band, top + index, item, paint, first, <int>spans[0].end[index] - first)
        else:
            fill_spans(band, top, count, spans, item.colour)
        top += BATCH


cdef inline void put_in_order(Scene* scene, int* order) noexcept nogil:
    """Flat shapes as they were given, then solid ones farthest first. Counting is quicker here than sorting."""
    cdef Py_ssize_t index, other, before, count = scene.solid_count
    memcpy(order, scene.flats, scene.flat_count * sizeof(int))
    for index in range(count, count + BATCH):
        scene.distances[index] = -1
    for index in range(count):
        before = scene.flat_count
        for other in range((count + BATCH - 1) & -BATCH):
            before += (scene.distances[other] > scene.distances[index]) | (
                (scene.distances[other] == scene.distances[index]) & (other < index)
            )
        order[before] = scene.solids[index]


cdef widest_int draw_frame(
    Renderer renderer, uint8_t* frame, Scene* scene, const View* view, const Paint* paint
) noexcept:
    cdef const int8_t* noise = <const int8_t*><const char*>renderer.noise
    cdef uint8_t[CANVAS_BYTES + STROKE] canvas
    cdef int[MAX_SHAPES] order, shown
    cdef Band band
    cdef const Item* item
    cdef int width = renderer.width, top = 0, end, index, place, count
    band.pixels = canvas + (-<size_t>canvas & (STROKE - 1))
    band.width, band.pitch, band.focal = width, (2 * width + 2 * STROKE - 1) & -STROKE, 0.5 * width / view.half_width
    with nogil:
        put_in_order(scene, order)
        while top < view.rows:
            end, count = min(top + min(<int>BAND, CANVAS_BYTES // band.pitch), view.rows), 0
            aim(&band, view, top)
            for index in range(end - top):
                fill(band.pixels + index * band.pitch, 0, width, view.background)
            for index in range(scene.count):
                place = shown[count] = order[index]
                count += (scene.items[place].first_row < end) & (scene.items[place].end_row > top)
            for index in range(count):
                item = &scene.items[shown[index]]
                draw_item(&band, max(item.first_row, top) - top, min(item.end_row, end) - top, item, paint)
            for index in range(end - top):
                renderer.state = renderer.state * 6364136223846793005ULL + 1442695040888963407ULL
                place = (renderer.state >> 40) % NOISE_OFFSETS
                add_noise(frame, band.pixels + index * band.pitch, noise + place, 2 * width)
                frame += 2 * width
            top = end
    return 0


cdef bytes draw_noise(uniform, double spread, int count):
    # Box and Muller's method, since `random.gauss` would take most of the time that a trial needs to start.
    cdef bytearray noise = bytearray(count)
    cdef double angle = 0, radius = 0, draw
    cdef int index
    for index in range(count):
        if index % 2 == 0:
            angle = 2 * M_PI * <double>uniform()
            radius = sqrt(-2 * log(1 - <double>uniform()))
        draw = rint((sin(angle) if index % 2 else cos(angle)) * radius * spread)
        noise[index] = <uint8_t><int>lesser(greater(draw, -127), 127)
    return bytes(noise)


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

    cdef int width, height
    cdef uint64_t state
    cdef bytes noise

    def __cinit__(self, int width, int height, double noise, seed):
        if not (2 <= width <= MAX_SIDE and 2 <= height <= MAX_SIDE) or width & 1:
            raise ValueError(f"a frame needs an even width, and sides of 2 to {MAX_SIDE} pixels")
        self.width, self.height = width, height
        generator = random.Random(seed)
        self.state = generator.getrandbits(64)
        self.noise = draw_noise(generator.random, noise, NOISE_OFFSETS + 2 * width)

    def render(self, uint8_t[:, :, ::1] frame not None, camera, figures, backdrop, Pattern pattern=None):
        cdef double x = camera.x, y = camera.y, height = camera.height, yaw = camera.yaw, pitch = camera.pitch
        cdef double horizontal_view = camera.horizontal_view, vertical_view = camera.vertical_view
        if frame.shape[0] != self.height or frame.shape[1] != self.width or frame.shape[2] != 2:
            raise ValueError(f"the frame must have the shape ({self.height}, {self.width}, 2)")
        if not (isfinite(x + y + yaw) and height > 0 and camera.roll == 0 and 0 < horizontal_view < 3
                and vertical_view > 0 and fabs(pitch) + vertical_view / 2 < 1.57):
            raise ValueError("the camera must be above the ground, without roll, and see only ahead")

        cdef double cosine = cos(yaw), sine = sin(yaw)
        cdef View view = View(
            x, y, height, cosine, sine, tan(horizontal_view / 2), cos(pitch), sin(pitch),
            2 * tan(vertical_view / 2) / self.height, self.height,
            tan(pitch - vertical_view / 2), tan(pitch + vertical_view / 2), pack(backdrop[0], backdrop[1], backdrop[2]),
        )
        cdef Paint paint
        cdef int index
        cdef Scene scene
        scene.count = scene.flat_count = scene.solid_count = 0
        for figure, pose in figures:
            gather(&scene, figure, pose[0], pose[1], pose[2], &view)
        paint.colours = NULL
        if pattern is not None:
            paint.colours = pattern.colours
            for index in range(3):
                paint.axes[index][0] = cosine * pattern.axes[index][0] + sine * pattern.axes[index][1]
                paint.axes[index][1] = cosine * pattern.axes[index][1] - sine * pattern.axes[index][0]
                paint.axes[index][2] = pattern.axes[index][2]
        draw_frame(self, &frame[0, 0, 0], &scene, &view, &paint)


cdef inline double row_at(const View* view, double slope) noexcept:
    """Where the rays have this slope, within the picture. A row's middle is at a half."""
    slope = lesser(greater(slope, view.least_slope), view.most_slope)
    cdef double tangent = (slope * view.pitch_cosine - view.pitch_sine) / (view.pitch_cosine + slope * view.pitch_sine)
    return lesser(greater(tangent / view.row_step + 0.5 * view.rows, 0), view.rows)


cdef int gather(Scene* scene, Figure figure, double at_x, double at_y, double heading, const View* view) except -1:
    """List the shapes that may be in view."""
    if figure is None or scene.count + figure.shapes.shape[0] > MAX_SHAPES:
        raise ValueError(f"a picture must be of figures, with at most {MAX_SHAPES} shapes")
    cdef Item* item
    cdef const double* shape
    cdef double near, far, reach, middle, x, y
    cdef double cosine = view.cosine, sine = view.sine
    cdef int index
    x, y = at_x - view.x, at_y - view.y
    far, middle = cosine * x + sine * y + figure.reach, cosine * y - sine * x
    if far < 0 or (figure.reach < FAR and fabs(middle) > figure.reach + view.half_width * (far + view.height)):
        return 0
    cdef double turn_cosine = cos(heading), turn_sine = sin(heading)
    for index in range(figure.shapes.shape[0]):
        item, shape = &scene.items[scene.count], &figure.shapes[index, 0]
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
        item.least_slope = lesser(-item.top / near, -item.top / far)
        item.most_slope = greater(-item.bottom / near, -item.bottom / far)
        if item.most_slope < view.least_slope or item.least_slope > view.most_slope:
            continue
        item.first_row = <int>(row_at(view, item.least_slope) + 0.49)
        item.end_row = <int>(row_at(view, item.most_slope) + 0.51)
        item.colour = pack(shape[7], shape[8], shape[9])
        scene.count += 1
        if item.kind == PATCH or item.kind == RING:
            scene.flats[scene.flat_count] = scene.count - 1
            scene.flat_count += 1
            continue
        scene.distances[scene.solid_count] = greater((item.x + item.x2) ** 2 + (item.y + item.y2) ** 2, 0)
        item.least_whole = greater(-item.top / near, -item.top / far)
        item.most_whole = lesser(-item.bottom / near, -item.bottom / far)
        prepare_outline(item)
        item.least, item.most = outline(item, item.kind == WALL, near, far)
        scene.solids[scene.solid_count] = scene.count - 1
        scene.solid_count += 1
    return 0
