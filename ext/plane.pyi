from collections.abc import Sequence
from typing import Any

_Numbers = Sequence[float]

def to_outer(pose: _Numbers, point: _Numbers, /) -> tuple[float, float]: ...
def to_local(pose: _Numbers, point: _Numbers, /) -> tuple[float, float]: ...
def direction_from(camera: Any, point: _Numbers, /) -> tuple[float, float]: ...
def in_plain_view(camera: Any, point: _Numbers, /) -> bool: ...
def clearances(
    ranges: Sequence[float | None],
    ball: _Numbers,
    goal: _Numbers,
    near: float,
    rays: _Numbers,
    most: float,
    /,
) -> list[float] | None: ...
