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

    def close(self) -> None:
        """Return when the robot is still and the bus is free."""


def refuse_rivals(device: Path) -> None:
    """The factory's demo takes no lock on the bus, and two masters would throw the robot about."""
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
        theirs, self._lifeline = os.pipe()
        self.id = motor.fork(theirs)
        os.close(theirs)

    def wait(self, seconds: float) -> None:
        time.sleep(seconds)

    def close(self) -> None:
        os.close(self._lifeline)
        give_up = time.monotonic() + LONGEST_MOTION
        while not os.waitpid(self.id, os.WNOHANG)[0]:
            if time.monotonic() > give_up:
                os.kill(self.id, signal.SIGKILL)
            time.sleep(0.01)
