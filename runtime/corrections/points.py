"""Decision points: where a controller lets stored corrections, or a watching coach, overrule it."""

from collections.abc import Iterable, Mapping, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from touchline.ext.correction_index import CorrectionIndex
from touchline.ext.decisions import Decision, DecisionLog, FeatureIndex
from touchline.runtime.corrections import way as ways
from touchline.runtime.corrections.correction import (
    AnyCorrection,
    Choice,
    Correction,
    FeatureCorrection,
    MatchSettings,
    State,
)
from touchline.runtime.corrections.features import Feature, invalid_input
from touchline.runtime.corrections.way import Way
from touchline.runtime.data import schema
from touchline.runtime.errors import TouchlineError
from touchline.runtime.fan import MAX_DISTANCE, SLOTS, Fan

# A point with these choices on the fan picks a direction, and its corrections move with the goal.
SLOT_CHOICES = range(SLOTS)

Match = tuple[int, float, Choice]  # a correction's id, its similarity and the choice that it makes here
_most_similar_then_newest = itemgetter(1, 0)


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


class _Taught(NamedTuple):
    """What a point on the fan keeps of a correction."""

    choice: Choice
    goal_slot: int
    way: Way | None = None
    entry: Any = None  # for the index of ways
    room: float = 0.0  # m in the slot that the coach chose


class FanPoint(DecisionPoint):
    """Decides on the free-space fan.

    Where both the decision and a correction have a way to the goal, it compares those. Otherwise it compares
    their fans, by the paper's Algorithm 3.
    """

    def __init__(self, log: DecisionLog, name: str, choices: Sequence[Choice], reach: MatchSettings) -> None:
        super().__init__(name, choices)
        self._log, self._threshold = log, reach.threshold
        self._plain_fans, self._fans_with_way = CorrectionIndex(*reach), CorrectionIndex(*reach)
        reaches = ways.DIRECTION_REACHES if choices == SLOT_CHOICES else ways.ACTION_REACHES
        features = ways.features_of(reaches, reach.metres / MatchSettings().metres)
        self._ways = FeatureIndex(log, name, choices, features, invalid_input)

    def decide(self, fan: Fan, proposal: Choice, way: Way | None = None) -> Decision:
        """The most similar correction's choice if one is similar enough, else the controller's proposal."""
        if not isinstance(fan, Fan):
            raise schema.invalid(f"the state of '{self.name}', which declares no features,", "a Fan", fan)
        if way is not None:
            way = ways.check_way(way, f"the way of '{self.name}'")
        match = self._match(fan, way)
        # A correction is stored from this later, so it is a copy, and in the form that an import takes.
        slots = tuple(None if slot is None else min(float(slot), MAX_DISTANCE) for slot in fan.slots)
        fan = fan._replace(slots=slots, goal_slot=int(fan.goal_slot))
        return self._log.announce(self.name, fan, way, self.offered(proposal), match)

    def match_in(self, decision: Decision) -> Match | None:
        return self._match(decision.fan, decision.way)

    def _match(self, fan: Fan, way: Way | None) -> Match | None:
        # Most robots hold only one kind, and a decision's tick is the longest.
        plain = self._by_fan(self._plain_fans, fan) if self._plain_fans else None
        if not self._fans_with_way:
            return plain
        other = self._by_fan(self._fans_with_way, fan) if way is None else self._by_way(fan, way)
        return max(plain, other, key=_most_similar_then_newest) if plain and other else plain or other

    def _by_fan(self, index: CorrectionIndex, fan: Fan) -> Match | None:
        if (found := index.match(fan.distances, fan.goal_slot)) is None:
            return None
        choice, goal_slot, *_ = self._active[found[0]]
        if self.choices == SLOT_CHOICES:
            choice = min(max(int(choice) + int(fan.goal_slot) - goal_slot, 0), SLOTS - 1)
        return *found, choice

    def _by_way(self, fan: Fan, way: Way) -> Match | None:
        found, side = self._ways.match(ways.named(way)), 1
        mirror = self._ways.match(ways.named(ways.mirrored(way)))
        margin = ways.MIRROR_MARGIN if self.choices == SLOT_CHOICES else 0.0
        if mirror and (found is None or (mirror[1] - margin, mirror[0]) > (found[1], found[0])):
            found, side = mirror, -1
        if found is None:
            return None
        number, nearness, choice = found
        if self.choices == SLOT_CHOICES:
            taught = self._active[number]
            choice = ways.carried_slot(int(choice), taught.room, taught.way, side, fan, way)
        # On Algorithm 3's scale, which falls to the threshold at the edge of the reach.
        return number, self._threshold ** (1 - nearness) ** 2, choice

    def _prepare(self, correction: AnyCorrection) -> _Taught | None:
        if not isinstance(correction, Correction):
            return None
        number, choice = correction.id, correction.choice
        goal_slot, way = correction.goal_slot, correction.way
        distances = Fan(tuple(correction.slots), goal_slot).distances
        self._fans_for(way).add(number, distances, goal_slot, order=number)
        if way is None:
            return _Taught(choice, goal_slot)
        room = distances[int(choice)] if self.choices == SLOT_CHOICES else 0.0
        return _Taught(choice, goal_slot, way, self._ways.entry(number, ways.named(way), choice), room)

    def _fans_for(self, way: Way | None) -> CorrectionIndex:
        return self._plain_fans if way is None else self._fans_with_way

    def _switch(self, prepared: dict[int, Any], active: bool) -> None:
        with_way = {number: each for number, each in prepared.items() if each.way is not None}
        self._plain_fans.switch(prepared.keys() - with_way.keys() if with_way else prepared, active)
        self._fans_with_way.switch(with_way, active)
        change = self._ways.add if active else self._ways.remove
        for each in with_way.values():
            change(each.entry)

    def _forget(self, correction_id: int) -> None:
        self._fans_for(self._disabled[correction_id].way).remove(correction_id)
        super()._forget(correction_id)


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
