"""Lets a screen use clients and libraries, which block and belong to one thread."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from typing import Generic, TypeVar

Resource = TypeVar("Resource", bound=AbstractContextManager[object])
T = TypeVar("T")


class Threaded(Generic[Resource]):
    """A resource with a thread of its own. Jobs run in the order in which they were given."""

    def __init__(self, resource: Resource) -> None:
        self.resource = resource
        self._thread = ThreadPoolExecutor(1)

    def submit(self, job: Callable[[Resource], T]) -> Future[T]:
        return self._thread.submit(job, self.resource)

    def run(self, job: Callable[[Resource], T]) -> asyncio.Future[T]:
        return asyncio.wrap_future(self.submit(job))

    def close(self) -> None:
        """Wait for the jobs, then close the resource."""
        self.submit(lambda resource: resource.__exit__(None, None, None)).result()
        self._thread.shutdown()
