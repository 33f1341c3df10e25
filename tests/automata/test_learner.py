from collections import Counter
from math import nan, nextafter, pi, tau
from random import Random

import msgpack
import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

from touchline.ext.automata import on_circle
from touchline.runtime.errors import TouchlineError
from touchline.tools.learn import Sample, learn_transitions
from touchline.tools.learn.checks import check_model
from touchline.tools.learn.rules import all_rules, why
from touchline.tools.learn.situations import contradicted


def learn(kinds, *samples, **options):
    features = [{"name": name, "kind": kind} for name, kind in zip("xyzuvw", kinds.split(), strict=False)]
    records = [{"from": state, "values": values, "to": to} for state, *values, to in samples]
    return learn_transitions(features, records, **options)


def random_value(random, kind):
    if random.random() < 0.15:
        return None
    if kind == "category":
        return random.choice(["red", "blue", 2, 7, False])
    edges = [pi, -pi, 0.0, 1.0, nextafter(1.0, 2), nextafter(pi, 0), nextafter(-pi, 0), 1e-300, tau]
    return random.choice([random.choice(edges), random.randrange(-3, 4), random.uniform(-9, 9)])


@pytest.mark.parametrize("seed", range(150))
def test_every_consistent_set_is_reproduced_and_gives_the_same_bytes(seed):
    random = Random(seed)
    kinds = random.choices(["continuous", "angle", "category"], k=random.randint(1, 4))
    answers, samples = {}, []
    for _ in range(random.choice([3, 10, 40, 250])):
        state, values = random.choice("ab"), [random_value(random, kind) for kind in kinds]
        key = [
            on_circle(each) if kind == "angle" and each else each
            for kind, each in zip(kinds, values, strict=True)
        ]
        samples.append((state, *values, answers.setdefault((state, *key), random.choice("abc"))))
    model = learn(" ".join(kinds), *samples)
    assert [model.next_state(state, values) for state, *values, _ in samples] == [
        each[-1] for each in samples
    ]
    assert msgpack.packb(model.trees) == msgpack.packb(learn(" ".join(kinds), *samples).trees)
    assert sorted(each.id for rule in all_rules(model) for each in rule.samples) == list(range(len(samples)))


def test_a_tree_may_be_deeper_than_the_stack():
    model = learn("continuous", *(("a", value, "ab"[value % 2]) for value in range(1500)))
    assert [model.next_state("a", [value]) for value in (0, 777, 1498)] == ["a", "b", "a"]


@pytest.mark.parametrize("kind", ["continuous", "angle"])
@pytest.mark.parametrize("sign", [1, -1])
def test_the_threshold_sits_at_the_transition_sample(kind, sign):
    model = learn(kind, ("walk", sign * 2.0, "walk"), ("walk", sign * 0.3, "kick"))
    answers = [model.next_state("walk", [sign * value]) for value in (1.0, 0.3001, 0.3, 0.1, -0.5)]
    assert answers == ["walk", "walk", "kick", "kick", "kick"]


def test_between_two_transitions_the_threshold_is_halfway():
    model = learn("continuous", ("start", 1, "near"), ("start", 3, "far"))
    assert [model.next_state("start", [value]) for value in (1.9, 2.1)] == ["near", "far"]


def test_an_arc_reaches_across_pi():
    model = learn(
        "angle", *[("a", angle, "turn") for angle in (2.8, -2.8)], *[("a", angle, "a") for angle in (-1, 1)]
    )
    assert [model.next_state("a", [angle]) for angle in (pi, -3, 3 + tau, 2.7, 0)] == ["turn"] * 3 + ["a"] * 2


def test_missing_is_a_value_and_never_zero():
    model = learn("continuous", ("a", None, "search"), ("a", 0.0, "kick"), ("a", 2.0, "a"))
    assert [model.next_state("a", [value]) for value in (None, nan, 0)] == ["search", "search", "kick"]


def test_what_was_never_shown_changes_nothing():
    model = learn("category", ("a", "red", "b"), ("a", "blue", "c"), ("a", "blue", "c"))
    assert [model.next_state("a", [value]) for value in ("red", "green", None)] == ["b", "a", "a"]
    assert model.next_state("untaught", ["red"]) == "untaught"


