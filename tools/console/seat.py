"""One tab as a coach: its connections to the robots, and its lesson."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TypeVar

from touchline.runtime.errors import TouchlineError
from touchline.tools.client import Client
from touchline.tools.client.team_trainer import TeamTrainer
from touchline.tools.console.lane import Lane
from touchline.tools.console.robot import Robot
from touchline.tools.library import Library

T = TypeVar("T")


class Seat:
    """It orders nothing by itself. When the page falls silent, each robot's last order runs out.

    Methods that talk to a robot are for jobs on its lane.
    """

    def __init__(self) -> None:
        self.lane = Lane(ExitStack())
        self.trainer: TeamTrainer | None = None
        self.pupils: Sequence[Robot] = ()  # the robots in the lesson
        self.pulses = 0  # so that a waiting one can tell that a newer one has come
        self._clients: dict[Robot, Client] = {}
        self._taken: set[Robot] = set()  # those that it may still drive
        self._lesson = ExitStack()

    def drives(self, robot: Robot) -> bool:
        client, status = self._clients.get(robot), robot.status
        return client is not None and status is not None and status["coach"] == client.name

    def run(self, job: Callable[[], T]) -> asyncio.Future[T]:
        return self.lane.run(lambda _: job())

    def move(
        self, robots: Sequence[Robot], job: Callable[[], T], is_fresh: Callable[[], bool]
    ) -> asyncio.Future[T]:
        """Stops take another lane. A job that one overtakes is dropped, or followed by a stop."""
        stops = {robot: robot.stops for robot in robots}

        def overtaken() -> list[Robot]:
            return [robot for robot in robots if robot.stops != stops[robot]]

        def guarded() -> T:
            if overtaken() or not is_fresh():
                raise TouchlineError("that came too late, and was dropped", "late")
            for robot in robots:
                robot.require_link()  # waiting for one would hold up the orders for others
            try:
                return job()
            finally:
                for robot in overtaken():
                    with suppress(TouchlineError):
                        self.client(robot).stop()

        return self.run(guarded)

    def client(self, robot: Robot) -> Client:
        if robot not in self._clients:
            self._clients[robot] = self.lane.resource.enter_context(robot.connect())
        return self._clients[robot]

    def take_over(self, robots: Sequence[Robot]) -> None:
        for robot in robots:
            self._taken.add(robot)
            self.client(robot).take_over()

    def release(self) -> None:
        """Stop the robots that this tab drives. Those that play by themselves play on."""
        while self._taken:
            robot = self._taken.pop()
            with suppress(TouchlineError):  # without a link, it has stopped by itself
                robot.require_link()
                if self.client(robot).status()["coach"] == self.client(robot).name:
                    self.client(robot).stop()

    def open_lesson(self, pupils: Sequence[Robot], folder: Path, root: str, level: int) -> None:
        self._forget_lesson()
        clients = [self.client(robot) for robot in pupils]
        for client in clients:
            client.ask("ping")  # it may have been idle through a restart
        self.trainer = TeamTrainer(clients, self._lesson.enter_context(Library(folder)), root, level)
        self.pupils = pupils

    def teacher(self, focus: Robot) -> TeamTrainer:
        """The lesson's trainer, taking its samples from this robot."""
        if self.trainer is None or focus not in self.pupils:
            raise TouchlineError("start the lesson first")
        if self.trainer.robot is not self.client(focus):
            self.trainer.focus(self.client(focus))
        return self.trainer

    def close_lesson(self) -> None:
        self.release()
        for robot in self.pupils:
            with suppress(TouchlineError):
                robot.require_link()
                self.client(robot).change("open_lesson", bundle=None)
        self._forget_lesson()

    def _forget_lesson(self) -> None:
        self.trainer, self.pupils = None, ()
        self._lesson.close()

    async def close(self) -> None:
        await self.run(self.close_lesson)
        await self.lane.close()
