"""The patches of colour that a search has examined in a frame, so that it examines none twice."""


cdef enum:
    MAX_PATCHES = 32  # of one colour that are examined in a frame, nearest first


cdef struct Box:
    int left, top, right, bottom  # inclusive


cdef struct Patches:
    int count
    Box boxes[MAX_PATCHES]


cdef inline int covered_until(const Patches *patches, int column, int row) noexcept nogil:
    """The right edge of an examined patch that holds the pixel, or -1."""
    cdef const Box *box
    cdef int index
    for index in range(patches.count):
        box = &patches.boxes[index]
        if box.left <= column <= box.right and box.top <= row <= box.bottom:
            return box.right
    return -1
