"""Vision and the correction lookup beside OpenCV, SciPy and numpy, on one thread and in one run.

    pip install opencv-python-headless scipy
    python -m benchmarks.peers [PICTURE ...]

Pictures are scaled to 640x480. Without any, simulated frames are used.
"""

import sys
from collections import defaultdict
from itertools import product
from math import dist, exp, log, sqrt, tau
from pathlib import Path
from time import perf_counter

import cv2
import numpy as np
from scipy.spatial import KDTree

from touchline.runtime.clock import SteppedClock
from touchline.runtime.corrections import CorrectionIndex
from touchline.runtime.fan import MAX_DISTANCE, SLOTS, slot_at, slot_bearing
from touchline.runtime.vision import Vision
from touchline.tools.bench.inputs import (
    KEEPER_FEATURES,
    MIXED_FEATURES,
    random_fans,
    random_situations,
    taught_point,
)
from touchline.tools.frames.pictures import read_frame, to_yuv, to_yuyv
from touchline.tools.simulator import SimulatedRobot

REACH = 3 * sqrt(-log(0.9) / 5)  # m of mean difference, at the default settings
BLOCKING_RUN = np.ones((3, 1), np.uint8)


def opencv_green(frame):
    """One class with fixed limits, where touchline finds the carpet's colour and gives six classes."""
    hues = cv2.cvtColor(cv2.cvtColor(frame, cv2.COLOR_YUV2BGR_YUY2), cv2.COLOR_BGR2HSV)
    return cv2.inRange(hues, (35, 60, 40), (85, 255, 255))


def opencv_free_rows(frame):
    """As cheap as OpenCV gets: only the scanlines' pixels, fixed limits, and no conversion."""
    pairs = cv2.resize(frame.reshape(480, 320, 4), (128, 240), interpolation=cv2.INTER_NEAREST)
    other = cv2.bitwise_not(cv2.inRange(pairs, (25, 0, 0, 0), (180, 132, 255, 118)))
    return 480 - 2 * cv2.erode(other, BLOCKING_RUN)[::-1].argmax(axis=0)


def field_fans(count, seed=0):
    """Of robots that roughly face the goal among three blockers. They are more alike than random fans."""
    random = np.random.default_rng(seed)
    places = random.uniform(-2.8, 2.8, (4, count, 1)) + 1j * random.uniform(-1.8, 1.8, (4, count, 1))
    robot, to_goal = places[0], random.normal(0, 0.5, (count, 1))
    rays = np.exp(1j * (np.angle(3 - robot) - to_goal + [slot_bearing(slot) for slot in range(SLOTS)]))
    free = np.minimum(  # to the carpet's edge
        (np.copysign(3.7, rays.real) - robot.real) / rays.real,
        (np.copysign(2.7, rays.imag) - robot.imag) / rays.imag,
    )
    for blocker in places[1:]:
        along = (blocker - robot) / rays
        free = np.where((along.real > 0) & (abs(along.imag) < 0.3), np.minimum(free, along.real), free)
    slots = np.minimum(free * random.normal(1, 0.05, free.shape), MAX_DISTANCE).round(3)
    return list(zip(slots.tolist(), map(slot_at, to_goal.clip(-1.5, 1.5).ravel().tolist()), strict=True))


def overlaps(asked):
    """Each stored goal slot that can match, nearest first, with the slots that count and their weights."""
    for stored in sorted(range(SLOTS), key=lambda goal: abs(goal - asked)):
        own = np.array([slot for slot in range(SLOTS) if 0 <= slot + stored - asked < SLOTS])
        if len(own) >= 8:
            yield stored, own, (1 + (own == asked)) / (len(own) + 1)


def similarity(difference):
    return exp(-5 * (difference / 3) ** 2) if difference < REACH else None


class ScipyIndex:
    """The same exact answer: for each pair of goal slots, a tree over the weighted slots that overlap."""

    def __init__(self, fans):
        slots, goals = (np.array(each) for each in zip(*fans, strict=True))
        self.trees = {goal: [] for goal in range(SLOTS)}
        for asked, trees in self.trees.items():
            for stored, own, weights in overlaps(asked):
                if len(ids := np.flatnonzero(goals == stored)):
                    trees.append((KDTree(slots[ids][:, own + stored - asked] * weights), own, weights))

    def match(self, slots, goal):
        best, slots = REACH, np.array(slots)
        for tree, own, weights in self.trees[goal]:
            best = min(best, tree.query(slots[own] * weights, p=1, distance_upper_bound=best)[0])
        return similarity(best)


class NumpyScan:
    """The same answer from every correction at once. Each goal slot has its own shifted copy of them."""

    def __init__(self, fans):
        slots, goals = (np.array(each) for each in zip(*fans, strict=True))
        self.copies = []
        for asked in range(SLOTS):
            shifted, weights = np.zeros((2, SLOTS, len(fans)), np.float32)
            for stored, own, shares in overlaps(asked):
                place = np.ix_(own, goals == stored)
                shifted[place] = slots[goals == stored][:, own + stored - asked].T
                weights[place] = shares[:, None]
            self.copies.append([each.compress(weights[asked] > 0, axis=1) for each in (shifted, weights)])

    def match(self, slots, goal):
        shifted, weights = self.copies[goal]
        gaps = shifted - np.array(slots, np.float32)[:, None]
        return similarity(np.einsum("sc,sc->c", np.abs(gaps, out=gaps), weights).min(initial=2 * REACH))


