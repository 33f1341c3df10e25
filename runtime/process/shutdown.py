"""Ends the process on a signal, also while a user's code holds up the loop, which it logs."""

import logging
import os
import select
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from math import inf
from types import FrameType

from touchline.runtime.errors import last_own_line
from touchline.runtime.process.watchdog import STOP_TIME

log = logging.getLogger(__name__)

# SIGHUP: a closed SSH session must not leave the robot walking.
SIGNALS = signal.SIGTERM, signal.SIGINT, signal.SIGHUP
CHECK_PERIOD = 0.5  # s
CHECKS_TO_STALL = 2  # counted and not timed, so that a process that was paused is not taken for stalled


class Interrupted(BaseException):
    """Raised in whatever holds up the main thread once the process is to end."""


class Shutdown:
    """Handles signals: one sets `asked`, so that a tick can finish, and interrupts a start or a stall."""

    def __init__(self) -> None:
        self.asked = False
        self._stalled = True
        self._progress: Callable[[], object] | None = None
        # Python runs a handler only in the main thread, so the checking thread reads signals from a pipe.
        self._signals, wake = os.pipe()
        os.set_blocking(wake, False)
        signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
        for number in SIGNALS:
            signal.signal(number, self._handle)
        threading.Thread(target=self._check, name="shutdown", daemon=True).start()

    def watch(self, progress: Callable[[], object] | None) -> None:
        """From now on the loop counts as stalled while `progress()` stays the same; with None, never."""
        self._progress, self._stalled = progress, False

    def _handle(self, number: int, frame: FrameType | None) -> None:
        self.asked = True
        if self._stalled:
            self._stalled = False
            raise Interrupted

    def _check(self) -> None:
        main = threading.main_thread().ident or 0
        before, unchanged, give_up = None, 0, inf
        while time.monotonic() < give_up:
            if select.select([self._signals], [], [], CHECK_PERIOD)[0]:
                if set(os.read(self._signals, 64)) & set(SIGNALS):
                    give_up = min(give_up, time.monotonic() + STOP_TIME)
            elif (progress := self._progress) is not None:
                before, last = progress(), before
                unchanged = unchanged + 1 if before == last else 0
                if unchanged == CHECKS_TO_STALL:
                    calls = list(traceback.walk_stack(sys._current_frames()[main]))
                    log.error("no tick for a second: held up in %s", last_own_line(reversed(calls)))
                self._stalled = unchanged >= CHECKS_TO_STALL
                if self._stalled and give_up < inf:
                    signal.pthread_kill(main, signal.SIGTERM)
        os._exit(1)  # it hangs where no exception reaches
