"""A tree that imitates any fitted classifier, since a robot runs only trees."""

from collections.abc import Sequence
from math import nan
from typing import Any

import numpy as np
from numpy.typing import NDArray

from touchline.runtime.automata.bundle import MAX_NODES, FeatureSpec, Node
from touchline.runtime.automata.offer import CATEGORY
from touchline.runtime.errors import TouchlineError, describe
from touchline.tools.learn.growing import Grower
from touchline.tools.learn.samples import Sample, clean_samples
from touchline.tools.learn.scikit import columns_of

PROBES, TEST_PROBES = 4000, 2000  # situations that the classifier is asked about
MARGIN = 0.1  # share of a number's range by which probes go beyond the samples


def _probes(
    features: Sequence[FeatureSpec], samples: Sequence[Sample], count: int, random: np.random.Generator
) -> list[list[Any]]:
    """Each has one sample's categories and missing values. Half lie near it, and half anywhere in range."""
    rows: list[list[Any]] = [list(samples[each].values) for each in random.integers(len(samples), size=count)]
    for place, feature in enumerate(features):
        known: list[Any] = [each.values[place] for each in samples if each.values[place] is not None]
        if feature["kind"] == CATEGORY or not known:
            continue
        margin = MARGIN * (max(known) - min(known))
        anywhere = random.uniform(min(known) - margin, max(known) + margin, count).tolist()
        for number, (row, near) in enumerate(zip(rows, random.normal(0, margin, count), strict=True)):
            if row[place] is not None:
                row[place] = row[place] + float(near) if number % 2 else anywhere[number]
    return rows


def _predict(classifier: Any, features: Sequence[FeatureSpec], rows: Sequence[Sequence[Any]]) -> list[Any]:
    places = columns_of(classifier, features)
    cells = [[nan if row[place] is None else row[place] for place in places] for row in rows]
    has_text = any(isinstance(cell, str) for row in cells for cell in row)
    table: NDArray[Any] = np.array(cells, object if has_text else float)
    if hasattr(classifier, "feature_names_in_"):
        import pandas  # it was fitted on a data frame, so this is installed

        table = pandas.DataFrame(cells, columns=classifier.feature_names_in_)
    try:
        return list(np.asarray(classifier.predict(table)).reshape(len(rows)).tolist())
    except ValueError as error:
        raise TouchlineError(f"the classifier cannot decide for these samples: {describe(error)}") from None


def imitate(
    classifier: Any, features: Sequence[FeatureSpec], samples: Sequence[Sample], state: str
) -> tuple[list[Node], list[tuple[Sequence[Any], str]]]:
    """The state's tree, and fresh situations to test it in, each with the classifier's answer."""
    samples = [each for each in samples if each.state == state]
    columns_of(classifier, features)  # refuses one that is not fitted on these
    if not samples:
        raise TouchlineError(f"'{state}' needs samples, which say where the classifier is to be imitated")
    random = np.random.default_rng(0)
    rows = [*(each.values for each in samples), *_probes(features, samples, PROBES, random)]
    answers = zip(rows, _predict(classifier, features, rows), strict=True)
    labelled = clean_samples([{"from": state, "values": row, "to": to} for row, to in answers], features)
    while True:
        nodes = Grower(features, labelled, sampling=False).grow(state, list(range(len(labelled))))
        if len(nodes) <= MAX_NODES:
            break
        labelled = labelled[: len(labelled) // 2]
    tests = _probes(features, samples, TEST_PROBES, random)
    return nodes, list(zip(tests, _predict(classifier, features, tests), strict=True))
