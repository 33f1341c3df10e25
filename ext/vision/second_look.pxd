"""Corrects the scanlines that the colour of single samples misleads, by what lies around them.

What stands on a field hides the carpet behind it. So where carpet comes back above the thing that blocked a
scanline, that may be a line, the ball or bleached carpet. And where it never does, something pale that passed
for carpet may be a robot in green light.
"""

from libc.stdlib cimport abs

from vision.grid cimport BLOCKED, OPEN, Grid, marked, pixels_per_metre, row_of
from vision.image cimport Image, limit_at, luma_at, pair_at
from vision.pixels cimport COLUMN_STEP, Pixel, greenness, is_vivid, pixel_of, response
from vision.projection cimport View

cdef enum:
    CLIPPED = 246  # the luma from which a camera shows no colour
    FEWEST_FADED = 5  # scanlines side by side; fewer may be a glint on a leg


cdef struct Run:
    # How many samples of a scanline there are, are still faintly green, and are neither that nor light.
    int samples, tinged, dark


cdef inline Run _read_run(
    const Grid *grid, const Image *image, int scanline, int level, int end
) noexcept nogil:
    cdef Run run = Run(0, 0, 0)
    cdef int row, column = scanline * COLUMN_STEP, stride = 1 + (end - level) // 10
    cdef Pixel pixel
    while level < end:
        row = row_of(grid, image, level)
        pixel = pixel_of(pair_at(image, column, row))
        run.samples += 1
        if pixel.y >= CLIPPED or 3 * greenness(&image.palette, pixel) > (
            response(pixel.y, image.palette.shade) * limit_at(image, column, row)
        ):
            run.tinged += 1
        elif pixel.y < image.palette.luma or is_vivid(pixel):
            run.dark += 1
        level += stride
    return run


cdef inline bint _is_bright(const Image *image, int luma) noexcept nogil:
    return 3 * luma > 4 * image.palette.luma + 24


cdef inline bint _is_pale(const Grid *grid, const Image *image, int scanline, int level) noexcept nogil:
    """Much brighter than carpet, and hardly greener."""
    cdef int row = row_of(grid, image, level)
    cdef Pixel pixel = pixel_of(pair_at(image, scanline * COLUMN_STEP, row))
    return _is_bright(image, pixel.y) and greenness(&image.palette, pixel) < (
        2 * response(image.palette.luma, image.palette.shade) * limit_at(image, scanline * COLUMN_STEP, row)
    )


cdef inline bint _is_faded(
    const Grid *grid, const Image *image, const View *view, int scanline, int level, int end
) noexcept nogil:
    """Whether these levels are carpet that sun or the lens has robbed of colour. A greenish wall is too
    tall for that, or has no plain carpet above it."""
    cdef int above, row = row_of(grid, image, end), column = scanline * COLUMN_STEP
    if 5 * pixels_per_metre(grid, view, row) <= 2 * pixels_per_metre(grid, view, row_of(grid, image, level)):
        return False
    for above in range(end + 3, min(end + 5, grid.levels)):
        if not marked(grid.field[above], scanline):
            return False
    if _is_bright(image, luma_at(image, column, row - 4 * grid.step)):
        return False
    cdef Run run = _read_run(grid, image, scanline, level, end)
    return not run.dark and 2 * run.tinged >= run.samples


cdef inline void _climb_on(
    Grid *grid, const Image *image, const View *view, int scanline, int *rows
) noexcept nogil:
    """From where the carpet came back, over whatever else is low or faded and has carpet behind it."""
    cdef int level, hidden, free = grid.resumes[scanline], carpet = 3
    cdef double flat = 0.6 * view.sizes.flat_height / grid.step
    for level in range(free, grid.levels):
        carpet = carpet + 1 if marked(grid.field[level], scanline) else 0
        if carpet < 3:
            continue
        hidden = level - free - 5
        if hidden > 0 and hidden > flat * pixels_per_metre(grid, view, row_of(grid, image, free)):
            if not _is_faded(grid, image, view, scanline, free + 1, level - 2):
                break
        free = level
    rows[scanline] = row_of(grid, image, free)
    grid.kinds[scanline] = OPEN if free == grid.levels - 1 else BLOCKED


cdef inline bint _is_alone(const Grid *grid, const int *rows, int first, int last, int reach) noexcept nogil:
    """False if another scanline near by ends as low: a robot has two feet, and may wear green."""
    cdef int at, row = rows[(first + last) >> 1]
    for at in range(max(first - reach, 0), min(last + reach + 1, grid.columns)):
        if not first - 1 <= at <= last + 1 and abs(rows[at] - row) <= 2 + reach // 2:
            return False
    return True


cdef inline bint _is_all_dark(const Grid *grid, const Image *image, int first, int last) noexcept nogil:
    """Any ball has a part that is vivid or lighter than carpet. The toe of a dark shoe has none."""
    cdef int at, level
    cdef Pixel pixel
    for at in range(first, last + 1):
        for level in range(grid.starts[at], grid.resumes[at]):
            pixel = pixel_of(pair_at(image, at * COLUMN_STEP, row_of(grid, image, level)))
            if pixel.y >= image.palette.luma or is_vivid(pixel):
                return False
    return True


