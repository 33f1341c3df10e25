"""One robot as all tabs share it: its latest status, its picture, and the way to stop it."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from touchline.runtime.errors import TouchlineError
from touchline.runtime.telemetry import StatusReport
from touchline.tools.client import Client
from touchline.tools.console.camera import Camera
from touchline.tools.console.lane import Lane

LOOK_PERIOD = 0.1  # s between two statuses
STATUSES_KEPT = 100  # a sample can name any of them as what the coach saw
STOP_RETRY = 0.1  # s


class Robot:
    """Each kind of traffic has its own connection, so that a stop never queues behind anything."""

    def __init__(self, name: str, connect: Callable[[], Client], changed: asyncio.Event) -> None:
        self.name, self.connect = name, connect
        self.status: StatusReport | None = None
        self.run: str | None = None
        self.stops = 0  # how many were asked for
        self.desk = Lane(connect())  # for whatever is slow and moves nothing
        self.camera = Camera(Lane(connect()))
        self._eye, self._brake = Lane(connect()), Lane(connect())
        self._changed, self._wanted = changed, asyncio.Event()
        self._heard_at = 0.0
        self._problem: str | None = None
        self._seen: dict[int, StatusReport] = {}
        self._stopping: asyncio.Task[None] | None = None
        self._following = asyncio.create_task(self._follow())

    def report(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "status": self.status,
            "run": self.run,
            "link_age": None if self.status is None else time.monotonic() - self._heard_at,
            "problem": self._problem,
            "stopping": self._stopping is not None and not self._stopping.done(),
        }

    @property
    def is_linked(self) -> bool:
        return self.status is not None and self._problem is None

    def require_link(self) -> None:
        if not self.is_linked:
            raise TouchlineError(f"there is no link to {self.name}")

    def seen(self, run: str, tick: int) -> StatusReport:
        """The status that a page showed."""
        if run != self.run or tick not in self._seen:
            raise TouchlineError("the page was showing an old moment; nothing was recorded")
        return self._seen[tick]

    def refresh(self) -> None:
        """Ask for the status now, because a command has changed it."""
        self._wanted.set()

    def stop(self) -> None:
        """It is tried until it gets through."""
        self.stops += 1
        if self._stopping is None or self._stopping.done():
            self._stopping = asyncio.create_task(self._stop())

    async def _stop(self) -> None:
        delivered = 0
        while delivered < (asked := self.stops):
            try:
                await self._brake.run(Client.stop)
                delivered = asked
            except TouchlineError:
                await asyncio.sleep(STOP_RETRY)
        self.refresh()

    async def _follow(self) -> None:
        while True:
            self._wanted.clear()
            try:
                self._note(*await self._eye.run(lambda client: (client.status(), client.run)))
            except TouchlineError as error:
                self._problem = str(error)
            self._changed.set()
            self._changed.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(LOOK_PERIOD):
                    await self._wanted.wait()

    def _note(self, status: StatusReport, run: str | None) -> None:
        if run != self.run:
            self._seen.clear()
        self.status, self.run, self._heard_at, self._problem = status, run, time.monotonic(), None
        self._seen[status["tick"]] = status
        if len(self._seen) > STATUSES_KEPT:
            del self._seen[next(iter(self._seen))]

    async def close(self) -> None:
        self._following.cancel()
        if self._stopping is not None:
            self._stopping.cancel()
        await asyncio.gather(
            *(lane.close() for lane in (self.desk, self.camera.lane, self._eye, self._brake))
        )
