"""What helps a late, fallible coach, and what an automaton does where it was never taught."""

import time
from itertools import permutations, product
from random import Random

import numpy as np
import pandas
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from tests.automata.test_learner import learn
from tests.automata.test_teaching import Classroom
from touchline.runtime.automata.bundle import MAX_NODES
from touchline.runtime.errors import TouchlineError
from touchline.tools.client.interview import Interview
from touchline.tools.demos.stage import Stage
from touchline.tools.learn import Model, learn_transitions
from touchline.tools.learn.checks import check_model
from touchline.tools.learn.questions import Kind
from touchline.tools.learn.rules import all_rules
from touchline.tools.library import Library


@pytest.fixture
def room(opened, tmp_path):
    return Classroom(opened, tmp_path)


@pytest.fixture
def go_to(opened, tmp_path):
    """Taught as in the tutorial."""
    library = opened(Library(tmp_path / "tutorial"))
    library.define("go to", ["distance(X)"], ["walk to(X)", "done"], ["X"])
    library.record("go to", "start", [2.0], "walk to(X)")
    library.record("go to", "walk to(X)", [0.46], "done")
    library.save("go to")
    return library


def test_with_the_ball_out_of_sight_go_to_is_not_done_and_says_so(go_to, room):
    room.rig.client.install(go_to.bundle("go to(ball)"))
    room.rig.client.go()
    room.rig.tick(10)
    report = room.rig.client.status()["automata"]
    assert [tuple(each) for each in report["path"]] == [("go to", "walk to(X)")]
    assert [(each["state"], each["values"]) for each in report["unfamiliar"]] == [("walk to(X)", [None])]


@pytest.mark.parametrize("taught", [False, True])
@pytest.mark.parametrize(
    ("walk", "speeds"), [("walk forward", [1, 0, 0]), ("wheel left", [0, 1, 1]), ("turn left", [0, 0, 1])]
)
def test_without_the_ball_a_fixed_walk_leaves_its_spot_only_if_taught_to(go_to, room, walk, speeds, taught):
    go_to.define("near", ["distance(ball)"], [walk, "stand"])
    go_to.record("near", "start", [2.0], walk)
    go_to.record("near", walk, [0.3], "stand")
    if taught:
        go_to.record("near", walk, [None], walk)
    go_to.save("near")
    room.rig.client.install(go_to.bundle("near"))
    room.rig.client.go()
    room.rig.tick(10)
    status = room.rig.client.status()
    assert (status["ball"], status["activity"]) == (None, f"near > {walk}")
    assert [bool(speed) for speed in status["walk"]] == (speeds if taught else [0, 0, speeds[2]])


def test_a_gap_is_reported_even_if_another_state_was_shown_it(go_to, room):
    go_to.record("go to", "start", [None], "walk to(X)", stay=False)
    go_to.save("go to")
    test_with_the_ball_out_of_sight_go_to_is_not_done_and_says_so(go_to, room)


def test_check_and_the_rules_name_the_gap_with_or_without_the_samples(go_to):
    model = go_to.model("go to")
    rules = list(map(str, all_rules(model)))
    assert "walk to(X) -> stay when distance(X) is missing" in rules
    assert list(map(str, all_rules(Model(model.features, model.trees)))) == rules
    gap = "go to: no sample shows 'walk to(X)' when distance(X) is missing. It then stays"
    assert list(map(str, go_to.check("go to"))) == [gap]
    go_to.record("go to", "walk to(X)", [None], "walk to(X)")
    go_to.save("go to")
    assert go_to.check("go to") == []


def test_a_tree_from_an_earlier_release_shows_the_rule_that_nobody_taught():
    taught = learn("continuous", ("start", 2, "walk"), ("walk", 2, "walk"), ("walk", 0.5, "done"))
    trees = taught.trees | {"walk": [*taught.trees["walk"][:-1], {"to": "done"}]}
    model = Model(taught.features, trees, taught.samples)
    assert "walk -> done when x is missing" in map(str, all_rules(model))
    (flaw,) = check_model("old", model, ["start", "walk", "done"], ())
    assert flaw.message == "no sample shows 'walk' when x is missing. It then goes to done"


