"""How far a situation lies from those that an automaton was taught in.

Each number is measured in its feature's scale. Situations that differ in a category, or in what is missing,
are infinitely far apart.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from math import cos, dist, inf, isfinite, sin
from typing import Any

from touchline.runtime.automata.bundle import FeatureSpec, Shown
from touchline.runtime.automata.repertoire import ANGLE, CATEGORY, Value

Situation = tuple[tuple[Value, ...], list[float]]  # what must be equal, and what may be near


def plain(value: Any) -> Value:
    """A feature's value as it can be sent and stored."""
    if value is None or isinstance(value, (int, str)):
        return value
    return float(value) if isfinite(value) else None


def situation(features: Sequence[FeatureSpec], scales: Sequence[float], values: Sequence[Any]) -> Situation:
    labels: list[Value] = []
    point: list[float] = []
    for feature, scale, value in zip(features, scales, values, strict=True):
        if value is None or feature["kind"] == CATEGORY:
            labels.append(value)
        else:
            labels.append("")
            point += (
                (cos(value) / scale, sin(value) / scale) if feature["kind"] == ANGLE else (value / scale,)
            )
    return tuple(labels), point


class Familiarity:
    def __init__(self, features: Sequence[FeatureSpec], shown: Shown) -> None:
        self._situation = partial(situation, features, shown["scales"])
        self._reach = shown["reach"]
        self.points: dict[tuple[Value, ...], list[list[float]]] = defaultdict(list)
        for labels, point in map(self._situation, shown["values"]):
            self.points[labels].append(point)

    def is_familiar(self, values: Sequence[Value]) -> bool:
        labels, point = self._situation(values)
        return min(map(partial(dist, point), self.points.get(labels, ())), default=inf) <= self._reach
