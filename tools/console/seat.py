"""One tab as the coach of one robot."""

import asyncio
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TypeVar

from touchline.runtime.errors import TouchlineError
from touchline.tools.client import Client
from touchline.tools.client.trainer import Trainer
from touchline.tools.console.lane import Lane
from touchline.tools.console.robot import Robot
from touchline.tools.library import Library

T = TypeVar("T")


class Seat:
    """It orders nothing by itself. When the page falls silent, the robot's last order runs out."""

    def __init__(self, robot: Robot) -> None:
        self.robot, self.lane = robot, Lane(robot.connect())
        self.coach = self.lane.resource.name
        self.trainer: Trainer | None = None
        self.pulses = 0  # so that a waiting one can tell that a newer one has come
        self._lesson = ExitStack()

    @property
    def drives(self) -> bool:
        status = self.robot.status
        return status is not None and status["coach"] == self.coach

    def move(self, job: Callable[[Client], T], is_fresh: Callable[[], bool]) -> asyncio.Future[T]:
        """Stops take another lane. A job that one overtakes is dropped, or followed by a stop."""
        stops = self.robot.stops

        def guarded(client: Client) -> T:
            if self.robot.stops != stops or not is_fresh():
                raise TouchlineError("that came too late, and was dropped", "late")
            try:
                return job(client)
            finally:
                if self.robot.stops != stops:
                    client.stop()

        return self.lane.run(guarded)

    def open_lesson(self, client: Client, folder: Path, root: str) -> None:
        self._forget_lesson()
        self.trainer = Trainer(client, self._lesson.enter_context(Library(folder)), root)

    def close_lesson(self, client: Client) -> None:
        try:
            lesson = self.trainer and client.status()["lesson"]
            if self.trainer and lesson and lesson["root"] == self.trainer.root:
                self.trainer.close()
        finally:
            self._forget_lesson()

    def _forget_lesson(self) -> None:
        self.trainer = None
        self._lesson.close()

    def release(self, client: Client) -> None:
        """Stop the robot if this tab drives it. One that plays by itself plays on."""
        if client.status()["coach"] == self.coach:
            client.stop()

    async def close(self) -> None:
        for job in (self.release, self.close_lesson):
            with suppress(TouchlineError):  # without a link, the robot has stopped by itself
                await self.lane.run(job)
        await self.lane.close()
