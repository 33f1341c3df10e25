"""Learns a model from samples: one decision tree for each state."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from touchline.runtime.automata.bundle import FeatureSpec, Node, check_features
from touchline.tools.learn.growing import Grower
from touchline.tools.learn.model import Model
from touchline.tools.learn.samples import Sample, clean_samples


def learn_transitions(
    features: Sequence[Mapping[str, Any]], samples: Iterable[Mapping[str, Any]], *, seed: int | None = None
) -> Model:
    """Features have a `name` and a `kind`. Samples, oldest first, have `from`, `values` and `to`.

    Where samples disagree the majority wins. With a `seed`, the answer is drawn from them instead.
    """
    described = [
        {key: each[key] for key in ("name", "kind") if key in each} if isinstance(each, Mapping) else each
        for each in features
    ]
    specs: Any = check_features(described, "features")
    return Learner().learn(specs, clean_samples(samples, specs), seed)


class Learner:
    """Learns one automaton again and again, and grows only the trees whose samples have changed."""

    def __init__(self) -> None:
        self._grown: dict[str, tuple[object, list[Node]]] = {}  # by state, with all that the tree depends on

    def learn(
        self, features: Sequence[FeatureSpec], samples: Sequence[Sample], seed: int | None = None
    ) -> Model:
        """The samples' values must fit the features, as those from a library do."""
        rows: dict[str, list[int]] = {}
        for row, sample in enumerate(samples):
            rows.setdefault(sample.state, []).append(row)
        grower, grown = Grower(features, samples, sampling=seed is not None), {}
        for state, own in rows.items():
            basis, before = (grower.basis, [samples[row] for row in own]), self._grown.get(state)
            grown[state] = before if before and before[0] == basis else (basis, grower.grow(state, own))
        self._grown = grown
        return Model(features, {state: nodes for state, (_, nodes) in grown.items()}, samples, seed)
