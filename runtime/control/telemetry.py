"""What the robot tells about itself. Every report is complete, so a missed one does not matter."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypedDict

from touchline.runtime.automata.behaviour import AutomataReport, TaughtBehaviour
from touchline.runtime.automata.host import BundleReport
from touchline.runtime.automata.lesson import LessonReport
from touchline.runtime.control.agent import Agent
from touchline.runtime.control.safety import Response
from touchline.runtime.corrections.decisions import DecisionReport
from touchline.runtime.data.packing import PartsPacker
from touchline.runtime.data.tuples import maker
from touchline.runtime.errors import locate, printable
from touchline.runtime.recording.writer import Writer
from touchline.runtime.referee import RefereeReport
from touchline.runtime.team.status import TeamReport, describe_team


class FanReport(TypedDict):
    slots: Sequence[float | None]
    goal_slot: int
    goal_flags: Sequence[bool]


class LocationReport(TypedDict):
    pose: Sequence[float]
    confidence: float


class _Readings(TypedDict):
    """The part of the status that changes in every tick. A part has at most 15 keys; see `PartsPacker`."""

    tick: int
    walk: Sequence[float]
    busy: bool
    ball: Sequence[float] | None
    ball_velocity: Sequence[float] | None
    robots: Sequence[Sequence[Any]]
    goal: Sequence[float] | None
    location: LocationReport | None
    lesson: LessonReport | None
    team: TeamReport | None
    battery: float
    temperature: float
    tick_seconds: float


class _Play(TypedDict):
    """The part that changes every few seconds."""

    activity: str | None
    automata: AutomataReport | None
    rule: str | None
    game: dict[str, Any] | None
    referee: RefereeReport | None


class _Standing(TypedDict):
    """The part that seldom changes."""

    robot: str
    driver: str
    reason: str | None
    fault: str | None
    coach: str | None
    side: str
    fan: FanReport | None
    decision: DecisionReport | None
    corrections: int
    bundle: BundleReport | None
    late_ticks: int
    last_error: str | None
    recording_problem: str | None


class StatusReport(_Readings, _Play, _Standing):
    """See docs/protocol.md."""


class TickOutcome(NamedTuple):
    """What a tick came to, in brief: what a replay must arrive at again."""

    driver: str
    activity: str | None
    walk: Sequence[float]
    look: Sequence[float] | None
    kick: str | None
    foot: str
    posture: str


_outcome = maker(TickOutcome)


class Telemetry:
    """Describes the agent. Reading it changes nothing."""

    def __init__(self, agent: Agent, writer: Writer | None = None) -> None:
        self._agent, self._writer = agent, writer
        self.tick_seconds = 0.0
        self.late_ticks = 0
        self._packer = PartsPacker()
        # The tick of the latest packed status, that status, and its activity.
        self._told_at, self._told = -1, b""
        self._told_activity: str | None = None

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
        activity = self._told_activity if self._told_at == self._agent.ticks else self.activity()
        return _outcome(
            (motion.driver, activity, walk, motion.look, motion.kick, motion.foot, motion.posture)
        )

    def status(self) -> StatusReport:
        return {**self._readings(), **self._play(), **self._standing()}

    def packed_status(self) -> bytes:
        play = self._play()
        packed = self._packer.pack(self._readings(), play, self._standing())
        self._told_at, self._told, self._told_activity = self._agent.ticks, packed, play["activity"]
        return packed

    def status_of_tick(self) -> bytes:
        """As `packed_status`, for the end of a tick, by when a watcher may have had it made."""
        return self._told if self._told_at == self._agent.ticks else self.packed_status()

    def _readings(self) -> _Readings:
        agent = self._agent
        world, host, motion = agent.world, agent.host, agent.motion
        goal, senses, location = world.goal, world.senses, world.location
        return {
            "tick": agent.corrections.tick,
            "walk": (motion.forward, motion.sideways, motion.turn),
            "busy": senses.busy,
            "ball": world.ball and world.ball.point,
            "ball_velocity": world.ball_velocity,
            "robots": world.robots,
            "goal": goal and goal.point,
            "location": location and {"pose": location.pose, "confidence": location.confidence},
            "lesson": host.lesson.observe(world) if host.lesson else None,
            "team": describe_team(agent.team),
            "battery": senses.battery,
            "temperature": senses.temperature,
            "tick_seconds": self.tick_seconds,
        }

    def _play(self) -> _Play:
        agent = self._agent
        world, supervisor, referee = agent.world, agent.supervisor, agent.referee
        skill = supervisor.running
        return {
            "activity": self.activity(),
            "automata": skill.report(world) if isinstance(skill, TaughtBehaviour) else None,
            "rule": supervisor.rule,
            "game": None if referee is None else world.game._asdict(),
            "referee": None if referee is None else referee.report(world.now),
        }

    def _standing(self) -> _Standing:
        agent = self._agent
        world, supervisor, corrections, host = agent.world, agent.supervisor, agent.corrections, agent.host
        fan, hazard = world.fan, supervisor.hazard
        return {
            "robot": world.body.name,
            "driver": supervisor.driver._value_,
            "reason": supervisor.reason,
            "fault": hazard.reason if hazard and hazard.response is Response.PAUSE else None,
            "coach": supervisor.coach,
            "side": world.side,
            "fan": fan
            and {"slots": tuple(fan.slots), "goal_slot": fan.goal_slot, "goal_flags": tuple(fan.goal_flags)},
            "decision": corrections.recent[-1].report() if corrections.recent else None,
            "corrections": sum(map(len, corrections.points.values())),
            "bundle": host.bundle,
            "late_ticks": self.late_ticks,
            "last_error": agent.last_error,
            "recording_problem": self._writer.problem if self._writer else None,
        }
