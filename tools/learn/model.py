"""Learned transition functions, as plain data."""

from collections.abc import Mapping, Sequence
from typing import Any

from touchline.ext.automata import Trees
from touchline.runtime.automata.bundle import FeatureSpec, Node
from touchline.tools.learn.samples import Sample, clean_values
from touchline.tools.learn.scikit import convert_tree


class Model:
    """It answers through the robot's own interpreter, so it behaves here as it will there."""

    def __init__(
        self,
        features: Sequence[FeatureSpec],
        trees: Mapping[str, list[Node]],
        samples: Sequence[Sample] = (),
        seed: int | None = None,
    ) -> None:
        self.features, self.trees, self.samples, self.seed = list(features), dict(trees), samples, seed
        self.agreement: dict[str, float] = {}  # by state: how often its tree decides as its classifier does
        ends = (node["to"] for nodes in trees.values() for node in nodes if "to" in node)
        self._numbers = {state: number for number, state in enumerate(dict.fromkeys([*trees, *ends]))}
        self._compiled = Trees(self._numbers, len(features), trees, (seed or 0) % 2**63)

    def next_state(self, state: str, values: Sequence[Any]) -> str:
        """A state without samples stays as it is."""
        values = clean_values(values, self.features, "the question")
        if state not in self.trees:
            return state
        to: str = self.trees[state][self._compiled.leaf(self._numbers[state], values)]["to"]
        return to

    def leaf(self, state: str, values: Sequence[Any]) -> int:
        """The node of a state's tree where the tests end for these values."""
        return self._compiled.leaf(self._numbers[state], values, False)

    def branch(self, state: str, place: int, value: object) -> int:
        return self._compiled.branch(self._numbers[state], place, value)

    def with_classifier(self, state: str, classifier: Any) -> "Model":
        """A copy in which a fitted scikit-learn classifier decides the way out of `state`.

        A decision tree is taken over exactly. Any other is imitated by a tree, as well as `agreement` says.
        """
        tests: list[tuple[Sequence[Any], str]] = []
        if hasattr(classifier, "tree_"):
            nodes = convert_tree(classifier, self.features, self.samples)
        else:
            from touchline.tools.learn.imitation import imitate  # a model is often used without numpy

            nodes, tests = imitate(classifier, self.features, self.samples, state)
        model = Model(self.features, self.trees | {state: nodes}, self.samples, self.seed)
        misses = sum(model.next_state(state, values) != to for values, to in tests)
        model.agreement = self.agreement | {state: 1 - misses / max(len(tests), 1)}
        return model
