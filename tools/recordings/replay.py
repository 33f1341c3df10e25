"""Runs a recording through the real runtime."""

from collections.abc import Generator, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from touchline.runtime import schema
from touchline.runtime.assembly import open_runtime
from touchline.runtime.automata.lesson import Lesson
from touchline.runtime.automata.program import Program
from touchline.runtime.automata.table import Installed
from touchline.runtime.clock import SteppedClock
from touchline.runtime.corrections import Correction
from touchline.runtime.corrections.decisions import DecisionReport
from touchline.runtime.errors import TouchlineError
from touchline.runtime.link.protocol import Request
from touchline.runtime.recording import checkpoint
from touchline.runtime.recording.settings import NO_RECORDING
from touchline.runtime.referee.settings import RefereeSettings
from touchline.runtime.safety import SafetyLimits
from touchline.runtime.settings import Settings
from touchline.runtime.team.formation import TeamSettings
from touchline.runtime.world import Field
from touchline.tools.recordings.bridge import RecordedVision, ReplayBridge
from touchline.tools.recordings.network import RecordedRadio, RecordedReferee
from touchline.tools.recordings.recording import Recording
from touchline.tools.recordings.ticks import Event, Outcome, Tick


def _settings(recording: Recording, folder: Path, trust: bool) -> Settings:
    about = recording.about
    own_code = [each for each in (about["behaviour"], *about["extensions"]) if each != Settings().behaviour]
    if own_code and not trust:
        raise TouchlineError(
            f"replaying {recording.path} would import and run {', '.join(own_code)!r}. "
            "If that is your own code, pass --trust",
            "untrusted",
        )
    return Settings(
        player=about["player"],
        team=about["formation"] and TeamSettings({}, about["formation"]),
        attacked=about["attacked"],
        field=Field(**about["field"]),
        behaviour=about["behaviour"],
        extensions=about["extensions"],
        safety=SafetyLimits(**about["safety"]),
        corrections=about["matching"],
        listen=f"ipc://{folder}/link",  # never served
        data_dir=folder,
        recording=NO_RECORDING,
    )


class Replay(ExitStack):
    """`with Replay(recording) as replay: for tick in replay: ...` visits `replay.runtime` after each tick.

    `trust` allows importing the behaviour and extensions that the recording names. With `bundle`, that one
    is in force throughout, in place of the recorded ones.
    """

    def __init__(self, recording: Recording, trust: bool = False, bundle: bytes | None = None) -> None:
        super().__init__()
        self._recording, self._bundle = recording, bundle
        self._clock, self._radio = SteppedClock(), RecordedRadio()
        with ExitStack() as resources, recording.reading():
            self._clock.wait_needed(recording.about["time"])
            self._bridge = ReplayBridge(self._clock, recording)
            folder = Path(resources.enter_context(TemporaryDirectory(prefix="touchline-")))
            settings = _settings(recording, folder, trust)
            runtime = resources.enter_context(open_runtime(settings, self._clock, self._bridge, self._radio))
            assert runtime.link is not None and runtime.telemetry.host is not None
            self.runtime, self.host, self._handlers = runtime, runtime.telemetry.host, runtime.link.handlers
            runtime.link, runtime.vision = None, RecordedVision(self._bridge)
            if rules := recording.about["referee"]:
                self._referee = RecordedReferee(
                    RefereeSettings(**rules), settings.player, settings.attacked, True
                )
                runtime.obey(self._referee)
            if bundle is not None:
                self.host.swap(Installed(1, bundle), self.host.prepare(bundle))
            self.push(resources.pop_all())

    def __iter__(self) -> Iterator[Tick]:
        for tick in self.prepared():
            self.runtime.tick()
            yield tick

    def prepared(self) -> Iterator[Tick]:
        """Stops just before each tick, which the caller must then run."""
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
                self._referee.waiting.append((packet, sender))
            case ["command", time, client, name, arguments]:
                self._clock.wait_needed(time)
                self._command(Request(client, 0, name, arguments))
            case ["correction", fields]:
                self.runtime.corrections.apply([Correction(*fields)])
            case ["bundle", version, data] if self._bundle is None:
                self.host.restore(Installed(version, data))
            case ["lesson", None]:
                self.host.open_lesson(None)
            case ["lesson", [client, data, level]]:
                self.host.open_lesson(Lesson(Program(data, self.host.repertoire, level), client))
            case ["checkpoint", saved]:
                checkpoint.restore(self.runtime, saved if self._bundle is None else saved | {"seeds": {}})

    def _command(self, request: Request) -> None:
        """A command runs until it needs the disk. What it did afterwards has events of its own."""
        if request.command not in self._handlers:
            raise schema.unknown(f"command in {self._recording.path}:", request.command, self._handlers)
        function, _, check = self._handlers[request.command]
        with suppress(TouchlineError):  # as on the robot, a refused command changes nothing
            result = function(request, **check(request.arguments, request.command))
            if isinstance(result, Generator):
                next(result, None)

    @property
    def outcome(self) -> Outcome:
        return Outcome(*self.runtime.telemetry.outcome())

    @property
    def decisions(self) -> list[DecisionReport]:
        """Those of the latest tick."""
        return [each.report() for each in self.runtime.corrections.made_in(self.runtime.ticks)]
