"""The deciding loop: one thread, one tick for each camera frame, and the link in between."""

from __future__ import annotations

from collections.abc import Callable
from time import perf_counter, sleep
from typing import TYPE_CHECKING

from touchline.runtime.bridge import Motion, Posture
from touchline.runtime.clock import PERIOD
from touchline.runtime.control.agent import Agent
from touchline.runtime.control.telemetry import Telemetry
from touchline.runtime.recording.recorder import Recorder

if TYPE_CHECKING:  # a replay has no link, and need not wait for ZeroMQ to load
    from touchline.runtime.link.server import Link

MAX_SIT_TIME = 5.0  # s


class Runtime:
    """A running robot: an agent with its timing, link and recorder.

    `touchline.runtime.assembly` makes one.
    """

    def __init__(
        self, agent: Agent, telemetry: Telemetry, link: Link | None = None, recorder: Recorder | None = None
    ) -> None:
        self.agent, self.telemetry, self.link, self.recorder = agent, telemetry, link, recorder
        # For programs that embed it.
        self.clock, self.bridge, self.world = agent.clock.source, agent.bridge, agent.world
        self.supervisor, self.corrections = agent.supervisor, agent.corrections
        self._deadline = self.clock.now()

    @property
    def ticks(self) -> int:
        return self.agent.ticks

    def tick(self) -> None:
        started, now = perf_counter(), self.clock.now()
        if self.recorder is not None:
            self.recorder.begin_tick(now)
        self.agent.step(now)
        if self.link is not None:
            self.link.watchers.publish(self.telemetry.packed_parts)
        if self.recorder is not None:
            self.recorder.end_tick()
        self.telemetry.tick_seconds = perf_counter() - started

    def wait(self) -> None:
        """Serve the link until the next tick is due. Deadlines are absolute, so the rate does not drift."""
        self._deadline += PERIOD
        if self.clock.now() > self._deadline:
            self._deadline = self.clock.now()  # no burst of ticks to catch up
            self.telemetry.late_ticks += 1
        self.serve(0.0)
        while (seconds := self.clock.wait_needed(self._deadline)) > 0:
            self.serve(seconds)

    def serve(self, timeout: float) -> None:
        """Take commands for at most `timeout` real seconds, without ticking."""
        if self.link is not None:
            self.link.serve(timeout)
        elif timeout:
            sleep(timeout)

    def run(self, carry_on: Callable[[], bool]) -> None:
        """Tick while `carry_on()`, then sit down."""
        self._deadline = self.clock.now()
        try:
            while carry_on():
                self.tick()
                self.wait()
        finally:
            self._sit_down()
            self.supervisor.shut_down(self.world)

    def _sit_down(self) -> None:
        give_up = self.clock.now() + MAX_SIT_TIME
        agent, world = self.agent, self.world
        agent.perceive(self.clock.now())
        while not world.senses.fallen and world.senses.fault is None and self.clock.now() < give_up:
            self.supervisor.stop("shutting down")
            was_busy = world.senses.busy  # a kick under way ends first
            agent.act(Motion(posture=Posture.SIT))
            self.wait()
            agent.perceive(self.clock.now())
            if not was_busy and not world.senses.busy:
                return
        agent.act(Motion(posture=Posture.HOLD))
