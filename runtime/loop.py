"""The deciding loop: one thread, one tick for each camera frame."""

import logging
from collections.abc import Callable
from time import perf_counter, sleep
from typing import Protocol

from touchline.runtime.bridge import Bridge, Camera, Motion, Posture, Senses
from touchline.runtime.clock import Clock
from touchline.runtime.corrections import Corrections
from touchline.runtime.errors import describe
from touchline.runtime.geometry import Pose
from touchline.runtime.link.server import Link
from touchline.runtime.referee import Referee
from touchline.runtime.safety import Hazard, Safety, SafetyLimits
from touchline.runtime.skills import Skill
from touchline.runtime.supervisor import Supervisor
from touchline.runtime.team.team import Team
from touchline.runtime.telemetry import Telemetry
from touchline.runtime.vision import Sight, Vision
from touchline.runtime.world import Field, World

log = logging.getLogger(__name__)

PERIOD = 1 / 30  # s
MAX_SIT_TIME = 5.0  # s

_NO_READINGS = Senses(None, Camera(0.0, 0.0, 0.5, 0.0, 0.0, 0.0, 1.0, 0.8), Pose())


class Witness(Protocol):
    """The recorder, as the loop knows it."""

    def begin_tick(self, now: float) -> None: ...

    def end_tick(self) -> None: ...


class Runtime:
    """A robot that plays by itself. `touchline.runtime.assembly.open_runtime` adds the store and link."""

    def __init__(
        self,
        bridge: Bridge,
        clock: Clock,
        behaviour: Skill,
        corrections: Corrections,
        limits: SafetyLimits | None = None,
        field: Field | None = None,
        team: Team | None = None,
    ) -> None:
        self.bridge, self.clock, self.corrections = bridge, clock, corrections
        self.vision = Vision()
        self.world = World(bridge.body, field=field)
        self.team = team or Team()
        self.supervisor = Supervisor(behaviour, corrections.clock, corrections.release)
        self.telemetry = Telemetry(self.world, self.supervisor, corrections)
        self.link: Link | None = None
        self.recorder: Witness | None = None
        self.referee: Referee | None = None
        self.ticks = 0
        self._safety = Safety(limits or SafetyLimits())
        self._senses = _NO_READINGS
        self._frame_time = float("-inf")
        self._act_fault: str | None = None
        self._deadline = clock.now()
        self.world.update(clock.now(), self._senses, None)
        self.team.listen(self.world)

    def obey(self, referee: Referee) -> None:
        self.referee = self.telemetry.referee = referee
        self.supervisor.on_button = referee.press_button
        referee.update(self.world)
        self.supervisor.restraint = self.world.game.restraint

    def tick(self) -> None:
        started, now = perf_counter(), self.clock.now()
        if self.recorder is not None:
            self.recorder.begin_tick(now)
        self.ticks += 1
        self.corrections.start_tick(self.ticks)
        hazard = self._perceive(now)
        if self.referee is not None:
            self.referee.update(self.world)
        self.team.listen(self.world)
        motion = self.supervisor.step(self.world, hazard)
        self._act(motion)
        self.team.speak(playing=self.supervisor.running is not None)
        if self.link is not None:
            self.link.publish(self.telemetry.status)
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

    def _perceive(self, now: float) -> Hazard | None:
        """Bring the world up to date, and say why the robot must not move, if it must not."""
        pressed = False
        try:
            senses = self.bridge.sense()
            pressed = senses.button  # it may mean stop, so it counts whatever fails below
            if self._act_fault is not None:
                senses = senses._replace(fault=self._act_fault)
            self.world.update(now, senses, self._see(senses, now))
            hazard = self._safety.hazard(senses, now - self._frame_time)
            self._senses = senses
        except Exception as error:
            senses = self._senses._replace(frame=None, button=pressed, fault=self._note("sensing", error))
            self.world.update(now, senses, None)
            hazard = self._safety.hazard(senses, now - self._frame_time)
        return hazard

    def _see(self, senses: Senses, now: float) -> Sight | None:
        if senses.frame is None:
            return None
        try:
            sight = self.vision.see(senses.frame, senses.camera)
        except (ValueError, TypeError, BufferError) as error:
            self._note("reading a frame", error)
            return None
        self._frame_time = now
        return sight

    def _act(self, motion: Motion) -> None:
        self.telemetry.motion = motion
        try:
            self.bridge.act(motion)
            self._act_fault = None
        except Exception as error:
            self._act_fault = self._note("acting", error)

    def _note(self, stage: str, error: Exception) -> str:
        message = f"{stage} failed: {describe(error)}"
        if message != self.telemetry.last_error:  # once, not 30 times a second
            log.error("%s", message)
        self.telemetry.last_error = message
        return message

    def _sit_down(self) -> None:
        give_up = self.clock.now() + MAX_SIT_TIME
        world = self.world
        self._perceive(self.clock.now())
        while not world.senses.fallen and world.senses.fault is None and self.clock.now() < give_up:
            self.supervisor.stop("shutting down")
            was_busy = world.senses.busy  # a kick under way ends first
            self._act(Motion(posture=Posture.SIT))
            self.wait()
            self._perceive(self.clock.now())
            if not was_busy and not world.senses.busy:
                return
        self._act(Motion(posture=Posture.HOLD))
