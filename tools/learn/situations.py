"""Distances between samples: what the robot should find familiar, and what a correction contradicts."""

from collections.abc import Iterable, Sequence
from math import inf
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray

from touchline.runtime.automata.bundle import MAX_SHOWN, Shown
from touchline.runtime.automata.familiarity import points_by_labels
from touchline.runtime.automata.offer import ANGLE, CATEGORY, CONTINUOUS
from touchline.tools.learn.model import Model
from touchline.tools.learn.rules import why
from touchline.tools.learn.samples import Sample

REACH_FACTOR = 3.0  # times the mean distance to a nearest neighbour, as in Confidence-Based Autonomy
# Samples lie at transitions, and the robot spends its time between them.
LEAST_REACH, MOST_REACH = 0.75, 1.5
SAME_SITUATION = 0.03


def _scales(model: Model, samples: Sequence[Sample]) -> list[float]:
    """The spread of each continuous feature, or its size if it hardly varied."""
    scales = []
    for place, feature in enumerate(model.features):
        values: list[Any] = []
        if feature["kind"] == CONTINUOUS:
            values = [value for sample in samples if (value := sample.values[place]) is not None]
        low, high = min(values, default=0), max(values, default=0)
        scales.append(max(high - low, max(high, -low) / 2, 1e-9) if low or high else 1.0)
    return scales


def shown_situations(model: Model) -> Shown:
    distinct = list(dict.fromkeys([tuple(sample.values) for sample in model.samples]))
    values = [list(each) for each in distinct[:: max(1, -(-len(distinct) // MAX_SHOWN))]]
    shown = Shown(values=values, scales=_scales(model, model.samples), reach=0.0)
    nearest = []
    for points in points_by_labels(model.features, shown).values():
        if len(points) > 1:
            squares = np.diag(np.full(len(points), inf))
            for column in np.array(points).T:
                squares += np.subtract.outer(column, column) ** 2
            nearest += np.sqrt(squares.min(axis=1)).tolist()
    shown["reach"] = round(min(max(REACH_FACTOR * fmean(nearest or [0]), LEAST_REACH), MOST_REACH), 6)
    return shown


def contradicted(model: Model, correction: Sample) -> list[Sample]:
    """The older samples that made `model` decide otherwise, and that more samples would not reconcile.

    Those are the ones in the same situation, and those left stranded between the correction and a sample
    that agrees with it. A sample that is merely the nearest one is not named.
    """
    siblings = [sample for sample in model.samples if sample.state == correction.state]
    rule = why(model, correction.state, correction.values)
    tested = sorted({model.trees[rule.state][place]["feature"] for place, _ in rule.steps})
    samples, scales = [*siblings, correction], _scales(model, [*model.samples, correction])
    columns = [
        _coordinates(feature["kind"], scale, [sample.values[place] for sample in samples])
        for place, (feature, scale) in enumerate(zip(model.features, scales, strict=True))
    ]

    def apart(row: int, among: Iterable[int]) -> NDArray[np.float64]:
        """From one sample to each, as `familiarity.situation` measures it."""
        squares = np.zeros(len(samples))
        for labels, points in map(columns.__getitem__, among):
            squares += np.where(labels == labels[row], ((points - points[row]) ** 2).sum(axis=1), inf)
        return np.sqrt(squares)

    agreeing = np.flatnonzero([sample.to == correction.to for sample in siblings])
    overall, by_rule = apart(-1, range(len(columns))), apart(-1, tested)
    behind = {sample.id for sample in rule.samples} if tested and len(agreeing) else set()

    def is_stranded(row: int) -> bool:
        if not 2 * by_rule[row] < by_rule[agreeing].max():
            return False
        beyond = agreeing[(to_old := apart(row, tested)[agreeing]).argmin()]
        return bool(2 * by_rule[row] < to_old.min() < by_rule[beyond])

    return [
        old
        for row, old in enumerate(siblings)
        if old.to != correction.to
        and (overall[row] <= SAME_SITUATION or (old.id in behind and is_stranded(row)))
    ]


def _coordinates(kind: str, scale: float, values: Sequence[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """For each value of a feature: a code for what must be equal, and a point for what may be near."""
    if kind == CATEGORY:
        codes: dict[Any, int] = {}
        return np.array([codes.setdefault(each, len(codes)) for each in values]), np.zeros((len(values), 0))
    numbers = np.array(values, float)
    points = np.column_stack([np.cos(numbers), np.sin(numbers)] if kind == ANGLE else [numbers])
    return np.isnan(numbers), np.nan_to_num(points / scale)
