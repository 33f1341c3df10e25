"""An exact kd-tree over places with whole coordinates, for the nearest one within a reach.

Every cut halves an aligned power-of-two range of one axis. A path can use each bit of each axis only once, so no
order of edits makes the tree deep, and it is never rebuilt. Whole numbers make every CPU find the same place.
A leaf also keeps 16 bits of each coordinate, with which vector instructions rule out most places at once.
"""

from cpython.mem cimport PyMem_Calloc, PyMem_Free
from libc.stdint cimport int16_t, int64_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcmp, memmove, memset

cdef extern from *:
    int __builtin_clzll(uint64_t) nogil
    void __builtin_prefetch(const void*) nogil

cdef enum:
    MAX_AXES = 32
    LEAF_SIZE = 32
    BLOCK_SIZE = 128  # cuts that are allocated together, so that a search meets few pages of memory
    REACH = 1 << 26  # in coordinates; the squares of MAX_AXES of them fit 64 bits
    COARSE_SHIFT = 16
    COARSE_REACH = REACH >> COARSE_SHIFT

cdef struct Node:
    Node* halves[2]  # NULL in a leaf
    int64_t middle  # the first coordinate of the upper half
    int64_t width  # of each half
    int axis
    int count  # of a leaf's places. Their coarse coordinates, rows and owners follow it in memory.

cdef struct Tree:
    Node* root
    Node* blocks  # the first node of each links to the next block
    Node* spare_cuts  # each links to the next
    int axes
    int64_t periods[MAX_AXES]  # a full turn on an axis that wraps around, else 0

cdef struct Search:
    const int64_t* place
    uint64_t squares[MAX_AXES]  # on each axis, from the place to the node under way
    uint64_t best  # squared distance
    int64_t order
    void* owner


cdef inline int16_t* _coarse(const Node* leaf, int axis) noexcept:
    return <int16_t*>(leaf + 1) + axis * LEAF_SIZE


cdef inline int64_t* _row(const Tree* tree, const Node* leaf, int number) noexcept:
    """A place's coordinates, and after them its order: of equally near places, the highest wins."""
    return <int64_t*>_coarse(leaf, tree.axes) + number * (tree.axes + 2)


cdef inline void** _owner(const Tree* tree, const Node* leaf, int number) noexcept:
    return <void**>(_row(tree, leaf, number) + tree.axes + 1)


cdef inline Node* _allocate(size_t size) except NULL:
    cdef Node* node = <Node*>PyMem_Calloc(1, size)
    if node == NULL:
        raise MemoryError()
    return node


cdef inline Node* _new_leaf(const Tree* tree) except NULL:
    return _allocate(sizeof(Node) + LEAF_SIZE * (tree.axes * sizeof(int16_t) + (tree.axes + 2) * sizeof(int64_t)))


cdef inline void _spare(Tree* tree, Node* cut) noexcept:
    cut.halves[0], tree.spare_cuts = tree.spare_cuts, cut


cdef inline int _reserve_cut(Tree* tree) except -1:
    cdef Node* block
    cdef int number
    if tree.spare_cuts == NULL:
        block = _allocate(BLOCK_SIZE * sizeof(Node))
        block.halves[0], tree.blocks = tree.blocks, block
        for number in range(1, BLOCK_SIZE):
            _spare(tree, block + number)
    return 0


cdef inline void _free_leaves(Node* node) noexcept:
    if node.halves[0] == NULL:
        PyMem_Free(node)
    else:
        _free_leaves(node.halves[0])
        _free_leaves(node.halves[1])


cdef inline void free_tree(Tree* tree) noexcept:
    cdef Node* block
    if tree.root != NULL:
        _free_leaves(tree.root)
    while tree.blocks != NULL:
        block = tree.blocks
        tree.blocks = block.halves[0]
        PyMem_Free(block)


cdef inline void _set_row(const Tree* tree, Node* leaf, int number, const int64_t* row, void* owner) noexcept:
    cdef int axis
    for axis in range(tree.axes):
        _coarse(leaf, axis)[number] = <int16_t>(row[axis] >> COARSE_SHIFT)
    memmove(_row(tree, leaf, number), row, (tree.axes + 1) * sizeof(int64_t))
    _owner(tree, leaf, number)[0] = owner
    leaf.count += number == leaf.count


