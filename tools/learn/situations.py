"""Distances between samples: what the robot should find familiar, and what a correction contradicts."""

from collections.abc import Sequence
from math import dist, inf
from statistics import fmean
from typing import Any

import numpy as np

from touchline.runtime.automata.bundle import MAX_SHOWN, Shown
from touchline.runtime.automata.familiarity import points_by_labels, situation
from touchline.runtime.automata.repertoire import CONTINUOUS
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
        values: list[Any] = [sample.values[place] for sample in samples if sample.values[place] is not None]
        if feature["kind"] == CONTINUOUS and values:
            scales.append(
                max(max(values) - min(values), max(map(abs, values)) / 2, 1e-9) if any(values) else 1.0
            )
        else:
            scales.append(1.0)
    return scales


def shown_situations(model: Model) -> Shown:
    distinct = list(dict.fromkeys(tuple(sample.values) for sample in model.samples))
    values = [list(each) for each in distinct[:: max(1, -(-len(distinct) // MAX_SHOWN))]]
    shown = Shown(values=values, scales=_scales(model, model.samples), reach=0.0)
    nearest = []
    for points in points_by_labels(model.features, shown).values():
        if len(points) > 1:
            apart = np.linalg.norm(np.array(points)[:, None] - np.array(points), axis=-1)
            nearest += np.sort(apart, axis=1)[:, 1].tolist()
    shown["reach"] = round(min(max(REACH_FACTOR * fmean(nearest or [0]), LEAST_REACH), MOST_REACH), 6)
    return shown


def contradicted(model: Model, correction: Sample) -> list[Sample]:
    """The older samples that made `model` decide otherwise, and that more samples would not reconcile.

    Those are the ones in the same situation, and those left stranded between the correction and a sample
    that agrees with it. A sample that is merely the nearest one is not named.
    """
    rule = why(model, correction.state, correction.values)
    tested = sorted({model.trees[rule.state][place]["feature"] for place, _ in rule.steps})
    scales = _scales(model, [*model.samples, correction])

    def apart(first: Sample, second: Sample, among: Sequence[int]) -> float:
        features, own_scales = [model.features[each] for each in among], [scales[each] for each in among]
        (labels, point), (other_labels, other_point) = (
            situation(features, own_scales, [sample.values[each] for each in among])
            for sample in (first, second)
        )
        return dist(point, other_point) if labels == other_labels else inf

    siblings = [sample for sample in model.samples if sample.state == correction.state]
    agreeing = [sample for sample in siblings if sample.to == correction.to]

    def is_stranded(old: Sample) -> bool:
        beyond = min(agreeing, key=lambda sample: apart(old, sample, tested), default=None)
        if beyond is None or not tested:
            return False
        to_old = apart(old, beyond, tested)
        return 2 * apart(old, correction, tested) < to_old < apart(correction, beyond, tested)

    everything = range(len(model.features))
    return [
        old
        for old in siblings
        if old.to != correction.to
        and (
            apart(old, correction, everything) <= SAME_SITUATION or (old in rule.samples and is_stranded(old))
        )
    ]
