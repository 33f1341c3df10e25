"""The process that runs the motion cycle, apart from the deciding loop."""

import os
import signal
import time
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from touchline.ext.darwin_cycle import PROCESS_NAME, Motor
from touchline.runtime.errors import TouchlineError

LONGEST_MOTION = 25.0  # s


class Pacer(Protocol):
    """Whatever runs the cycles of a `Motor`."""

    def wait(self, seconds: float) -> None:
        """Return when that much time has been played."""

    def rescue(self) -> None:
        """If the cycle was killed, bring the robot to a stand."""

    def close(self) -> None:
        """Return when the robot is still and the bus is free."""


def require_unused(device: Path) -> None:
    """Refuses a bus in use. The factory's demo takes no lock, and two masters would throw the robot about."""
    target = device.resolve()
    for file in Path("/proc").glob("[0-9]*/fd/*"):
        with suppress(OSError):  # it has ended, or belongs to somebody else
            if file.readlink() == target:
                process = file.parents[1]
                name = (process / "comm").read_text(errors="replace").strip()
                if name != PROCESS_NAME:  # ours holds a lock, and may only be ending its step
                    raise TouchlineError(
                        f"{device} is in use by {name} (process {process.name}): end it first"
                    )


class CycleProcess:
    def __init__(self, motor: Motor) -> None:
        self._motor = motor
        self._lifeline: int | None = self._fork()

    def wait(self, seconds: float) -> None:
        time.sleep(seconds)

    def rescue(self) -> None:
        """Replaces a killed cycle with one that only ends the step: a mid-step pose topples the robot."""
        if self._lifeline is not None and self._has_ended():
            self._cut_lifeline()
            os.close(self._fork())

    def close(self) -> None:
        self.rescue()
        self._cut_lifeline()
        give_up = time.monotonic() + LONGEST_MOTION
        while not self._has_ended():
            if time.monotonic() > give_up:
                os.kill(self.id, signal.SIGKILL)
            time.sleep(0.01)

    def _fork(self) -> int:
        theirs, ours = os.pipe()
        self.id = self._motor.fork(theirs)
        os.close(theirs)
        return ours

    def _cut_lifeline(self) -> None:
        if self._lifeline is not None:
            os.close(self._lifeline)
        self._lifeline = None

    def _has_ended(self) -> bool:
        return os.waitpid(self.id, os.WNOHANG) != (0, 0)
