"""The robot's side of darwin_cycle.py: it runs in a bundle, and callgrind counts up to each getppid."""

import gc
import json
import os
import sys
import time
from pathlib import Path

from touchline.darwin_bridge import Darwin
from touchline.ext import v4l2
from touchline.ext.darwin_cycle import PERIOD
from touchline.runtime.bridge import Driver, Kick, Motion, Posture
from touchline.runtime.clock import SteppedClock

FRAME = bytes([110]) * (320 * 240 * 2)
labels = []


def counted(label, call, *arguments):
    labels.extend((None, label))
    os.getppid()
    call(*arguments)
    os.getppid()


def ask(request):
    os.write(1, request)
    os.read(0, 1)


class Video:
    """Takes the place of the calls to the camera's driver, so that all above them is counted."""

    def __init__(self):
        self.now, self._is_filled = 0.0, False
        v4l2.set_format = lambda file, width, height: (width, height, 2 * width)
        v4l2.request_buffers = lambda file, count: [(0, len(FRAME))] * count
        v4l2.control_range = lambda file, control: v4l2.Range(0, 255, 64)
        v4l2.set_rate = v4l2.start = v4l2.set_control = v4l2.give_back = lambda *arguments: None
        v4l2.take, time.monotonic = self._take, lambda: self.now

    def _take(self, file):
        """One new frame for each time that the queue is emptied."""
        self._is_filled = not self._is_filled
        return (0, len(FRAME), self.now - 5 * PERIOD) if self._is_filled else None


class Counted(Darwin):
    """It is its own timer."""

    doing, cycles = "starting", 0

    def _start_cycle(self, motor, options):
        return self

    def wait(self, seconds):
        for _ in range(round(seconds / PERIOD)):
            self.cycles += 1
            video.now = self.cycles * PERIOD
            counted(f"cycle, {self.doing}", self._motor.step, video.now)
            ask(b"cycle\n")

    def rescue(self):
        pass

    def play(self, doing, seconds, **wishes):
        self.doing, motion = doing, Motion(driver=Driver.COACH, **wishes)
        for _ in range(round(seconds / 0.032)):
            counted("act", self.act, motion)
            self.wait(0.032)
            counted("sense", self.sense)
        assert self.sense().frame is not None


gc.disable()
device, motions, camera = sys.argv[1:]
Path(camera).write_bytes(FRAME)
video = Video()
robot = Counted(SteppedClock(), device=device, motions=motions, camera=camera, config=os.devnull)
robot.play("standing", 0.5, look=(1.0, 0.3))
robot.play("walking", 2.5, forward=0.15, sideways=0.03, turn=0.3, look=(-1.0, 0.8))
robot.play("kicking", 0.1, kick=Kick.SHOT)
robot.play("kicking", 4.5, look=(0.0, 0.3))
ask(b"shove\n")
robot.play("falling", 1.0, posture=Posture.HOLD)
robot.play("getting up", 4.5, posture=Posture.GET_UP)
print(json.dumps(labels))
