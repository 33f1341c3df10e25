"""Lets the server use clients and libraries, which block and belong to one thread."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from typing import Generic, TypeVar

Resource = TypeVar("Resource", bound=AbstractContextManager[object])
T = TypeVar("T")


class Lane(Generic[Resource]):
    """A resource with a thread of its own. Jobs run in the order in which they were given."""

    def __init__(self, resource: Resource) -> None:
        self.resource = resource
        self._thread = ThreadPoolExecutor(1)

    def run(self, job: Callable[[Resource], T]) -> asyncio.Future[T]:
        return asyncio.wrap_future(self._thread.submit(job, self.resource))

    async def close(self) -> None:
        await self.run(lambda resource: resource.__exit__(None, None, None))
        self._thread.shutdown(wait=False)
