"""The runtime's messages. A thread writes them, since a terminal or a disk may keep a writer waiting."""

import logging
import os
import time
from contextlib import suppress
from queue import SimpleQueue
from threading import Thread

from touchline.runtime.errors import printable

BURST = 256  # messages that may wait, or come in quick succession; later ones are dropped
GAP = 5.0  # s between messages after that, so that a fault in every tick cannot fill the store's disk
PATIENCE = 2.0  # s that the end of the program waits for them


class BackgroundLog(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self._records: SimpleQueue[logging.LogRecord | None] = SimpleQueue()
        self._booked_until = float("-inf")  # each message books a GAP
        self._thread = Thread(target=self._write, name="log", daemon=True)
        self._thread.start()

    def emit(self, record: logging.LogRecord) -> None:
        now = time.monotonic()
        if self._booked_until - now < BURST * GAP and self._records.qsize() < BURST:
            self._booked_until = max(self._booked_until, now) + GAP
            self._records.put(record)

    def _write(self) -> None:
        while record := self._records.get():
            # Not through sys.stderr, whose lock a stuck writer would hold when Python ends.
            with suppress(Exception):  # a full disk, or a user's message that cannot be formatted
                lines = map(printable, self.format(record).split("\n"))
                os.write(2, "\n  ".join(lines).encode() + b"\n")  # no text can pass for a message of its own

    def close(self) -> None:
        self._records.put(None)
        self._thread.join(PATIENCE)
        super().close()
