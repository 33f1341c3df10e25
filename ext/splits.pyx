"""Finds the best way to split a node of a decision tree on each feature, and splits it.

The samples are sorted once by each feature. A node is a span of those orders, and splitting keeps each sorted.
"""

from collections import deque
from itertools import accumulate, pairwise

from cpython.mem cimport PyMem_Calloc, PyMem_Free
from libc.math cimport INFINITY, M_PI, fmod, isinf, isnan, log2, rint
from libc.stdlib cimport qsort
from libc.string cimport memcpy, memset

cdef enum:
    MOST_ARC_EDGES = 96  # tried in pairs; of more, an even selection is tried, and later splits refine it

cdef enum Kind:
    CONTINUOUS, ANGLE, CATEGORY

cdef struct Item:
    double value  # NaN if it is missing
    int row, label

cdef struct Cut:  # places are in one feature's order
    Kind kind
    int known  # the missing values begin here
    int low, high  # the first branch of a split by a number
    bint by_value  # or else only by whether it is missing
    double gain, ratio, margin, widest_gap


cdef inline double in_billionths(double value) noexcept:
    """Gains that agree this far are a tie, however a CPU rounds its logarithms."""
    return rint(value * 1e9)


cdef inline double gap_round_the_circle(double before, double after) noexcept:
    cdef double gap = fmod(after - before, 2 * M_PI)
    return gap + 2 * M_PI if gap < 0 else gap


cdef int by_value(const void *first, const void *second) noexcept nogil:
    cdef const Item *a = <const Item *>first
    cdef const Item *b = <const Item *>second
    cdef int missing = (a.value != a.value) - (b.value != b.value)
    return missing or (a.value > b.value) - (a.value < b.value) or a.row - b.row


cdef bint one_class(const Item *items, int start, int stop, int label) noexcept:
    cdef int place
    for place in range(start, stop):
        if items[place].label != label:
            return False
    return True


cdef void *zeros(size_t count, size_t size) except NULL:
    cdef void *memory = PyMem_Calloc(count + 1, size)
    if not memory:
        raise MemoryError
    return memory


