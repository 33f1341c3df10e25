"""What the robot tells about itself. Every report is complete, so a missed one does not matter."""

from collections.abc import Callable, Sequence
from typing import Any, TypedDict

from touchline.runtime.automata.host import BundleReport, Host
from touchline.runtime.automata.lesson import LessonReport
from touchline.runtime.automata.player import AutomataReport, Player
from touchline.runtime.bridge import Motion
from touchline.runtime.corrections import Corrections
from touchline.runtime.corrections.decisions import DecisionReport
from touchline.runtime.errors import locate, printable
from touchline.runtime.referee import Referee, RefereeReport
from touchline.runtime.safety import Response
from touchline.runtime.supervisor import Supervisor
from touchline.runtime.team.status import TeamReport, describe_team
from touchline.runtime.world import World


class FanReport(TypedDict):
    slots: Sequence[float | None]
    goal_slot: int
    goal_flags: Sequence[bool]


class LocationReport(TypedDict):
    pose: Sequence[float]
    confidence: float


class StatusReport(TypedDict):
    tick: int
    robot: str
    driver: str
    reason: str | None
    fault: str | None
    coach: str | None
    activity: str | None
    walk: Sequence[float]
    busy: bool
    ball: Sequence[float] | None
    goal: Sequence[float] | None
    location: LocationReport | None
    game: dict[str, Any] | None
    referee: RefereeReport | None
    fan: FanReport | None
    decision: DecisionReport | None
    corrections: int
    bundle: BundleReport | None
    automata: AutomataReport | None
    lesson: LessonReport | None
    team: TeamReport | None
    battery: float
    temperature: float
    tick_seconds: float
    late_ticks: int
    last_error: str | None
    recording_problem: str | None


class Telemetry:
    def __init__(self, world: World, supervisor: Supervisor, corrections: Corrections) -> None:
        self._world, self._supervisor, self._corrections = world, supervisor, corrections
        self.host: Host | None = None
        self.referee: Referee | None = None
        self.motion = Motion()
        self.tick_seconds = 0.0
        self.late_ticks = 0
        self.last_error: str | None = None
        self.recording_problem: Callable[[], str | None] = lambda: None

    def activity(self) -> str | None:
        """The running skill's `state`. It is only a label, so a fault in it stops nothing."""
        if (skill := self._supervisor.running) is None:
            return None
        try:
            return printable(str(getattr(skill, "state", type(skill).__name__)))
        except (Exception, SystemExit) as error:
            return f"{type(skill).__name__}, whose state failed: {locate(error)}"

    def outcome(self) -> tuple[Any, ...]:
        """What the latest tick came to, in brief: what a replay must arrive at again."""
        motion = self.motion
        walk = motion.forward, motion.sideways, motion.turn
        return motion.driver, self.activity(), walk, motion.look, motion.kick, motion.foot, motion.posture

    def status(self) -> StatusReport:
        world, supervisor, corrections = self._world, self._supervisor, self._corrections
        skill, fan, goal, senses = supervisor.running, world.fan, world.goal, world.senses
        host, referee, location = self.host, self.referee, world.location
        hazard = supervisor.hazard
        return {
            "tick": corrections.tick,
            "robot": world.body.name,
            "driver": supervisor.driver.value,
            "reason": supervisor.reason,
            "fault": hazard.reason if hazard and hazard.response is Response.PAUSE else None,
            "coach": supervisor.coach,
            "activity": self.activity(),
            "walk": (self.motion.forward, self.motion.sideways, self.motion.turn),
            "busy": senses.busy,
            "ball": world.ball and world.ball.point,
            "goal": goal and goal.point,
            "location": location and {"pose": location.pose, "confidence": location.confidence},
            "game": None if referee is None else world.game._asdict(),
            "referee": None if referee is None else referee.report(world.now),
            "fan": fan and {"slots": fan.slots, "goal_slot": fan.goal_slot, "goal_flags": fan.goal_flags},
            "decision": corrections.recent[-1].report() if corrections.recent else None,
            "corrections": sum(map(len, corrections.points.values())),
            "bundle": None if host is None else host.bundle,
            "automata": skill.report(world) if isinstance(skill, Player) else None,
            "lesson": host.lesson.observe(world) if host and host.lesson else None,
            "team": describe_team(host.repertoire.team) if host else None,
            "battery": senses.battery,
            "temperature": senses.temperature,
            "tick_seconds": self.tick_seconds,
            "late_ticks": self.late_ticks,
            "last_error": self.last_error,
            "recording_problem": self.recording_problem(),
        }
