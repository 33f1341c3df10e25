"""Has the process killed from outside if its loop stands still. See docs/deployment.md."""

import faulthandler
import os
import signal
import socket
from contextlib import suppress

from touchline.runtime.clock import Clock

# As in boot/touchline.service. All in seconds.
PATIENCE, START_TIME, STOP_TIME = 3.0, 120.0, 20.0
FEEDING_PERIOD = 0.25


class Watchdog:
    """Shows that the loop runs: it notifies systemd, or under the init script keeps putting off an alarm.

    The kernel delivers that alarm, so it also ends a process that hangs in C with the interpreter locked.
    Started in any other way, it does nothing.
    """

    def __init__(self, clock: Clock) -> None:
        self._clock, self._due = clock, float("-inf")
        # Taken out of the environment, so that no child can feed it.
        address = os.environ.pop("NOTIFY_SOCKET", "")
        self._address = "\0" + address[1:] if address.startswith("@") else address
        self._uses_alarm = os.environ.pop("TOUCHLINE_WATCHDOG", "") == "alarm"
        faulthandler.enable()  # systemd kills with SIGABRT; the log then shows where each thread was
        if self._uses_alarm:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)  # whoever started us may have ignored it
            faulthandler.register(signal.SIGALRM, chain=True)
        self._tell(b"STATUS=starting", START_TIME)

    def ready(self) -> None:
        self._tell(b"READY=1\nSTATUS=running", PATIENCE)

    def feed(self) -> None:
        """Says that the loop still runs. Call it from the loop itself, and from nowhere else."""
        if (now := self._clock.now()) >= self._due:
            self._due = now + FEEDING_PERIOD
            self._tell(b"WATCHDOG=1", PATIENCE)

    def stopping(self) -> None:
        self._tell(b"STOPPING=1\nSTATUS=sitting down", STOP_TIME)

    def _tell(self, message: bytes, seconds_to_live: float) -> None:
        if self._uses_alarm:
            signal.setitimer(signal.ITIMER_REAL, seconds_to_live)
        if self._address:
            # A busy systemd must neither hold up the loop nor end it.
            with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender:
                sender.sendto(message, socket.MSG_DONTWAIT, self._address)