@pytest.mark.parametrize("seed", range(40))
def test_nothing_ends_or_kicks_on_a_value_that_its_state_never_saw(seed):
    random = Random(seed)
    final = ["done", "failed", "say done", "shoot with left", "pass #2"]
    count = 900 if seed == 0 else random.choice([1, 2, 5, 30])  # the first is too large to guard each leaf

    def values():
        return [random.random(), random.uniform(-3, 3), random.choice("rg"), True]

    samples = [("a", *values(), random.choice([*final, "a", "b"])) for _ in range(count)]
    model = learn("continuous angle category category", *samples)
    assert [model.next_state("a", each[1:-1]) for each in samples] == [each[-1] for each in samples]
    for place, unseen in [(0, None), (1, None), (2, None), (2, "blue"), (3, False)] * 10:
        asked = values()
        asked[place] = unseen
        assert model.next_state("a", asked) not in final


@pytest.mark.parametrize("seed", range(20))
def test_the_order_of_the_features_changes_no_decision(seed):
    random, levels = Random(seed), {"a": [False, True], "b": [False, True], "c": [0.0, 1.0], "d": [0.0, 1.0]}
    rows = [({name: random.choice(each) for name, each in levels.items()}, to) for to in ("x", "y", "done")]

    def decisions(order):
        features = [{"name": name, "kind": "category" if name < "c" else "continuous"} for name in order]
        samples = [{"from": "s", "values": [row[name] for name in order], "to": to} for row, to in rows]
        model = learn_transitions(features, samples)
        cases = (dict(zip(levels, each, strict=True)) for each in product(*levels.values()))
        return tuple(model.next_state("s", [case[name] for name in order]) for case in cases)

    assert len(set(map(decisions, permutations(levels)))) == 1


def test_a_late_pick_is_moved_back_with_its_stay_sample_and_is_one_step_to_undo(room):
    room.show((20, "walk forward"))
    for heat in (28, 29, 30, 31):
        room.at(heat)
    room.show((32, "turn left"))
    trainer = room.trainer
    assert [each.values[0] for each in trainer.strip[-5:]] == [28, 29, 30, 31, 32]
    trainer.move_pick(len(trainer.strip) - 2)
    trainer.move_pick(trainer.strip_place - 1)
    assert room.samples()[2:] == [("walk forward", 30, "turn left"), ("turn left", 30, "turn left")]
    assert room.at(33) == "turn left"
    room.library.undo("cool")
    with pytest.raises(TouchlineError, match="cannot be moved"):
        trainer.move_pick(0)
    assert len(room.samples()) == 2


def test_the_strip_holds_transitions_that_passed_between_two_looks(room):
    room.show((20, "walk forward"), (30, "turn left"), (40, "done"))
    room.at(45)
    room.trainer.try_out()
    room.rig.tick(4)
    room.at(45)
    assert [each["to"] for each in room.trainer.lesson["transitions"]] == [
        "walk forward",
        "turn left",
        "done",
    ]
    room.trainer.overrule("shoot with left")
    room.trainer.move_pick([each.state for each in room.trainer.strip].index("walk forward", -6))
    assert room.samples()[-1] == ("walk forward", 45, "shoot with left")


def interview(library, wish):
    asking, kinds = Interview(library, "go to"), []
    while question := asking.ask():
        kinds.append(question.kind)
        assert question.state in asking.words()
        asking.answer(wish(question.state, *question.values))
    return kinds


def test_questions_find_a_slip_a_gap_and_the_threshold_that_was_meant(go_to):
    (slip,) = go_to.record("go to", "walk to(X)", [1.4], "done", stay=False)
    go_to.record("go to", "walk to(X)", [1.0], "walk to(X)")
    kinds = interview(
        go_to, lambda state, far: "walk to(X)" if state == "start" or (far or 9) > 0.7 else "done"
    )
    assert set(kinds) == set(Kind)
    assert len(kinds) < 20
    assert go_to.samples("go to", retired=True) == [slip]
    model = go_to.learn("go to")
    assert [model.next_state("walk to(X)", [far]) == "done" for far in (0.62, 0.71, 1.4)] == [
        True,
        False,
        False,
    ]
    go_to.save("go to")
    assert go_to.check("go to") == []


