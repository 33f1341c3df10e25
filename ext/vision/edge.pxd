"""The carpet's far edge, as it would run if nothing stood on the field: the hull of free space."""

from vision.grid cimport MAX_COLUMNS, Grid


cdef inline int _middle(int a, int b, int c) noexcept nogil:
    return max(min(a, b), min(max(a, b), c))


cdef inline void find_edge(Grid *grid, const int *rows) noexcept nogil:
    """A scanline that runs on alone, up a greenish post or wall, does not lift the edge."""
    cdef int corners[MAX_COLUMNS]
    cdef int *edge = grid.edge
    cdef int at, row, first, last, slope, count = 0, end = grid.columns - 1
    for at in range(end + 1):
        row = edge[at] = max(rows[at], _middle(rows[max(at - 2, 0)], rows[at], rows[min(at + 2, end)]))
        while count >= 2:
            first, last = corners[count - 2], corners[count - 1]
            if (edge[last] - edge[first]) * (at - first) < (row - edge[first]) * (last - first):
                break
            count -= 1
        corners[count] = at
        count += 1
    for count in range(count - 1, 0, -1):
        first, last = corners[count - 1], corners[count]
        slope = 256 * (edge[last] - edge[first]) // (last - first)
        for at in range(first + 1, last):
            edge[at] = edge[first] + (slope * (at - first) + 128 >> 8)
