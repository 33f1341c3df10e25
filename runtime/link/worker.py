"""The thread that waits for the disk, so that the deciding thread never does."""

import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue
from typing import Any

Resume = Callable[[Future[Any]], None]


class Worker:
    """Runs jobs in order. Its descriptor is readable while a finished job waits for `resume_one`."""

    def __init__(self) -> None:
        self._executor = ThreadPoolExecutor(1, "store")
        self._finished: SimpleQueue[tuple[Resume, Future[Any]]] = SimpleQueue()
        self.descriptor, self._wake = os.pipe()

    def submit(self, job: Callable[[], Any], resume: Resume) -> None:
        def finished(future: Future[Any]) -> None:
            self._finished.put((resume, future))
            os.write(self._wake, b".")

        self._executor.submit(job).add_done_callback(finished)

    def resume_one(self) -> None:
        os.read(self.descriptor, 1)
        resume, future = self._finished.get_nowait()
        resume(future)

    def close(self) -> None:
        self._executor.shutdown()
        os.close(self.descriptor)
        os.close(self._wake)
