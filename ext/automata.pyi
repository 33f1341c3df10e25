from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

OWN_STATES: tuple[str, ...]
OWN_FEATURES: tuple[str, ...]

def on_circle(angle: float) -> float: ...
def any_within(points: bytes, point: list[float], reach: float) -> bool: ...

class Trees:
    states: tuple[str, ...]
    feature_count: int
    watcher: Callable[[Machine, Any], None] | None
    def __init__(
        self,
        states: Iterable[str],
        feature_count: int,
        trees: Mapping[str, Sequence[Mapping[str, Any]]],
        seed: int = 0,
        pause: Callable[[], object] | None = None,
    ) -> None: ...
    def branch(self, state: int, place: int, value: object) -> int: ...
    def leaf(self, state: int, values: Sequence[object], tossing: bool = True) -> int: ...

class Reading:
    def __init__(
        self,
        function: str | Callable[..., object],
        targets: Iterable[Callable[[Any], Any]] = (),
        missing: object = None,
    ) -> None: ...

class Machine:
    name: str
    trees: Trees
    state: int
    child: object
    counter: int
    timer_start: float
    seed: int
    def __init__(
        self,
        name: str,
        trees: Trees,
        readings: Iterable[Reading],
        make: Callable[[str], object],
        statuses: Iterable[object],
    ) -> None: ...
    def enter(self, world: Any) -> None: ...
    def exit(self) -> None: ...
    def step(self, world: Any, motion: Any, choosing: bool = True) -> Any: ...
    def switch(self, state: int, world: Any) -> None: ...
    def retrain(self, trees: Trees) -> None: ...
    def values(self, world: Any) -> list[Any]: ...
    def foresee(self, like: Machine, world: Any) -> str | None: ...
    def path(self) -> list[Machine]: ...
    def trail(self, top: str) -> str: ...
    def active(self) -> list[tuple[str, str]]: ...
