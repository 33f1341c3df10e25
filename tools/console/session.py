"""What the console holds for all tabs, and for each."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable, Mapping, Sequence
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
from touchline.tools.recordings import Recording, Situation

T = TypeVar("T")

MAX_VIEW_AGE = 1.0  # s; a page that shows something older may not move a robot
PICTURES_KEPT = 8


class Setup(NamedTuple):
    robots: Mapping[str, Callable[[], Client]]  # by name: how to make one more connection
    library: Path
    recordings: Path  # where those of the robots are copied to
    trust: bool = False  # whether a replay may import the code that a recording names
    wait: float = 5.0  # s for which a robot holds a decision, once the coach asks for that
    simulation: Simulation | None = None


class Console:
    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.changed = asyncio.Event()  # wakes its waiters at each new status
        self.stops = 0  # how many were asked for
        self.library = Lane(Library(setup.library))
        self.robots = {name: Robot(name, connect, self.changed) for name, connect in setup.robots.items()}

    def stop(self) -> None:
        """Every robot: there is no time to choose one."""
        self.stops += 1
        for robot in self.robots.values():
            robot.stop()

    async def close(self) -> None:
        await asyncio.gather(self.library.close(), *(robot.close() for robot in self.robots.values()))


class Tab:
    def __init__(self, console: Console) -> None:
        self.console = console
        self.seat = Seat()
        self.recording: Recording | None = None
        self.situations: asyncio.Task[dict[int, list[Situation]]] | None = None  # of that recording
        self.pictures: deque[tuple[int, Picture]] = deque(maxlen=PICTURES_KEPT)  # the latest sent, numbered


class Call(NamedTuple):
    """One request of a page."""

    tab: Tab
    robot_name: str | None  # the robot that the page shows
    stamp: float  # of the view that it shows
    stops: int  # the console's count when the request came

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
        return self.tab.seat

    @property
    def company(self) -> Sequence[Robot]:
        """The robot, and those that are in the lesson with it."""
        return self.seat.pupils if self.robot in self.seat.pupils else [self.robot]

    def is_fresh(self) -> bool:
        """Whether the page showed the present, and nobody has asked for a stop since."""
        return time.monotonic() - self.stamp <= MAX_VIEW_AGE and self.stops == self.console.stops

    async def move(self, job: Callable[[], T], robots: Sequence[Robot] | None = None) -> T:
        """Run a job that may move these robots, or the shown one."""
        robots = robots or [self.robot]
        try:
            return await self.seat.move(robots, job, self.is_fresh)
        finally:
            for robot in robots:
                robot.refresh()

    async def change(self, job: Callable[[Client], T]) -> T:
        """Run a job that changes what the robot holds."""

        def in_this_run(client: Client) -> T:
            client.ask("ping")  # a connection that was idle through a restart would be refused
            return job(client)

        try:
            return await self.robot.desk.run(in_this_run)
        finally:
            self.robot.refresh()

    async def for_each(self, job: Callable[["Call"], Awaitable[str]], everyone: bool) -> str:
        """One robot that is away does not hold the others up. The answer names each."""
        if not everyone:
            return f"{self.robot.name} {await job(self)}."
        names = list(self.console.robots)
        jobs = (job(self._replace(robot_name=name)) for name in names)
        outcomes = await asyncio.gather(*jobs, return_exceptions=True)
        report = " ".join(
            f"{name} {outcome}." if isinstance(outcome, str) else f"{name} FAILED: {describe(outcome)}."
            for name, outcome in zip(names, outcomes, strict=True)
        )
        if not all(isinstance(outcome, str) for outcome in outcomes):
            raise TouchlineError(report)
        return report

    async def change_each(self, job: Callable[[Client], str], everyone: bool) -> str:
        return await self.for_each(lambda each: each.change(job), everyone)
