"""What an automaton's samples leave open, as situations for the coach to decide with one key."""

from collections.abc import Collection, Iterator, Sequence
from enum import IntEnum
from math import copysign, remainder, tau
from operator import itemgetter
from typing import Any, NamedTuple

from touchline.runtime.automata.bundle import FeatureSpec, Node
from touchline.runtime.automata.calls import parse_call
from touchline.runtime.automata.lesson import is_ending
from touchline.runtime.automata.offer import ANGLE, CATEGORY, Value
from touchline.tools.learn.guards import ENDINGS, NEVER_MISSING
from touchline.tools.learn.model import Model
from touchline.tools.learn.rules import (
    Rule,
    can_hold,
    example,
    rules_by_leaf,
    value_in_words,
)
from touchline.tools.learn.samples import Sample

DECIMALS = 2  # that a coach is shown
# A threshold is settled once the samples on its two sides are this near, or within this share of it.
NEAR, NEAR_SHARE = 0.015, 0.1
BEHIND = 2.3  # rad; an arc's edge round the back is good enough where it is
NEIGHBOURS = 16  # samples on each side of a threshold that are looked at

Side = list[tuple[float, Sample]]  # with each one's offset from a threshold


class Kind(IntEnum):
    """In the order in which they are asked."""

    SLIP = 0  # a sample that decides something all by itself
    GAP = 1  # a kind of situation that no sample shows
    THRESHOLD = 2  # a value between two samples that disagree


class Question(NamedTuple):
    kind: Kind
    state: str
    values: list[Value]
    sample: Sample | None = None  # the one in doubt


def shown(value: Value) -> Value:
    return round(value, DECIMALS) if isinstance(value, float) else value


def situation_in_words(features: Sequence[FeatureSpec], state: str, values: Sequence[Value]) -> str:
    named = zip(features, values, strict=True)
    return ", ".join([f"in {state}", *(f"{each['name']} {value_in_words(shown(v))}" for each, v in named)])


def _with(values: Sequence[Value], feature: int, value: Value) -> list[Value]:
    return [value if place == feature else each for place, each in enumerate(values)]


def _gaps(model: Model, state: str, rules: Sequence[Rule], samples: Sequence[Sample]) -> Iterator[Question]:
    usual = next((each for each in samples if each.to == state), samples[0]).values
    for feature, spec in enumerate(model.features):
        seen = {each.values[feature] for each in samples}
        others: list[Value] = []
        if spec["kind"] != CATEGORY and parse_call(spec["name"]).targets:
            others = [None]
        elif any(isinstance(each, bool) for each in seen) and (
            state != "start" or spec["name"] not in ENDINGS
        ):
            others = [False, True]
        yield from (Question(Kind.GAP, state, _with(usual, feature, v)) for v in others if v not in seen)
    for rule in rules:
        if not rule.samples and can_hold(model, rule):
            yield Question(Kind.GAP, state, example(model, [rule], usual) or [])
        elif rule.samples and rule.ends != [state]:
            yield from _coincidences(model, rule)
    if len(rules) > 1 or rules[0].ends == [state]:  # a state that is left at once needs none
        yield from _beyond(model, state, samples)


def _coincidences(model: Model, rule: Rule) -> Iterator[Question]:
    """Something was true in all of a rule's samples, but the rule does not ask for it."""
    tested = {model.trees[rule.state][place]["feature"] for place, _ in rule.steps}
    for feature in sorted(set(range(len(model.features))) - tested):
        if rule.steps and all(each.values[feature] is True for each in rule.samples):
            yield Question(Kind.GAP, rule.state, _with(rule.samples[0].values, feature, False))


def _beyond(model: Model, state: str, samples: Sequence[Sample]) -> Iterator[Question]:
    """A number has been far larger or smaller in other states, or an angle has only been on one side."""
    for feature, spec in enumerate(model.features):
        own = _by_value(samples, feature)
        if spec["kind"] == CATEGORY or spec["name"] in NEVER_MISSING or not own:
            continue
        values = [value for value, _ in _by_value(model.samples, feature)]
        if spec["kind"] == ANGLE and values[0] * values[-1] > 0:
            values = sorted([*values, -max(values, key=abs)])
        for (value, sample), extreme in ((own[0], values[0]), (own[-1], values[-1])):
            if abs(extreme - value) > max(2 * NEAR, (values[-1] - values[0]) / 3):
                yield Question(Kind.GAP, state, _with(sample.values, feature, shown(extreme)))


def _by_value(samples: Sequence[Sample], feature: int) -> list[tuple[Any, Sample]]:
    known = ((each.values[feature], each) for each in samples if each.values[feature] is not None)
    return sorted(known, key=itemgetter(0))


