# Goal posts: upright yellow or blue bars of a post's width and height.

cdef double POST_WIDTH = 0.1  # m
cdef double POST_HEIGHT = 0.85  # m, to the crossbar's top

cdef enum:
    MAX_POSTS = 4
    MAX_SLICES = 128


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


cdef Bar follow_bar(const Image *image, int column, int row, int colour) noexcept nogil:
    cdef Bar bar
    cdef int left = column - 2 * reach(image, column, row, -2, 0, colour)
    cdef int right = column + 2 * reach(image, column, row, 2, 0, colour) + 1
    cdef int width = right - left + 1, step = max(3, width // 2), slices = 1, total = width, down, at, gone
    cdef double start = (left + right) / 2.0, middle
    bar = Bar(Box(left, row, right, row), start, start, width)
    for down in range(-1, 2, 2):
        middle, at = start, row
        while True:
            column = <int>(middle + 0.5) & ~1
            gone = 0
            while gone < step and (
                has_colour(image, column, at + down * (gone + 1), colour)
                or has_colour(image, column, at + down * (gone + 2), colour)
            ):
                gone += 1
            at += down * gone
            if gone < step:
                break
            left = column - 2 * reach(image, column, at, -2, 0, colour)
            right = column + 2 * reach(image, column, at, 2, 0, colour) + 1
            if 2 * abs(right - left + 1 - width) <= width + 2:
                middle = (left + right) / 2.0
                slices += 1
                total += right - left + 1
                bar.box.left, bar.box.right = min(bar.box.left, left), max(bar.box.right, right)
        if down < 0:
            bar.box.top, bar.top_column = at, middle
        else:
            bar.box.bottom, bar.foot_column = at, middle
    bar.width = <double>total / slices
    return bar


cdef int crossbar_side(const Image *image, const Bar *bar, int colour) noexcept nogil:
    """The crossbar leaves a left post to the right."""
    cdef int side, down, found = 0
    for side in range(-1, 2, 2):
        for down in range(-1, 5):
            if has_colour(
                image, <int>(bar.top_column + 2 * side * bar.width), bar.box.top + <int>(down * bar.width / 3), colour
            ):
                found -= side
                break
    return found


cdef bint judge_post(const Image *image, const View *view, const Bar *bar, Post *post) noexcept nogil:
    cdef int below, green = 0, height = bar.box.bottom - bar.box.top + 1
    cdef double near, expected, depth
    cdef bint cut = bar.box.top == 0 or bar.box.bottom == image.height - 1
    if height < (1.0 if cut else 2.5) * bar.width or height < 8:
        return False
    post.column, post.row, post.width = bar.foot_column, bar.box.bottom + 0.5, bar.width
    post.side, post.spot = crossbar_side(image, bar, post.colour), Spot(0, 0, 0)
    for below in range(1, 7):
        green += has_colour(image, <int>post.column, bar.box.bottom + below * (1 + <int>bar.width // 8), FIELD)
    post.grounded = green >= 2
    if not view.known:
        return post.grounded or post.side != 0
    near = nearness(view, post.column, post.row, 0)
    expected = POST_WIDTH * view.focal_x * near
    post.grounded = post.grounded and near > 0.1 and 0.6 * expected - 1 < bar.width < 1.4 * expected + 2
    if not post.grounded and green >= 2:
        return False
    depth = 1 / near + POST_WIDTH / 2 if post.grounded else POST_WIDTH * view.focal_x / bar.width
    post.spot = at_depth(view, post.column, post.row, depth)
    return bar.box.top == 0 or fabs(view.height + depth * ray(view, bar.top_column, bar.box.top, 2) - POST_HEIGHT) < 0.25


cdef int find_posts(const Image *image, const View *view, Post *posts) noexcept nogil:
    cdef Patches patches
    cdef Bar bar
    cdef int row, column, colour, covered, count = 0, step = max(1, image.height // 20)
    cdef const uint8_t *pixels
    patches.count = 0
    row = image.height - 1
    while row >= 0:
        pixels, column = pair_at(image, 0, row), 0
        while column < image.width:
            colour = YELLOW if pixels[2 * column + 1] < 128 else BLUE
            if abs(pixels[2 * column + 1] - 128) > 18 and pair_is(&image.palette, pixels + 2 * column, colour):
                covered = covered_until(&patches, column, row)
                if covered >= 0:
                    column = covered & ~1
                elif has_colour(image, column, row - 1, colour) and has_colour(image, column, row - 2, colour):
                    bar = follow_bar(image, column, row, colour)
                    patches.boxes[patches.count] = bar.box
                    patches.count += 1
                    posts[count].colour = colour
                    count += judge_post(image, view, &bar, &posts[count])
                    if count == MAX_POSTS or patches.count == MAX_PATCHES:
                        return count
            column += 4
        row -= step
    return count
