"""The lookup over named features against a plain scan, and what a point accepts."""

import math
from enum import Enum
from random import Random

import numpy as np
import pytest

from tests.support.doubles import OPEN
from touchline.runtime.clock import SteppedClock
from touchline.runtime.corrections import CATEGORY, Corrections, FeatureCorrection, State, angle
from touchline.runtime.errors import TouchlineError

CHOICES = ("left", "right", "stay")


def point_with(features, *situations):
    corrections = Corrections(SteppedClock())
    point = corrections.point("dive", CHOICES, features=features)
    corrections.apply(FeatureCorrection("dive", "left", each, id=n) for n, each in enumerate(situations, 1))
    return point


def distance(features, one, other):
    """In reaches."""
    gaps = []
    for name, (kind, reach) in features.items():
        if kind == "category" or one[name] is None or other[name] is None:
            gaps.append(0 if one[name] == other[name] else math.inf)
        else:
            gap = one[name] - other[name]
            gaps.append((math.remainder(gap, math.tau) if kind == "angle" else gap) / reach)
    return math.hypot(*gaps)


def draw(random, features, spread, on_grid):
    """A grid of quarter reaches gives repeats, ties and places at the very edge of a reach."""

    def value(kind, reach):
        if random.random() < 0.05:
            return None
        if kind == "category":
            return random.choice(["ours", 3, True])
        steps = random.gauss(0, 4 * spread)
        centre = random.choice([-3, 1, 1, 5]) * math.pi if kind == "angle" and not on_grid else 0
        return centre + reach * (round(steps) if on_grid else steps) / 4

    return {name: value(*feature) for name, feature in features.items()}


@pytest.mark.parametrize("seed", range(24))
def test_it_equals_a_plain_scan_through_any_edits(seed):
    random, corrections, on_grid = Random(seed), Corrections(SteppedClock()), seed % 2
    kinds = [lambda: random.choice([0.25, 2.0, 1024.0]), lambda: angle(random.choice([0.25, 4.0]))]
    declared = {f"f{n}": random.choice(kinds)() for n in range([1, 2, 3, 6, 31][seed % 5])}
    point = corrections.point("dive", CHOICES, features=declared | ({"c": CATEGORY} if seed % 3 else {}))
    features, spread = point.features, random.choice([1, 2, 4]) / len(declared)
    held, active, fired = {}, set(), 0
    for number in random.sample(range(1, 10_000), 300):
        held[number] = draw(random, features, spread, on_grid)
        corrections.apply([FeatureCorrection("dive", CHOICES[number % 3], held[number], id=number)])
        active.add(number)
        some, action = random.sample(list(held), min(len(held), 20)), random.random()
        if action < 0.1:
            corrections.switch(some, on := random.random() < 0.6)
            active = active | set(some) if on else active - set(some)
        elif action < 0.3:
            corrections.apply(
                [FeatureCorrection("dive", "left", held.pop(some[0]), 0, State.UNDONE, some[0])]
            )
            active.discard(some[0])
        if number % 4:
            continue
        asked = draw(random, features, spread, on_grid)
        if held and random.random() < 0.5:
            asked = held[random.choice(list(held))] | {"f0": asked["f0"]}
        distances = {each: distance(features, asked, held[each]) for each in active}
        nearest, decision = min(distances.values(), default=math.inf), point.decide(asked, proposal="stay")
        if nearest > 1 + 1e-9:
            assert (decision.source, decision.choice) == ("controller", "stay")
            continue
        fired += 1
        assert decision.similarity == pytest.approx(1 - nearest, abs=1e-6)
        assert decision.choice == CHOICES[decision.correction % 3]
        ties = [each for each in active if distances[each] < nearest + 1e-9]
        wraps = any(kind == "angle" for kind, _ in features.values())  # a turn is no whole number of steps
        assert decision.correction in ties if wraps else decision.correction == max(ties)
    assert fired and len(point) == len(active)


@pytest.mark.parametrize(
    ("asked", "fires"),
    [
        ((1.2, 0.2), True),
        ((0.8, 0.2), True),
        ((1, 0.7), True),
        ((1.2001, 0.2), False),
        ((1, 0.7001), False),
        ((1.15, 0.6), False),
        ((5, 2.9), False),
        ((None, 0.2), False),
        ((math.nan, 0.2), False),
    ],
)
def test_each_feature_has_its_own_reach(asked, fires):
    point = point_with({"y": 0.2, "speed": 0.5}, {"y": 1, "speed": 0.2})
    assert (point.decide(dict(zip(("y", "speed"), asked, strict=True)), "stay").choice == "left") == fires


def test_sorted_and_equal_corrections_do_not_make_the_tree_deep():
    point = point_with({"y": 0.2}, *({"y": n / 8} for n in range(50_000)), *[{"y": None}] * 5000)
    assert [point.decide({"y": y}, "stay").correction for y in (6000, None)] == [48_001, 55_000]


def test_a_decision_keeps_plain_copies_of_its_values():
    side = Enum("Side", {"OURS": "ours"}).OURS
    given = {"y": np.float32(0.5), "seen": np.True_, "side": side, "speed": math.nan}
    point = point_with({"y": 0.2, "seen": CATEGORY, "side": CATEGORY, "speed": 1})
    decision = point.decide(given, "stay")
    given.clear()
    assert repr(decision.features) == repr({"y": 0.5, "seen": True, "side": "ours", "speed": None})


@pytest.mark.parametrize(
    ("given", "proposal", "cause"),
    [
        ({"y": 0}, "stay", "'side' is not given"),
        ({"y": 0, "side": 1, "z": 0}, "stay", "'z' is not one of them"),
        ({"y": "1", "side": 1}, "stay", "'y' of 'dive' must be a number"),
        ({"y": math.inf, "side": 1}, "stay", "'y' of 'dive' must be within"),
        ({"y": 10**400, "side": 1}, "stay", "'y' of 'dive' must be a number"),
        ({"y": 0, "side": 0.5}, "stay", "'side' of 'dive' must be text"),
        ({"y": 0, "side": "a\nb"}, "stay", "printable"),
        ({"y": 0, "side": 1}, "jump", "the proposal must be one of"),
        (OPEN, "stay", "a dict of features"),
    ],
)
def test_a_bad_situation_is_named(given, proposal, cause):
    with pytest.raises(TouchlineError, match=cause):
        point_with({"y": 0.2, "side": CATEGORY}).decide(given, proposal)


@pytest.mark.parametrize(
    "features",
    [{}, ["y"], {"y": 0}, {"y": math.nan}, {"y": angle(-1)}, {"y/": 1}, {f"f{n}": 1 for n in range(33)}],
)
def test_bad_features_are_refused(features):
    with pytest.raises(TouchlineError, match="must be"):
        point_with(features)


def test_controllers_share_a_point_only_with_the_same_features():
    corrections = Corrections(SteppedClock())
    assert corrections.point("dive", CHOICES, {"y": 1}) is corrections.point("dive", CHOICES, {"y": 1.0})
    for features in (None, {"y": 2}, {"y": angle(1)}):
        with pytest.raises(TouchlineError, match="other features"):
            corrections.point("dive", CHOICES, features)


def test_a_points_corrections_fire_however_its_accents_are_encoded():
    corrections = Corrections(SteppedClock())
    point = corrections.point("arre\u0302t", CHOICES, {"y": 1})
    corrections.apply([FeatureCorrection("arr\u00eat", "left", {"y": 0}, id=1)])
    assert point.decide({"y": 0}, "stay").choice == "left"
