"""Notes each tick and each command, and decides where one recording ends and the next begins.

A recording begins with a checkpoint, which is whole only while no skill runs. So an idle robot keeps its last
seconds in memory, and writes them once it starts to play.
"""

import time
from collections.abc import Collection, Iterable
from functools import partial
from inspect import isgeneratorfunction
from math import inf
from typing import Any

from touchline.ext.packing import pack
from touchline.ext.thumbnail import shrink
from touchline.runtime import VERSION
from touchline.runtime.automata.host import Host
from touchline.runtime.clock import HeldClock
from touchline.runtime.corrections import Correction, Decision, State
from touchline.runtime.errors import describe
from touchline.runtime.link.handlers import Effect, Handler, Steps
from touchline.runtime.link.protocol import Request
from touchline.runtime.loop import PERIOD, Runtime
from touchline.runtime.recording import checkpoint
from touchline.runtime.recording.folder import folder_in
from touchline.runtime.recording.writer import MAX_BACKLOG, Tape, Writer
from touchline.runtime.settings import Settings
from touchline.runtime.team.radio import Radio

BLOCK_TICKS = 30
STATUS_TICKS = 15  # between two whole statuses, when nothing happens
SOONEST_TICKS = 4  # the same, when something does
SOONEST_PICTURE = 0.2  # s after the last one, from which a decision gets its own
LEAD_IN = 10.0  # s that an idle robot keeps in memory, at most
LINGER = 60.0  # s of idleness that end a recording; longer than a penalty
RETRY = 10.0  # s between attempts on a disk that fails
# Shares of the folder's limit at which a recording ends: at the next idle moment, and at once.
LONG, LONGEST = 1 / 8, 1 / 3


def _plain(value: Any) -> Any:
    """A user's bridge may report numpy's numbers, and a user's behaviour anything."""
    return value.tolist() if hasattr(value, "tolist") else repr(value)


