"""What is probably wrong with a learned automaton, found before it is sent."""

from collections.abc import Collection, Iterator, Sequence
from itertools import combinations, islice, product
from typing import NamedTuple

from touchline.runtime.automata.calls import parse_call
from touchline.tools.learn.model import Model
from touchline.tools.learn.rules import ENDINGS, Rule, all_rules, example

MOST_PAIRS = 2000  # of rules, compared for one pair of states


class Flaw(NamedTuple):
    automaton: str
    kind: str  # "unreachable", "dead end", "flip", "retrained child", "unusable" or "unsaved"
    message: str

    def __str__(self) -> str:
        return f"{self.automaton}: {self.message}"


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
            if example(model, (there, back), flags=False) is not None:  # a change of state clears them
                yield Flaw(name, "flip", f"two states can swap every tick: {there}; {back}")
                break