cdef inline void pass_flat_things(Grid *grid, const Image *image, const View *view, int *rows) noexcept nogil:
    cdef int first = 0, tried = 0, last, at, flank, tallest, row
    cdef double scale, width
    cdef bint light, ball
    cdef Run run
    while first < grid.columns:
        if not grid.resumes[first]:
            first += 1
            continue
        last = first
        while last + 1 < grid.columns and grid.resumes[last + 1]:
            last += 1
        if last >= tried and last - first >= FEWEST_FADED - 1:
            for at in range(first, last + 1):
                if _is_faded(grid, image, view, at, grid.starts[at], grid.resumes[at]):
                    _climb_on(grid, image, view, at, rows)
                    grid.resumes[at] = 0
            tried = last + 1
            continue  # with what is left of the group
        scale = pixels_per_metre(grid, view, rows[(first + last) >> 1]) * (1.0 if view.known else 1.4)
        width, tallest, light = COLUMN_STEP * (last - first), 0, True
        for at in range(first, last + 1):
            tallest = max(tallest, grid.step * (grid.resumes[at] - grid.starts[at]))
            light = light and width <= 1.3 * view.sizes.stripe_width * scale
            if light:
                run = _read_run(grid, image, at, grid.starts[at], grid.resumes[at])
                light = 8 * run.dark <= run.samples
        if light and tallest > 0.2 * scale:
            light = _is_alone(grid, rows, first, last, <int>(0.12 / COLUMN_STEP * scale))
        ball = max(width, 0.6 * tallest) <= 2.2 * view.sizes.ball_radius * scale
        ball = ball and not _is_all_dark(grid, image, first, last)
        # What leaves the picture may be of any size. A narrow gap ends where its nearer neighbour does.
        if (light or ball) and 0 < first and last + 1 < grid.columns:
            flank = first - 1 if rows[first - 1] > rows[last + 1] else last + 1
            for at in range(first, last + 1):
                row = row_of(grid, image, grid.resumes[at] + 2)
                if _is_bright(image, luma_at(image, at * COLUMN_STEP, row)):
                    continue  # a greenish part of the thing itself
                if rows[flank] < rows[at] and (ball or rows[flank] < row - 4 * grid.step):
                    rows[at], grid.kinds[at] = rows[flank], grid.kinds[flank]
        first = last + 1


cdef inline bint _ends_pale(const Grid *grid, const Image *image, int scanline) noexcept nogil:
    cdef int level = grid.starts[scanline]
    return level > 8 and (
        _is_pale(grid, image, scanline, level - 3) or _is_pale(grid, image, scanline, level - 8)
    )


cdef inline int _walk_down(
    const Grid *grid, const Image *image, const View *view, int scanline, bint in_front, int *joints
) noexcept nogil:
    """The lowest level of the pale thing at a scanline's end. Counts whether it has darker parts,
    also above the end if that lies `in_front` of the field's edge."""
    cdef int level = grid.starts[scanline] - 1, lowest = level, plain = 0, luma
    cdef bint dark = False, jointed = False
    cdef int above, knee = <int>(0.12 * pixels_per_metre(grid, view, row_of(grid, image, level))) // grid.step
    for above in range(level + 1, min(level + knee, grid.levels - 1) if in_front else 0):
        if marked(grid.white[above + 1], scanline) and not marked(grid.white[above], scanline):
            jointed = not marked(grid.field[above], scanline)
            break
    while level >= 0 and plain < 4:
        if _is_pale(grid, image, scanline, level):
            jointed = jointed or (dark and lowest < grid.starts[scanline] - 1)
            lowest, plain = level, 0
        elif marked(grid.field[level], scanline):
            plain += 1
        elif not marked(grid.white[level], scanline):
            # Black is rather a shadow beside the sun.
            luma = luma_at(image, scanline * COLUMN_STEP, row_of(grid, image, level))
            dark |= 3 * luma > 2 * image.palette.luma
        level -= 2
    joints[0] += jointed
    return lowest


cdef inline void stop_at_pale_things(
    Grid *grid, const Image *image, const View *view, int *rows
) noexcept nogil:
    """Sunlit carpet is as pale as a robot in green light, but it has no joints."""
    cdef int first = 0, last, at, joints, lowest, row
    cdef double scale
    cdef bint in_front
    while first < grid.columns:
        last = first
        while last < grid.columns and _ends_pale(grid, image, last):
            last += 1
        if 2 <= last - first <= 2 * grid.columns // 3:
            joints, lowest, row = 0, grid.levels, rows[(first + last) >> 1]
            row -= min(rows[max(first - 1, 0)], rows[min(last, grid.columns - 1)])
            in_front = row > image.height // 10
            for at in range(first, last):
                grid.resumes[at] = _walk_down(grid, image, view, at, in_front, &joints)
                lowest = min(lowest, grid.resumes[at])
            scale = pixels_per_metre(grid, view, row_of(grid, image, lowest))
            if 2 * joints >= last - first and 0.05 * scale < COLUMN_STEP * (last - first) < 0.6 * scale:
                for at in range(first, last):
                    row = row_of(grid, image, grid.resumes[at]) + 1
                    if row - rows[at] > 0.05 * scale:
                        rows[at], grid.kinds[at] = row, BLOCKED
        first = last + 1
