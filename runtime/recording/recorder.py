"""Notes each tick and each command, and decides where one recording ends and the next begins.

A recording begins with the agent's state, which is whole only while no skill runs. So an idle robot keeps
its last seconds in memory, and writes them once it starts to play.
"""

import time
from inspect import isgeneratorfunction
from math import inf
from typing import Any

from touchline.ext.thumbnail import shrink
from touchline.runtime import VERSION
from touchline.runtime.clock import PERIOD
from touchline.runtime.control.agent import Agent
from touchline.runtime.control.telemetry import Telemetry
from touchline.runtime.corrections import Decision
from touchline.runtime.errors import describe
from touchline.runtime.link.handlers import Effect, Handler, Steps
from touchline.runtime.link.protocol import Request
from touchline.runtime.recording.journal import Journal, readings_of
from touchline.runtime.recording.writer import MAX_BACKLOG, OpenRecording
from touchline.runtime.settings import Settings

BLOCK_TICKS = 30
STATUS_TICKS = 15  # between two whole statuses, when nothing happens
SOONEST_TICKS = 4  # the same, when something does
SOONEST_PICTURE = 0.2  # s after the last one, from which a decision gets its own
LEAD_IN = 10.0  # s that an idle robot keeps in memory, at most
LINGER = 60.0  # s of idleness that end a recording; longer than a penalty
RETRY = 10.0  # s between attempts on a disk that fails
# Shares of the folder's limit at which a recording ends: at the next idle moment, and at once.
LONG, LONGEST = 1 / 8, 1 / 3


class Recorder:
    """Records the agent's ticks. Whatever goes wrong in here costs a recording, and never a tick."""

    def __init__(self, agent: Agent, telemetry: Telemetry, journal: Journal, settings: Settings) -> None:
        self._agent, self._telemetry, self._journal, self._settings = agent, telemetry, journal, settings
        self.writer, self._clock, self._note = journal.writer, agent.clock, journal.note
        self._decision: Decision | None = None
        self._source = ""  # of that decision, as recorded
        rate = settings.recording.pictures_per_second
        self._picture_period = 1 / rate - PERIOD / 2 if rate else None
        self._begin(self._clock.now())

    def _begin(self, now: float) -> None:
        agent, journal = self._agent, self._journal
        journal.recording, journal.events = OpenRecording(), []
        self._began, self._whole = now, agent.supervisor.idle
        self._blocks: list[list[bytes]] = []  # that the writer has not got
        self._commanded = 0  # bytes of commands among them
        self._played_at: float | None = None
        self._block_ends = agent.ticks + BLOCK_TICKS
        self._status_tick, self._picture_time = -STATUS_TICKS, -inf
        self._news: object = None
        self._installed: object = None
        self._lesson: object = None
        self._taught = b""  # the lesson's bundle
        try:
            self._note("start", self._describe(now))
            journal.events += journal.in_force.values()
            self.begin_tick(now)
            self._note("state", agent.save())
        except Exception as error:
            self._journal.fail(describe(error))
        self._clock.held = None

    def _describe(self, now: float) -> dict[str, Any]:
        settings, agent = self._settings, self._agent
        return {
            "touchline": VERSION,
            "date": time.time(),
            "time": now,
            "whole": self._whole,
            "body": agent.world.body,
            "player": settings.player,
            "formation": settings.team and settings.team.formation,
            "team link": settings.team_link,
            "referee": settings.referee and settings.referee._asdict(),
            "attacked": settings.attacked,
            "field": settings.field._asdict(),
            "safety": settings.safety._asdict(),
            "matching": agent.corrections.settings._asdict(),
            "behaviour": settings.behaviour,
            "extensions": settings.extensions,
        }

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
            self._journal.fail("more commands came than fit in memory")
        else:
            self._note("command", now, request.client, request.command, request.arguments)
            self._commanded += sum(map(len, self._journal.events[-1:]))

    def begin_tick(self, now: float) -> None:
        """Holds the clock for a tick or command, and notes what earlier ones did once the disk answered."""
        self._clock.held = now
        host, decision = self._agent.host, self._decision
        if host.installed is not self._installed:
            self._installed = host.installed
            self._note("bundle", host.installed.version, host.installed.data)
        if host.lesson is not self._lesson:
            lesson = self._lesson = host.lesson
            self._note("lesson", lesson and (lesson.client, lesson.program.data, lesson.program.level))
        elif host.lesson and host.lesson.program.data is not self._taught:
            self._note("retrained", host.lesson.program.data)
        self._taught = host.lesson.program.data if host.lesson else b""
        if decision is not None and decision.source != self._source:
            self._source = decision.source
            self._note("overruled", decision.report())

    def end_tick(self) -> None:
        try:
            self._note_tick()
        except Exception as error:
            self._journal.fail(describe(error))
        agent = self._agent
        if agent.supervisor.running is not None:
            self._played_at = agent.world.now
        if agent.ticks >= self._block_ends:
            self._end_block(agent.world.now)
        self._clock.held = None

    def _note_tick(self) -> None:
        agent, telemetry = self._agent, self._telemetry
        world, tick, recent = agent.world, agent.ticks, agent.corrections.recent
        now, sight, outcome = world.now, world.sight, telemetry.outcome()
        if recent and recent[-1] is not self._decision:
            self._decision, self._source = recent[-1], recent[-1].source
            if now >= self._picture_time + SOONEST_PICTURE:
                self._picture_time = -inf
            for decision in agent.corrections.made_in(tick):
                self._note("decision", decision.report())
        period = self._picture_period
        if world.senses.frame is None:
            if sight is not None:  # a replay makes the sight again
                sight = None
                self._note("sightings", *world.senses.sightings or ())
        elif sight is not None and period is not None and now >= self._picture_time + period:
            self._picture_time = now
            self._note("picture", *shrink(world.senses.frame, self._settings.recording.picture_size))
        news = outcome.driver, outcome.activity, self._decision
        if tick >= self._status_tick + (STATUS_TICKS if news == self._news else SOONEST_TICKS):
            self._status_tick, self._news = tick, news
            self._journal.note_packed("status", telemetry.status_of_tick())
        self._note("tick", tick, now, readings_of(world.senses), sight, world.ball, outcome)

    def flush(self) -> None:
        """Hand the writer all that is worth keeping. Until the robot has played, nothing is."""
        journal = self._journal
        if journal.events:
            self._blocks.append(journal.events)
            journal.events = []
        if self._played_at is not None:
            for block in self._blocks:
                self.writer.write(journal.recording, block)
            self._blocks, self._commanded = [], 0

    def _end_block(self, now: float) -> None:
        idle, recording = self._agent.supervisor.idle, self._journal.recording
        self._block_ends += BLOCK_TICKS
        if not idle:
            self._played_at = now
        self.flush()
        if self._played_at is None:
            ended = now - self._began >= LEAD_IN
        elif recording.failed:
            ended = now - self._began >= RETRY
        elif idle:
            long = recording.size > LONG * self.writer.limit
            ended = long or not self._whole or now - self._played_at >= LINGER
        else:
            ended = recording.size > LONGEST * self.writer.limit
        if ended:
            self.writer.finish(recording)
            self._begin(now)

    def close(self) -> None:
        self.flush()
        self.writer.finish(self._journal.recording)
