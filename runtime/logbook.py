"""The runtime's messages. A thread writes them, since a terminal or a disk may keep a writer waiting."""

import logging
import os
from contextlib import suppress
from queue import SimpleQueue
from threading import Thread

MAX_WAITING = 256  # messages; later ones are dropped
PATIENCE = 2.0  # s that the end of the program waits for them


class Logbook(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self._records: SimpleQueue[logging.LogRecord | None] = SimpleQueue()
        self._thread = Thread(target=self._write, name="log", daemon=True)
        self._thread.start()

    def emit(self, record: logging.LogRecord) -> None:
        if self._records.qsize() < MAX_WAITING:
            self._records.put(record)

    def _write(self) -> None:
        while record := self._records.get():
            # Not through sys.stderr, whose lock a stuck writer would hold when Python ends.
            with suppress(Exception):  # a full disk, or a user's message that cannot be formatted
                os.write(2, f"{self.format(record)}\n".encode(errors="backslashreplace"))

    def close(self) -> None:
        self._records.put(None)
        self._thread.join(PATIENCE)
        super().close()
