"""What the robot tells about itself. Every report is complete, so a missed one does not matter."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypedDict

from touchline.runtime.automata.behaviour import AutomataReport, TaughtBehaviour
from touchline.runtime.automata.host import BundleReport
from touchline.runtime.automata.lesson import LessonReport
from touchline.runtime.control.agent import Agent
from touchline.runtime.control.safety import Response
from touchline.runtime.corrections.decisions import DecisionReport
from touchline.runtime.data.packing import PackedParts, PartsPacker, joined
from touchline.runtime.data.tuples import maker
from touchline.runtime.errors import locate, printable
from touchline.runtime.fan import Fan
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
    ball: Sequence[float] | None
    ball_velocity: Sequence[float] | None
    robots: Sequence[Sequence[Any]]
    goal: Sequence[float] | None
    location: LocationReport | None
    lesson: LessonReport | None
    team: TeamReport | None
    tick_seconds: float


class _Health(TypedDict):
    """A part of its own, since it flickers on some robots."""

    busy: bool
    battery: float
    temperature: float


class _Play(TypedDict):
    """The part that changes every few seconds."""

    activity: str | None
    automata: AutomataReport | None
    rule: str | None
    game: dict[str, Any] | None
    referee: RefereeReport | None


class _Deciding(TypedDict):
    """The part that changes with a sweep or a decision."""

    fan: FanReport | None
    decision: DecisionReport | None


class _Standing(TypedDict):
    """The part that seldom changes."""

    robot: str
    driver: str
    reason: str | None
    fault: str | None
    coach: str | None
    side: str
    corrections: int
    bundle: BundleReport | None
    late_ticks: int
    last_error: str | None
    recording_problem: str | None


class StatusReport(_Readings, _Health, _Play, _Deciding, _Standing):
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
_NO_STATE = object()


def _describe_fan(fan: Fan) -> FanReport:
    return {"slots": tuple(fan.slots), "goal_slot": fan.goal_slot, "goal_flags": tuple(fan.goal_flags)}


class Telemetry:
    """Describes the agent. Reading it changes nothing."""

    def __init__(self, agent: Agent, writer: Writer | None = None) -> None:
        self._agent, self._writer = agent, writer
        self.tick_seconds = 0.0
        self.late_ticks = 0
        self._packer = PartsPacker()
        # The tick of the latest packed status, that status, and its activity.
        self._told_at = -1
        self._told: PackedParts = b"", ()
        self._told_activity: str | None = None
        # What is costly to describe, each beside what it was made from.
        self._activity = "", ""
        self._decided: tuple[object, _Deciding] = None, {"fan": None, "decision": None}

    def activity(self) -> str | None:
        """The running skill's `state`. It is only a label, so a fault in it stops nothing."""
        if (skill := self._agent.supervisor.running) is None:
            return None
        try:
            state = getattr(skill, "state", _NO_STATE)
            label = type(skill).__name__ if state is _NO_STATE else str(state)
        except (Exception, SystemExit) as error:
            return f"{type(skill).__name__}, whose state failed: {locate(error)}"
        if label != self._activity[0]:
            self._activity = label, printable(label)
        return self._activity[1]

    def outcome(self) -> TickOutcome:
        motion = self._agent.motion
        walk = motion.forward, motion.sideways, motion.turn
        activity = self._told_activity if self._told_at == self._agent.ticks else self.activity()
        return _outcome(
            (motion.driver, activity, walk, motion.look, motion.kick, motion.foot, motion.posture)
        )

    def status(self) -> StatusReport:
        return {**self._readings(), **self._health(), **self._play(), **self._deciding(), **self._standing()}

    def packed_parts(self) -> PackedParts:
        play = self._play()
        parts = self._packer.pack(
            self._readings(), (self._health(), play, self._deciding(), self._standing())
        )
        self._told_at, self._told, self._told_activity = self._agent.ticks, parts, play["activity"]
        return parts

    def packed_status(self) -> bytes:
        return joined(*self.packed_parts())

    def status_of_tick(self) -> bytes:
        """As `packed_status`, for the end of a tick, by when a watcher may have had it made."""
        return joined(*self._told) if self._told_at == self._agent.ticks else self.packed_status()

    def _readings(self) -> _Readings:
        agent = self._agent
        world, host, motion = agent.world, agent.host, agent.motion
        ball, goal, location = world.ball, world.goal, world.location
        return {
            "tick": agent.corrections.tick,
            "walk": (motion.forward, motion.sideways, motion.turn),
            "ball": ball and ball[:2],
            "ball_velocity": world.ball_velocity,
            "robots": world.robots,
            "goal": goal and goal[:2],
            "location": location and {"pose": location.pose, "confidence": location.confidence},
            "lesson": host.lesson.observe(world) if host.lesson else None,
            "team": describe_team(agent.team),
            "tick_seconds": self.tick_seconds,
        }

    def _health(self) -> _Health:
        senses = self._agent.world.senses
        return {"busy": senses.busy, "battery": senses.battery, "temperature": senses.temperature}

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

    def _deciding(self) -> _Deciding:
        fan, recent = self._agent.world.fan, self._agent.corrections.recent
        decision = recent[-1] if recent else None
        # A coach can end a decision's wait and overrule it, and the correction is stored after that.
        sources = (
            fan,
            decision
            and (decision, decision.seconds_left, decision.source, decision.choice, decision.correction),
        )
        if sources != self._decided[0]:
            self._decided = (
                sources,
                {"fan": fan and _describe_fan(fan), "decision": decision and decision.report()},
            )
        return self._decided[1]

    def _standing(self) -> _Standing:
        agent = self._agent
        world, supervisor, corrections, host = agent.world, agent.supervisor, agent.corrections, agent.host
        hazard = supervisor.hazard
        return {
            "robot": world.body.name,
            "driver": supervisor.driver,
            "reason": supervisor.reason,
            "fault": hazard.reason if hazard and hazard.response is Response.PAUSE else None,
            "coach": supervisor.coach,
            "side": world.side,
            "corrections": sum(map(len, corrections.points.values())),
            "bundle": host.bundle,
            "late_ticks": self.late_ticks,
            "last_error": agent.last_error,
            "recording_problem": self._writer.problem if self._writer else None,
        }
