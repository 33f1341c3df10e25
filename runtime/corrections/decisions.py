"""Decision points: where a controller lets stored corrections, or a watching coach, overrule it."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Sequence
from itertools import takewhile
from typing import Annotated, Literal, TypedDict

from touchline.ext.correction_index import CorrectionIndex
from touchline.runtime.clock import Clock
from touchline.runtime.corrections.correction import Choice, Correction, MatchSettings, State, check_choice
from touchline.runtime.data import schema
from touchline.runtime.data.state import Stateful
from touchline.runtime.errors import TouchlineError
from touchline.runtime.fan import MAX_DISTANCE, SLOTS, Fan

# A point with these choices picks a direction, and its corrections move with the goal.
SLOT_CHOICES = range(SLOTS)
DECISIONS_KEPT = 256

Source = Literal["controller", "correction", "coach"]


class DecisionReport(TypedDict):
    tick: int
    point: str
    slots: Sequence[float | None]
    goal_slot: int
    proposal: Choice
    choice: Choice
    source: Source
    correction: int | None
    similarity: float | None
    seconds_left: float


class Decision:
    """One choice and who made it. Act on `choice` once it is `settled`."""

    def __init__(self, clock: Clock, tick: int, point: str, fan: Fan, proposal: Choice, wait: float) -> None:
        self.tick, self.point, self.fan, self.proposal = tick, point, fan, proposal
        self.choice = proposal
        self.source: Source = "controller"
        self.correction: int | None = None
        self.similarity: float | None = None
        self._clock = clock
        self._settles_at = clock.now() + wait

    @property
    def settled(self) -> bool:
        """False while the robot waits for an attending coach's word."""
        return self._clock.now() >= self._settles_at

    def settle(self) -> None:
        self._settles_at = self._clock.now()

    def overrule(self, choice: Choice) -> None:
        self.choice, self.source, self.correction, self.similarity = choice, "coach", None, None
        self.settle()

    def report(self) -> DecisionReport:
        return {
            "tick": self.tick,
            "point": self.point,
            "slots": self.fan.slots,
            "goal_slot": self.fan.goal_slot,
            "proposal": self.proposal,
            "choice": self.choice,
            "source": self.source,
            "correction": self.correction,
            "similarity": self.similarity,
            "seconds_left": max(0.0, self._settles_at - self._clock.now()),
        }


class DecisionPoint:
    """A place in a controller that can be corrected. Get one from `Corrections.point`."""

    def __init__(self, owner: "Corrections", name: str, choices: Sequence[Choice]) -> None:
        self.name, self.choices = name, choices
        self._check_choice = schema.one_of(choices)
        self._owner = owner
        self._index = CorrectionIndex(*owner.settings)
        self._active: dict[int, tuple[Choice, int]] = {}  # by id: the choice and its goal slot

    def __len__(self) -> int:
        return len(self._active)

    def decide(self, fan: Fan, proposal: Choice) -> Decision:
        """The most similar correction's choice if one is similar enough, else the controller's proposal."""
        match = self._index.match(fan.distances, fan.goal_slot)
        # A correction is stored from this later, so it is a copy, and in the form that an import takes.
        slots = tuple(None if slot is None else min(float(slot), MAX_DISTANCE) for slot in fan.slots)
        fan = fan._replace(slots=slots, goal_slot=int(fan.goal_slot))
        decision = self._owner.announce(self.name, fan, self._check_choice(proposal, "the proposal"))
        if match is not None:
            decision.source = "correction"
            decision.correction, decision.similarity = match
            choice, goal_slot = self._active[match[0]]
            if self.choices == SLOT_CHOICES:
                choice = min(max(int(choice) + fan.goal_slot - goal_slot, 0), SLOTS - 1)
            decision.choice = choice
            self._owner.fired[match[0]] += 1
        return decision

    def apply(self, correction: Correction) -> None:
        if self._active.pop(correction.id, None) is not None:
            self._index.remove(correction.id)
        # A choice that the controller no longer offers stays in the store, but never fires.
        if correction.state == State.ACTIVE and correction.choice in self.choices:
            distances = Fan(tuple(correction.slots), correction.goal_slot).distances
            self._index.add(correction.id, distances, correction.goal_slot, order=correction.id)
            self._active[correction.id] = correction.choice, correction.goal_slot


class Corrections(Stateful):
    """A robot's decision points, the corrections in force at them, and their recent decisions."""

    tick: Annotated[int, "tick"] = 0
    _wait: Annotated[float, "wait"] = 0.0
    _attended_until: Annotated[float, "attended until"] = 0.0

    def __init__(
        self,
        clock: Clock,
        settings: MatchSettings | None = None,
        on_apply: Callable[[Correction], None] | None = None,
    ) -> None:
        self.settings = settings or MatchSettings()
        self.points: dict[str, DecisionPoint] = {}
        self.recent: deque[Decision] = deque(maxlen=DECISIONS_KEPT)
        self.fired: Counter[int] = Counter()
        self.clock, self._on_apply = clock, on_apply
        self._unclaimed: dict[str, dict[int, Correction]] = {}  # for points that nobody has asked for yet

    def point(self, name: str, choices: Sequence[Choice]) -> DecisionPoint:
        """The decision point of this name. Controllers that ask for the same name share its corrections."""
        if name not in self.points:
            for choice in choices:
                check_choice(choice, f"a choice of '{name}'")
            self.points[name] = DecisionPoint(self, schema.name(name, "a decision point's name"), choices)
            self.apply(self._unclaimed.pop(name, {}).values())
        elif list(self.points[name].choices) != list(choices):
            raise TouchlineError(f"the decision point '{name}' already exists with other choices")
        return self.points[name]

    @property
    def choices(self) -> dict[str, list[Choice]]:
        return {name: list(point.choices) for name, point in self.points.items()}

    def apply(self, corrections: Iterable[Correction]) -> None:
        """Put new or changed corrections in or out of force, by their state. Ids must be distinct."""
        for correction in corrections:
            if self._on_apply is not None:
                self._on_apply(correction)
            if correction.point in self.points:
                self.points[correction.point].apply(correction)
            else:
                self._unclaimed.setdefault(correction.point, {})[correction.id] = correction

    def attend(self, wait: float, lease: float) -> None:
        """For the next `lease` seconds, hold each decision for `wait` seconds."""
        self._wait, self._attended_until = wait, self.clock.now() + lease

    def announce(self, point: str, fan: Fan, proposal: Choice) -> Decision:
        wait = self._wait if self.clock.now() < self._attended_until else 0.0
        self.recent.append(Decision(self.clock, self.tick, point, fan, proposal, wait))
        return self.recent[-1]

    def start_tick(self, tick: int) -> None:
        self.tick = tick
        if self.recent and self.clock.now() >= self._attended_until:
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
