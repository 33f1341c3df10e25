"""Decisions, and the lookup of corrections over named features.

A lookup takes less time than one Python call, so all that a decision does around it is here too.
"""

from bisect import bisect_left, insort
from collections import Counter, deque
from collections.abc import Mapping
from operator import attrgetter, index
from reprlib import repr as short_repr

cimport cython
from cpython.dict cimport PyDict_GetItemWithError, PyDict_SetItem
from cpython.object cimport PyObject
from cpython.ref cimport Py_INCREF
from cpython.tuple cimport PyTuple_New, PyTuple_SET_ITEM
from libc.math cimport M_PI, fabs, isnan, llrint, remainder, sqrt
from libc.stdint cimport int64_t, uint64_t

from decisions.feature_tree cimport MAX_AXES, REACH, Tree, free_tree, nearest, put, take

MAX_FEATURES = MAX_AXES
cdef double MAX_REACHES = 1e10  # from zero; a coordinate then takes 60 bits
cdef double MAX_NUMBER = 1e12
cdef int MAX_CATEGORY_LENGTH = 64
# The coordinates of a missing value and of a category that no correction has are out of reach of all others.
cdef int64_t MISSING = 0, UNKNOWN = 2 * REACH, ZERO = <int64_t>1 << 61
cdef int64_t CATEGORY_GAP = (<int64_t>1 << 36) + 2 * REACH  # wide, so that the tree parts categories first

cdef object _id_of = attrgetter("id")


@cython.final
@cython.no_gc
@cython.freelist(8)
cdef class Decision:
    """One choice and who made it. Act on `choice` once it is `settled`."""

    cdef public object tick, point, proposal, choice, source, correction, similarity, fan, way
    cdef tuple _names, _values
    cdef object _clock  # None unless it waits
    cdef double _settles_at

    @property
    def features(self):
        return None if self._names is None else dict(zip(self._names, self._values))

    @property
    def seconds_left(self):
        return 0.0 if self._clock is None else max(0.0, self._settles_at - <double>self._clock.now())

    @property
    def settled(self):
        return not self.seconds_left

    def settle(self):
        self._clock = None

    def overrule(self, choice):
        self.choice, self.source, self.correction, self.similarity = choice, "coach", None, None
        self.settle()

    def report(self):
        report = {"tick": self.tick, "point": self.point}
        if self.fan is None:
            report["features"] = self.features
        else:
            report["slots"], report["goal_slot"] = self.fan.slots, self.fan.goal_slot
            if self.way is not None:
                report["way"] = self.way
        report["proposal"], report["choice"], report["source"] = self.proposal, self.choice, self.source
        report["correction"], report["similarity"] = self.correction, self.similarity
        report["seconds_left"] = self.seconds_left
        return report


cdef class DecisionLog:
    """A robot's recent decisions, and how long a new one waits for the coach."""

    cdef public object tick
    cdef public double wait, attended_until
    cdef readonly object clock, recent, fired
    cdef object _append

    def __init__(self, clock, kept):
        self.tick, self.clock, self.recent, self.fired = 0, clock, deque(maxlen=kept), Counter()
        self._append = self.recent.append

    cdef Decision _announce(self, point, proposal):
        cdef Decision decision = Decision.__new__(Decision)
        cdef double now
        decision.tick, decision.point, decision.source = self.tick, point, "controller"
        decision.proposal = decision.choice = proposal
        if self.wait > 0:
            now = self.clock.now()
            if now < self.attended_until:
                decision._clock, decision._settles_at = self.clock, now + self.wait
        self._append(decision)
        return decision

    cdef int _follow(self, Decision decision, correction, similarity, choice) except -1:
        decision.source, decision.choice = "correction", choice
        decision.correction, decision.similarity = correction, similarity
        cdef PyObject* count = PyDict_GetItemWithError(self.fired, correction)
        return PyDict_SetItem(self.fired, correction, 1 if count == NULL else <object>count + 1)

    def announce(self, point, fan, way, proposal, match):
        decision = self._announce(point, proposal)
        decision.fan, decision.way = fan, way
        if match is not None:
            correction, similarity, choice = match
            self._follow(decision, correction, similarity, choice)
        return decision


