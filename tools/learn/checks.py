"""What is probably wrong with a learned automaton, found before it is sent."""

from collections.abc import Collection, Iterator, Sequence
from itertools import combinations, islice, product
from math import inf, nextafter
from typing import Any, NamedTuple

from touchline.runtime.automata.calls import parse_call
from touchline.tools.learn.model import Model
from touchline.tools.learn.rules import Rule, all_rules

ENDINGS = ("done", "failed")
MOST_PAIRS = 2000  # of rules, compared for one pair of states


class Flaw(NamedTuple):
    automaton: str
    kind: str  # "unreachable", "dead end", "flip", "retrained child", "unusable" or "unsaved"
    message: str

    def __str__(self) -> str:
        return f"{self.automaton}: {self.message}"


def _can_both_hold(model: Model, rules: Sequence[Rule]) -> bool:
    for feature, spec in enumerate(model.features):
        tests = [
            (rule.state, place, taken, model.trees[rule.state][place])
            for rule in rules
            for place, taken in rule.steps
            if model.trees[rule.state][place]["feature"] == feature
        ]
        # Tests cut the line at their limits, so a value that passes all can be found at one of those.
        candidates: list[Any] = [None, 0.0]
        for *_, node in tests:
            limits = [node[key] for key in ("at_most", "below") if key in node] + node.get("arc", [])
            candidates += [nextafter(limit, way) for limit in limits for way in (-inf, limit, inf)]
            candidates += [value for value, _ in node.get("cases", ())]
        if spec["name"] in ENDINGS:
            candidates = [False]  # flags are cleared by each change of state
        if not any(
            all(model.branch(state, place, value) == taken for state, place, taken, _ in tests)
            for value in candidates
        ):
            return False
    return True


def check_model(name: str, model: Model, states: Sequence[str], one_shot: Collection[str]) -> Iterator[Flaw]:
    ways: dict[str, dict[str, list[Rule]]] = {state: {} for state in states}
    for rule in all_rules(model):
        for end in rule.ends:
            if end != rule.state:
                ways[rule.state].setdefault(end, []).append(rule)
    reached = ["start"]
    for state in reached:
        reached += [end for end in ways[state] if end not in reached]
    for state in states:
        if state not in reached:
            yield Flaw(name, "unreachable", f"nothing leads from start to '{state}'")
        elif (
            not ways[state]
            and parse_call(state).name not in ENDINGS
            and (len(reached) != 2 or state in one_shot)
        ):
            yield Flaw(name, "dead end", f"'{state}' is never left")
    for first, second in combinations(reached, 2):
        if "start" in (first, second) or first in one_shot or second in one_shot:
            continue
        for there, back in islice(
            product(ways[first].get(second, ()), ways[second].get(first, ())), MOST_PAIRS
        ):
            if _can_both_hold(model, (there, back)):
                yield Flaw(name, "flip", f"two states can swap every tick: {there}; {back}")
                break
