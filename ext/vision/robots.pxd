"""Other robots: notches in free space that are as wide as a robot, under something as tall as one."""

from libc.stdlib cimport abs

from vision.ball cimport Ball
from vision.grid cimport MAX_COLUMNS, MAX_RANGE, Grid, pixels_per_metre
from vision.image cimport Image, has_colour, inside, pair_at
from vision.pixels cimport COLUMN_STEP, FIELD, Pixel, pixel_of
from vision.posts cimport Post
from vision.projection cimport Spot, View, at_depth, nearness, pixel_over

cdef enum:
    MAX_ROBOTS = 6
    MOST_NOTCHES = 12  # that are examined in a frame

cdef enum:  # as the GameController numbers them
    BLUE, RED, YELLOW, BLACK, WHITE, GREEN, ORANGE, PURPLE, BROWN, GRAY, NO_JERSEY

cdef extern from *:  # m
    const double NARROWEST_ROBOT "0.08", WIDEST_ROBOT "0.75", BETWEEN_FEET "0.13", FOOT_LENGTH "0.12"
    const double LOWEST_JERSEY "0.24", JERSEY_STEP "0.035", ARM_SPAN "0.36"


cdef struct Robot:
    double column, row, width
    int jersey
    Spot spot


cdef inline int _cloth_colour(Pixel pixel, Pixel white) noexcept nogil:
    """`white` is the brightest of the robot's legs, which shows the light's strength and colour."""
    cdef int u = pixel.u - white.u * pixel.y // white.y, v = pixel.v - white.v * pixel.y // white.y
    if max(abs(u), abs(v)) < 9 + (pixel.y >> 3):
        return BLACK if 10 * pixel.y < 3 * white.y else GRAY if 10 * pixel.y < 7 * white.y else WHITE
    if u > 0 and 3 * v < u:
        return BLUE if -v < 3 * u else GREEN
    if v > 0 and 4 * u > v:
        return PURPLE
    if v > 0 and -5 * u < 3 * v:
        return RED
    if 2 * v > -u:
        return ORANGE if 9 * pixel.y > 4 * white.y else BROWN
    return YELLOW if 2 * v > u else GREEN


cdef inline bint _pixel_up(
    const Image *image, const View *view, const Robot *robot, double scale, double level, int *pixel
) noexcept nogil:
    """The column and row of the robot's middle at a height. False if that is out of the picture."""
    cdef double column = robot.column, row = robot.row - scale * level
    if view.known and not pixel_over(view, robot.spot.x, robot.spot.y, level, &column, &row):
        return False
    if not (0 <= column < image.width and 0 <= row < image.height):
        return False
    pixel[0], pixel[1] = <int>column, <int>row
    return True


cdef inline bint _differ(Pixel a, Pixel b) noexcept nogil:
    return abs(a.y - b.y) + 2 * (abs(a.u - b.u) + abs(a.v - b.v)) > 24 + (max(a.y, b.y) >> 3)


cdef inline bint _stands(
    const Image *image, const View *view, const Robot *robot, double scale, Pixel *white
) noexcept nogil:
    """Whether something shows against its background at three heights. Notes its brightest grey."""
    cdef int pixel[2]
    cdef int level, across, column, solid, step = <int>(0.03 * scale + 0.5)
    cdef int aside = <int>(robot.width / 2 + 0.1 * scale)
    cdef Pixel seen, left, right
    white[0] = Pixel(min(image.palette.luma + (image.palette.luma >> 1) + 1, 255), 0, 0)
    for level in range(1, 4):
        if not _pixel_up(image, view, robot, scale, 0.08 * level, pixel):
            return level > 1
        left = pixel_of(pair_at(image, max(pixel[0] - aside, 0), pixel[1]))
        right = pixel_of(pair_at(image, min(pixel[0] + aside, image.width - 1), pixel[1]))
        solid = 0
        for across in range(-2, 3):
            column = pixel[0] + across * step
            if inside(image, column, pixel[1]) and not has_colour(image, column, pixel[1], FIELD):
                seen = pixel_of(pair_at(image, column, pixel[1]))
                solid += _differ(seen, left) + _differ(seen, right)
                if seen.y > white.y and 4 * max(abs(seen.u), abs(seen.v)) < seen.y:
                    white[0] = seen
        if solid < 2:
            return False
    return True


cdef inline int _find_jersey(
    const Image *image, const View *view, const Robot *robot, double scale, Pixel white
) noexcept nogil:
    """A vote over the chest. The robot itself is white and grey, so those need nearly all of it."""
    cdef int votes[NO_JERSEY]
    cdef int pixel[2]
    cdef int level, across, column, colour, best = BLUE, total = 0, step = <int>(0.025 * scale + 0.5)
    for colour in range(NO_JERSEY):
        votes[colour] = 0
    for level in range(5):
        if _pixel_up(image, view, robot, scale, LOWEST_JERSEY + level * JERSEY_STEP, pixel):
            for across in range(-1, 2):
                column = min(max(pixel[0] + across * step, 0), image.width - 1)
                votes[_cloth_colour(pixel_of(pair_at(image, column, pixel[1])), white)] += 1
                total += 1
    for colour in range(NO_JERSEY):
        if colour != WHITE and colour != GRAY and votes[colour] > votes[best]:
            best = colour
    if votes[best] >= (6 if best == BLACK or best == GREEN else 3):
        return best
    if total < 15:
        return NO_JERSEY
    return WHITE if votes[WHITE] >= 12 else GRAY if votes[GRAY] >= 9 and votes[WHITE] else NO_JERSEY


