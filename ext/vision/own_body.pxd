"""Keeps the robot's own feet and shoulders out of the grid. Four spheres hold a NAO's or a DARwIn-OP's."""

from libc.math cimport sqrt
from libc.stdint cimport uint64_t

from vision.grid cimport UNKNOWN, Grid, marked, row_of
from vision.image cimport Image
from vision.pixels cimport COLUMN_STEP, count_bits
from vision.projection cimport View

cdef extern from *:  # m
    const double FOOT_AHEAD "0.05", FOOT_ASIDE "0.055", FOOT_RADIUS "0.085"
    const double SHOULDER_ASIDE "0.105", SHOULDER_DROP "0.04", SHOULDER_RADIUS "0.055"  # from the neck
    const double LENS_AHEAD "0.05", LENS_ABOVE "0.035"  # of the neck


cdef struct Sphere:
    double ahead, left, up  # of the lens
    double tangent, square  # the squared length of a tangent from the lens; the same without `left`


cdef inline uint64_t _between(int first, int last, int word) noexcept nogil:
    first, last = max(first - 64 * word, 0), min(last - 64 * word, 63)
    return ~<uint64_t>0 << first & ~<uint64_t>0 >> (63 - last) if first <= last else 0


cdef inline (int, int) _cut_sphere(const Grid *grid, const View *view, const Sphere *sphere, int row) noexcept nogil:
    """The first and the last scanline on which a row shows it."""
    # The rays (1, a, rise) that meet the sphere lie between the roots of a quadratic in a.
    cdef double rise = (view.centre_y - row) / view.focal_y, along = sphere.ahead + sphere.up * rise
    cdef double left = sphere.left, square = sphere.square, last_column = grid.columns
    cdef double root = left * left * along * along + square * (along * along - sphere.tangent * (1 + rise * rise))
    if not (root > 0 and along > 0):
        return 0, -1
    cdef double middle = (view.centre_x - view.focal_x * left * along / square) / COLUMN_STEP
    cdef double half = view.focal_x * sqrt(root) / (square * COLUMN_STEP)
    return <int>min(max(middle - half, 0.0), last_column), <int>min(max(middle + half + 2, 0.0), last_column) - 1


cdef inline void _hide_sphere(
    Grid *grid, const Image *image, const View *view, double x, double y, double z, double radius, bint high
) noexcept nogil:
    """Limbs move and bodies differ, so a sphere in which mostly carpet shows is left alone."""
    x, y, z = x - view.x, y - view.y, z - view.height
    cdef double ahead = view.forward[0] * x + view.forward[1] * y + view.forward[2] * z
    cdef double left = view.left[0] * x + view.left[1] * y + view.left[2] * z
    cdef double up = view.up[0] * x + view.up[1] * y + view.up[2] * z
    cdef double tangent = x * x + y * y + z * z - radius * radius  # its length, squared
    cdef double slope = (view.centre_y + 1) / view.focal_y
    if tangent <= 0 or -up - slope * ahead > radius * sqrt(1 + slope * slope) or ahead < -radius:
        return
    cdef Sphere sphere = Sphere(ahead, left, up, tangent, max(tangent - left * left, 1e-3 * tangent))
    cdef int level, word, first, last, inside = 0, solid = 0
    cdef uint64_t bits
    for level in range(0, grid.levels, 4):
        first, last = _cut_sphere(grid, view, &sphere, row_of(grid, image, level))
        for word in range(grid.words if first <= last else 0):
            bits = _between(first, last, word)
            inside, solid = inside + count_bits(bits), solid + count_bits(bits & ~grid.field[level][word])
    if (3 if high else 4) * solid <= inside:
        return
    for level in range(grid.levels):
        first, last = _cut_sphere(grid, view, &sphere, row_of(grid, image, level))
        for word in range(grid.words):
            bits = _between(first, last, word)
            grid.field[level][word] |= bits
            grid.white[level][word] &= ~bits
            if bits and not high:
                grid.feet_levels = max(grid.feet_levels, level + 1)
            if high:
                grid.shoulder[level][word] = bits | (grid.shoulder[level][word] if grid.shows_shoulder else 0)
    grid.shows_shoulder |= high


cdef inline void hide_own_body(Grid *grid, const Image *image, const View *view) noexcept nogil:
    """Scanlines then pass over the body as if it were carpet."""
    cdef int side
    if not view.known or view.x * view.x + view.y * view.y > 0.15 ** 2 or view.height < 0.2:
        return  # the robot is not upright
    cdef double x = view.x - LENS_AHEAD * view.forward[0] - LENS_ABOVE * view.up[0]
    cdef double y = view.y - LENS_AHEAD * view.forward[1] - LENS_ABOVE * view.up[1]
    cdef double z = view.height - LENS_AHEAD * view.forward[2] - LENS_ABOVE * view.up[2] - SHOULDER_DROP
    for side in range(-1, 2, 2):
        _hide_sphere(grid, image, view, FOOT_AHEAD, side * FOOT_ASIDE, 0, FOOT_RADIUS, False)
        _hide_sphere(grid, image, view, x, y + side * SHOULDER_ASIDE, z, SHOULDER_RADIUS, True)


cdef inline void doubt_behind_shoulder(Grid *grid) noexcept nogil:
    """A scanline that ends at the shoulder's rim says nothing: the obstacle's foot is hidden."""
    cdef int scanline, level
    for scanline in range(grid.columns if grid.shows_shoulder else 0):
        level = grid.starts[scanline]
        if level and marked(grid.shoulder[level - 1], scanline):
            grid.kinds[scanline] = UNKNOWN
