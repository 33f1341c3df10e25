"""Keeps a tree from ending or kicking in a kind of situation that its state was never shown."""

import re
from collections.abc import Sequence

from touchline.runtime.automata.bundle import MAX_NODES, FeatureSpec, Node, children
from touchline.runtime.automata.offer import CATEGORY, Value
from touchline.tools.learn.samples import Sample

ENDINGS = ("done", "failed")
NEVER_MISSING = ("counter", "timer")

# States that cannot be taken back.
FINAL = re.compile(r"((say )?(done|failed)|(dribble|pass|shoot|kick)( with (left|right))?)( ?#.*)?")


def untaught(state: str) -> Node:
    return {"to": state, "untaught": True}


def _needs(features: Sequence[FeatureSpec], samples: Sequence[Sample]) -> dict[int, list[Value] | None]:
    """By feature: the only categories that were shown, or None for a number that was never missing."""
    needs: dict[int, list[Value] | None] = {}
    for feature, spec in sorted(enumerate(features), key=lambda pair: pair[1]["name"]):
        seen = list(dict.fromkeys(sample.values[feature] for sample in samples))
        if spec["name"] in (*ENDINGS, *NEVER_MISSING):
            continue
        if spec["kind"] == CATEGORY and not {False, True} <= set(seen):
            needs[feature] = seen
        elif spec["kind"] != CATEGORY and None not in seen:
            needs[feature] = None
    return needs


def _guard(feature: int, categories: list[Value] | None, passed: int, refused: int) -> Node:
    if categories is None:
        return {"feature": feature, "yes": passed, "missing": refused}
    cases = [[each, passed] for each in categories if each is not None]
    missing = passed if None in categories else refused
    return {"feature": feature, "cases": cases, "no": refused, "missing": missing}


def guarded(
    nodes: list[Node], state: str, features: Sequence[FeatureSpec], samples: Sequence[Sample]
) -> list[Node]:
    """Before each final leaf, test the features that the way there has not looked at."""
    final = {
        place
        for place, node in enumerate(nodes)
        if node.get("to", state) != state and FINAL.fullmatch(str(node["to"]))
    }
    needs = _needs(features, samples) if final else {}
    if not needs:
        return nodes
    result, tested = list(nodes), {0: frozenset[int | None]()}
    for place, node in enumerate(nodes):
        tested |= dict.fromkeys(children(node), tested[place] | {node.get("feature")})
    for place in sorted(final):
        for feature in [each for each in needs if each not in tested[place]]:
            result += [result[place], untaught(state)]
            result[place] = _guard(feature, needs[feature], len(result) - 2, len(result) - 1)
            place = len(result) - 2
    if len(result) <= MAX_NODES:
        return result
    # A robot would refuse so large a tree, so the tests go once before all of it.
    front: list[Node] = []
    for feature, categories in needs.items():
        front += [_guard(feature, categories, len(front) + 2, len(front) + 1), untaught(state)]
    return front + [_shifted(node, len(front)) for node in nodes]


def _shifted(node: Node, by: int) -> Node:
    moved = node | {key: node[key] + by for key in ("yes", "no", "missing") if key in node}
    if "cases" in node:
        moved["cases"] = [[value, child + by] for value, child in node["cases"]]
    return moved
