"""The interpreter for hierarchical Moore machines: transition, then pulse. See docs/automata.md."""

cimport cython
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from libc.math cimport INFINITY, M_PI, isfinite, nextafter, remainder
from libc.stdint cimport uint64_t

# What an automaton has of its own, in the order of the two enums below.
OWN_STATES = (
    "start", "done", "failed", "say done", "say failed", "reset counter", "increment counter", "reset timer"
)
OWN_FEATURES = ("done", "failed", "counter", "timer")

cdef enum:
    START, DONE, FAILED, SAY_DONE, SAY_FAILED, RESET_COUNTER, INCREMENT_COUNTER, RESET_TIMER, BEHAVIOUR

cdef enum:
    DONE_FLAG, FAILED_FLAG, COUNTER, TIMER, SENSED

cdef enum:
    RUNNING = 0  # DONE and FAILED are the other outcomes of a pulse

cdef enum:
    LEAF, AT_MOST, ARC, CASES, CHANCE


cdef struct Node:
    int kind, feature
    int yes, no, missing  # a leaf keeps its state in `yes`
    bint untaught  # a leaf that no sample showed
    double low, high


cdef uint64_t pulses = 0  # numbers each pulse, so that a feature is read once in it however many trees ask
cdef uint64_t changes = 1  # counts the times that any machine has left or entered a state


cpdef double on_circle(double angle) noexcept:
    """The same direction, above -pi and at most pi."""
    angle = remainder(angle, 2 * M_PI)
    return M_PI if angle <= -M_PI else angle


