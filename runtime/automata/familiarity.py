"""How far a situation lies from those that an automaton was taught in.

Each number is measured in its feature's scale. Situations that differ in a category, or in what is missing,
are infinitely far apart.
"""

from array import array
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import chain
from math import cos, isfinite, sin
from typing import Any

from touchline.ext.automata import any_within
from touchline.runtime.automata.bundle import FeatureSpec, Shown
from touchline.runtime.automata.offer import ANGLE, CATEGORY, Value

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


def points_by_labels(
    features: Sequence[FeatureSpec], shown: Shown
) -> dict[tuple[Value, ...], list[list[float]]]:
    points = defaultdict(list)
    for values in shown["values"]:
        labels, point = situation(features, shown["scales"], values)
        points[labels].append(point)
    return points


class Familiarity:
    def __init__(self, features: Sequence[FeatureSpec], shown: Shown) -> None:
        self._situation = partial(situation, features, shown["scales"])
        self._reach = shown["reach"]
        self._points = {
            labels: array("d", chain.from_iterable(points)).tobytes()
            for labels, points in points_by_labels(features, shown).items()
        }

    def is_familiar(self, values: Sequence[Value]) -> bool:
        labels, point = self._situation(values)
        return labels in self._points and (not point or any_within(self._points[labels], point, self._reach))
