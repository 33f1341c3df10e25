"""A simulated robot with a real store and link, whose time stands still while a scripted coach talks."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any, TypeVar

from touchline.runtime.assembly import open_runtime
from touchline.runtime.clock import SteppedClock
from touchline.runtime.settings import Settings
from touchline.tools.client import Client
from touchline.tools.simulator import SimulatedRobot

T = TypeVar("T")


class Stage(ExitStack):
    def __init__(self, data_dir: Path, **robot_options: Any) -> None:
        super().__init__()
        clock = SteppedClock()
        self.robot = SimulatedRobot(clock, **robot_options)
        settings = Settings(listen="tcp://127.0.0.1:*", data_dir=data_dir)
        self.runtime = self.enter_context(open_runtime(settings, clock, self.robot))
        assert self.runtime.link is not None
        self.client = self.enter_context(Client(self.runtime.link.endpoint, timeout=30.0))
        self._coach = self.enter_context(ThreadPoolExecutor(1, "coach"))
        self.tick()

    def tick(self) -> None:
        self.runtime.tick()
        self.runtime.wait()

    def talk(self, conversation: Callable[[Client], T]) -> T:
        """Serve the link, without ticking, until the coach has finished."""
        result = self._coach.submit(conversation, self.client)
        try:
            while not result.done():
                self.runtime.serve(0.001)
        except KeyboardInterrupt:
            self.client.timeout = 0.0  # nobody will answer any more
            raise
        return result.result()