class Recorder:
    """Whatever goes wrong in here costs a recording, and never a tick."""

    def __init__(self, runtime: Runtime, host: Host, clock: HeldClock, settings: Settings) -> None:
        self._runtime, self._host, self._clock, self._settings = runtime, host, clock, settings
        limit = int(settings.recording.megabytes * 1e6)
        self.writer = Writer(folder_in(settings.data_dir), limit)
        self._events: list[bytes] = []  # of the block under way
        self._in_force: dict[int, bytes] = {}  # the event of each active correction
        self._decision: Decision | None = None
        self._source = ""  # of that decision, as recorded
        rate = settings.recording.pictures_per_second
        self._picture_period = 1 / rate - PERIOD / 2 if rate else None
        self._tape = Tape()

    def start(self, corrections: Iterable[Correction]) -> None:
        """Before the first tick, with the corrections in force."""
        runtime = self._runtime
        for correction in corrections:
            self._note_correction(correction)
        runtime.corrections.on_apply = self._note_correction
        if runtime.team.radio is not None:
            runtime.team.radio = _Overheard(runtime.team.radio, self)
        if runtime.referee is not None:
            runtime.referee.on_packet = partial(self.note, "referee")
        runtime.recorder, runtime.telemetry.recording_problem = self, lambda: self.writer.problem
        self._begin(self._clock.now())

    def _begin(self, now: float) -> None:
        runtime = self._runtime
        self._tape, self._began, self._whole = Tape(), now, runtime.supervisor.idle
        self._events = []
        self._blocks: list[list[bytes]] = []  # that the writer has not got
        self._commanded = 0  # bytes of commands among them
        self._played_at: float | None = None
        self._block_ends = runtime.ticks + BLOCK_TICKS
        self._status_tick, self._picture_time = -STATUS_TICKS, -inf
        self._news: object = None
        self._installed: object = None
        self._lesson: object = None
        try:
            self.note("start", self._describe(now))
            self._events += self._in_force.values()
            self.begin_tick(now)
            self.note("checkpoint", checkpoint.capture(runtime))
        except Exception as error:
            self.writer.fail(self._tape, describe(error))
        self._clock.held = None

    def _describe(self, now: float) -> dict[str, Any]:
        settings, runtime = self._settings, self._runtime
        return {
            "touchline": VERSION,
            "date": time.time(),
            "time": now,
            "whole": self._whole,
            "body": runtime.world.body,
            "player": settings.player,
            "formation": settings.team and settings.team.formation,
            "referee": settings.referee and settings.referee._asdict(),
            "attacked": settings.attacked,
            "field": settings.field._asdict(),
            "safety": settings.safety._asdict(),
            "matching": runtime.corrections.settings._asdict(),
            "behaviour": settings.behaviour,
            "extensions": settings.extensions,
        }

    def note(self, *event: object) -> None:
        try:
            self._events.append(pack(event, _plain))
        except Exception as error:
            self.writer.fail(self._tape, describe(error))

    def noting(self, handlers: dict[str, Handler]) -> dict[str, Handler]:
        """The same commands, of which each that may change something is recorded as it takes effect."""
        return {
            name: each if each.effect is Effect.READS else each._replace(function=self._noting(each.function))
            for name, each in handlers.items()
        }

    def _noting(self, function: Any) -> Any:
        def call(request: Request, **arguments: Any) -> Any:
            now = self._clock.source.now()
            self.begin_tick(now)
            self._note_command(now, request)
            return function(request, **arguments)

        def steps(request: Request, **arguments: Any) -> Steps:
            return (yield from call(request, **arguments))  # type: ignore[no-any-return]

        return steps if isgeneratorfunction(function) else call

    def _note_command(self, now: float, request: Request) -> None:
        if self._commanded > MAX_BACKLOG:
            self.writer.fail(self._tape, "more commands came than fit in memory")
        else:
            self.note("command", now, request.client, request.command, request.arguments)
            self._commanded += sum(map(len, self._events[-1:]))

    def _note_correction(self, correction: Correction) -> None:
        self.note("correction", correction)
        if correction.state == State.ACTIVE:
            self._in_force[correction.id] = self._events[-1]
        else:
            self._in_force.pop(correction.id, None)

    def begin_tick(self, now: float) -> None:
        """Also before a command. Notes what earlier commands did once the disk had answered."""
        self._clock.held = now
        host, decision = self._host, self._decision
        if host.installed is not self._installed:
            self._installed = host.installed
            self.note("bundle", host.installed.version, host.installed.data)
        if host.lesson is not self._lesson:
            lesson = self._lesson = host.lesson
            self.note("lesson", lesson and (lesson.client, lesson.program.data, lesson.program.level))
        if decision is not None and decision.source != self._source:
            self._source = decision.source
            self.note("overruled", decision.report())

    def end_tick(self) -> None:
        try:
            self._note_tick()
        except Exception as error:
            self.writer.fail(self._tape, describe(error))
        runtime = self._runtime
        if runtime.supervisor.running is not None:
            self._played_at = runtime.world.now
        if runtime.ticks >= self._block_ends:
            self._end_block(runtime.world.now)
        self._clock.held = None

    def _note_tick(self) -> None:
        runtime = self._runtime
        world, tick, telemetry, recent = (
            runtime.world,
            runtime.ticks,
            runtime.telemetry,
            runtime.corrections.recent,
        )
        now, sight, outcome = world.now, world.sight, telemetry.outcome()
        if recent and recent[-1] is not self._decision:
            self._decision, self._source = recent[-1], recent[-1].source
            if now >= self._picture_time + SOONEST_PICTURE:
                self._picture_time = -inf
            for decision in runtime.corrections.made_in(tick):
                self.note("decision", decision.report())
        if (
            sight is not None
            and self._picture_period is not None
            and now >= self._picture_time + self._picture_period
        ):
            self._picture_time = now
            self.note("picture", *shrink(world.senses.frame, self._settings.recording.picture_size))
        news = outcome[:2], self._decision
        if tick >= self._status_tick + (STATUS_TICKS if news == self._news else SOONEST_TICKS):
            self._status_tick, self._news = tick, news
            self.note("status", telemetry.status())
        self.note("tick", tick, now, world.senses[1:], sight, world.ball, outcome)

    def flush(self) -> None:
        """Hand the writer all that is worth keeping. Until the robot has played, nothing is."""
        if self._events:
            self._blocks.append(self._events)
            self._events = []
        if self._played_at is not None:
            for block in self._blocks:
                self.writer.write(self._tape, block)
            self._blocks, self._commanded = [], 0

    def _end_block(self, now: float) -> None:
        idle, tape = self._runtime.supervisor.idle, self._tape
        self._block_ends += BLOCK_TICKS
        if not idle:
            self._played_at = now
        self.flush()
        if self._played_at is None:
            ended = now - self._began >= LEAD_IN
        elif tape.failed:
            ended = now - self._began >= RETRY
        elif idle:
            long = tape.size > LONG * self.writer.limit
            ended = long or not self._whole or now - self._played_at >= LINGER
        else:
            ended = tape.size > LONGEST * self.writer.limit
        if ended:
            self.writer.finish(tape)
            self._begin(now)

    def close(self) -> None:
        self.flush()
        self.writer.finish(self._tape)
        self.writer.close()


class _Overheard:
    """A radio whose incoming messages are recorded."""

    def __init__(self, radio: Radio, recorder: Recorder) -> None:
        self._radio, self._recorder = radio, recorder

    def listen(self, topic: bytes, players: Collection[int]) -> None:
        self._radio.listen(topic, players)

    def ignore(self, topic: bytes) -> None:
        self._radio.ignore(topic)

    def send(self, data: bytes) -> None:
        self._radio.send(data)

    def receive(self) -> bytes | None:
        if (data := self._radio.receive()) is not None:
            self._recorder.note("radio", data)
        return data
