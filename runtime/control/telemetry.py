"""What the robot tells about itself. Every report is complete, so a missed one does not matter."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypedDict

from touchline.runtime.automata.behaviour import AutomataReport, TaughtBehaviour
from touchline.runtime.automata.host import BundleReport
from touchline.runtime.automata.lesson import LessonReport
from touchline.runtime.control.agent import Agent
from touchline.runtime.control.safety import Response
from touchline.runtime.corrections.decisions import DecisionReport
from touchline.runtime.data.packing import MapPacker
from touchline.runtime.errors import locate, printable
from touchline.runtime.recording.writer import Writer
from touchline.runtime.referee import RefereeReport
from touchline.runtime.team.status import TeamReport, describe_team

# Keys of the status that seldom change. Each group is packed again only when it has.
_STEADY = (
    ("activity", "automata", "rule", "game", "referee"),
    (
        "robot",
        "driver",
        "reason",
        "fault",
        "coach",
        "side",
        "fan",
        "decision",
        "corrections",
        "bundle",
        "late_ticks",
        "last_error",
        "recording_problem",
    ),
)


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
    rule: str | None
    fault: str | None
    coach: str | None
    activity: str | None
    walk: Sequence[float]
    busy: bool
    ball: Sequence[float] | None
    ball_velocity: Sequence[float] | None
    robots: Sequence[Sequence[Any]]
    side: str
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


class TickOutcome(NamedTuple):
    """What a tick came to, in brief: what a replay must arrive at again."""

    driver: str
    activity: str | None
    walk: Sequence[float]
    look: Sequence[float] | None
    kick: str | None
    foot: str
    posture: str


class Telemetry:
    """Describes the agent. Reading it changes nothing."""

    def __init__(self, agent: Agent, writer: Writer | None = None) -> None:
        self._agent, self._writer = agent, writer
        self.tick_seconds = 0.0
        self.late_ticks = 0
        self._packer = MapPacker(*_STEADY)

    def activity(self) -> str | None:
        """The running skill's `state`. It is only a label, so a fault in it stops nothing."""
        if (skill := self._agent.supervisor.running) is None:
            return None
        try:
            return printable(str(getattr(skill, "state", type(skill).__name__)))
        except (Exception, SystemExit) as error:
            return f"{type(skill).__name__}, whose state failed: {locate(error)}"

    def outcome(self) -> TickOutcome:
        motion = self._agent.motion
        walk = motion.forward, motion.sideways, motion.turn
        return TickOutcome(
            motion.driver, self.activity(), walk, motion.look, motion.kick, motion.foot, motion.posture
        )

    def packed_status(self) -> bytes:
        return self._packer.pack(self.status())

    def status(self) -> StatusReport:
        agent = self._agent
        world, supervisor, corrections = agent.world, agent.supervisor, agent.corrections
        skill, fan, goal, senses = supervisor.running, world.fan, world.goal, world.senses
        host, referee, location = agent.host, agent.referee, world.location
        hazard, motion = supervisor.hazard, agent.motion
        return {
            "tick": corrections.tick,
            "robot": world.body.name,
            "driver": supervisor.driver.value,
            "reason": supervisor.reason,
            "rule": supervisor.rule,
            "fault": hazard.reason if hazard and hazard.response is Response.PAUSE else None,
            "coach": supervisor.coach,
            "activity": self.activity(),
            "walk": (motion.forward, motion.sideways, motion.turn),
            "busy": senses.busy,
            "ball": world.ball and world.ball.point,
            "ball_velocity": world.ball_velocity,
            "robots": world.robots,
            "side": world.side,
            "goal": goal and goal.point,
            "location": location and {"pose": location.pose, "confidence": location.confidence},
            "game": None if referee is None else world.game._asdict(),
            "referee": None if referee is None else referee.report(world.now),
            "fan": fan
            and {"slots": tuple(fan.slots), "goal_slot": fan.goal_slot, "goal_flags": tuple(fan.goal_flags)},
            "decision": corrections.recent[-1].report() if corrections.recent else None,
            "corrections": sum(map(len, corrections.points.values())),
            "bundle": host.bundle,
            "automata": skill.report(world) if isinstance(skill, TaughtBehaviour) else None,
            "lesson": host.lesson.observe(world) if host.lesson else None,
            "team": describe_team(agent.team),
            "battery": senses.battery,
            "temperature": senses.temperature,
            "tick_seconds": self.tick_seconds,
            "late_ticks": self.late_ticks,
            "last_error": agent.last_error,
            "recording_problem": self._writer.problem if self._writer else None,
        }
