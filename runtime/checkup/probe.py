"""Drives a bridge at the loop's rate and keeps what it reports."""

from collections.abc import Callable
from dataclasses import replace
from time import sleep
from typing import NamedTuple

from touchline.runtime.bridge import Bridge, Driver, Motion, Senses
from touchline.runtime.clock import PERIOD, Clock
from touchline.runtime.errors import TouchlineError


class TimedSenses(NamedTuple):
    time: float  # s since the run began
    senses: Senses  # of its frame, only whether there was one still counts


class LumaPicture(NamedTuple):
    luma: bytes
    size: tuple[int, int]  # width, height
    senses: Senses


def shows_something(senses: Senses) -> bool:
    return senses.frame is not None or senses.sightings is not None


class Probe:
    def __init__(self, bridge: Bridge, clock: Clock, slack: float) -> None:
        self.bridge, self.clock, self.body = bridge, clock, bridge.body
        self.slack = slack  # every limit of time is this many times as long
        self.call_seconds: list[float] = []  # of each tick's `sense` and `act` together
        self.stops_at_button = self.stops_at_fall = False  # whether these end a run
        self.senses = bridge.sense()

    def run(
        self, seconds: float, motion: Motion | None, until: Callable[[Senses], object] = lambda senses: False
    ) -> list[TimedSenses]:
        """Repeat `motion` for a time, or `until` the robot reports something. None only listens."""
        samples: list[TimedSenses] = []
        started = deadline = self.clock.now()
        while True:
            now = self.clock.now()
            self.senses = senses = self.bridge.sense()
            samples.append(TimedSenses(now - started, senses))
            if self.stops_at_fall and senses.fallen:
                raise TouchlineError("the robot fell")
            if self.stops_at_button and senses.button:
                raise TouchlineError("stopped by the button")
            if motion is not None:
                # As in the loop, a fault pauses the robot.
                paused = Motion(posture=motion.posture) if senses.fault else motion
                self.bridge.act(replace(paused, driver=Driver.COACH))
            self.call_seconds.append(self.clock.now() - now)
            if until(senses) or now - started >= seconds:
                return samples
            deadline = max(deadline + PERIOD, self.clock.now())
            sleep(self.clock.wait_needed(deadline))

    def wait_for(
        self, what: str, seconds: float, motion: Motion | None, until: Callable[[Senses], object]
    ) -> float:
        """Runs until the robot reports something, and gives the seconds taken. Raises after `seconds`."""
        took = self.run(seconds * self.slack, motion, until)[-1].time
        if not until(self.senses):
            raise TouchlineError(self.senses.fault or f"no {what} within {seconds * self.slack:g} s")
        return took

    def see(self, motion: Motion | None) -> Senses:
        """The next readings with a frame or sightings."""
        self.wait_for("frame or sightings", 2.0, motion, shows_something)
        return self.senses

    def photograph(self, motion: Motion | None) -> LumaPicture:
        self.wait_for("frame", 2.0, motion, lambda senses: senses.frame is not None)
        view = memoryview(self.senses.frame)  # type: ignore[arg-type]
        shape = view.shape or ()
        if view.format != "B" or len(shape) != 3 or shape[2] != 2 or shape[1] % 2 or not view.c_contiguous:
            raise TouchlineError(f"a frame has the shape {shape}; YUYV is (height, even width, 2) bytes")
        return LumaPicture(view.tobytes()[::2], (shape[1], shape[0]), self.senses)
