"""When a frame was taken, and where the camera and the robot were at that moment."""

from __future__ import division

import collections
import math
import sys
import time

from .session import CAMERAS, ROBOT_FRAME, TORSO_FRAME

FRAME_DELAY = 1 / 30  # s from a frame's stamp until it can be fetched, where that cannot be measured
ODOMETRY_AGE = 0.05  # s; a reading this old is renewed, which is at every second frame


class FrameClock(object):
    """Turns a frame's stamp into our time. NAOqi 2.8 stamps by qi's clock, and older ones by the date."""

    def __init__(self, is_local):
        self._is_local, self._qi_clock = is_local, getattr(sys.modules.get("qi"), "clockNow", None)
        self._lags, self._fetches = collections.deque(maxlen=60), collections.deque(maxlen=60)

    def taken(self, stamp, asked, arrived):
        if self._is_local and 0 <= arrived - stamp < 1:
            return stamp
        if self._is_local and self._qi_clock:
            age = self._qi_clock() / 1e9 - stamp
            if 0 <= age < 1:
                return time.time() - age
        # Another machine's clock: the freshest recent frame, less the quickest fetch, gives the offset.
        if self._lags and abs(arrived - stamp - self._lags[-1]) > 1:
            self._lags.clear()  # one of the clocks was set
        self._lags.append(arrived - stamp)
        self._fetches.append(abs(arrived - asked))
        return stamp + min(self._lags) - min(self._fetches) - FRAME_DELAY


class History(object):
    """Recent readings, each a list of numbers, for interpolating between."""

    def __init__(self, ends_in_angle=False):
        self._ends_in_angle = ends_in_angle
        self._readings = collections.deque(maxlen=30)
        self.latest = float("-inf")  # the moment of the newest

    def add(self, moment, values):
        if moment <= self.latest:
            self._readings.clear()  # the date was set back
        self._readings.appendleft((moment, values))
        self.latest = moment

    def at(self, moment):
        """The values at a moment, or None before the first reading."""
        later, after = self._readings[0]
        for earlier, before in self._readings:
            if earlier <= moment:
                if earlier == later:
                    return before
                share = (moment - earlier) / (later - earlier)
                values = [old + share * (new - old) for old, new in zip(before, after)]
                if self._ends_in_angle:
                    turn = (after[-1] - before[-1] + math.pi) % (2 * math.pi) - math.pi
                    values[-1] = before[-1] + share * turn
                return values
            later, after = earlier, before
        return None


class Poses(object):
    """Asks NAOqi where one camera and the robot are, often enough to tell where they were for each frame."""

    def __init__(self, call, camera):
        self._call, self.camera = call, camera
        self._transforms, self._odometry = History(), History(ends_in_angle=True)
        self.at(time.time())  # the readings that the first frame will follow

    def at(self, moment):
        """Three rows of the camera's transform and then the odometry, or None if the moment is too early."""
        self._read(self._transforms, "getTransform", CAMERAS[self.camera], ROBOT_FRAME, True)
        # A head starts and stops within a frame, but the walk's speed changes slowly. Frames arrive late, so
        # one reading usually follows two of them.
        latest = self._odometry.latest
        if moment > latest or abs(time.time() - latest) > ODOMETRY_AGE:
            self._read(self._odometry, "getRobotPosition", True)
        transform, odometry = self._transforms.at(moment), self._odometry.at(moment)
        return transform and odometry and transform + odometry

    def _read(self, history, *question):
        asked = time.time()
        values = self._call("ALMotion", *question)
        history.add((asked + time.time()) / 2, list(values[:12]))


def measure_mount(call, camera):
    """How far a camera points below the head's own pitch. Heads differ, and this one may be moving."""
    before = call("ALMotion", "getAngles", "HeadPitch", True)[0]
    transform = call("ALMotion", "getTransform", camera, TORSO_FRAME, True)
    return math.asin(-transform[8]) - (before + call("ALMotion", "getAngles", "HeadPitch", True)[0]) / 2