cdef inline int _find_row(const Tree* tree, const Node* leaf, const int64_t* place) noexcept:
    cdef int number = 0
    while number < leaf.count and memcmp(_row(tree, leaf, number), place, tree.axes * sizeof(int64_t)):
        number += 1
    return number


cdef inline int _cut_above(Tree* tree, Node** link, int axis, int64_t old, int64_t new) except -1:
    """Parts two coordinates at their highest differing bit. The side of `new` gets an empty leaf."""
    _reserve_cut(tree)
    cdef Node* leaf = _new_leaf(tree)
    cdef Node* cut = tree.spare_cuts
    tree.spare_cuts = cut.halves[0]
    cut.axis = axis
    cut.width = <int64_t>1 << (63 - __builtin_clzll(old ^ new))
    cut.middle = max(old, new) & -cut.width
    cut.halves[new < old] = link[0]
    cut.halves[new > old] = leaf
    link[0] = cut
    return 0


cdef inline int _divide(Tree* tree, Node** link) except -1:
    """Cuts a full leaf across its widest axis."""
    cdef Node* leaf = link[0]
    cdef int axis, number, widest = 0
    cdef int64_t low, high, lowest = 0, highest = 0
    cdef const int64_t* row
    for axis in range(tree.axes):
        low = high = _row(tree, leaf, 0)[axis]
        for number in range(1, LEAF_SIZE):
            low, high = min(low, _row(tree, leaf, number)[axis]), max(high, _row(tree, leaf, number)[axis])
        if high - low > highest - lowest:
            widest, lowest, highest = axis, low, high
    _cut_above(tree, link, widest, lowest, highest)
    cdef Node* half
    leaf.count = 0
    for number in range(LEAF_SIZE):
        row = _row(tree, leaf, number)
        half = link[0].halves[row[widest] >= link[0].middle]
        _set_row(tree, half, half.count, row, _owner(tree, leaf, number)[0])
    return 0


cdef inline int put(Tree* tree, const int64_t* row, void* owner) except -1:
    """Adds a place, or gives an equal one this order and owner. Coordinates are from 0 to 2**62."""
    cdef Node** link = &tree.root
    cdef Node* node
    cdef int number
    if tree.root == NULL:
        tree.root = _new_leaf(tree)
    while True:
        node = link[0]
        if node.halves[0] == NULL:
            number = _find_row(tree, node, row)
            if number < LEAF_SIZE:
                _set_row(tree, node, number, row, owner)
                return 0
            _divide(tree, link)
        elif (row[node.axis] ^ node.middle) >> 1 >= node.width:  # in neither half
            _cut_above(tree, link, node.axis, node.middle, row[node.axis])
        else:
            link = &node.halves[row[node.axis] >= node.middle]


cdef inline void take(Tree* tree, const int64_t* place) noexcept:
    """Removes a place that the tree holds."""
    cdef Node** above = NULL
    cdef Node** link = &tree.root
    while link[0].halves[0] != NULL:
        above, link = link, &link[0].halves[place[link[0].axis] >= link[0].middle]
    cdef Node* leaf = link[0]
    cdef Node* cut
    cdef int last = leaf.count - 1
    _set_row(tree, leaf, _find_row(tree, leaf, place), _row(tree, leaf, last), _owner(tree, leaf, last)[0])
    leaf.count = last
    if last == 0 and above != NULL:
        cut = above[0]
        above[0] = cut.halves[cut.halves[0] == leaf]
        _spare(tree, cut)
        PyMem_Free(leaf)


cdef inline int64_t _gap(int64_t value, int64_t low, int64_t high) noexcept:
    return max(low - value, value - high, 0)


cdef inline uint64_t _square(int64_t value, int64_t low, int64_t high, int64_t period) noexcept:
    """The squared distance to a range. All that are beyond the reach count as just beyond it."""
    cdef int64_t gap = _gap(value, low, high)
    if period:
        gap = min(gap, _gap(value - period, low, high), _gap(value + period, low, high))
    cdef uint32_t short_gap = <uint32_t>min(gap, <int64_t>REACH + 1)
    return <uint64_t>short_gap * short_gap


