"""Vision and the correction lookup beside OpenCV and SciPy, on one thread and in one run.

    pip install opencv-python-headless scipy
    python -m benchmarks.peers [PICTURE ...]

Pictures are scaled to 640x480. Without any, simulated frames are used.
"""

import sys
from math import exp, log, sqrt
from pathlib import Path
from time import perf_counter

import cv2
import numpy as np
from scipy.spatial import KDTree

from touchline.runtime.clock import SteppedClock
from touchline.runtime.corrections import CorrectionIndex
from touchline.runtime.fan import SLOTS
from touchline.runtime.vision import Vision
from touchline.tools.bench.inputs import random_fans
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


class ScipyIndex:
    """The same exact answer: for each pair of goal slots, a tree over the weighted slots that overlap."""

    def __init__(self, fans):
        slots, goals = (np.array(each) for each in zip(*fans, strict=True))
        self.trees = {goal: [] for goal in range(SLOTS)}
        for asked, trees in self.trees.items():
            for stored in sorted(set(goals), key=lambda goal: abs(goal - asked)):
                own = np.array([slot for slot in range(SLOTS) if 0 <= slot + stored - asked < SLOTS])
                if len(own) >= 8:
                    weights, ids = (1 + (own == asked)) / (len(own) + 1), np.flatnonzero(goals == stored)
                    trees.append((KDTree(slots[ids][:, own + stored - asked] * weights), own, weights))

    def match(self, slots, goal):
        best, slots = REACH, np.array(slots)
        for tree, own, weights in self.trees[goal]:
            best = min(best, tree.query(slots[own] * weights, p=1, distance_upper_bound=best)[0])
        return exp(-5 * (best / 3) ** 2) if best < REACH else None


def race(name, ours, theirs, calls):
    """The two take turns, and each keeps its best round."""
    seconds = np.empty((12, 2))
    for place in np.ndindex(seconds.shape):
        function, started = (ours, theirs)[place[1]], perf_counter()
        for arguments in calls:
            function(*arguments)
        seconds[place] = (perf_counter() - started) / len(calls)
    own, other = seconds.min(axis=0) * 1e6
    print(f"{name:24}{own:8.1f} us, the peer {other:8.1f} us: {other / own:6.1f} times faster")


def main(paths):
    cv2.setNumThreads(1)
    frames = [to_yuyv(cv2.resize(to_yuv(read_frame(Path(path))), (640, 480))) for path in paths] or [
        np.array(SimulatedRobot(SteppedClock(), seed=seed, width=640, height=480).sense().frame)
        for seed in range(10)
    ]
    vision, calls = Vision(), [(frame,) for frame in frames]
    race("segment", vision.segment, opencv_green, calls)
    race("free rows", vision.free_rows, opencv_free_rows, calls)
    for size in (63, 10_000, 100_000):
        fans, ours = random_fans(size), CorrectionIndex()
        for number, fan in enumerate(fans):
            ours.add(number, *fan)
        near = [([min(slot + 0.1, 5.0) for slot in slots], goal) for slots, goal in fans[:30]]
        theirs, calls = ScipyIndex(fans), near + random_fans(30, seed=1)
        for call in calls:
            own, other = ours.match(*call), theirs.match(*call)
            assert (own is None) == (other is None)
            assert own is None or abs(own[1] - other) < 1e-6
        race(f"look up among {size:,}", ours.match, theirs.match, calls)


if __name__ == "__main__":
    main(sys.argv[1:])
