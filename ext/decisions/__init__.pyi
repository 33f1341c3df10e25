from collections import Counter, deque
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, TypeAlias, final

_Choice: TypeAlias = str | int
_Match: TypeAlias = tuple[int, float, _Choice]  # a correction's id, its similarity and its choice

MAX_FEATURES: int

@final
class Decision:
    """One choice and who made it. Act on `choice` once it is `settled`."""

    tick: int
    point: str
    proposal: _Choice
    choice: _Choice
    source: Literal["controller", "correction", "coach"]
    correction: int | None
    similarity: float | None
    fan: Any  # None at a point with named features
    way: Any  # to the goal, where the controller gave it beside the fan
    @property
    def features(self) -> dict[str, Any] | None:
        """None at a point that decides on the fan."""

    @property
    def seconds_left(self) -> float: ...
    @property
    def settled(self) -> bool:
        """False while the robot waits for an attending coach's word."""

    def settle(self) -> None: ...
    def overrule(self, choice: _Choice) -> None: ...
    def report(self) -> Any:
        """As a DecisionReport."""

class DecisionLog:
    """A robot's recent decisions. Until `attended_until`, a new one waits `wait` seconds for the coach."""

    tick: int
    wait: float
    attended_until: float
    clock: Any
    recent: deque[Decision]
    fired: Counter[int]
    def __init__(self, clock: Any, kept: int) -> None: ...
    def announce(self, point: str, fan: Any, way: Any, proposal: _Choice, match: _Match | None) -> Decision:
        """Make and remember a decision on the fan."""

@final
class Entry:
    """A correction, prepared for one FeatureIndex."""

    id: int
    choice: _Choice

class FeatureIndex:
    """Finds the nearest correction over named features, exactly, and decides by it.

    `features` gives each name its kind ("continuous", "angle" or "category") and reach. Values that do not
    suit them raise `error`. A subclass gives `offered(proposal)`, which returns the equal choice or raises.
    """

    def __init__(
        self,
        log: DecisionLog,
        point: str,
        choices: Sequence[_Choice],
        features: Mapping[str, tuple[str, float]],
        error: Callable[[str], Exception],
    ) -> None: ...
    def check(self, features: Mapping[str, Any]) -> None: ...
    def entry(self, correction_id: int, features: Mapping[str, Any], choice: _Choice) -> Entry: ...
    def add(self, entry: Entry) -> None: ...
    def remove(self, entry: Entry) -> None: ...
    def match(self, features: Mapping[str, Any]) -> _Match | None:
        """The nearest correction in reach; of equally near ones, that with the highest id."""

    def decide(self, features: Mapping[str, Any], proposal: _Choice) -> Decision:
        """The nearest correction's choice if one is in reach, else the controller's proposal."""
