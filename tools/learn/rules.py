"""Why a model makes a transition: the rule in words, and the samples behind it."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from math import inf, nextafter, remainder, tau
from typing import Any, NamedTuple

from touchline.runtime.automata.bundle import Node, children
from touchline.runtime.automata.offer import CATEGORY, Value
from touchline.tools.learn.guards import ENDINGS, NEVER_MISSING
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


def rules_by_leaf(model: Model, state: str, only: int | None = None) -> dict[int, Rule]:
    nodes = model.trees[state]
    behind = defaultdict(list)
    for sample in model.samples:
        if sample.state == state:
            behind[model.leaf(state, sample.values)].append(sample)
    rules = {}
    ways: dict[int, list[tuple[int, int]]] = {0: []}

    @cache
    def in_words(step: tuple[int, int]) -> tuple[object, str]:
        feature = nodes[step[0]]["feature"]
        about, words = _test_in_words(nodes[step[0]], step[1])
        return (feature, about), f"{model.features[feature]['name']} {words}"

    for place, node in enumerate(nodes):
        if (steps := ways.pop(place, None)) is None:
            continue
        if "feature" in node:
            ways |= {child: [*steps, (place, child)] for child in children(node)}
            continue
        if only not in (None, place):
            continue
        conditions = dict(map(in_words, steps))
        rules[place] = Rule(state, _ends(nodes, place), list(conditions.values()), behind[place], steps)
    return rules


def _candidates(name: str, kind: str, nodes: Sequence[Node]) -> list[Value]:
    """Tests cut the line at their limits, so a value that passes all can be found at one of those."""
    cases = [value for node in nodes for value, _ in node.get("cases", ())]
    if name in ENDINGS or (cases and all(isinstance(value, bool) for value in cases)):
        return [False, True]
    if kind == CATEGORY:
        return [None, *cases]
    limits = [node[key] for node in nodes for key in ("at_most", "below") if key in node]
    limits += [edge for node in nodes for edge in node.get("arc", ())]
    numbers = [0.0, *(nextafter(limit, way) for limit in limits for way in (-inf, limit, inf))]
    return [*numbers] if name in NEVER_MISSING else [None, *numbers]


def example(
    model: Model, rules: Sequence[Rule], like: Sequence[Value] | None = None, flags: bool = True
) -> list[Value] | None:
    """Values for which all these rules hold, or None. Without `flags`, done and failed must be false."""
    values: list[Value] = list(like or [None] * len(model.features))
    tests = defaultdict(list)
    for rule in rules:
        for place, taken in rule.steps:
            tests[model.trees[rule.state][place]["feature"]].append((rule.state, place, taken))
    for feature, own in tests.items():
        name, kind = model.features[feature]["name"], model.features[feature]["kind"]
        candidates = _candidates(name, kind, [model.trees[state][place] for state, place, _ in own])
        if name in ENDINGS and (not flags or rules[0].state == "start"):
            candidates = [False]
        for value in [like[feature], *candidates] if like else candidates:
            if all(model.branch(state, place, value) == taken for state, place, taken in own):
                values[feature] = value
                break
        else:
            return None
    return values


def can_hold(model: Model, rule: Rule) -> bool:
    """A tree also has branches for what cannot be, such as a flag that is neither true nor false."""
    return bool(rule.samples) or example(model, [rule]) is not None


def all_rules(model: Model) -> list[Rule]:
    """Every rule that can apply, whether a sample shows it or not. All views list these."""
    rules = (rule for state in model.trees for rule in rules_by_leaf(model, state).values())
    return [rule for rule in rules if can_hold(model, rule)]


def why(model: Model, state: str, values: Sequence[Any]) -> Rule:
    """The rule that decides in this state with these values."""
    values = clean_values(values, model.features, "the question")
    if state not in model.trees:
        return Rule(state, [state], [], [], [])
    return rules_by_leaf(model, state, leaf := model.leaf(state, values))[leaf]
