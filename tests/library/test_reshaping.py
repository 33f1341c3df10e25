"""Renaming and deleting automata, changing their states and features, and their names."""

import unicodedata

import pytest

from tests.library.helpers import everything, teach
from tests.support.rigs import Rig
from touchline.runtime.errors import TouchlineError
from touchline.tools.library import Library


@pytest.fixture(autouse=True)
def taught(library):
    teach(library)


def shown(library):
    return {name: (entry, library.samples(name)) for name, entry in library.entries().items()}


@pytest.mark.parametrize(
    "change",
    [
        ["rename", "near", "approach"],
        ["delete", "top"],
        ["add-feature", "near", "timer"],
        ["remove-feature", "near", "distance(X)"],
        ["add-state", "near", "scan"],
        ["remove-state", "near", "done"],
        ["replace-state", "near", "walk to(X)", "line up(X)"],
        ["replace-state", "top", "stand", "near(ball)"],
        ["define", "near(X)", "-f", "timer", "-s", "done", "-s", "walk to(X)"],
    ],
    ids=" ".join,
)
def test_each_change_is_one_step_to_undo(run, library, change):
    before = shown(library)
    run("library", *change)
    assert shown(library) != before
    assert run("library", "undo", change[2 if change[0] == "rename" else 1])["change"] == change[0]
    assert shown(library) == before


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (["rename", "near", "top"], "already an automaton called 'top'"),
        (["rename", "near", "shoot"], "name of a skill"),
        (["rename", "near", "a/b"], "letters of any script, digits, spaces"),
        (["rename", "near", "far #2"], "cannot hold #"),
        (["define", "near(X) #2", "-s", "done", "-s", "walk to(X)"], "cannot hold #"),
        (["delete", "top #2"], "cannot hold #"),
        (["rename", "near", "far(Y)"], "'near' keeps its parameters"),
        (["rename", "naer", "far"], "unknown automaton 'naer'. Did you mean 'near'?"),
        (["delete", "near"], "used by 'top'"),
        (["add-feature", "near", "distance(X)"], "comes twice"),
        (["add-state", "near", "top"], "may not contain themselves"),
        (["add-state", "near", "walk forwad"], "'walk forwad'. Did you mean 'walk forward'?"),
        (["remove-state", "near", "start"], "keeps its state 'start'"),
        (["replace-state", "near", "done", "walk to(Y)"], "unbound target"),
        (["define", "near(X)", "-s", "done"], "need the state 'walk to(X)'"),
    ],
)
def test_a_refusal_is_short_and_changes_nothing(run, tmp_path, change, message):
    before = everything(tmp_path / "library")
    output = run("library", *change, fails=True)
    assert message in output and len(output) < 250
    assert everything(tmp_path / "library") == before


@pytest.mark.parametrize("name", ["गेंद खोजो", "หาลูกบอล", "می\u200cروم", "ボール・探す", "zuru\u0308ck"])
def test_a_parent_runs_its_child_under_a_new_name_in_any_script(library, opened, tmp_path, name):
    library.rename("near", name)
    name = unicodedata.normalize("NFC", name)
    assert [each for each in library.check("top") if each.kind not in ("dead end", "untaught")] == []
    assert library.entry(unicodedata.normalize("NFD", name)).definition["name"] == name
    assert library.samples("top")[0].to == f"{name}(ball)"
    rig = opened(Rig(tmp_path / "robot"))
    rig.client.install(library.bundle("top"))
    rig.client.go()
    rig.tick(2)
    assert rig.client.status()["activity"].startswith(f"top > {name}(ball) > ")


def test_a_parent_that_was_trained_before_its_child_follows_too(train, library):
    train("from,to\nstart,later\n", "early.csv")
    train("from,to\nstart,stand\n", "later.csv")
    library.rename("later", "last")
    assert [each["name"] for each in library.hierarchy("early")] == ["last", "early"]
    assert not library.entry("early").unsaved