def test_a_doubt_says_what_would_change_and_an_undone_answer_is_asked_again(go_to):
    asking = Interview(go_to, "go to")
    while asking.ask([Kind.SLIP]).sample.to != "done":
        pass
    assert asking.words().endswith(
        "go to done when in walk to(X), distance(X) 0.46. Without it, it would stay."
    )
    assert asking.answer("done") == []
    question = asking.ask([Kind.GAP])
    asking.answer("done")
    go_to.undo("go to")
    assert asking.ask([Kind.GAP]) == question


def slanted(kinds="continuous continuous", extra=()):
    points = np.random.default_rng(0).uniform(-1, 1, (200, 2)).tolist()
    samples = [("a", x, y, *extra, "b" if x + y > 0 else "a") for x, y in points]
    return learn(kinds, *samples), [each[1:-1] for each in samples], [each[-1] for each in samples]


@pytest.mark.parametrize(
    "classifier", [LogisticRegression(), KNeighborsClassifier(), RandomForestClassifier(9)]
)
def test_any_classifier_becomes_a_tree_and_its_agreement_is_honest(classifier):
    model, values, answers = slanted()
    imitation = model.with_classifier("a", classifier.fit(values, answers))
    fresh = np.random.default_rng(1).uniform(-1, 1, (2000, 2))
    agreed = np.mean([imitation.next_state("a", row) for row in fresh] == classifier.predict(fresh))
    assert 0.95 < imitation.agreement["a"] < 1
    assert imitation.agreement["a"] == pytest.approx(agreed, abs=0.015)
    assert len(imitation.trees["a"]) <= MAX_NODES


def test_a_pipeline_may_take_named_columns_with_text():
    model, values, answers = slanted("continuous continuous category", ["red"])
    frame = pandas.DataFrame(values, columns=list("xyz"))[list("zyx")]
    encoder = make_column_transformer((OneHotEncoder(), ["z"]), remainder="passthrough")
    imitation = model.with_classifier("a", make_pipeline(encoder, LogisticRegression()).fit(frame, answers))
    assert [imitation.next_state("a", [0.2, y, "red"]) for y in (-0.7, 0.4)] == ["a", "b"]


def test_a_classifier_is_tried_in_a_lesson(room):
    room.show((20, "walk forward"), (40, "turn left"))
    nearest = KNeighborsClassifier(1).fit([[20, 0], [40, 0]], ["walk forward", "turn left"])
    room.at(20)
    room.trainer.try_out(room.library.model("cool").with_classifier("walk forward", nearest))
    assert (room.at(29, 4), room.at(31)) == ("walk forward", "turn left")


def test_learning_again_gives_what_learning_afresh_would(go_to):
    random, states = Random(0), ["start", "walk to(X)", "done"]
    go_to.add_feature("go to", "bearing(X)")
    for number in range(60):
        values = [random.uniform(0, 1 + number / 10), random.choice([None, random.uniform(-3, 3)])]
        go_to.record("go to", random.choice(states[:2]), values, random.choice(states[1:]))
        if number % 7 == 0:
            go_to.undo("go to")
        model = go_to.learn("go to")
        assert (
            model.trees == learn_transitions(model.features, [each.fields() for each in model.samples]).trees
        )


def test_a_scripted_coachs_order_survives_a_stall_of_the_machine(tmp_path):
    def conversation(robot):
        robot.take_over()
        time.sleep(0.4)
        return robot.move("drive", max_stamp_age=9, forward=0.1), robot.watch()["walk"][0]

    with Stage(tmp_path, layout="open") as stage:
        stage.stride = 3
        before = stage.runtime.ticks
        assert stage.talk(conversation)[1] == pytest.approx(0.1)
        assert stage.runtime.ticks == before + 3
