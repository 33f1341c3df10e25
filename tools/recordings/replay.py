"""Runs a recording through the real runtime."""

from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from touchline.runtime.assembly import make_agent, make_handlers
from touchline.runtime.automata.lesson import Lesson
from touchline.runtime.automata.program import Program
from touchline.runtime.automata.table import Installed
from touchline.runtime.clock import SteppedClock
from touchline.runtime.control.loop import Runtime
from touchline.runtime.control.safety import SafetyLimits
from touchline.runtime.control.telemetry import Telemetry, TickOutcome
from touchline.runtime.corrections import Correction, FeatureCorrection
from touchline.runtime.corrections.decisions import DecisionReport
from touchline.runtime.data import schema
from touchline.runtime.data.store import Store
from touchline.runtime.errors import TouchlineError
from touchline.runtime.link.protocol import Request
from touchline.runtime.referee.settings import RefereeSettings
from touchline.runtime.settings import Settings
from touchline.runtime.team.formation import ZEROMQ, TeamSettings
from touchline.runtime.world import Field
from touchline.tools.recordings.bridge import RecordedNetwork, RecordedVision, ReplayBridge
from touchline.tools.recordings.recording import Recording
from touchline.tools.recordings.ticks import Event, Tick

SHIPPED_BEHAVIOURS = (
    Settings().behaviour,
    "touchline.runtime.dribbling:HandCodedTeam",
    "touchline.tools.experiments.behaviours:Still",
)


def _settings(recording: Recording, trust: bool) -> Settings:
    about = recording.about
    own_code = [each for each in (about["behaviour"], *about["extensions"]) if each not in SHIPPED_BEHAVIOURS]
    if own_code and not trust:
        raise TouchlineError(
            f"replaying {recording.path} would import and run {', '.join(own_code)!r}. "
            "If that is your own code, pass --trust",
            "untrusted",
        )
    return Settings(
        player=about["player"],
        team=about["formation"] and TeamSettings({}, about["formation"], about.get("team link", ZEROMQ)),
        attacked=about["attacked"],
        field=Field(**about["field"]),
        behaviour=about["behaviour"],
        extensions=about["extensions"],
        safety=SafetyLimits(**about["safety"]),
        corrections=about["matching"],
        referee=about["referee"] and RefereeSettings(**about["referee"]),
    )


class Replay(ExitStack):
    """`with Replay(recording) as replay: for tick in replay: ...` visits `replay.runtime` after each tick.

    `trust` allows importing the behaviour and extensions that the recording names. With `bundle`, that one
    is in force throughout, in place of the recorded ones.
    """

    def __init__(self, recording: Recording, trust: bool = False, bundle: bytes | None = None) -> None:
        super().__init__()
        self._recording, self._bundle = recording, bundle
        self._clock, self._radio, self._channel = SteppedClock(), RecordedNetwork(), RecordedNetwork()
        self.fresh = True  # whether it had to start without the state that the robot was in
        with ExitStack() as resources, recording.reading():
            self._clock.wait_needed(recording.about["time"])
            self._bridge = ReplayBridge(self._clock, recording)
            agent = make_agent(
                _settings(recording, trust),
                self._clock,
                lambda: self._bridge,
                radio=self._radio,
                team_key=None,
                channel=self._channel,
                vision=RecordedVision(self._bridge),
            )
            agent.ticks = recording.first_tick - 1
            self.runtime, self.host = Runtime(agent, Telemetry(agent)), agent.host
            folder = Path(resources.enter_context(TemporaryDirectory(prefix="touchline-")))
            store = resources.enter_context(closing(Store(folder)))
            self._handlers = make_handlers(agent, self.runtime.telemetry, store)
            if bundle is not None:
                self.host.swap(Installed(1, bundle), self.host.prepare(bundle))
            self.push(resources.pop_all())

    def __iter__(self) -> Iterator[Tick]:
        for tick in self.prepared():
            self.runtime.tick()
            yield tick

    def prepared(self) -> Iterator[Tick]:
        """Yields each tick with its inputs in place, for the caller to run."""
        while (tick := self._bridge.upcoming) is not None:
            with self._recording.reading():
                for event in tick.inputs:
                    self._take(event)
            self._clock.wait_needed(tick.time)
            yield tick

    def _take(self, event: Event) -> None:
        match event:
            case ["radio", data]:
                self._radio.waiting.append(data)
            case ["referee", packet, sender]:
                self._channel.waiting.append((packet, sender))
            case ["command", time, client, name, arguments]:
                self._clock.wait_needed(time)
                self._command(Request(client, 0, name, arguments))
            case ["correction", fields]:
                kind = FeatureCorrection if isinstance(fields[2], dict) else Correction
                self.runtime.corrections.apply([kind(*fields)])
            case ["disabled", ids]:
                self.runtime.corrections.switch(ids, active=False)
            case ["bundle", version, data] if self._bundle is None:
                self.host.restore(Installed(version, data))
            case ["lesson", None]:
                self.host.open_lesson(None)
            case ["lesson", [client, data, level]]:
                self.host.open_lesson(Lesson(Program(data, self.host.repertoire, level), client))
            case ["retrained", data] if lesson := self.host.lesson:
                lesson.program.retrain(Program(data, self.host.repertoire, lesson.program.level))
            case ["state", saved]:
                self._load(saved)

    def _load(self, saved: dict[str, Any]) -> None:
        agent = self.runtime.agent
        new = agent.save()
        try:
            agent.load(saved)
            self.fresh = False
        except (LookupError, TypeError, ValueError):  # another version's
            agent.load(new)

    def _command(self, request: Request) -> None:
        """Runs a command until it needs the disk. What it did afterwards has events of its own."""
        if request.command not in self._handlers:
            raise schema.unknown(f"command in {self._recording.path}:", request.command, self._handlers)
        function, _, check = self._handlers[request.command]
        with suppress(TouchlineError):  # as on the robot, a refused command changes nothing
            result = function(request, **check(request.arguments, request.command))
            if isinstance(result, Generator):
                next(result, None)

    @property
    def outcome(self) -> TickOutcome:
        return self.runtime.telemetry.outcome()

    @property
    def decisions(self) -> list[DecisionReport]:
        """The decisions of the latest tick."""
        return [each.report() for each in self.runtime.corrections.made_in(self.runtime.ticks)]