def test_a_controller_follows_its_children_and_keeps_its_orders(library):
    library.define("plays", [], [], orders={"press": {"nearest": "near(ball)"}})
    library.record("plays", "start", [], "press")
    library.save("plays")
    library.rename("near", "approach")
    assert library.entry("plays").saved["orders"] == {"press": {"nearest": "approach(ball)"}}
    library.replace_state("plays", "press", "attack")
    assert library.entry("plays").definition["orders"] == {"attack": {"nearest": "approach(ball)"}}
    assert library.samples("plays")[0].to == "attack"


def test_values_stay_with_their_feature(library):
    (note,) = library.define("near", ["timer"], ["walk to(X)", "done"], ["X"])
    assert "no longer has the feature 'distance(X)'" in note
    library.add_feature("near", "distance(X)")
    assert library.samples("near")[-1].values == [None, 0.3]


def test_a_deleted_name_is_free_and_its_samples_are_kept(run, library):
    samples = library.samples("top")
    library.delete("top")
    library.define("top", [], ["stand"])
    assert library.samples("top") == []
    assert "already an automaton" in run("library", "restore", "top", fails=True)
    library.rename("top", "new top")
    run("library", "restore", "top")
    assert library.samples("top") == samples


def test_a_lesson_undoes_only_samples(library):
    library.add_feature("near", "timer")
    with pytest.raises(TouchlineError, match="nothing to undo here"):
        library.undo("near", only_samples=True)
    assert len(library.entry("near").definition["features"]) == 2


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (["define", "near(X, Y)", "-f", "distance(X)", "-s", "walk to(X)", "-s", "done"], "takes 2 targets"),
        (["remove-state", "near", "done"], "waits for 'near' to say done"),
    ],
)
def test_check_says_when_a_child_has_made_its_parent_unusable(run, library, change, message):
    run("library", *change)
    library.save("near")
    (flaw,) = [each for each in library.check("top") if each.kind == "unusable"]
    assert flaw.automaton == "top" and message in flaw.message


def test_a_teams_own_names_outrank_newer_built_in_ones(tmp_path, opened):
    library = opened(Library(tmp_path / "own"))
    library.define("keep goal", [], ["turn left"])
    library.record("keep goal", "start", [], "turn left")
    library.save("keep goal")
    library.define("top", ["ball speed"], ["keep goal", "block ball"])
    library.record("top", "start", [7.0], "keep goal")
    library.save("top")
    with pytest.raises(TouchlineError, match="'top' uses the skill 'block ball'"):
        library.define("block ball", [], ["stand"])
    rig = opened(Rig(tmp_path / "robot", extensions=[f"{__name__}:own_ball_speed"]))
    rig.client.install(library.bundle("top"))
    rig.client.go()
    rig.tick(3)
    assert rig.client.status()["activity"] == "top > keep goal > turn left"


def own_ball_speed(repertoire):
    repertoire.feature("ball speed")(lambda world: 7.0)


def test_retiring_and_undoing_keep_count_of_the_samples_that_they_do_not_read(library):
    library.define("own", ["distance(ball)"], ["stand", "walk back", "walk forward"])
    for state, to in (("start", "stand"), ("stand", "walk back"), ("stand", "walk forward")):
        library.record("own", state, [len(to)], to, stay=False)
    library.save("own")
    library.retire("own", [3])
    assert library.entry("own")[2:] == (True, 2)
    library.undo("own")
    assert library.entry("own")[2:] == (False, 3)
    library.retire("own", [3])
    with pytest.raises(TouchlineError, match="need the state 'walk back'"):
        library.define("own", ["distance(ball)"], ["stand"])
    library.define("own", ["distance(ball)"], ["stand", "walk back"])
    library.restore("own", [3])
    assert library.definition("own")["states"] == ["start", "stand", "walk back", "walk forward"]
