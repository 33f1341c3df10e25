"""Goal posts: upright yellow or blue bars of a post's width and height, on the carpet or under a crossbar."""

from libc.math cimport fabs
from libc.stdint cimport uint8_t
from libc.stdlib cimport abs

from vision.grid cimport Grid, pixels_per_metre
from vision.image cimport Image, colour_at, has_colour, pair_at, reach
from vision.patches cimport MAX_PATCHES, Box, Patches, covered_until
from vision.pixels cimport BLUE, FIELD, MAX_SIDE, YELLOW, next_goal_coloured
from vision.projection cimport Sizes, Spot, View, at_depth, nearness, ray

cdef enum:
    MAX_POSTS = 4


cdef struct Post:
    int colour
    int side  # -1 left, 1 right, 0 unknown
    bint grounded
    double column, row, width
    Spot spot


cdef struct Bar:
    # An upright stretch of one colour, followed slice by slice.
    Box box
    double top_column, foot_column, width
    bint even  # most slices have the same width


cdef inline Bar _follow_bar(const Image *image, int column, int row, int colour) noexcept nogil:
    cdef int left = column - 2 * reach(image, column, row, -2, 0, colour, MAX_SIDE)
    cdef int right = column + 2 * reach(image, column, row, 2, 0, colour, MAX_SIDE) + 1
    cdef int width = right - left + 1, step = max(4, width), slices = 1, odd = 0, total = width
    cdef int start = (left + right) // 2, middle, down, at, gone
    cdef Bar bar = Bar(Box(left, row, right, row), start, start, width, True)
    for down in range(-1, 2, 2):
        middle, at = start, row
        while True:
            column = middle & ~1
            gone = reach(image, column, at, 0, down, colour, step)
            at += down * gone
            if gone < step:
                break
            left = column - 2 * reach(image, column, at, -2, 0, colour, width)
            right = column + 2 * reach(image, column, at, 2, 0, colour, width) + 1
            if 3 * abs(right - left + 1 - width) <= width + 4:
                middle = (left + right) // 2
                slices += 1
                total += right - left + 1
                bar.box.left, bar.box.right = min(bar.box.left, left), max(bar.box.right, right)
            else:
                odd += 1
        if down < 0:
            bar.box.top, bar.top_column = at, middle + 0.5
        else:
            bar.box.bottom, bar.foot_column = at, middle + 0.5
    bar.width, bar.even = <double>total / slices, slices > odd
    return bar


cdef inline bint _crosses(const Image *image, const Bar *bar, int widths, int colour) noexcept nogil:
    """Whether a thin bar passes that many widths to the right of the top. Perspective slants it."""
    cdef int column = <int>(bar.top_column + widths * bar.width), slant = <int>(0.4 * abs(widths) * bar.width)
    cdef int row, thickness, thickest = <int>(1.5 * bar.width)
    for row in range(bar.box.top - slant, bar.box.top + slant + thickest):
        if has_colour(image, column, row, colour):
            thickness = 1 + reach(image, column, row, 0, 1, colour, thickest)
            row += thickness // 2
            return (
                0.25 * bar.width < thickness <= thickest
                and not has_colour(image, column, row - thickness - 1, colour)
                and has_colour(image, column - 2, row, colour)
                and has_colour(image, column + 2, row, colour)
            )
    return False


cdef inline int _crossbar_side(const Image *image, const Bar *bar, int colour) noexcept nogil:
    """The crossbar leaves a left post to the right."""
    if bar.box.top == 0:
        return 0
    return (
        (_crosses(image, bar, -2, colour) and _crosses(image, bar, -3, colour))
        - (_crosses(image, bar, 2, colour) and _crosses(image, bar, 3, colour))
    )


cdef inline bint _is_true_to_colour(const Image *image, const Bar *bar, int colour) noexcept nogil:
    """A patch spreads beyond its class, but a white post in blue light lies almost wholly there."""
    cdef int part, column, row, same = 0
    for part in range(1, 9):
        column = <int>(bar.top_column + part * (bar.foot_column - bar.top_column) / 9)
        row = bar.box.top + part * (bar.box.bottom - bar.box.top) // 9
        same += colour_at(image, column, row) == colour
    return same >= 3


cdef inline bint _stands_apart(const Image *image, const Bar *bar, int colour) noexcept nogil:
    """False for a streak in a large surface whose colour comes and goes with the noise."""
    cdef int side, part, row, same = 0
    for side in range(-1, 2, 2):
        for part in range(4, 9):
            row = bar.box.top + part * (bar.box.bottom - bar.box.top) // 8
            same += has_colour(image, <int>(bar.foot_column + side * (bar.width + 2)), row, colour)
    return same < 2


