"""What the console holds for all tabs, and for each."""

import asyncio
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from touchline.runtime.errors import TouchlineError
from touchline.runtime.link.picture import Picture
from touchline.tools.client import Client
from touchline.tools.coaching.hindsight import Hindsight
from touchline.tools.coaching.remote import Connect, RemoteRobot, follow
from touchline.tools.coaching.session import Gesture, Session
from touchline.tools.coaching.threads import Threaded
from touchline.tools.coaching.wording import each_outcome
from touchline.tools.console.camera import PictureSource
from touchline.tools.console.matches import SimulatedMatch
from touchline.tools.console.simulation import Simulation
from touchline.tools.library import Library
from touchline.tools.recordings import Recording, Situation

T = TypeVar("T")

STATUS_PERIOD = 0.1  # s
PICTURES_KEPT = 8


class Setup(NamedTuple):
    robots: Mapping[str, Connect]  # by name
    library: Path
    recordings: Path  # where those of the robots are copied to
    trust: bool = False  # whether a replay may import the code that a recording names
    wait: float = 5.0  # s for which a robot holds a decision, once the coach asks for that
    simulation: Simulation | SimulatedMatch | None = None


class Console:
    """What all tabs share. It lives until `resources` are closed."""

    def __init__(self, setup: Setup, resources: ExitStack) -> None:
        def threaded(connect: Connect) -> Threaded[Client]:
            return resources.enter_context(closing(Threaded(connect())))

        self.setup = setup
        self.changed = asyncio.Event()  # wakes its waiters at each new status
        self.library = resources.enter_context(closing(Threaded(Library(setup.library))))
        self.recording_dates: dict[str, float | None] = {}  # of those on the robots, by name
        # For whatever is slow and moves nothing.
        self.clients = {name: threaded(connect) for name, connect in setup.robots.items()}
        self.cameras = {name: PictureSource(threaded(connect)) for name, connect in setup.robots.items()}
        wake = partial(asyncio.get_running_loop().call_soon_threadsafe, self._wake)
        self.robots = resources.enter_context(follow(setup.robots, STATUS_PERIOD, wake))

    def _wake(self) -> None:
        self.changed.set()
        self.changed.clear()


class Tab:
    """One open page, which is one coach."""

    def __init__(self, console: Console) -> None:
        self.session = Session(console.robots, console.setup.library, console.setup.wait)
        self.hindsight = Hindsight()
        self.recording: Recording | None = None
        self.situations: asyncio.Task[dict[int, list[Situation]]] | None = None  # of that recording
        self.pictures: deque[tuple[int, Picture]] = deque(maxlen=PICTURES_KEPT)  # the latest sent, numbered

    def shown(self, number: int) -> Picture:
        if (picture := dict(self.pictures).get(number)) is None:
            raise TouchlineError("that picture is gone; take a new one")
        return picture


class PageRequest(NamedTuple):
    """What an action needs to answer one request of a page."""

    console: Console
    tab: Tab
    gesture: Gesture

    @property
    def robot(self) -> RemoteRobot:
        return self.gesture.robot

    async def read(self, job: Callable[[Client], T]) -> T:
        return await self.console.clients[self.robot.name].run(job)

    async def do(self, meaning: Callable[..., T], **arguments: Any) -> T:
        """Have the tab's session carry out the gesture."""
        return await asyncio.wrap_future(self.tab.session.submit(meaning, self.gesture, **arguments))

    async def change(self, job: Callable[[Client], T], robot: RemoteRobot | None = None) -> T:
        """Run a job that changes what a robot holds, by default the one on show."""

        def in_this_run(client: Client) -> T:
            client.ask("ping")  # a connection that was idle through a restart would be refused
            return job(client)

        robot = robot or self.robot
        try:
            return await self.console.clients[robot.name].run(in_this_run)
        finally:
            robot.refresh()

    async def change_each(self, job: Callable[[Client], str], everyone: bool) -> str:
        """Change the robot on show, or all of its team. One that is away does not hold the others up."""
        robots = self.gesture.recipients(everyone)
        outcomes = await asyncio.gather(
            *(self.change(job, robot) for robot in robots), return_exceptions=True
        )
        return each_outcome({robot.name: outcome for robot, outcome in zip(robots, outcomes, strict=True)})
