"""The robot's side of darwin_cycle.py: it runs in a bundle, and callgrind counts up to each getppid."""

import gc
import json
import os
import sys

from touchline.darwin_bridge import Darwin
from touchline.darwin_bridge.stream import Shot
from touchline.ext.darwin_cycle import PERIOD
from touchline.runtime.bridge import Driver, Kick, Motion, Posture
from touchline.runtime.clock import SteppedClock

FRAME = memoryview(bytes(320 * 240 * 2)).cast("B", (240, 320, 2))
labels = []


def counted(label, call, *arguments):
    labels.extend((None, label))
    os.getppid()
    call(*arguments)
    os.getppid()


def ask(request):
    os.write(1, request)
    os.read(0, 1)


class Counted(Darwin):
    """It is its own timer and camera."""

    doing, cycles, fault = "starting", 0, None

    def _start_cycle(self, motor, options):
        return self

    def _open_camera(self, options):
        return self

    def wait(self, seconds):
        for _ in range(round(seconds / PERIOD)):
            self.cycles += 1
            counted(f"cycle, {self.doing}", self._motor.step, self.cycles * PERIOD)
            ask(b"cycle\n")

    def rescue(self):
        pass

    def newest(self):
        return Shot(FRAME, (self.cycles - 5) * PERIOD)

    def play(self, doing, seconds, **wishes):
        self.doing, motion = doing, Motion(driver=Driver.COACH, **wishes)
        for _ in range(round(seconds / 0.032)):
            counted("act", self.act, motion)
            self.wait(0.032)
            counted("sense, no driver", self.sense)


gc.disable()
robot = Counted(SteppedClock(), device=sys.argv[1], motions=sys.argv[2], config=os.devnull)
robot.play("standing", 0.5, look=(1.0, 0.3))
robot.play("walking", 2.5, forward=0.15, sideways=0.03, turn=0.3, look=(-1.0, 0.8))
robot.play("kicking", 0.1, kick=Kick.SHOT)
robot.play("kicking", 4.5, look=(0.0, 0.3))
ask(b"shove\n")
robot.play("falling", 1.0, posture=Posture.HOLD)
robot.play("getting up", 4.5, posture=Posture.GET_UP)
print(json.dumps(labels))
