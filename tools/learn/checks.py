"""What is probably wrong with a learned automaton, found before it is sent."""

from collections.abc import Collection, Iterator, Sequence
from itertools import combinations, islice, product
from typing import NamedTuple

from touchline.runtime.automata.calls import parse_call
from touchline.tools.learn.guards import ENDINGS
from touchline.tools.learn.model import Model
from touchline.tools.learn.rules import Rule, all_rules, example

MOST_GAPS = 3  # that are named for one state
MOST_PAIRS = 2000  # of rules, compared for one pair of states


class Flaw(NamedTuple):
    automaton: str
    kind: str  # "unreachable", "dead end", "flip", "untaught", "retrained child", "unusable" or "unsaved"
    message: str

    def __str__(self) -> str:
        return f"{self.automaton}: {self.message}"


def _gaps(name: str, model: Model, rules: Sequence[Rule]) -> Iterator[Flaw]:
    """Rules that no sample shows. Without its samples, a tree tells only of those that it has marked."""
    gaps: dict[tuple[str, str], list[str]] = {}
    for rule in rules:
        leaf = model.trees[rule.state][rule.steps[-1][1] if rule.steps else 0]
        if leaf.get("untaught") or (model.samples and not rule.samples):
            does = "stays" if rule.ends == [rule.state] else f"goes to {' or '.join(rule.ends)}"
            gaps.setdefault((rule.state, does), []).append(rule.condition)
    for (state, does), conditions in gaps.items():
        named = "; or ".join(conditions[:MOST_GAPS] + ["more"] * (len(conditions) > MOST_GAPS))
        yield Flaw(name, "untaught", f"no sample shows '{state}' when {named}. It then {does}")


def check_model(name: str, model: Model, states: Sequence[str], one_shot: Collection[str]) -> Iterator[Flaw]:
    ways: dict[str, dict[str, list[Rule]]] = {state: {} for state in states}
    for rule in (rules := all_rules(model)):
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
            if example(model, (there, back), flags=False) is not None:  # a change of state clears them
                yield Flaw(name, "flip", f"two states can swap every tick: {there}; {back}")
                break
    yield from _gaps(name, model, [rule for rule in rules if rule.state in reached])