class Grouped:
    """The same answer over named features. Only corrections with equal categories and the same missing
    values can match, so each such group has its own `search`, over numbers divided by their reach."""

    def __init__(self, features, situations, search):
        self.categories = [name for name, (kind, _) in features.items() if kind == "category"]
        self.reaches = [(name, reach) for name, (kind, reach) in features.items() if kind != "category"]
        groups, self.groups = defaultdict(list), {}
        for number, situation in enumerate(situations):
            key, place = self.read(situation)
            groups[key].append((number, place))
        for key, members in groups.items():
            ids, places = zip(*members, strict=True)
            present = [features[name] for name, _ in self.reaches if situations[ids[0]][name] is not None]
            turns = [tau / reach if kind == "angle" else 0.0 for kind, reach in present]
            self.groups[key] = ids, search(np.array(places), turns)

    def read(self, situation):
        key, place = (), []
        for name in self.categories:
            key += (situation[name],)
        for name, reach in self.reaches:
            if (value := situation[name]) is None:
                key += (name,)
            else:
                place.append(value / reach)
        return key, place

    def match(self, situation, proposal=None):
        key, place = self.read(situation)
        if key not in self.groups:
            return None
        ids, search = self.groups[key]
        distance, number = search(place)
        return (ids[number], 1 - distance) if distance <= 1 else None


def scipy_search(places, turns):
    wrapped = np.where(turns, places % np.where(turns, turns, 1), places)
    query = KDTree(wrapped, boxsize=turns if any(turns) else None).query
    return lambda place: query(place, distance_upper_bound=1.000001)


def numpy_scan(places, turns):
    columns = np.ascontiguousarray(places.T, np.float32)
    angles = [(axis, np.float32(turn)) for axis, turn in enumerate(turns) if turn]

    def search(place):
        gaps = columns - np.array(place, np.float32)[:, None]
        for axis, turn in angles:
            gap = np.abs(gaps[axis])
            np.minimum(gap, turn - gap, out=gaps[axis])
        squares = np.einsum("fc,fc->c", gaps, gaps)
        number = squares.argmin()
        return sqrt(squares[number]), number

    return search


def numpy_product(places, turns):
    """A scan as one matrix product, by |a - b|² = |a|² - 2ab + |b|². Each angle needs three copies of all."""
    count = len(places)
    for shift in np.diag(turns)[np.flatnonzero(turns)]:
        places = np.vstack([places, places + shift, places - shift])
    matrix, rows = np.vstack([-2 * places.T, (places**2).sum(axis=1)]), places.tolist()

    def search(place):
        number = int(np.array([*place, 1.0]).dot(matrix).argmin())
        return dist(place, rows[number]), number % count

    return search


def race_named_features():
    """The peers only look up, as `match` does. `decide` also checks the proposal and logs the decision."""
    searches = {"SciPy": scipy_search, "numpy scan": numpy_scan, "numpy product": numpy_product}
    for features, size in product((KEEPER_FEATURES, MIXED_FEATURES), (63, 10_000, 100_000)):
        (point, asked), known = taught_point(features, size), random_situations(features, size)
        peers = {name: Grouped(point.features, known, search).match for name, search in searches.items()}
        for situation, peer in product(asked, peers.values()):
            own, other = point.decide(situation, "stay"), peer(situation, "stay")
            assert (own.similarity is None) == (other is None)
            assert other is None or abs(own.similarity - other[1]) < 1e-5
        name, calls = f"{size:,} of {len(features)} features", [(each, "stay") for each in asked]
        race(name, point.match, peers, [(each,) for each in asked], warm=True)
        race("  the whole of decide", point.decide, peers, calls, warm=True)
        race("  and with cold caches", point.decide, peers, calls)


def race(name, ours, peers, calls, warm=False):
    """All take turns, and each keeps its best round. The ratio is to the quickest peer.

    A turn starts with the caches that the others left, unless `warm` has each make its calls once before.
    """
    functions = [ours, *peers.values()]
    seconds = np.empty((12, len(functions)))
    for place in np.ndindex(seconds.shape):
        function = functions[place[1]]
        for arguments in calls if warm else ():
            function(*arguments)
        started = perf_counter()
        for arguments in calls:
            function(*arguments)
        seconds[place] = (perf_counter() - started) / len(calls)
    own, *others = seconds.min(axis=0) * 1e6
    times = ", ".join(f"{peer} {other:.1f} us" for peer, other in zip(peers, others, strict=True))
    print(f"{name:24}{own:8.2f} us, {min(others) / own:5.1f} times faster ({times})")


def main(paths):
    cv2.setNumThreads(1)
    frames = [to_yuyv(cv2.resize(to_yuv(read_frame(Path(path))), (640, 480))) for path in paths] or [
        np.array(SimulatedRobot(SteppedClock(), seed=seed, width=640, height=480).sense().frame)
        for seed in range(10)
    ]
    vision, calls = Vision(), [(frame,) for frame in frames]
    race("segment", vision.segment, {"OpenCV": opencv_green}, calls)
    race("free rows", vision.free_rows, {"OpenCV": opencv_free_rows}, calls)
    for make_fans, size in product((random_fans, field_fans), (63, 10_000, 100_000)):
        fans, ours = make_fans(size), CorrectionIndex()
        for number, fan in enumerate(fans):
            ours.add(number, *fan)
        near = [([min(slot + 0.1, 5.0) for slot in slots], goal) for slots, goal in fans[:30]]
        peers = {"SciPy": ScipyIndex(fans).match, "numpy": NumpyScan(fans).match}
        calls = near + make_fans(30, seed=1)
        for call, peer in product(calls, peers.values()):
            own, other = ours.match(*call), peer(*call)
            assert (own is None) == (other is None)
            assert own is None or abs(own[1] - other) < 1e-6
        race(f"{size:,} {make_fans.__name__}", ours.match, peers, calls)
    race_named_features()


if __name__ == "__main__":
    main(sys.argv[1:])