cdef inline int _spread(
    const Grid *grid, const int *depths, const int *rows, int start, int way, int rise, int gap
) noexcept nogil:
    """The last scanline one way that ends less than `rise` rows above the start, with gaps up to `gap`."""
    cdef int last = start, at = start + way
    while 0 <= at < grid.columns and abs(at - last) <= gap + 1:
        if depths[at] > 0 and rows[at] >= rows[start] - min(rise, depths[start] * 2 // 3):
            last = at
        at += way
    return last


cdef inline int find_robots(
    const Image *image, const View *view, const Grid *grid, const int *rows, const Ball *ball,
    const Post *posts, int post_count, Robot *robots,
) noexcept nogil:
    """Nearest first."""
    cdef int depths[MAX_COLUMNS]  # rows under the edge; 0 once a scanline is accounted for
    cdef int at, index, start, first, last, lowest, rise, gap, count = 0, shallow = 1 + image.height // 100
    cdef double scale, near, narrowest
    cdef Robot *robot
    cdef Pixel white
    for at in range(grid.columns):
        depths[at] = rows[at] - grid.edge[at]
        if depths[at] <= shallow or rows[at] == image.height:
            depths[at] = 0
    if ball.score:
        first = <int>(ball.column - ball.radius) // COLUMN_STEP
        last = <int>(ball.column + ball.radius) // COLUMN_STEP
        for at in range(max(first, 0), min(last + 1, grid.columns)):
            if ball.row - ball.radius < rows[at] < ball.row + 1.5 * ball.radius:
                depths[at] = 0
    for index in range(post_count):
        first = <int>(posts[index].column - posts[index].width) // COLUMN_STEP
        last = <int>(posts[index].column + posts[index].width) // COLUMN_STEP
        for at in range(max(first, 0), min(last + 1, grid.columns)):
            if rows[at] < posts[index].row + posts[index].width:
                depths[at] = 0
    for index in range(MOST_NOTCHES):
        start, lowest = -1, 0
        for at in range(grid.columns):
            if depths[at] and rows[at] > lowest:
                start, lowest = at, rows[at]
        if start < 0 or count == MAX_ROBOTS:
            break
        scale = pixels_per_metre(grid, view, lowest)
        rise, gap = 2 + <int>(FOOT_LENGTH * scale), <int>(BETWEEN_FEET / COLUMN_STEP * scale)
        first = _spread(grid, depths, rows, start, -1, rise, gap)
        last = _spread(grid, depths, rows, start, 1, rise, gap)
        for at in range(first, last + 1):
            depths[at] = 0
        robot = &robots[count]
        robot.column, robot.row = COLUMN_STEP * (first + last) / 2.0, lowest - 0.5
        robot.width, robot.spot = COLUMN_STEP * (last - first + 1), Spot(0, 0, 0)
        narrowest = NARROWEST_ROBOT if view.known else NARROWEST_ROBOT / 2
        if first == last or not narrowest * scale < robot.width < WIDEST_ROBOT * scale:
            continue
        if view.known:
            near = nearness(view, robot.column, robot.row, 0)
            if near * MAX_RANGE < 1:
                continue
            if grid.edge[start] and nearness(view, robot.column, grid.edge[start], 0) * (1 / near + 0.3) > 1:
                continue  # on the carpet's very rim, where bags and boards lie
            robot.spot = at_depth(view, robot.column, robot.row, 1 / near)
        else:
            scale = min(max(scale, robot.width / 0.3), robot.width / 0.2)
        if _stands(image, view, robot, scale, &white):
            robot.jersey = _find_jersey(image, view, robot, scale, white)
            if (robot.jersey == WHITE or robot.jersey == NO_JERSEY) and (
                robot.width < 1.3 * view.sizes.post_width * scale + COLUMN_STEP
            ):
                continue  # as likely a post
            count += 1
            for at in range(max(first - gap, 0), min(last + gap + 1, grid.columns)):
                depths[at] = 0  # its arms
    return count


cdef inline int drop_arms(
    const View *view, const Grid *grid, const Robot *robots, int robot_count, Post *posts, int count
) noexcept nogil:
    """A white arm looks like a post further off. Keeps and counts the posts that are clear of robots."""
    cdef int index, other, apart, kept = 0
    cdef double reach
    for index in range(count):
        for other in range(robot_count):
            reach = ARM_SPAN / 2 * pixels_per_metre(grid, view, <int>robots[other].row)
            apart = abs(<int>(posts[index].column - robots[other].column))
            if apart < reach and posts[index].row < robots[other].row:
                break
        else:
            posts[kept] = posts[index]
            kept += 1
    return kept
