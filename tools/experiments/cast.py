"""Runtimes with real stores and links, whose time stands still while a scripted coach talks."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import TypeVar

from touchline.runtime.assembly import open_runtime
from touchline.runtime.bridge import Bridge
from touchline.runtime.clock import Clock, SteppedClock
from touchline.runtime.control.loop import Runtime
from touchline.runtime.recording.settings import NO_RECORDING
from touchline.runtime.settings import Settings
from touchline.runtime.team.formation import Formation
from touchline.tools.client import Client
from touchline.tools.simulator import SimulatedRobot
from touchline.tools.simulator.air import Air
from touchline.tools.simulator.together import Switchboard, team_settings

T = TypeVar("T")
SETTINGS = Settings(listen="tcp://127.0.0.1:*", recording=NO_RECORDING)


class Cast(ExitStack):
    """Any number of runtimes that tick in step."""

    def __init__(self) -> None:
        super().__init__()
        self.runtimes: list[Runtime] = []
        self.clients: list[Client] = []

    def add(self, settings: Settings, make_bridge: Callable[[Clock], Bridge], air: Air | None = None) -> None:
        clock = SteppedClock()
        radio = None if air is None else air.radio(settings.player, clock)
        bridge = make_bridge(clock)
        if isinstance(bridge, SimulatedRobot):
            settings = settings._replace(field=bridge.truth.field)
        runtime = self.enter_context(open_runtime(settings, clock, bridge, radio))
        assert runtime.link is not None
        self.runtimes.append(runtime)
        self.clients.append(self.enter_context(Client(runtime.link.endpoint, timeout=30.0)))
        self.callback(setattr, self.clients[-1], "timeout", 0.0)  # nobody serves it while it closes

    def add_team(
        self, folder: Path, formation: Formation, make_bridge: Callable[[Clock], Bridge], air: Air
    ) -> None:
        for settings in team_settings(SETTINGS._replace(data_dir=folder), formation).values():
            self.add(settings, make_bridge, air)

    def tick(self) -> None:
        for runtime in self.runtimes:
            runtime.tick()
        for runtime in self.runtimes:
            runtime.wait()

    def serve(self, conversation: Callable[[], T]) -> T:
        """Serve the links until the coach has finished, ticking only when it waits for a tick."""
        switchboard = Switchboard(self.runtimes)
        with ThreadPoolExecutor(1, "coach") as coach:
            result = coach.submit(conversation)
            try:
                while not result.done():
                    switchboard.serve(0.001)
                    if any(link.watched for link in switchboard.links):
                        self.tick()
            except KeyboardInterrupt:
                for client in self.clients:
                    client.timeout = 0.0  # nobody will answer any more
                raise
        return result.result()