cdef class Splitter:
    """For one tree. `labels` number the samples' classes, with 0 for keeping the state.

    Each column has a feature's kind, its spread, and its value in each sample. Categories are numbered.
    """

    cdef int size, classes, features, start, stop
    cdef Item *items  # each feature's order, and a last one in which nothing is known
    cdef Item *spare
    cdef Cut *cuts
    cdef int *branches  # by row
    cdef int *places
    cdef int *counts  # rows of class counts: the known samples', one to work in, and one for each edge
    cdef double *n_log_n
    cdef list spreads
    cdef object waiting  # the spans of the nodes that are not split yet

    def __cinit__(self, list labels not None, list columns not None):
        if not 0 < len(labels) * (len(columns) + 1) < 2**30 or not 0 <= min(labels) <= max(labels) <= len(labels):
            raise ValueError("a tree needs some samples, with classes that are numbered from 0")
        self.size, self.classes, self.features = len(labels), max(labels) + 1, len(columns)
        self.items = <Item *>zeros(self.size * (self.features + 1), sizeof(Item))
        self.spare = <Item *>zeros(self.size, sizeof(Item))
        self.cuts = <Cut *>zeros(self.features, sizeof(Cut))
        self.branches = <int *>zeros(self.size, sizeof(int))
        self.places = <int *>zeros(self.size + 3, sizeof(int))
        self.counts = <int *>zeros(<size_t>self.classes * (MOST_ARC_EDGES + 2), sizeof(int))
        self.n_log_n = <double *>zeros(self.size, sizeof(double))
        self.spreads = [spread for _, spread, _ in columns]
        self.waiting = deque([(0, self.size)])
        cdef Item *plain = self.order(self.features)
        cdef Item *items
        cdef int row, feature
        for row in range(self.size):
            plain[row] = Item(0, row, labels[row])
            self.n_log_n[row + 1] = (row + 1) * log2(row + 1)
        for feature, (kind, _, values) in enumerate(columns):
            if len(values) != self.size:
                raise ValueError("a column needs a value for each sample")
            self.cuts[feature].kind = <Kind><int>("continuous", "angle", "category").index(kind)
            items = self.order(feature)
            for row in range(self.size):
                items[row] = Item(values[row], row, plain[row].label)
                if isinf(items[row].value):
                    raise ValueError("a value must be finite, or NaN")
            qsort(items, self.size, sizeof(Item), by_value)

    def __dealloc__(self):
        PyMem_Free(self.items)
        PyMem_Free(self.spare)
        PyMem_Free(self.cuts)
        PyMem_Free(self.branches)
        PyMem_Free(self.places)
        PyMem_Free(self.counts)
        PyMem_Free(self.n_log_n)

    cdef inline Item *order(self, int feature) noexcept:
        return self.items + feature * self.size

    cdef inline int *row_of_counts(self, int number) noexcept:
        return self.counts + <size_t>number * self.classes

    cdef int *clear(self, int *counts) noexcept:
        return <int *>memset(counts, 0, self.classes * sizeof(int))

    cdef int *count(self, int *counts, const Item *items, int start, int stop) noexcept:
        cdef int place
        for place in range(start, stop):
            counts[items[place].label] += 1
        return counts

    cdef double disorder(self, const int *counts) noexcept:
        """The entropy of class counts, times their total."""
        cdef double parts = 0
        cdef int label, total = 0
        for label in range(self.classes):
            parts += self.n_log_n[counts[label]]
            total += counts[label]
        return self.n_log_n[total] - parts

    cdef double disorder_of(self, const Item *items, int start, int stop) noexcept:
        return self.disorder(self.count(self.clear(self.row_of_counts(1)), items, start, stop))

    cdef inline double disorder_left(self, const int *before, const int *upto, int inside, int total) noexcept:
        """In and outside the span of `inside` known samples between two rows of running counts."""
        cdef double within = 0, outside = 0
        cdef int label, count
        for label in range(self.classes):
            count = upto[label] - before[label]
            within += self.n_log_n[count]
            outside += self.n_log_n[self.counts[label] - count]
        return in_billionths((self.n_log_n[inside] - within) + (self.n_log_n[total - inside] - outside))

    cdef inline int before(self, int place, int known) noexcept:
        """Round the circle, the last value comes before the first."""
        return (place if place > self.start else known) - 1

    cdef int end_of_equals(self, const Item *items, int place, int known) noexcept:
        cdef double value = items[place].value
        while place < known and items[place].value == value:
            place += 1
        return place

    cdef void find_threshold(self, const Item *items, Cut *cut) noexcept:
        cdef int *none = self.clear(self.row_of_counts(1))
        cdef int *below = self.clear(self.row_of_counts(2))
        cdef double least = INFINITY, left, gap
        cdef int place
        cut.low = self.start
        for place in range(self.start + 1, cut.known):
            below[items[place - 1].label] += 1
            gap = items[place].value - items[place - 1].value
            if gap > 0:
                left = self.disorder_left(none, below, place - self.start, cut.known - self.start)
                if left < least or (left == least and gap > cut.margin):
                    least, cut.margin, cut.high = left, gap, place

    cdef int find_edges(self, const Item *items, Cut *cut) noexcept:
        """Fills `places` with where an arc may begin or end: not between two values of just one class."""
        cdef int count = 0, place = self.start, stop, first = cut.known - 1, each, label
        while items[first - 1].value == items[cut.known - 1].value:
            first -= 1
        cdef int last = cut.known - 1
        cut.widest_gap = 0
        while place < cut.known:
            stop = self.end_of_equals(items, place, cut.known)
            cut.widest_gap = max(cut.widest_gap, gap_round_the_circle(items[last].value, items[place].value))
            label = items[place].label
            if not (one_class(items, first, last + 1, label) and one_class(items, place, stop, label)):
                self.places[count] = place
                count += 1
            first, last, place = place, stop - 1, stop
        if count < 2:
            self.places[0], self.places[1] = self.start, self.end_of_equals(items, self.start, cut.known)
            return 2
        cdef int step = (count + MOST_ARC_EDGES - 1) // MOST_ARC_EDGES
        count = (count + step - 1) // step
        for each in range(count):
            self.places[each] = self.places[each * step]
        return count

    cdef void find_arc(self, const Item *items, Cut *cut) noexcept:
        cdef int count = self.find_edges(items, cut), first, end, place, counted = self.start
        cdef int *running = self.clear(self.row_of_counts(1))
        cdef double[MOST_ARC_EDGES] gaps
        cdef double least = INFINITY, left, gap
        for first in range(count):
            place = self.places[first]
            self.count(running, items, counted, place)
            memcpy(self.row_of_counts(2 + first), running, self.classes * sizeof(int))
            gaps[first] = gap_round_the_circle(items[self.before(place, cut.known)].value, items[place].value)
            counted = place
        for first in range(count):
            for end in range(first + 1, count):
                left = self.disorder_left(
                    self.row_of_counts(2 + first),
                    self.row_of_counts(2 + end),
                    self.places[end] - self.places[first],
                    cut.known - self.start,
                )
                gap = min(gaps[first], gaps[end])
                if left < least or (left == least and gap > cut.margin):
                    least, cut.margin, cut.low, cut.high = left, gap, self.places[first], self.places[end]

    cdef void rate(self, const Item *items, Cut *cut, double whole, double left, double sizes) noexcept:
        """`left` and `sizes` are the sums of disorder and of n log n over the branches for known values."""
        cdef double saved = whole - (left + self.disorder_of(items, cut.known, self.stop))
        sizes += self.n_log_n[self.stop - cut.known]
        cut.gain = in_billionths(saved / (self.stop - self.start)) / 1e9
        cut.ratio = in_billionths(saved / (self.n_log_n[self.stop - self.start] - sizes)) / 1e9

    cdef bint try_feature(self, int feature, double whole) except -1:
        """Fills its cut, and returns whether that has two branches or more."""
        cdef const Item *items = self.order(feature)
        cdef Cut *cut = &self.cuts[feature]
        cdef int place = self.start, stop
        cdef double left = 0, sizes = 0
        cut.known, cut.by_value, cut.margin = self.stop, False, 1
        while cut.known > self.start and isnan(items[cut.known - 1].value):
            cut.known -= 1
        if cut.known == self.start:
            return False
        cdef bint varies = items[self.start].value != items[cut.known - 1].value, lacks = cut.known < self.stop
        if not varies and not lacks:
            return False
        while place < cut.known:
            stop = self.end_of_equals(items, place, cut.known) if cut.kind == CATEGORY else cut.known
            left += self.disorder_of(items, place, stop)
            sizes += self.n_log_n[stop - place]
            place = stop
        if lacks or cut.kind == CATEGORY:
            self.rate(items, cut, whole, left, sizes)
        if cut.kind == CATEGORY or not varies:
            return True

        cdef Cut number = cut[0]
        number.by_value = True
        self.count(self.clear(self.counts), items, self.start, cut.known)
        if cut.kind == ANGLE:
            self.find_arc(items, &number)
        else:
            self.find_threshold(items, &number)
        number.margin /= <double>self.spreads[feature]
        self.count(self.count(self.clear(self.counts), items, self.start, number.low), items, number.high, cut.known)
        left = self.disorder_of(items, number.low, number.high) + self.disorder(self.counts)
        stop = number.high - number.low
        self.rate(items, &number, whole, left, self.n_log_n[stop] + self.n_log_n[cut.known - self.start - stop])
        if not lacks or number.gain > cut.gain:
            cut[0] = number
        return True

    def rows(self):
        """The samples of the node that `split` took last, oldest first, if that stays a leaf."""
        return [self.order(self.features)[place].row for place in range(self.start, self.stop)]

    def split(self, choose):
        """Splits the next node, breadth first. None if its samples are of one class or cannot be told apart.

        `choose` gets (gain, gain ratio, margin, feature) for each feature that can split it, and returns a
        feature. The margin is how far apart it finds the two sides, as a share of the feature's spread.

        Returns the feature, the size of each branch with the missing values last, and the test: a category's
        value for each branch; or None if it only asks whether a number is missing; or else the widest gap of
        an angle, and each edge as (value before, value after, whether either has a transition: before, after).
        """
        self.start, self.stop = self.waiting.popleft()
        cdef const Item *plain = self.order(self.features)
        if one_class(plain, self.start, self.stop, plain[self.start].label):
            return None
        cdef double whole = self.disorder_of(plain, self.start, self.stop)
        cdef int feature
        options = {
            feature: (self.cuts[feature].gain, self.cuts[feature].ratio, self.cuts[feature].margin, feature)
            for feature in range(self.features)
            if self.try_feature(feature, whole)
        }
        if not options:
            return None
        feature = options[choose(list(options.values()))][3]
        test = self.test(self.order(feature), &self.cuts[feature])
        sizes = self.divide(self.order(feature), &self.cuts[feature])
        self.waiting.extend([span for span in pairwise(accumulate(sizes, initial=self.start)) if span[0] < span[1]])
        return feature, sizes, test

    cdef test(self, const Item *items, const Cut *cut):
        if cut.kind == CATEGORY:
            return [
                int(items[place].value)
                for place in range(self.start, cut.known)
                if place == self.start or items[place].value != items[place - 1].value
            ]
        if not cut.by_value:
            return None
        edges = [self.edge(items, cut.low, cut.known)] if cut.kind == ANGLE else []
        return cut.widest_gap, [*edges, self.edge(items, cut.high, cut.known)]

    cdef tuple edge(self, const Item *items, int place, int known):
        cdef int last = self.before(place, known), first = last
        while first > self.start and items[first - 1].value == items[last].value:
            first -= 1
        return (
            items[first].value,
            items[place].value,
            not one_class(items, first, last + 1, 0),
            not one_class(items, place, self.end_of_equals(items, place, known), 0),
        )

    cdef list divide(self, const Item *chosen, const Cut *cut):
        cdef int place, branch = 0, feature
        for place in range(self.start, cut.known):
            if cut.by_value:
                branch = not cut.low <= place < cut.high
            elif cut.kind == CATEGORY and place > self.start:
                branch += chosen[place].value != chosen[place - 1].value
            self.branches[chosen[place].row] = branch
        cdef int missing = 2 if cut.by_value else branch + 1
        for place in range(cut.known, self.stop):
            self.branches[chosen[place].row] = missing
        memset(self.places, 0, (missing + 1) * sizeof(int))
        for place in range(self.start, self.stop):
            self.places[self.branches[chosen[place].row]] += 1
        sizes = [self.places[branch] for branch in range(missing + 1)]
        cdef Item *items
        for feature in range(self.features + 1):
            items, place = self.order(feature), 0
            for branch in range(missing + 1):
                self.places[branch] = place
                place += <int>sizes[branch]
            for place in range(self.start, self.stop):
                branch = self.branches[items[place].row]
                self.spare[self.places[branch]] = items[place]
                self.places[branch] += 1
            memcpy(items + self.start, self.spare, (self.stop - self.start) * sizeof(Item))
        return sizes