cdef inline int16_t _size(int16_t gap) noexcept:
    """At most the gap's size, and without overflow."""
    return gap ^ (gap >> 15)


cdef inline uint16_t _least_square(int16_t size) noexcept:
    """In units of 2**40. The 2 covers the bits that were cut off."""
    cdef int16_t gap = min(max(size, <int16_t>2), <int16_t>(COARSE_REACH + 64))
    cdef uint16_t scaled = <uint16_t>((gap - 2) << 4)
    return <uint16_t>((<uint32_t>scaled * scaled) >> 16)


cdef inline void _sieve(const Tree* tree, const Node* leaf, const int64_t* place, uint16_t* least) noexcept:
    """A lower bound on each squared distance. Coarse coordinates wrap around, which only shortens a gap.

    So does the overflow of a sum.
    """
    cdef int number, axis
    cdef int16_t value, period, gap, size
    cdef const int16_t* column
    cdef uint16_t sums[LEAF_SIZE]
    memset(sums, 0, sizeof(sums))
    for axis in range(tree.axes):
        column, value = _coarse(leaf, axis), <int16_t>(place[axis] >> COARSE_SHIFT)
        period = <int16_t>(tree.periods[axis] >> COARSE_SHIFT)
        if period:
            for number in range(LEAF_SIZE):
                gap = <int16_t>(column[number] - value)
                size = min(_size(gap), _size(<int16_t>(gap - period)), _size(<int16_t>(gap + period)))
                sums[number] += _least_square(size)
        else:
            for number in range(LEAF_SIZE):
                sums[number] += _least_square(_size(<int16_t>(column[number] - value)))
    memmove(least, sums, sizeof(sums))


cdef inline void _search_leaf(const Tree* tree, const Node* leaf, Search* search) noexcept:
    cdef int number, axis
    cdef uint64_t distance
    cdef const int64_t* row
    cdef uint16_t least[LEAF_SIZE]
    cdef uint16_t lowest
    _sieve(tree, leaf, search.place, least)
    for number in range(leaf.count, LEAF_SIZE):
        least[number] = 0x7FFF
    while True:  # the most promising first
        lowest = 0xFFFF
        for number in range(LEAF_SIZE):
            lowest = min(lowest, least[number])
        if lowest > search.best >> 40:
            return
        number = 0
        while least[number] != lowest:
            number += 1
        least[number], row, distance = 0x7FFF, _row(tree, leaf, number), 0
        for axis in range(tree.axes):
            distance += _square(search.place[axis], row[axis], row[axis], tree.periods[axis])
        if distance <= search.best and (distance < search.best or row[tree.axes] >= search.order):
            search.best, search.order, search.owner = distance, row[tree.axes], _owner(tree, leaf, number)[0]


cdef inline void _search(const Tree* tree, const Node* node, Search* search, uint64_t least) noexcept:
    if node.halves[0] == NULL:
        _search_leaf(tree, node, search)
        return
    cdef int axis = node.axis, turn
    cdef int64_t value = search.place[axis], low
    cdef int side = value >= node.middle
    cdef uint64_t before = search.squares[axis], square
    for turn in range(min(tree.axes + 1, 8)):  # should the near half be a leaf, its coarse coordinates
        __builtin_prefetch(<const char*>node.halves[side] + 64 * turn)
    __builtin_prefetch(node.halves[1 - side])
    for turn in range(2):
        low = node.middle if side else node.middle - node.width
        square = _square(value, low, low + node.width - 1, tree.periods[axis])
        if least - before + square <= search.best:
            search.squares[axis] = square
            _search(tree, node.halves[side], search, least - before + square)
        side = 1 - side
    search.squares[axis] = before


cdef inline void* nearest(const Tree* tree, const int64_t* place, uint64_t* squared_distance) noexcept:
    """The owner of the nearest place that is at most REACH away, or NULL."""
    cdef Search search
    cdef int axis
    search.place, search.best, search.order, search.owner = place, <uint64_t>REACH * REACH, 0, NULL
    for axis in range(tree.axes):
        search.squares[axis] = 0
    if tree.root != NULL:
        _search(tree, tree.root, &search, 0)
    squared_distance[0] = search.best
    return search.owner