def any_within(bytes points not None, list point not None, double reach):
    """Whether a point lies within reach of any of these, which are doubles, one point after another."""
    cdef double[128] own
    cdef Py_ssize_t size = len(point), start, axis
    if not 0 < size <= 128:
        raise ValueError(f"a point must have 1 to 128 coordinates, not {size}")
    for axis, value in enumerate(point[:size]):
        own[axis] = value
    cdef const double *others = <const double *><const char *>points
    cdef double square, gap
    for start in range(len(points) // (size * <int>sizeof(double))):
        square = 0
        for axis in range(size):
            gap = others[start * size + axis] - own[axis]
            square += gap * gap
        if square <= reach * reach:
            return True
    return False


cdef inline double draw(uint64_t *seed) noexcept:
    """Uniform from 0 to 1, and alike on every CPU: the top bits of a linear congruential generator."""
    seed[0] = seed[0] * 6364136223846793005ULL + 1442695040888963407ULL
    return (seed[0] >> 32) / 4294967296.0


cdef int checked(index, int low, int end) except -1:
    if not low <= index < end:
        raise ValueError(f"a tree refers to {index}, where {low} to {end - 1} is possible")
    return index


@cython.final
cdef class Trees:
    """One automaton's transition functions. `trees` maps a state to its nodes, each before its children."""

    cdef readonly tuple states
    cdef readonly int feature_count
    cdef Node *nodes
    cdef int *roots
    cdef public object watcher  # called with a machine and the world before each choice from these trees
    cdef list cases
    cdef uint64_t seed

    def __cinit__(self, states, int feature_count, trees, uint64_t seed=0, pause=None):
        # `pause` is called now and then. If it is a Python function, another thread can take over there.
        self.states, self.feature_count, self.seed = tuple(states), feature_count, seed
        numbers = {state: number for number, state in enumerate(self.states)}
        # A state without samples loops on itself.
        forest = [list(trees.get(state) or [{"to": state}]) for state in self.states]
        self.cases = [None] * sum(map(len, forest))
        self.nodes = <Node *>PyMem_Malloc(len(self.cases) * sizeof(Node))
        self.roots = <int *>PyMem_Malloc(len(forest) * sizeof(int))
        if not self.nodes or not self.roots:
            raise MemoryError
        cdef int root = 0, number, place
        for number, tree in enumerate(forest):
            self.roots[number] = root
            for place, fields in enumerate(tree):
                self.compile(root, place, len(tree), fields, numbers)
                if pause is not None and (root + place) % 128 == 127:
                    pause()
            root += len(tree)

    cdef int compile(self, int root, int place, int size, fields, dict numbers) except -1:
        cdef Node *node = &self.nodes[root + place]
        if "to" in fields:
            node.kind, node.yes, node.untaught = LEAF, numbers[fields["to"]], fields.get("untaught", False)
            return 0
        # Children come later, so every walk ends.
        links = {key: root + checked(fields[key], place + 1, size) for key in ("yes", "no", "missing") if key in fields}
        if "chance" in fields:
            node.kind, node.high, node.yes, node.no = CHANCE, fields["chance"], links["yes"], links["no"]
            return 0
        node.feature, node.missing = checked(fields["feature"], 0, self.feature_count), links["missing"]
        if "cases" in fields:
            node.kind, node.no = CASES, links["no"]
            self.cases[root + place] = {
                value: root + checked(child, place + 1, size) for value, child in fields["cases"]
            }
            return 0
        node.kind, node.yes, node.no = AT_MOST, links["yes"], links.get("no", links["yes"])
        if "arc" in fields:
            node.kind, node.low, node.high = ARC, on_circle(fields["arc"][0]), on_circle(fields["arc"][1])
        elif "below" in fields:
            node.high = nextafter(fields["below"], -INFINITY)
        else:
            node.high = fields.get("at_most", INFINITY)
        return 0

    def __dealloc__(self):
        PyMem_Free(self.nodes)
        PyMem_Free(self.roots)

    cdef inline int follow(self, int at, value) except -1:
        cdef Node *node = &self.nodes[at]
        if value is None or (isinstance(value, float) and not isfinite(value)):
            return node.missing
        if node.kind == CASES:
            return (<dict>self.cases[at]).get(value, node.no)
        cdef double number = value
        if not isfinite(number):
            return node.missing
        if node.kind == AT_MOST:
            return node.yes if number <= node.high else node.no
        number = on_circle(number)
        if node.low <= node.high:
            return node.yes if node.low <= number <= node.high else node.no
        return node.yes if number >= node.low or number <= node.high else node.no

    cdef inline int toss(self, int at, uint64_t *seed) noexcept:
        return self.nodes[at].yes if draw(seed) < self.nodes[at].high else self.nodes[at].no

    def branch(self, int state, int place, value):
        """Where a node that tests a feature sends this value."""
        cdef int root = self.roots[checked(state, 0, len(self.states))]
        cdef int at = checked(root + place, root, len(self.cases))
        if self.nodes[at].kind == LEAF or self.nodes[at].kind == CHANCE:
            raise ValueError(f"node {place} tests no feature")
        return self.follow(at, value) - root

    def leaf(self, int state, values, bint tossing=True):
        """The place in its tree of the leaf that these values reach, or of the first chance node."""
        if len(values) != self.feature_count:
            raise ValueError(f"there must be {self.feature_count} values, not {len(values)}")
        cdef int root = self.roots[checked(state, 0, len(self.states))], at = root
        while self.nodes[at].kind != LEAF:
            if self.nodes[at].kind != CHANCE:
                at = self.follow(at, values[self.nodes[at].feature])
            elif tossing:
                at = self.toss(at, &self.seed)
            else:
                break
        return at - root


@cython.final
cdef class Reading:
    """A feature with its targets bound. While one of them is unknown, its value is `missing`."""

    cdef int source
    cdef object function, missing, value
    cdef tuple targets
    cdef uint64_t pulse

    def __init__(self, function, targets=(), missing=None):
        """`function` is one of OWN_FEATURES, or is called with the world and the targets' places."""
        self.source = OWN_FEATURES.index(function) if isinstance(function, str) else SENSED
        self.function, self.targets, self.missing = function, tuple(targets), missing

    cdef object sense(self, world):
        if not self.targets:
            return self.function(world)
        if len(self.targets) == 1:
            place = self.targets[0](world)
            return self.missing if place is None else self.function(world, place)
        places = [target(world) for target in self.targets]
        for place in places:
            if place is None:
                return self.missing
        return self.function(world, *places)


@cython.final
cdef class Machine:
    """One automaton with its targets bound. State 0 must be "start".

    `make(state)` gives the Machine or skill of a state when it is first entered. `statuses` are what skills
    return when running, done and failed.
    """

    cdef readonly str name
    cdef readonly Trees trees
    cdef readonly int state
    cdef readonly object child  # the running behaviour, or None
    cdef tuple readings, statuses
    cdef bytes kinds
    cdef list children
    cdef object make
    cdef bint done, failed
    cdef public long long counter
    cdef public double timer_start
    cdef public uint64_t seed
    cdef uint64_t described  # the count of changes at which the next two were made
    cdef list names_and_states
    cdef str line

    def __cinit__(self, str name, Trees trees not None, readings, make, statuses):
        self.name, self.trees, self.make, self.seed = name, trees, make, trees.seed
        self.readings, self.statuses = tuple(readings), tuple(statuses)
        if trees.states[:1] != ("start",) or len(self.statuses) != 3:
            raise ValueError("a machine needs 'start' as its first state, and three statuses")
        if [type(reading) for reading in self.readings] != [Reading] * trees.feature_count:
            raise ValueError("a machine needs one Reading for each feature")
        behaviours = [state.partition("#")[0].strip() for state in trees.states]
        self.kinds = bytes([OWN_STATES.index(each) if each in OWN_STATES else BEHAVIOUR for each in behaviours])
        self.children = [None] * len(trees.states)

    cpdef enter(self, world):
        self.exit()
        self.counter, self.timer_start = 0, world.now

    cpdef exit(self):
        global changes
        changes += 1
        child, self.child = self.child, None
        self.state, self.done, self.failed = START, False, False
        if type(child) is Machine:
            (<Machine>child).exit()
        elif child is not None:
            child.exit()

    def step(self, world, motion, bint choosing=True):
        """One pulse. Without `choosing` this machine keeps its state, though those below it still choose."""
        global pulses
        pulses += 1
        return self.statuses[self.pulse(world, motion, pulses, choosing)]

    def switch(self, int state, world):
        """Make a transition that a coach chose."""
        if checked(state, 0, len(self.children)) != self.state:
            self.change_to(state, world)

    def retrain(self, Trees trees not None):
        """Choose by other trees from now on. All else carries on as it is."""
        if trees.states != self.trees.states or trees.feature_count != self.trees.feature_count:
            raise ValueError("the new trees must have the same states and features")
        self.trees = trees

    def values(self, world):
        """Every feature, as the next transition would see it in this world."""
        global pulses
        pulses += 1
        cdef uint64_t pulse = pulses
        return [self.read(feature, world, pulse) for feature in range(len(self.readings))]

    def foresee(self, Machine like not None, world):
        """The state that it would choose with the state, flags, counter, timer and luck of `like`.

        None if it has no state of that name. Neither machine changes.
        """
        global pulses
        name = like.trees.states[like.state]
        if name not in self.trees.states:
            return None
        own = self.state, self.done, self.failed, self.counter, self.timer_start, self.seed
        self.state, self.done, self.failed = self.trees.states.index(name), like.done, like.failed
        self.counter, self.timer_start, self.seed = like.counter, like.timer_start, like.seed
        pulses += 1
        try:
            return self.trees.states[self.choose(world, pulses).yes]
        finally:
            self.state, self.done, self.failed, self.counter, self.timer_start, self.seed = own

    def path(self):
        """This machine and the running ones below it."""
        cdef Machine machine = self
        machines = [machine]
        while type(machine.child) is Machine:
            machine = machine.child
            machines.append(machine)
        return machines

    def active(self):
        """The name and state of each machine of the path."""
        self.describe()
        return self.names_and_states.copy()

    def trail(self, str top):
        """The states of the path in one line, after `top`."""
        self.describe()
        return top + self.line

    cdef int describe(self) except -1:
        cdef Machine each
        if self.described != changes:
            self.names_and_states = [(each.name, each.trees.states[each.state]) for each in self.path()]
            self.line = " > ".join([""] + [state for _, state in self.names_and_states])
            self.described = changes
        return 0

    cdef int pulse(self, world, motion, uint64_t pulse, bint choosing) except -1:
        if choosing and self.trees.watcher is not None:
            self.trees.watcher(self, world)
        cdef int outcome, chosen = self.state
        cdef bint untaught = False
        cdef Node *leaf
        if choosing:
            leaf = self.choose(world, pulse)
            chosen, untaught = leaf.yes, leaf.untaught
        if chosen != self.state:
            self.change_to(chosen, world)
        cdef int kind = (<const char *>self.kinds)[self.state]
        if kind == BEHAVIOUR:
            if type(self.child) is Machine:
                outcome = (<Machine>self.child).pulse(world, motion, pulse, True)
            else:
                status = self.child.step(world, motion)
                outcome = DONE if status is self.statuses[DONE] else FAILED * (status is self.statuses[FAILED])
                if untaught and getattr(self.child, "blind", False):
                    motion.forward = motion.sideways = 0.0  # no rule would ever end this walk
            self.done |= outcome == DONE
            self.failed |= outcome == FAILED
        elif kind == DONE or kind == FAILED:
            self.enter(world)
            return kind
        elif kind == SAY_DONE or kind == SAY_FAILED:
            return DONE if kind == SAY_DONE else FAILED
        return RUNNING

    cdef Node *choose(self, world, uint64_t pulse) except NULL:
        cdef Node *nodes = self.trees.nodes
        cdef int at = self.trees.roots[self.state]
        while nodes[at].kind != LEAF:
            if nodes[at].kind == CHANCE:
                at = self.trees.toss(at, &self.seed)
            else:
                at = self.trees.follow(at, self.read(nodes[at].feature, world, pulse))
        return &nodes[at]

    cdef object read(self, int feature, world, uint64_t pulse):
        cdef Reading reading = <Reading>self.readings[feature]
        if reading.source == SENSED:
            if reading.pulse != pulse:
                reading.value = reading.sense(world)
                reading.pulse = pulse
            return reading.value
        if reading.source == TIMER:
            return <double>world.now - self.timer_start
        if reading.source == COUNTER:
            return self.counter
        return self.done if reading.source == DONE_FLAG else self.failed

    cdef int change_to(self, int state, world) except -1:
        global changes
        self.exit()
        cdef int kind = (<const char *>self.kinds)[state]
        if kind == BEHAVIOUR:
            if self.children[state] is None:
                self.children[state] = self.make(self.trees.states[state])
            self.child, self.state = self.children[state], state
            changes += 1
            self.child.enter(world)
            return 0
        self.state = state
        changes += 1
        if kind == RESET_COUNTER:
            self.counter = 0
        elif kind == INCREMENT_COUNTER:
            self.counter += 1
        elif kind == RESET_TIMER:
            self.timer_start = world.now
        return 0