def test_gain_ratio_prefers_a_plain_feature_to_one_that_names_each_sample():
    model = learn("category category", *[("a", f"id {n}", n % 2, "bc"[n % 2]) for n in range(8)])
    assert model.trees["a"][0]["feature"] == 1


def test_a_mixed_leaf_takes_the_majority_then_the_newest_or_draws_lots():
    assert learn("angle", *[("a", 1, to) for to in "bbc"]).next_state("a", [1]) == "b"
    assert learn("angle", *[("a", 1, to) for to in "bccb"]).next_state("a", [1]) == "b"
    assert learn("angle", *[("a", 1, to) for to in "bbcc"]).next_state("a", [1]) == "c"
    model = learn("angle", *[("a", 1, to) for to in "bbcd"], seed=4)
    drawn = Counter(model.next_state("a", [1]) for _ in range(2000))
    assert drawn == pytest.approx({"b": 1000, "c": 500, "d": 500}, abs=90)


@pytest.mark.parametrize(
    ("kinds", "sample", "message"),
    [
        ("continuous", ("a", "far", "b"), "'x' in samples.0. must be a number"),
        ("continuous", ("a", 1, 2, "b"), "a list of 1"),
        ("category", ("a", [1], "b"), "'x' in samples.0."),
        ("colour", ("a", 1, "b"), "continuous, angle, category"),
        ("angle", (None, 1, "b"), "name of a state"),
    ],
)
def test_bad_input_is_named(kinds, sample, message):
    with pytest.raises(TouchlineError, match=message):
        learn(kinds, sample)


@pytest.mark.parametrize("seed", range(5))
def test_a_scikit_learn_tree_answers_as_it_does_there(seed):
    random = np.random.default_rng(seed)
    values = np.column_stack([random.normal(size=(200, 2)), random.integers(2, size=200)])
    values[random.random(200) < 0.1, 0] = nan
    classifier = DecisionTreeClassifier(max_depth=7).fit(values, random.choice(["a", "b", "c"], 200))
    model = learn("continuous angle category").with_classifier("a", classifier)
    limits = classifier.tree_.threshold[np.isfinite(classifier.tree_.threshold)]
    questions = np.vstack([values] * 5)
    questions[200:, seed % 2] = random.choice(limits, 800) + random.choice([-1e-8, 0, 1e-9, 1e-7], 800)
    assert [model.next_state("a", row) for row in questions] == classifier.predict(questions).tolist()
    with pytest.raises(TouchlineError, match="fitted"):
        model.with_classifier("a", DecisionTreeClassifier())


def test_why_gives_the_rule_in_words_and_its_samples():
    model = learn(
        "continuous category", ("a", 2, True, "a"), ("a", 0.3, True, "kick"), ("a", 0.3, False, "a")
    )
    rule = why(model, "a", [0.1, True])
    assert sorted(rule.conditions) == ["x <= 0.3", "y is true"]
    assert (rule.ends, [sample.id for sample in rule.samples]) == (["kick"], [1])


@pytest.mark.parametrize(
    ("value", "to", "named"),
    [(0.25, "a", [1]), (0.31, "a", [1]), (0.5, "kick", []), (3.0, "kick", [0]), (0.1, "other", [])],
)
def test_only_samples_that_cannot_be_reconciled_are_contradicted(value, to, named):
    model = learn("continuous", ("a", 3.0, "a"), ("a", 0.3, "kick"))
    assert [sample.id for sample in contradicted(model, Sample(9, "a", [value], to))] == named


def findings(model, *states):
    return [(each.kind, each.message) for each in check_model("x", model, ["start", *states], one_shot=())]


def test_checks_find_unreachable_states_and_dead_ends():
    model = learn("continuous", ("start", 1, "a"), ("a", 1, "b"), ("c", 1, "a"))
    assert findings(model, "a", "b", "c") == [
        ("dead end", "'b' is never left"),
        ("unreachable", "nothing leads from start to 'c'"),
    ]


@pytest.mark.parametrize(("back_at", "flips"), [(0.8, True), (1.0, True), (1.2, False)])
def test_checks_find_states_that_flip(back_at, flips):
    samples = [("start", 3, "a"), ("a", 3, "a"), ("a", 1.0, "b"), ("b", 0, "b"), ("b", back_at, "a")]
    kinds = [kind for kind, _ in findings(learn("continuous", *samples), "a", "b")]
    assert kinds == ["flip"] * flips + ["untaught"] * 2  # neither state was shown a missing value
