"""Free space over many frames. A boundary is `Sight.boundary`: float32 x, y and kind for each scanline."""

from libc.math cimport M_PI, atan2, cos, fabs, floor, hypot, sin
from libc.string cimport memset

cdef enum:
    UNKNOWN, BLOCKED, OPEN

cdef enum:
    SLOTS = 15
    BINS_PER_SLOT = 6
    BINS = SLOTS * BINS_PER_SLOT
    VOTES = 31

cdef enum:
    CELLS = 64  # along each side of the map, which wraps around as the robot walks
    SIGHTINGS_NEEDED = 3
    TURNS = 18  # directions tried to each side

cdef double CELL = 0.05  # m
cdef double NEAREST = 0.16, FARTHEST = 1.5  # m; anything nearer is the robot's own feet
cdef double MEMORY = 10.0  # s
cdef double TURN = M_PI / 30


cdef class Sweep:
    """Gathers a head sweep into slots. Each 2 degree bin takes a median, so one bad frame changes none."""

    cdef float votes[BINS][VOTES]  # ascending
    cdef int counts[BINS]

    def add(self, const float[::1] boundary, double x, double y, double heading):
        """Take in a frame seen from this pose, relative to where the sweep began."""
        cdef double cosine = cos(heading), sine = sin(heading), ahead, left, distance
        cdef int line, number, place
        for line in range(0, boundary.shape[0] - 2, 3):
            ahead = x + cosine * boundary[line] - sine * boundary[line + 1]
            left = y + sine * boundary[line] + cosine * boundary[line + 1]
            if boundary[line + 2] == UNKNOWN or not (0 < ahead < 1e6 and fabs(left) < 1e6):
                continue
            number = min(<int>((atan2(left, ahead) / M_PI + 0.5) * BINS), BINS - 1)
            place = self.counts[number]
            if place == VOTES:
                continue
            distance = hypot(ahead, left)
            while place and self.votes[number][place - 1] > distance:
                self.votes[number][place] = self.votes[number][place - 1]
                place -= 1
            self.votes[number][place] = distance
            self.counts[number] += 1

    def bins(self):
        """The free metres in each bin, from right to left; None where it was not seen."""
        cdef int number
        return [
            self.votes[number][(self.counts[number] - 1) // 2] if self.counts[number] else None
            for number in range(BINS)
        ]

    def slots(self):
        """The nearest bin of each slot, or None if half of its bins or more were not seen."""
        cdef int first
        nearest, bins = [], self.bins()
        for first in range(0, BINS, BINS_PER_SLOT):
            medians = [each for each in bins[first : first + BINS_PER_SLOT] if each is not None]
            nearest.append(min(medians) if 2 * len(medians) > BINS_PER_SLOT else None)
        return nearest


cdef struct Cell:
    float x, y
    int sightings
    double seen


cdef inline int cell_of(double coordinate) noexcept:
    return <long long>floor(coordinate / CELL) & (CELLS - 1)


cdef class Obstacles:
    """Where things near the robot stood in the last few seconds, in the odometry's frame."""

    cdef Cell cells[CELLS][CELLS]
    cdef double now, x, y, heading
    cdef double last_sighting

    def __cinit__(self):
        self.clear()

    def clear(self):
        memset(self.cells, 0, sizeof(self.cells))
        self.last_sighting = -1e18

    def save(self):
        """Plain data for `load`. Cells that are forgotten are left out."""
        cdef int row, column
        cdef Cell *cell
        cells = []
        for row in range(CELLS):
            for column in range(CELLS):
                cell = &self.cells[row][column]
                if cell.sightings and self.now - cell.seen <= MEMORY:
                    cells.append((row, column, cell.x, cell.y, cell.sightings, cell.seen))
        return self.now, self.x, self.y, self.heading, self.last_sighting, cells

    def load(self, saved):
        cdef int row, column
        self.clear()
        self.now, self.x, self.y, self.heading, self.last_sighting, cells = saved
        for row, column, x, y, sightings, seen in cells:
            self.cells[row & (CELLS - 1)][column & (CELLS - 1)] = Cell(x, y, sightings, seen)

    def update(self, double now, odometry, const float[::1] boundary):
        """`boundary` is None when there is no new frame."""
        cdef double x, y, heading
        x, y, heading = odometry
        if not fabs(x) + fabs(y) + fabs(heading) < 1e6:
            raise ValueError(f"the odometry is out of range: {odometry}")
        self.now, self.x, self.y, self.heading = now, x, y, heading
        if boundary is None:
            return
        cdef double cosine = cos(heading), sine = sin(heading), ahead, left
        cdef Cell *cell
        cdef int line
        for line in range(0, boundary.shape[0] - 2, 3):
            ahead, left = boundary[line], boundary[line + 1]
            if boundary[line + 2] != BLOCKED or not NEAREST**2 < ahead * ahead + left * left < FARTHEST**2:
                continue
            x, y = self.x + cosine * ahead - sine * left, self.y + sine * ahead + cosine * left
            cell = &self.cells[cell_of(x)][cell_of(y)]
            if now - cell.seen > MEMORY or fabs(cell.x - x) + fabs(cell.y - y) > 3 * CELL:
                cell.sightings = 0
            if cell.seen != now or not cell.sightings:
                cell[0] = Cell(x, y, min(cell.sightings + 1, SIGHTINGS_NEEDED), now)
            self.last_sighting = now

    def free_bearing(self, double bearing, double length, double half_width):
        """The bearing nearest to this one with a clear corridor of this size ahead, or None."""
        if not (fabs(bearing) < 1e6 and 0 <= length <= FARTHEST):
            raise ValueError(f"a corridor needs a finite bearing and a length of 0 to {FARTHEST} m")
        if self.now - self.last_sighting > MEMORY:
            return bearing
        cdef float near[CELLS * CELLS][2]
        cdef int count = 0, reach = <int>(length / CELL) + 1, row, column, turn, index
        cdef int middle_row = cell_of(self.x), middle_column = cell_of(self.y)
        cdef double x, y, tried, cosine, sine
        cdef Cell *cell
        for row in range(middle_row - reach, middle_row + reach + 1):
            for column in range(middle_column - reach, middle_column + reach + 1):
                cell = &self.cells[row & (CELLS - 1)][column & (CELLS - 1)]
                if cell.sightings == SIGHTINGS_NEEDED and self.now - cell.seen <= MEMORY:
                    x, y = cell.x - self.x, cell.y - self.y
                    if x * x + y * y < length * length:
                        near[count][0], near[count][1] = x, y
                        count += 1
        for turn in range(2 * TURNS + 1):
            # Of two equal detours, the one that the robot already faces comes first, so it does not waver.
            tried = bearing + (turn + 1) // 2 * (TURN if (turn % 2 == 1) == (bearing < 0) else -TURN)
            cosine, sine = cos(self.heading + tried), sin(self.heading + tried)
            for index in range(count):
                x, y = near[index][0], near[index][1]
                if cosine * x + sine * y > 0 and fabs(cosine * y - sine * x) < half_width:
                    break
            else:
                return tried
        return None
