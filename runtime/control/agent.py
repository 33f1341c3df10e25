"""The parts of a robot that sense, decide and act, and the one step that takes them through a tick."""

import logging
from dataclasses import dataclass
from math import inf
from typing import Annotated

from touchline.runtime.automata.host import Host
from touchline.runtime.bridge import Bridge, Camera, Motion, Senses
from touchline.runtime.clock import HeldClock
from touchline.runtime.control.safety import Hazard, Safety
from touchline.runtime.control.supervisor import Supervisor
from touchline.runtime.corrections import Corrections
from touchline.runtime.data.state import Stateful
from touchline.runtime.errors import TouchlineError, describe
from touchline.runtime.geometry import Pose
from touchline.runtime.referee import Referee
from touchline.runtime.team.team import Team
from touchline.runtime.vision import Sight, Vision
from touchline.runtime.vision.sightings import check_sightings, sight_of
from touchline.runtime.world import World

log = logging.getLogger(__name__)

NO_READINGS = Senses(None, Camera(0.0, 0.0, 0.5, 0.0, 0.0, 0.0, 1.0, 0.8), Pose())


@dataclass(eq=False)
class Agent(Stateful):
    """All that senses, decides and acts. `save` gives what an idle one remembers, but not what was taught."""

    clock: HeldClock
    bridge: Bridge
    vision: Vision
    world: Annotated[World, "world"]
    safety: Annotated[Safety, "safety"]
    referee: Annotated[Referee | None, "referee"]
    team: Annotated[Team, "team"]
    supervisor: Annotated[Supervisor, "supervisor"]
    corrections: Annotated[Corrections, "corrections"]
    host: Annotated[Host, "automata"]
    ticks: Annotated[int, "ticks"] = 0
    last_error: Annotated[str | None, "last error"] = None
    _frame_time: Annotated[float, "frame time"] = -inf
    _act_fault: Annotated[str | None, "fault in acting"] = None

    def __post_init__(self) -> None:
        self.motion = Motion()  # the latest
        self._senses = NO_READINGS  # the latest that could be used
        self._sightings_fault: str | None = None  # lasts until good ones come

    def step(self, now: float) -> None:
        self.ticks += 1
        self.corrections.start_tick(self.ticks)
        hazard = self.perceive(now)
        if self.referee is not None:
            self.referee.update(self.world)
        self.team.listen(self.world)
        self.act(self.supervisor.step(self.world, hazard))
        self.team.speak(playing=self.supervisor.running is not None)

    def perceive(self, now: float) -> Hazard | None:
        """Bring the world up to date, and say why the robot must not move, if it must not."""
        pressed = False
        try:
            senses = self.bridge.sense()
            pressed = senses.button  # it may mean stop, so it counts whatever fails below
            if self._act_fault is not None:
                senses = senses._replace(fault=self._act_fault)
            if senses.frame is None:
                senses = self._take_sightings(senses, now)
            else:
                self.world.update(now, senses, self._see(senses, now))
            hazard = self.safety.hazard(senses, now - self._frame_time)
            self._senses = senses
        except Exception as error:
            senses = self._senses._replace(frame=None, button=pressed, fault=self._note("sensing", error))
            self.world.update(now, senses, None)
            hazard = self.safety.hazard(senses, now - self._frame_time)
        return hazard

    def _take_sightings(self, senses: Senses, now: float) -> Senses:
        """Update the world in a tick without a frame. Returns the readings as the world got them."""
        sight = pose = None
        if senses.sightings is not None:
            try:
                sightings = check_sightings(senses.sightings)
                sight, pose = sight_of(sightings, senses.camera), sightings.pose
                senses = senses._replace(sightings=sightings)
                self._frame_time, self._sightings_fault = now, None
            except TouchlineError as error:
                self._sightings_fault = self._note("sensing", error)
        if self._sightings_fault is not None:
            senses = senses._replace(fault=senses.fault or self._sightings_fault)
        self.world.update(now, senses, sight, pose)
        return senses

    def _see(self, senses: Senses, now: float) -> Sight | None:
        try:
            sight = self.vision.see(senses.frame, senses.camera)
        except (ValueError, TypeError, BufferError) as error:
            self._note("reading a frame", error)
            return None
        self._frame_time = now
        return sight

    def act(self, motion: Motion) -> None:
        self.motion = motion
        self.world.delay.order(motion.forward, motion.sideways, motion.turn)
        try:
            self.bridge.act(motion)
            self._act_fault = None
        except Exception as error:
            self._act_fault = self._note("acting", error)

    def _note(self, stage: str, error: Exception) -> str:
        message = f"{stage} failed: {describe(error)}"
        if message != self.last_error:  # once, not 30 times a second
            log.error("%s", message)
        self.last_error = message
        return message