cdef inline bint _on_carpet(const Image *image, const Bar *bar) noexcept nogil:
    """Whether carpet shows beside the bar's lowest part. It never does for what stands off the field."""
    cdef int side, up, green = 0, column, step = 1 + <int>bar.width // 8
    for side in range(-1, 2, 2):
        column = <int>bar.foot_column + side * (<int>bar.width // 2 + 3 + step)
        for up in range(4):
            green += has_colour(image, column, bar.box.bottom - up * step, FIELD)
    return green >= 2


cdef inline bint _carpet_below(const Image *image, const Bar *bar) noexcept nogil:
    """A post stands on a line, so the carpet may start a little lower."""
    cdef int down, green = 0, step = 1 + <int>bar.width // 8
    for down in range(1, 7):
        green += has_colour(image, <int>bar.foot_column, bar.box.bottom + down * step, FIELD)
    return green >= 2


cdef inline bint _judge_post(
    const Image *image, const View *view, const Bar *bar, double scale, Post *post
) noexcept nogil:
    """`scale` is the pixels per metre on the ground at the bar's lowest row."""
    cdef int height = bar.box.bottom - bar.box.top + 1
    cdef bint topless = bar.box.top == 0, footless = bar.box.bottom == image.height - 1
    cdef bint narrowed = bar.box.left <= 0 or bar.box.right >= image.width - 1
    cdef double near, expected, depth, rise
    cdef const Sizes *real = &view.sizes
    if height < (1.0 if topless or footless else 2.5) * bar.width or height < 8:
        return False
    if not _is_true_to_colour(image, bar, post.colour):
        return False
    post.column, post.row, post.spot = bar.foot_column, bar.box.bottom + 0.5, Spot(0, 0, 0)
    post.width = bar.width
    post.side = _crossbar_side(image, bar, post.colour)
    cdef bint inside_field = _on_carpet(image, bar)
    post.grounded = inside_field and _carpet_below(image, bar)
    if not view.known:
        expected = real.post_width * scale
        return inside_field and bar.even and 0.4 * expected < bar.width and (post.grounded or footless)

    near = nearness(view, post.column, post.row, 0)
    expected = real.post_width * view.focal_x * near
    rise = ray(view, bar.top_column, bar.box.top - 0.5, 2)
    # The height and the width say how near a whole post is, whatever the error of the pitch.
    cdef double implied = (rise + near * view.height) / real.post_height
    if topless:
        implied = max(implied, bar.width / (real.post_width * view.focal_x))
    cdef double share = bar.width / (real.post_width * view.focal_x * max(implied, 1e-3))
    if post.grounded and fabs(implied - near) < 1.3 * view.pitch_slack and 0.7 < share < 1.4 and bar.even:
        depth = 1 / (near if fabs(implied - near) < 0.1 * near else implied) + real.post_width / 2
        post.spot = at_depth(view, post.column, post.row, depth)
        return 0 < depth < real.post_range
    if post.grounded and bar.width < 1.3 * expected + 2:
        if near * real.post_range < 1 or (bar.width < 0.6 * expected - 1 and not narrowed):
            return False
        depth = 1 / near + real.post_width / 2
    elif bar.even and not narrowed and (post.side or (inside_field and not post.grounded)):
        if not _stands_apart(image, bar, post.colour):
            return False
        post.grounded, depth = False, real.post_width * view.focal_x / bar.width
        if depth * near > 1.3:
            return False  # so thin a post would stand higher in the picture
        if post.side and depth * rise > 0.2:
            # The crossbar's height gives a better range than a width of a few pixels.
            if not 0.7 < depth * rise / (real.post_height - view.height) < 1.4:
                return False
            depth = (real.post_height - view.height) / rise
    else:
        return False
    post.spot = at_depth(view, post.column, post.row, depth)
    rise = view.height + depth * rise - real.post_height
    return rise < 0.25 and (topless or rise > -0.25) and depth < real.post_range


cdef inline bint _is_new(const Post *posts, int count, const Bar *bar) noexcept nogil:
    cdef int index
    for index in range(count):
        if posts[index].colour == posts[count].colour:
            if fabs(posts[index].column - bar.foot_column) < 2 * bar.width:
                return False
    return True


cdef inline int find_posts(
    const Image *image, const View *view, const Grid *grid, Post *posts
) noexcept nogil:
    """Looks at every fourth pixel of twenty rows, nearest first."""
    cdef Patches patches
    cdef Bar bar
    cdef int column, colour, covered, count = 0, row = image.height - 1
    cdef const uint8_t *pixels
    patches.count = 0
    while row >= 0:
        pixels, column = pair_at(image, 0, row), -4
        while True:
            column = next_goal_coloured(&image.palette, pixels, column + 4, image.width)
            if column >= image.width:
                break
            colour = colour_at(image, column, row)
            if colour != YELLOW and colour != BLUE:
                continue
            covered = covered_until(&patches, column, row)
            if covered >= 0:
                column = covered & ~1
            elif reach(image, column, row, 0, -1, colour, 4) >= 4:
                bar = _follow_bar(image, column, row, colour)
                patches.boxes[patches.count] = bar.box
                patches.count += 1
                posts[count].colour = colour
                count += _is_new(posts, count, &bar) and _judge_post(
                    image, view, &bar, pixels_per_metre(grid, view, bar.box.bottom), &posts[count]
                )
                if count == MAX_POSTS or patches.count == MAX_PATCHES:
                    return count
        row -= max(1, image.height // 20)
    return count