@cython.final
@cython.no_gc
cdef class Entry:
    """A correction, prepared for one FeatureIndex."""

    cdef readonly object id, choice
    cdef bytes row  # its coordinates, and its id as its order


cdef class FeatureIndex:
    """Finds the nearest correction over named features, exactly, and decides by it."""

    cdef Tree _tree
    cdef double _scales[MAX_AXES]  # coordinates for each unit of a feature; 0 for a category
    cdef double _limits[MAX_AXES]
    cdef tuple _names, _choices
    cdef dict _categories  # the coordinate of each
    cdef dict _equals  # by place: its entries, oldest first. The tree borrows the last.
    cdef DecisionLog _log
    cdef object _point, _error

    def __cinit__(self):
        self._names, self._choices, self._categories, self._equals = (), (), {}, {}

    def __init__(self, DecisionLog log not None, point, choices, features, error):
        if self._log is not None or not 0 < len(features) <= MAX_AXES:
            raise error(f"'{point}' must have 1 to {MAX_AXES} features, not {len(features)}")
        cdef int axis
        for axis, (kind, reach) in enumerate(features.values()):
            if kind != "category" and not 1e-6 <= reach <= 1e6:
                raise error(f"a reach must be from 1e-06 to 1e+06, not {reach}")
            self._scales[axis] = 0 if kind == "category" else <int>REACH / reach
            self._limits[axis] = min(MAX_REACHES * reach, MAX_NUMBER)
            self._tree.periods[axis] = llrint(2 * M_PI * self._scales[axis]) if kind == "angle" else 0
        self._log, self._point, self._choices, self._error = log, point, tuple(choices), error
        self._names, self._tree.axes = tuple(features), len(features)

    def __dealloc__(self):
        free_tree(&self._tree)

    cdef object _refusal(self, int axis, expected, value):
        return self._error(f"'{self._names[axis]}' of '{self._point}' must be {expected}, not {short_repr(value)}")

    cdef object _misnamed(self, dict given):
        lacking = [f"'{name}' is not given" for name in self._names if name not in given]
        extra = [f"{short_repr(name)} is not one of them" for name in given if name not in self._names]
        names = ", ".join([f"'{name}'" for name in self._names])
        return self._error(f"'{self._point}' has the features {names}, but {' and '.join(lacking + extra)}")

    cdef object _read_number(self, int axis, value, int64_t* place):
        cdef double number
        if type(value) is not float:
            if isinstance(value, (bool, str)) or not hasattr(value, "__float__"):
                raise self._refusal(axis, "a number or None", value)
            try:
                value = float(value)
            except (TypeError, ValueError, OverflowError):
                raise self._refusal(axis, "a number or None", value) from None
        number = value
        if isnan(number):
            return None
        if not fabs(number) <= self._limits[axis]:
            raise self._refusal(axis, f"within {self._limits[axis]:g} of zero, or None", value)
        if self._tree.periods[axis] and fabs(number) > M_PI:
            number = remainder(number, 2 * M_PI)
        place[axis] = ZERO + llrint(number * self._scales[axis])
        return value

    cdef object _read_category(self, int axis, value, int64_t* place, bint adding):
        cdef PyObject* known
        if type(value) is not str and type(value) is not bool and type(value) is not int:
            value = value.item() if hasattr(value, "item") else getattr(value, "value", value)  # numpy, Enum
            if type(value) not in (str, bool, int):
                raise self._refusal(axis, "text, a whole number, a bool or None", value)
        known = PyDict_GetItemWithError(self._categories, value)
        if known != NULL:
            place[axis] = <object>known
            return value
        if type(value) is not str:
            if abs(value) > 2**31:
                raise self._refusal(axis, "a whole number of 32 bits", value)
        elif not 0 < len(value) <= MAX_CATEGORY_LENGTH or not value.isprintable():
            raise self._refusal(axis, f"1 to {MAX_CATEGORY_LENGTH} printable characters", value)
        place[axis] = UNKNOWN
        if adding:
            place[axis] = ZERO + <int64_t>len(self._categories) * CATEGORY_GAP
            self._categories[value] = place[axis]
        return value

    cdef tuple _read(self, features, int64_t* place, bint adding):
        """Fills in the coordinates, and returns the values as plain data."""
        if self._log is None:
            raise TypeError("this FeatureIndex was not initialised")
        if type(features) is not dict:
            if not isinstance(features, Mapping):
                raise self._error(f"'{self._point}' decides on a dict of features, not {short_repr(features)}")
            features = dict(features)
        cdef dict given = <dict>features
        cdef tuple values = PyTuple_New(self._tree.axes)
        cdef PyObject* found
        cdef int axis
        for axis in range(self._tree.axes):
            found = PyDict_GetItemWithError(given, self._names[axis])
            if found == NULL or len(given) != self._tree.axes:
                raise self._misnamed(given)
            value, place[axis] = <object>found, MISSING
            if value is None:
                pass
            elif self._scales[axis]:
                value = self._read_number(axis, value, place)
            else:
                value = self._read_category(axis, value, place, adding)
            Py_INCREF(value)
            PyTuple_SET_ITEM(values, axis, value)
        return values

    cdef Entry _nearest(self, const int64_t* place, double* similarity):
        cdef uint64_t squared
        cdef void* owner = nearest(&self._tree, place, &squared)
        if owner == NULL:
            return None
        similarity[0] = 1 - sqrt(<double><int64_t>squared) / <double>REACH
        return <Entry>owner

    cdef bytes _place_of(self, Entry entry):
        if entry.row is None or <size_t>len(entry.row) != (self._tree.axes + 1) * sizeof(int64_t):
            raise ValueError("this entry is for another index")
        return entry.row[: self._tree.axes * sizeof(int64_t)]

    cdef int _put(self, Entry entry) except -1:
        return put(&self._tree, <const int64_t*><const char*>entry.row, <void*>entry)

    def check(self, features):
        cdef int64_t place[MAX_AXES]
        self._read(features, place, False)

    def entry(self, correction_id, features, choice):
        cdef int64_t row[MAX_AXES + 1]
        cdef Entry entry = Entry.__new__(Entry)
        self._read(features, row, True)
        entry.id, entry.choice = index(correction_id), choice
        if not 0 <= entry.id < 2**63:
            raise ValueError(f"an id must be from 0 to 2**63 - 1, not {correction_id}")
        row[self._tree.axes] = entry.id
        entry.row = (<char*>row)[: (self._tree.axes + 1) * sizeof(int64_t)]
        return entry

    def add(self, Entry entry not None):
        place = self._place_of(entry)
        cdef list equals = self._equals.get(place)
        if equals is None:
            self._put(entry)
            self._equals[place] = [entry]
        else:
            insort(equals, entry, key=_id_of)
            self._put(equals[len(equals) - 1])

    def remove(self, Entry entry not None):
        place = self._place_of(entry)
        cdef list equals = self._equals.get(place, [])
        cdef Py_ssize_t number = bisect_left(equals, entry.id, key=_id_of)
        if number == len(equals) or equals[number] is not entry:
            raise KeyError(entry.id)
        del equals[number]
        if equals:
            self._put(equals[len(equals) - 1])
        else:
            take(&self._tree, <const int64_t*><const char*>entry.row)
            del self._equals[place]

    @cython.binding(False)  # a plain C method is quicker to call
    def match(self, features):
        cdef int64_t place[MAX_AXES]
        cdef double similarity = 0
        self._read(features, place, False)
        entry = self._nearest(place, &similarity)
        return None if entry is None else (entry.id, similarity, entry.choice)

    @cython.binding(False)
    def decide(self, features, proposal):
        cdef int64_t place[MAX_AXES]
        cdef double similarity = 0
        values = self._read(features, place, False)
        for choice in self._choices:
            if choice is proposal:
                break
        else:
            proposal = self.offered(proposal)
        decision = self._log._announce(self._point, proposal)
        decision._names, decision._values = self._names, values
        entry = self._nearest(place, &similarity)
        if entry is not None:
            self._log._follow(decision, entry.id, similarity, entry.choice)
        return decision
