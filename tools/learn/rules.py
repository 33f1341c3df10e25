"""Why a model makes a transition: the rule in words, and the samples behind it."""

from collections import defaultdict
from collections.abc import Sequence
from math import remainder, tau
from typing import Any, NamedTuple

from touchline.runtime.automata.bundle import Node, children
from touchline.tools.learn.model import Model
from touchline.tools.learn.samples import Sample, clean_values


class Rule(NamedTuple):
    state: str
    ends: list[str]  # several only where the model draws lots
    conditions: list[str]
    samples: list[Sample]  # all that reach this leaf, the outvoted too
    steps: list[tuple[int, int]]  # each node on the way, and the node taken from it

    @property
    def condition(self) -> str:
        return " and ".join(self.conditions) or "always"

    def __str__(self) -> str:
        ends = " or ".join("stay" if end == self.state else str(end) for end in self.ends)
        when = f"when {self.condition}" if self.conditions else "always"
        return f"{self.state} -> {ends} {when}"

    def fields(self) -> dict[str, Any]:
        samples = [sample.fields() for sample in self.samples]
        return {"from": self.state, "to": self.ends, "when": self.conditions, "samples": samples}


def value_in_words(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.4g}"
    return "missing" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _test_in_words(node: Node, taken: int) -> tuple[str, str]:
    """What the test is about, so that a later test of the same can replace it, and its words."""
    if "cases" in node:
        categories = [value_in_words(value) for value, child in node["cases"] if child == taken]
        others = [value_in_words(value) for value, child in node["cases"] if child != taken]
        about, words = (
            "is",
            f"is not {' or '.join(others)}" if taken == node["no"] else f"is {' or '.join(categories)}",
        )
    elif "arc" in node:
        start, end = (round(remainder(edge, tau), 9) for edge in node["arc"])
        start, end = (start, end) if taken == node["yes"] else (end, start)
        about, words = (
            f"arc {taken}",
            f"is from {start:.4g} {'to' if start <= end else 'round the back to'} {end:.4g}",
        )
    elif "no" not in node:
        about, words = "is", "is known"
    elif taken == node["yes"]:
        about, words = "high", f"< {node['below']:.4g}" if "below" in node else f"<= {node['at_most']:.4g}"
    else:
        about, words = "low", f">= {node['below']:.4g}" if "below" in node else f"> {node['at_most']:.4g}"
    if taken == node["missing"]:
        shared = children(node).count(taken) > 1
        return about, f"{words} or is missing" if shared else "is missing"
    return about, words


def _ends(nodes: Sequence[Node], place: int) -> list[str]:
    ends, waiting = [], {place}
    while waiting:
        waiting.remove(place := min(waiting))
        ends += [nodes[place]["to"]] if "to" in nodes[place] else []
        waiting.update(children(nodes[place]))
    return ends


def rules_by_leaf(model: Model, state: str) -> dict[int, Rule]:
    nodes = model.trees[state]
    behind = defaultdict(list)
    for sample in model.samples:
        if sample.state == state:
            behind[model.leaf(state, sample.values)].append(sample)
    rules = {}
    ways: dict[int, list[tuple[int, int]]] = {0: []}
    for place, node in enumerate(nodes):
        if (steps := ways.pop(place, None)) is None:
            continue
        if "feature" in node:
            ways |= {child: [*steps, (place, child)] for child in children(node)}
            continue
        conditions = {}
        for test, taken in steps:
            feature = nodes[test]["feature"]
            about, words = _test_in_words(nodes[test], taken)
            conditions[feature, about] = f"{model.features[feature]['name']} {words}"
        rules[place] = Rule(state, _ends(nodes, place), list(conditions.values()), behind[place], steps)
    return rules


def all_rules(model: Model) -> list[Rule]:
    """Leaves out what a tree would do with values that it was never shown, if it has samples at all."""
    rules: list[Rule] = []
    for state in model.trees:
        own = rules_by_leaf(model, state).values()
        rules += [rule for rule in own if rule.samples] or own
    return rules


def why(model: Model, state: str, values: Sequence[Any]) -> Rule:
    """The rule that decides in this state with these values."""
    values = clean_values(values, model.features, "the question")
    if state not in model.trees:
        return Rule(state, [state], [], [], [])
    return rules_by_leaf(model, state)[model.leaf(state, values)]
