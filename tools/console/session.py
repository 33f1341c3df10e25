"""What the console holds for all tabs, and for each."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple, TypeVar

from touchline.runtime import schema
from touchline.runtime.errors import TouchlineError, describe
from touchline.tools.client import Client
from touchline.tools.client.robot import Picture
from touchline.tools.console.lane import Lane
from touchline.tools.console.robot import Robot
from touchline.tools.console.seat import Seat
from touchline.tools.console.simulation import Simulation
from touchline.tools.library import Library

T = TypeVar("T")

MAX_VIEW_AGE = 1.0  # s; a page that shows something older may not move a robot
PICTURES_KEPT = 8


class Setup(NamedTuple):
    robots: Mapping[str, Callable[[], Client]]  # by name: how to make one more connection
    library: Path
    wait: float = 5.0  # s for which a robot holds a decision, once the coach asks for that
    simulation: Simulation | None = None


class Console:
    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.changed = asyncio.Event()  # wakes its waiters at each new status
        self.library = Lane(Library(setup.library))
        self.robots = {name: Robot(name, connect, self.changed) for name, connect in setup.robots.items()}

    async def close(self) -> None:
        await asyncio.gather(self.library.close(), *(robot.close() for robot in self.robots.values()))


class Tab:
    def __init__(self, console: Console) -> None:
        self.console = console
        self.seats: dict[str, Seat] = {}
        self.pictures: deque[tuple[int, Picture]] = deque(maxlen=PICTURES_KEPT)  # the latest sent, numbered

    async def close(self) -> None:
        await asyncio.gather(*(seat.close() for seat in self.seats.values()))


class Call(NamedTuple):
    """One request of a page."""

    tab: Tab
    robot_name: str | None  # the robot that the page shows
    stamp: float  # of the view that it shows

    @property
    def console(self) -> Console:
        return self.tab.console

    @property
    def robot(self) -> Robot:
        if self.robot_name not in self.console.robots:
            raise schema.unknown("robot", self.robot_name, self.console.robots)
        return self.console.robots[self.robot_name]

    @property
    def seat(self) -> Seat:
        robot, seats = self.robot, self.tab.seats
        if robot.name not in seats:
            seats[robot.name] = Seat(robot)
        return seats[robot.name]

    def is_fresh(self) -> bool:
        return time.monotonic() - self.stamp <= MAX_VIEW_AGE

    async def move(self, job: Callable[[Client], T]) -> T:
        return await self._showing(self.seat.move(job, self.is_fresh))

    async def change(self, job: Callable[[Client], T]) -> T:
        return await self._showing(self.robot.desk.run(lambda client: in_this_run(client, job)))

    async def change_each(self, job: Callable[[Client], str], everyone: bool) -> str:
        """One robot that is away does not keep a change from the others. The answer names each."""
        names = list(self.console.robots) if everyone else [self.robot.name]
        changes = (self._replace(robot_name=name).change(job) for name in names)
        outcomes = dict(zip(names, await asyncio.gather(*changes, return_exceptions=True), strict=True))
        report = "\n".join(
            f"{name} {outcome}." if isinstance(outcome, str) else f"{name} FAILED: {describe(outcome)}."
            for name, outcome in outcomes.items()
        )
        if not all(isinstance(outcome, str) for outcome in outcomes.values()):
            raise TouchlineError(report)
        return report

    async def _showing(self, outcome: asyncio.Future[T]) -> T:
        try:
            return await outcome
        finally:
            self.robot.refresh()


def in_this_run(client: Client, job: Callable[[Client], T]) -> T:
    """A connection that was idle through a restart would have its first change refused."""
    client.ask("ping")
    return job(client)
