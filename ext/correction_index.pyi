from collections.abc import Iterable, Sequence
from typing import TypeAlias, final

from typing_extensions import Buffer

_Slots: TypeAlias = Sequence[float] | Buffer

@final
class CorrectionIndex:
    """Finds the correction most similar to a state, exactly (Algorithm 3 of Meriçli et al.).

    A state is 15 distances in metres, which are capped at 5 m and rounded to the millimetre, and a goal
    slot: 0 to 14, or -1 or 15 when the goal is behind. Bad input raises ValueError or TypeError and
    changes nothing.
    """

    def __init__(
        self, scale: float = 3.0, k: float = 5.0, threshold: float = 0.9, min_overlap: int = 8
    ) -> None: ...
    def add(self, correction_id: int, slots: _Slots, goal_slot: int, *, order: int | None = None) -> None:
        """Store a correction under a new signed 64-bit id.

        Among equally similar corrections the highest `order` wins, and then the latest added. The default
        order is higher than any so far.
        """

    def remove(self, correction_id: int) -> None:
        """Forget a correction, or raise KeyError."""

    def switch(self, ids: Iterable[int], active: bool) -> None:
        """Let corrections match, or keep them from it. Stops with KeyError at one that is not held."""

    def match(self, slots: _Slots, goal_slot: int) -> tuple[int, float] | None:
        """The id and similarity of the best correction above the threshold."""

    def __len__(self) -> int: ...
    def __contains__(self, correction_id: object) -> bool: ...
