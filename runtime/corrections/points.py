"""Decision points: where a controller lets stored corrections, or a watching coach, overrule it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from touchline.ext.correction_index import CorrectionIndex
from touchline.ext.decisions import Decision, DecisionLog, FeatureIndex
from touchline.runtime.corrections.correction import (
    AnyCorrection,
    Choice,
    Correction,
    FeatureCorrection,
    MatchSettings,
    State,
)
from touchline.runtime.corrections.features import Feature, invalid_input
from touchline.runtime.data import schema
from touchline.runtime.errors import TouchlineError
from touchline.runtime.fan import MAX_DISTANCE, SLOTS, Fan

# A point with these choices on the fan picks a direction, and its corrections move with the goal.
SLOT_CHOICES = range(SLOTS)

Match = tuple[int, float, Choice]  # a correction's id, its similarity and the choice that it makes here


class DecisionPoint:
    """A place in a controller that can be corrected. Get one from `Corrections.point`."""

    features: Mapping[str, Feature] | None = None  # None on the fan

    def __init__(self, name: str, choices: Sequence[Choice]) -> None:
        self.name, self.choices = name, choices
        self._check_choice = schema.one_of(choices)
        # By id, what `_prepare` made. A disabled one is kept, so that enabling it need not read the store.
        self._active: dict[int, Any] = {}
        self._disabled: dict[int, Any] = {}

    def __len__(self) -> int:
        return len(self._active)

    def offered(self, proposal: Choice) -> Choice:
        return self._check_choice(proposal, "the proposal")

    def apply(self, correction: AnyCorrection) -> None:
        """A correction that does not fit the point's choices or features stays stored, but never fires."""
        self.switch([correction.id], active=False)
        if correction.id in self._disabled:
            self._forget(correction.id)
        if correction.state != State.ACTIVE or correction.choice not in self.choices:
            return
        if (prepared := self._prepare(correction)) is not None:
            self._disabled[correction.id] = prepared
            self.switch([correction.id], active=True)

    def switch(self, ids: Iterable[int], active: bool) -> list[int]:
        """Enable or disable those of these corrections that it holds in the other state, and return them."""
        source, target = (self._disabled, self._active) if active else (self._active, self._disabled)
        moved = {each: source.pop(each) for each in ids if each in source}
        if moved:
            target |= moved
            self._switch(moved, active)
        return list(moved)

    def match_in(self, decision: Decision) -> Match | None:
        """The correction that would now fire in the situation of one of this point's decisions."""
        raise NotImplementedError

    def _prepare(self, correction: AnyCorrection) -> Any:
        """What `_switch` needs to put a correction in force, or None if it does not fit."""
        raise NotImplementedError

    def _switch(self, prepared: dict[int, Any], active: bool) -> None:
        raise NotImplementedError

    def _forget(self, correction_id: int) -> None:
        del self._disabled[correction_id]


class FanPoint(DecisionPoint):
    """Decides on the free-space fan, by the paper's Algorithm 3."""

    def __init__(self, log: DecisionLog, name: str, choices: Sequence[Choice], reach: MatchSettings) -> None:
        super().__init__(name, choices)
        self._log, self._index = log, CorrectionIndex(*reach)

    def decide(self, fan: Fan, proposal: Choice) -> Decision:
        """The most similar correction's choice if one is similar enough, else the controller's proposal."""
        if not isinstance(fan, Fan):
            raise schema.invalid(f"the state of '{self.name}', which declares no features,", "a Fan", fan)
        match = self._match(fan)
        # A correction is stored from this later, so it is a copy, and in the form that an import takes.
        slots = tuple(None if slot is None else min(float(slot), MAX_DISTANCE) for slot in fan.slots)
        fan = fan._replace(slots=slots, goal_slot=int(fan.goal_slot))
        return self._log.announce(self.name, fan, self.offered(proposal), match)

    def match_in(self, decision: Decision) -> Match | None:
        return self._match(decision.fan)

    def _match(self, fan: Fan) -> Match | None:
        if (found := self._index.match(fan.distances, fan.goal_slot)) is None:
            return None
        choice, goal_slot = self._active[found[0]]
        if self.choices == SLOT_CHOICES:
            choice = min(max(int(choice) + int(fan.goal_slot) - goal_slot, 0), SLOTS - 1)
        return *found, choice

    def _prepare(self, correction: AnyCorrection) -> tuple[Choice, int] | None:
        if not isinstance(correction, Correction):
            return None
        distances = Fan(tuple(correction.slots), correction.goal_slot).distances
        self._index.add(correction.id, distances, correction.goal_slot, order=correction.id)
        return correction.choice, correction.goal_slot

    def _switch(self, prepared: dict[int, Any], active: bool) -> None:
        self._index.switch(prepared, active)

    def _forget(self, correction_id: int) -> None:
        super()._forget(correction_id)
        self._index.remove(correction_id)


class FeaturePoint(FeatureIndex, DecisionPoint):
    """Decides on named features. Its `decide` is the kernel's own."""

    def __init__(
        self, log: DecisionLog, name: str, choices: Sequence[Choice], features: Mapping[str, Feature]
    ) -> None:
        FeatureIndex.__init__(self, log, name, choices, features, invalid_input)
        DecisionPoint.__init__(self, name, choices)
        self.features = features

    def match_in(self, decision: Decision) -> Match | None:
        return self.match(decision.features or {})

    def _prepare(self, correction: AnyCorrection) -> Any:
        if not isinstance(correction, FeatureCorrection):
            return None
        try:
            return self.entry(correction.id, correction.features, correction.choice)
        except TouchlineError:
            return None

    def _switch(self, prepared: dict[int, Any], active: bool) -> None:
        change = self.add if active else self.remove
        for entry in prepared.values():
            change(entry)
