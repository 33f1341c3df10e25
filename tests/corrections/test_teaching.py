"""Corrections given through the link to a user's own controller."""

import math

import pytest

from tests.support.doubles import OPEN
from tests.support.rigs import CHOOSER, Rig
from touchline.runtime.corrections import Correction
from touchline.runtime.errors import TouchlineError
from touchline.runtime.fan import Fan

CROWDED = Fan((1.0,) * 15, 7)


@pytest.fixture
def rig(opened, tmp_path):
    return opened(Rig(tmp_path, CHOOSER))


def teach(rig, fan, choice="dribble", point="action"):
    return rig.client.correct(point, choice, rig.decide(fan, point)["tick"])


def test_a_decision_names_its_source_and_similarity(rig):
    assert rig.decide(OPEN)["source"] == "controller"
    taught = teach(rig, OPEN)
    near = rig.decide(Fan((3.3,) * 15, 7))
    assert (near["choice"], near["proposal"], near["source"]) == ("dribble", "shoot", "correction")
    assert near["correction"] == taught
    assert near["similarity"] == pytest.approx(math.exp(-5 * 0.1**2))
    assert rig.decide(CROWDED)["source"] == "controller"
    assert rig.decide(OPEN, "direction")["source"] == "controller"
    assert rig.client.corrections().fired == {taught: 1}


def test_a_correction_uses_the_tick_that_the_coach_saw(rig):
    seen = rig.decide(CROWDED)["tick"]
    rig.decide(OPEN)
    rig.client.correct("action", "dribble", seen)
    assert [rig.decide(fan)["choice"] for fan in (CROWDED, OPEN)] == ["dribble", "shoot"]


def test_a_direction_moves_with_the_goal(rig):
    teach(rig, OPEN, 12, "direction")
    choices = [rig.decide(OPEN._replace(goal_slot=slot), "direction")["choice"] for slot in (7, 4, 11)]
    assert choices == [12, 9, 14]


def test_an_unseen_slot_is_kept_as_unknown_and_never_matches_free_space(rig):
    blind = Fan((None,) * 5 + (3.0,) * 10, 7)
    teach(rig, blind)
    assert rig.client.corrections().corrections[0].slots == list(blind.slots)
    assert [rig.decide(fan)["choice"] for fan in (blind, OPEN)] == ["dribble", "shoot"]


@pytest.mark.parametrize(("answer", "acted"), [("correct", "dribble"), ("accept", "shoot"), (None, "shoot")])
def test_the_robot_waits_for_an_attending_coach(rig, answer, acted):
    rig.client.attend(wait=2, lease=60)
    pending = rig.decide(OPEN)
    rig.tick(50)
    assert pending["seconds_left"] > 0
    assert rig.behaviour.acted == []
    if answer == "correct":
        rig.client.correct("action", "dribble", pending["tick"])
        assert rig.client.decisions()[-1]["source"] == "coach"
    elif answer == "accept":
        rig.client.accept(pending["tick"])
    rig.tick(1 if answer else 12)
    assert rig.behaviour.acted == [acted]


def test_it_stops_waiting_when_the_coach_is_gone(rig):
    rig.client.attend(wait=600, lease=1)
    rig.decide(OPEN)
    rig.tick(31)
    assert rig.behaviour.acted == ["shoot"]


def test_every_change_can_be_undone_and_the_newest_correction_wins(rig):
    older, newer = teach(rig, OPEN), teach(rig, OPEN, "shoot")
    client = rig.client
    for change, winner in [
        (lambda: client.disable([older]), newer),
        (lambda: client.enable([older]), newer),
        (lambda: client.disable([newer]), older),
        (lambda: client.disable(None), None),
        (client.undo, older),
        (client.undo, newer),
        (client.undo, newer),
        (client.undo, newer),
        (client.undo, older),
        (client.undo, None),
        (lambda: client.enable([newer]), newer),
    ]:
        change()
        assert rig.decide(OPEN)["correction"] == winner


def test_mistakes_are_named_and_change_nothing(rig):
    with pytest.raises(TouchlineError, match="no decision"):
        rig.client.correct("action", "dribble", 1)
    with pytest.raises(TouchlineError, match="nothing to undo"):
        rig.client.undo()
    teach(rig, OPEN)
    for attempt, cause in [
        (lambda: rig.client.correct("acton", "dribble", 2), "known: action, direction"),
        (lambda: rig.client.correct("action", "pass", 2), "one of shoot, dribble"),
        (lambda: rig.client.correct("action", "shoot", 99), "has not happened"),
        (lambda: rig.client.disable([1, 7]), "no correction 7"),
    ]:
        with pytest.raises(TouchlineError, match=cause):
            attempt()
    assert [each.state for each in rig.client.corrections().corrections] == ["active"]


def test_a_large_import_is_one_step_and_can_be_repeated(rig):
    many = [Correction("action", "dribble", [index / 1000] * 15, 7) for index in range(450)]
    with pytest.raises(TouchlineError, match=r"corrections\[450\]"):
        rig.client.import_corrections([*many, many[0]._replace(choice="lob")])
    assert len(rig.client.import_corrections(many)) == 450
    assert rig.client.import_corrections(many) == []
    assert rig.client.status()["corrections"] == len(rig.client.corrections().corrections) == 450
    rig.client.undo()
    assert rig.client.status()["corrections"] == 0


def test_corrections_their_states_and_settings_outlast_a_restart(opened, tmp_path):
    with Rig(tmp_path, CHOOSER, corrections={"scale": 1.5}) as rig:
        teach(rig, OPEN)
        rig.client.disable([teach(rig, CROWDED)])
    rig = opened(Rig(tmp_path, CHOOSER))
    assert [rig.decide(fan)["choice"] for fan in (OPEN, CROWDED)] == ["dribble", "shoot"]
    assert rig.client.decision_points().settings.scale == 1.5
    assert rig.client.undo() == [2]


def test_a_correction_keeps_the_state_as_it_was_decided_in_and_can_be_imported_again(rig):
    slots = [9.0] * 15  # a user's own, beyond the cap, in a list that is used again
    tick = rig.decide(Fan(slots, 7))["tick"]
    slots[:] = [1.0] * 15
    rig.client.correct("action", "dribble", tick)
    (stored,) = rig.client.corrections().corrections
    assert stored.slots == [5.0] * 15
    assert rig.client.import_corrections([stored]) == []
