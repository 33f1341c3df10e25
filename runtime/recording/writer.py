"""The thread that writes recordings. The deciding thread hands it blocks, and never waits for it."""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path
from queue import SimpleQueue
from threading import Event, Thread

from touchline.runtime.errors import describe
from touchline.runtime.recording.folder import GrowingFile

log = logging.getLogger(__name__)

MAX_BACKLOG = 8 * 10**6  # bytes in memory that wait for a slow disk
PATIENCE = 2.0  # s that a reader, or the end of the program, waits for it

_numbers = count()


class OpenRecording:
    """One recording. After a block has been lost it takes no more, so a file never has a gap."""

    def __init__(self) -> None:
        self.number = next(_numbers)
        self.size = 0
        self.failed = False
        # These two are the writing thread's alone.
        self.file: GrowingFile | None = None
        self.writable = True


class Writer:
    def __init__(self, folder: Path, limit: int) -> None:
        self.folder, self.limit = folder, limit
        self.problem: str | None = None  # why the latest recording ended early
        self._last_failed = -1
        self._jobs: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self._taken = self._written = 0  # bytes; each is counted by one thread
        # A daemon, so that a disk that hangs cannot keep the program from ending.
        self._thread = Thread(target=self._work, name="recording", daemon=True)
        self._thread.start()

    def write(self, recording: OpenRecording, parts: list[bytes]) -> None:
        """Add one block."""
        if self._taken - self._written > MAX_BACKLOG:
            self.fail(recording, "the disk is too slow")
        if not recording.failed:
            size = sum(map(len, parts))
            # The first block may be large with corrections, which are in memory anyway.
            backlog = size if recording.size else 0
            recording.size += size
            self._taken += backlog
            self._jobs.put(partial(self._append, recording, parts, backlog))

    def finish(self, recording: OpenRecording) -> None:
        if recording.size:
            self._jobs.put(partial(self._close, recording))

    def fail(self, recording: OpenRecording, cause: str) -> None:
        if not recording.failed:
            if cause != self.problem:
                log.warning("not recording: %s", cause)
            recording.failed, self._last_failed, self.problem = True, recording.number, cause

    def catch_up(self) -> None:
        """Wait until the files hold all that was handed over. Not for the deciding thread."""
        done = Event()
        self._jobs.put(done.set)
        done.wait(PATIENCE)

    def close(self) -> None:
        self._jobs.put(None)
        self._thread.join(PATIENCE)

    def _work(self) -> None:
        while job := self._jobs.get():
            job()

    def _append(self, recording: OpenRecording, parts: list[bytes], backlog: int) -> None:
        try:
            if recording.writable:
                recording.file = recording.file or GrowingFile(self.folder, self.limit)
                recording.file.append(b"".join(parts))
                if recording.number > self._last_failed:
                    self.problem = None
        except Exception as error:
            recording.writable = False
            cause = error.strerror if isinstance(error, OSError) else describe(error)
            self.fail(recording, f"cannot write in {self.folder}: {cause}")
        self._written += backlog

    def _close(self, recording: OpenRecording) -> None:
        with suppress(OSError):
            if recording.file is not None:
                recording.file.close()
