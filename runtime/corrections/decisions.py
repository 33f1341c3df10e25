"""A robot's decision points, with the corrections in force at them and their recent decisions."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile
from typing import Annotated, Literal, NotRequired, Protocol, TypedDict, overload

from touchline.ext.decisions import Decision, DecisionLog
from touchline.runtime.clock import Clock
from touchline.runtime.corrections.correction import (
    AnyCorrection,
    Choice,
    DecisionPoints,
    MatchSettings,
    State,
    check_choice,
)
from touchline.runtime.corrections.features import Feature, Value, declare
from touchline.runtime.corrections.points import DecisionPoint, FanPoint, FeaturePoint
from touchline.runtime.data import schema
from touchline.runtime.data.state import Stateful
from touchline.runtime.errors import TouchlineError

DECISIONS_KEPT = 256


class DecisionReport(TypedDict):
    tick: int
    point: str
    slots: NotRequired[Sequence[float | None]]  # either these two
    goal_slot: NotRequired[int]
    features: NotRequired[dict[str, Value]]  # or this
    way: NotRequired[Sequence[float]]  # to the goal, beside a fan
    proposal: Choice
    choice: Choice
    source: Literal["controller", "correction", "coach"]
    correction: int | None
    similarity: float | None
    seconds_left: float


class ChangeListener(Protocol):
    """Hears of each change to the corrections in force."""

    def note_correction(self, correction: AnyCorrection) -> None: ...
    def note_switched(self, ids: list[int], active: bool) -> None: ...


class Corrections(DecisionLog, Stateful):
    """A robot's decision points, the corrections in force at them, and their recent decisions."""

    tick: Annotated[int, "tick"]
    wait: Annotated[float, "wait"]
    attended_until: Annotated[float, "attended until"]

    def __init__(
        self, clock: Clock, settings: MatchSettings | None = None, listener: ChangeListener | None = None
    ) -> None:
        super().__init__(clock, DECISIONS_KEPT)
        self.settings, self._listener = settings or MatchSettings(), listener
        self.points: dict[str, DecisionPoint] = {}
        self._unclaimed: dict[str, dict[int, AnyCorrection]] = {}  # for points that nobody has asked for yet

    @overload
    def point(self, name: str, choices: Sequence[Choice], features: None = None) -> FanPoint: ...
    @overload
    def point(
        self, name: str, choices: Sequence[Choice], features: Mapping[str, float | Feature]
    ) -> FeaturePoint: ...
    def point(
        self, name: str, choices: Sequence[Choice], features: Mapping[str, float | Feature] | None = None
    ) -> DecisionPoint:
        """The decision point of this name. Controllers that ask for the same name share its corrections.

        `features` gives each name a reach, `angle(reach)` or `CATEGORY`. Without, it decides on the fan.
        """
        name = schema.name(name, "a decision point's name")
        declared = None if features is None else declare(name, features)
        if name not in self.points:
            for choice in choices:
                check_choice(choice, f"a choice of '{name}'")
            self.points[name] = (
                FanPoint(self, name, choices, self.settings)
                if declared is None
                else FeaturePoint(self, name, choices, declared)
            )
            self.apply(self._unclaimed.pop(name, {}).values())
        elif list(self.points[name].choices) != list(choices):
            raise TouchlineError(f"the decision point '{name}' already exists with other choices")
        elif self.points[name].features != declared:
            raise TouchlineError(f"the decision point '{name}' already exists with other features")
        return self.points[name]

    @property
    def offer(self) -> DecisionPoints:
        choices = {name: list(point.choices) for name, point in self.points.items()}
        features = {name: point.features for name, point in self.points.items() if point.features}
        return DecisionPoints(choices, self.settings, features)

    def apply(self, corrections: Iterable[AnyCorrection]) -> None:
        """Put new or changed corrections in or out of force, by their state. Ids must be distinct."""
        for correction in corrections:
            if self._listener is not None:
                self._listener.note_correction(correction)
            if correction.point in self.points:
                self.points[correction.point].apply(correction)
            else:
                self._unclaimed.setdefault(correction.point, {})[correction.id] = correction

    def switch(self, ids: Sequence[int], active: bool) -> list[int]:
        """Quickly enable or disable corrections that have been in force. Returns the others, for `apply`."""
        switched = [each for point in self.points.values() for each in point.switch(ids, active)]
        for waiting in () if active else self._unclaimed.values():  # in a replay, the point may come later
            switched += [each for each in ids if waiting.pop(each, None)]
        if switched and self._listener is not None:
            self._listener.note_switched(switched, active)
        return [] if len(switched) == len(ids) else sorted(set(ids).difference(switched))

    def changed_by(
        self, correction: AnyCorrection, decisions: Iterable[Decision]
    ) -> list[tuple[Decision, Choice]]:
        """Those of these decisions that a new correction would change, each with the choice it would make."""
        point, trial = self.points[correction.point], Corrections(self.clock, self.settings)
        alone = trial.point(point.name, point.choices, point.features)
        alone.apply(correction._replace(state=State.ACTIVE))
        changed = []
        for decision in decisions:
            new = alone.match_in(decision) if decision.point == point.name else None
            if new is not None and new[2] != decision.choice:
                rival = point.match_in(decision)
                if rival is None or new[1] >= rival[1]:  # on a tie the newer wins
                    changed.append((decision, new[2]))
        return changed

    def attend(self, wait: float, lease: float) -> None:
        """For the next `lease` seconds, hold each decision for `wait` seconds."""
        self.wait, self.attended_until = wait, self.clock.now() + lease

    def start_tick(self, tick: int) -> None:
        self.tick = tick
        if self.pending is not None and self.clock.now() >= self.attended_until:
            self.release()  # the coach is gone

    @property
    def pending(self) -> Decision | None:
        """The decision that the robot is waiting with."""
        return self.recent[-1] if self.recent and not self.recent[-1].settled else None

    def release(self) -> None:
        if (decision := self.pending) is not None:
            decision.settle()

    def made_in(self, tick: int) -> list[Decision]:
        """The decisions of the latest tick, oldest first."""
        return list(takewhile(lambda decision: decision.tick == tick, reversed(self.recent)))[::-1]

    def seen_at(self, tick: int, point: str | None = None) -> Decision:
        """The latest decision that a coach could see at `tick`; of several in one tick, that of `point`."""
        if tick > self.tick:
            raise TouchlineError(f"tick {tick} has not happened; the robot is at tick {self.tick}")
        earlier = [decision for decision in reversed(self.recent) if decision.tick <= tick]
        if not earlier:
            raise TouchlineError(f"the robot remembers no decision at or before tick {tick}")
        return max(earlier, key=lambda decision: (decision.tick, decision.point == point))
