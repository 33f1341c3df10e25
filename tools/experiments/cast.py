"""Runtimes with real stores and links, whose time stands still while a scripted coach talks."""

import shutil
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any, TypeVar

from touchline.runtime.assembly import make_agent, open_runtime
from touchline.runtime.automata.table import Installed
from touchline.runtime.bridge import Bridge
from touchline.runtime.clock import Clock, SteppedClock
from touchline.runtime.control.loop import Runtime
from touchline.runtime.control.telemetry import Telemetry
from touchline.runtime.errors import TouchlineError
from touchline.runtime.recording.folder import folder_in, recordings_in
from touchline.runtime.recording.recorder import BLOCK_TICKS
from touchline.runtime.recording.settings import NO_RECORDING
from touchline.runtime.referee.channel import Channel
from touchline.runtime.settings import Settings
from touchline.runtime.team.formation import Formation
from touchline.tools.client import Client
from touchline.tools.client.connection import STAMP_REUSE
from touchline.tools.experiments.behaviours import STILL, Behaviour
from touchline.tools.simulator import SimulatedRobot
from touchline.tools.simulator.air import Air
from touchline.tools.simulator.together import Switchboard, team_settings

T = TypeVar("T")
LATE_ORDERS = 10  # in a row, before a scripted coach gives up
SETTINGS = Settings(listen="tcp://127.0.0.1:*", recording=NO_RECORDING)
MakeChannel = Callable[[Clock], Channel | None]


def failure_of(runtime: Runtime) -> str | None:
    """What the robot's behaviour or bridge has raised, if anything."""
    reason = runtime.supervisor.reason or ""
    return runtime.agent.last_error or (reason if reason.startswith("the behaviour failed") else None)


def collect_recordings(data_dir: Path, folder: Path, label: str, most: int | None = None) -> list[Path]:
    """Move the recordings of a closed cast into `folder`: at most this many of each robot's first."""
    paths = []
    for robot in sorted(data_dir.iterdir()):
        stem = f"{label}-{robot.name.replace(' ', '-')}"
        for part, name in enumerate(list(recordings_in(folder_in(robot)))[:most], 1):
            if part == 1:  # what is left of the one that it replaces would pass for its sequel
                for earlier in folder.glob(f"{stem}-part-[0-9]*.rec"):
                    earlier.unlink()
            paths.append(folder / (f"{stem}.rec" if part == 1 else f"{stem}-part-{part}.rec"))
            shutil.move(folder_in(robot) / name, paths[-1])
    return paths


class SteppedClient(Client):
    """For a robot whose time stands still. On a busy machine its link, which keeps real time, can find an
    order late although no tick has passed. Such an order is given again."""

    def move(self, command: str, max_stamp_age: float = STAMP_REUSE, **arguments: object) -> Any:
        for _ in range(LATE_ORDERS):
            try:
                return super().move(command, max_stamp_age, **arguments)
            except TouchlineError as error:
                if error.code != "late":
                    raise
        return super().move(command, max_stamp_age, **arguments)


class Cast(ExitStack):
    """Any number of runtimes that tick in step. Those that `join` keep their data in `data_dir`, if given."""

    def __init__(self, data_dir: Path | None = None, recorded: bool = False) -> None:
        super().__init__()
        if recorded and data_dir is None:
            raise TouchlineError("a recording needs a data_dir to lie in")
        self._data_dir, self._recorded = data_dir, recorded
        self.runtimes: list[Runtime] = []
        self.clients: list[Client] = []

    def add(
        self,
        settings: Settings,
        make_bridge: Callable[[Clock], Bridge],
        air: Air | None = None,
        make_channel: MakeChannel = lambda clock: None,
    ) -> None:
        clock = SteppedClock()
        radio = None if air is None else air.radio(settings.player, clock)
        bridge = make_bridge(clock)
        if isinstance(bridge, SimulatedRobot):
            settings = settings._replace(field=bridge.truth.field)
        runtime = self.enter_context(open_runtime(settings, clock, bridge, radio, make_channel(clock)))
        assert runtime.link is not None
        self.runtimes.append(runtime)
        self.clients.append(self.enter_context(SteppedClient(runtime.link.endpoint, timeout=30.0)))
        self.callback(setattr, self.clients[-1], "timeout", 0.0)  # nobody serves it while it closes

    def join(
        self,
        name: str,
        settings: Settings,
        behaviour: Behaviour,
        make_bridge: Callable[[Clock], Bridge],
        air: Air | None = None,
        make_channel: MakeChannel = lambda clock: None,
    ) -> Runtime:
        """Add a robot that plays this behaviour. Without a `data_dir` it has no store and no link."""
        controller = behaviour.controller if isinstance(behaviour.controller, str) else STILL
        settings = settings._replace(behaviour=controller, corrections=behaviour.matching)
        if self._data_dir is None:
            clock = SteppedClock()
            radio = air.radio(settings.player, clock) if air else None
            agent = make_agent(
                settings, clock, lambda: make_bridge(clock), radio=radio, channel=make_channel(clock)
            )
            self.runtimes.append(Runtime(agent, Telemetry(agent)))
        else:
            recording = settings.recording._replace(megabytes=4000 if self._recorded else 0)
            settings = settings._replace(data_dir=self._data_dir / name, recording=recording)
            self.add(settings, make_bridge, air, make_channel)
        try:
            self._teach(behaviour)
        except TouchlineError as error:
            raise TouchlineError(f"cannot play '{behaviour.name}': {error}", error.code) from None
        return self.runtimes[-1]

    def _teach(self, behaviour: Behaviour) -> None:
        """Put it in force in the robot that has just joined."""
        agent = self.runtimes[-1].agent
        if callable(behaviour.controller):
            agent.host.swap(Installed(), behaviour.controller(agent.corrections))
        if behaviour.bundle and self.clients:
            self.serve(lambda: self.clients[-1].install(behaviour.bundle))
        elif behaviour.bundle:
            agent.host.swap(Installed(1, behaviour.bundle), agent.host.prepare(behaviour.bundle))
        # A correction that could never fire would make a comparison say "no difference", and mislead.
        offer = agent.corrections.offer
        for correction in behaviour.corrections:
            offer.check_usable(correction, "its corrections")
        if behaviour.corrections and self.clients:
            self.serve(lambda: self.clients[-1].import_corrections(behaviour.corrections))
        else:
            agent.corrections.apply(
                each._replace(id=number) for number, each in enumerate(behaviour.corrections, 1)
            )

    def go(self) -> None:
        if self.clients:  # a recording holds only what came over the link
            for client in self.clients:
                self.serve(client.go)
        else:
            for runtime in self.runtimes:
                runtime.supervisor.go()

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
            if runtime.recorder is not None and runtime.ticks % BLOCK_TICKS == 0:
                runtime.recorder.writer.catch_up()  # a simulation can outrun the disk, which a robot cannot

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