def _edges(node: Node) -> list[tuple[float, bool]]:
    """Each with whether a value right on it belongs to the upper side."""
    if "arc" in node:
        return list(zip(node["arc"], (True, False), strict=True))
    return [(node[key], key == "below") for key in ("at_most", "below") if key in node]


def _thresholds(model: Model, rules: Sequence[Rule], answers: Collection[int]) -> Iterator[Question]:
    reaching: dict[int, list[Sample]] = {}
    for rule in rules:
        for place, _ in rule.steps:
            reaching.setdefault(place, []).extend(rule.samples)
    for place, samples in reaching.items():
        for edge, closed in _edges(node := model.trees[rules[0].state][place]):
            yield from _at_edge(model, samples, node["feature"], edge, closed, answers)


def _sides(model: Model, samples: Sequence[Sample], feature: int, edge: float, closed: bool) -> list[Side]:
    """The samples below an edge and those above, each the nearest first."""
    circular = model.features[feature]["kind"] == ANGLE
    sides: list[Side] = [[], []]
    for value, sample in _by_value(samples, feature):
        offset = remainder(value - edge, tau) if circular else value - edge
        above = offset > 0 or (offset == 0 and closed)
        sides[above].append((offset, sample))
        if circular:
            sides[not above].append((offset - tau if above else offset + tau, sample))
    return [sorted(side, key=lambda pair: abs(pair[0])) for side in sides]


def _at_edge(
    model: Model, samples: Sequence[Sample], feature: int, edge: float, closed: bool, answers: Collection[int]
) -> Iterator[Question]:
    def decides(sample: Sample) -> bool:
        """Whether the edge makes a difference, with the sample's other features as they are."""
        across = (_with(sample.values, feature, edge + hair) for hair in (-1e-6, 1e-6))
        return len({model.next_state(sample.state, values) for values in across}) > 1

    circular = model.features[feature]["kind"] == ANGLE
    sides = [
        [pair for pair in side[:NEIGHBOURS] if decides(pair[1])] or side
        for side in _sides(model, samples, feature, edge, closed)
    ]
    if not all(sides) or not (deciding := [side[0] for side in sides if decides(side[0][1])]):
        return
    low, high = (side[0][0] for side in sides)
    near = max(NEAR, NEAR_SHARE * abs(remainder(edge, tau) if circular else edge))
    if high - low <= near:
        for (offset, sample), *others in sides:
            if not others or abs(others[0][0] - offset) > near:
                yield Question(Kind.SLIP, sample.state, sample.values, sample)
    elif not (circular and abs(remainder(edge, tau)) > BEHIND):
        offset, sample = min(deciding, key=lambda pair: pair[1].to == pair[1].state)
        middle = (low + high) / 2
        if abs(offset) < 1e-9 and sample.id not in answers and high - low > 2 * near:
            # A pick is usually about right, and one answer just short of it then settles the matter.
            middle = copysign(0.7 * near, middle)
        value = shown(remainder(edge + middle, tau) if circular else edge + middle)
        yield Question(Kind.THRESHOLD, sample.state, _with(sample.values, feature, value))


def _slips(rules: Sequence[Rule]) -> Iterator[Question]:
    for rule in rules:
        if len(rule.samples) == 1 or len({each.to for each in rule.samples}) > 1:
            yield from (Question(Kind.SLIP, each.state, each.values, each) for each in rule.samples)


def _all_questions(model: Model, answers: Collection[int]) -> Iterator[Question]:
    for state in dict.fromkeys([*model.trees, *(each.to for each in model.samples)]):
        if samples := [each for each in model.samples if each.state == state]:
            rules = list(rules_by_leaf(model, state).values())
            yield from _slips(rules)
            yield from _gaps(model, state, rules, samples)
            yield from _thresholds(model, rules, answers)
        elif not is_ending(state):
            arrival = next(each for each in model.samples if each.to == state)
            yield Question(Kind.GAP, state, arrival.values)


def questions(model: Model, answers: Collection[int] = ()) -> Iterator[Question]:
    """The most pressing first, each found only when needed. `answers` are the ids of earlier answers."""

    def rank(question: Question) -> tuple[bool, Kind]:
        """An answer that is in doubt comes last, so that nobody is asked the same thing twice running."""
        return question.sample is not None and question.sample.id in answers, question.kind

    later = []
    for question in _all_questions(model, answers):
        if rank(question) == (False, Kind.SLIP):
            yield question
        else:
            later.append(question)
    yield from sorted(later, key=rank)
