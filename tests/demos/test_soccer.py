"""The striker that the scripted coach teaches from primitives."""

import pytest

from tests.support.rigs import touchline_json
from touchline.ext.automata import OWN_STATES
from touchline.runtime.automata.calls import parse_call
from touchline.runtime.automata.soccer_skills import LOOKS, WALKS
from touchline.tools.library import Library
from touchline.tools.library.exchange import import_automata

PRIMITIVES = {*WALKS, *LOOKS, "shoot with left", "pass with left", "stand up", *OWN_STATES}


@pytest.mark.trials
@pytest.mark.timeout(900)
def test_the_taught_striker_plays_as_well_as_the_hand_coded_one(tmp_path, opened):
    result = touchline_json("demo", "soccer", "--coach", "exact", "--trials", 50, "--out", tmp_path)
    assert result["automata"] >= 17
    assert result["samples"] <= 400
    assert result["goal_rate"] >= 0.9
    assert result["mean_s"] <= 1.1 * result["hand_mean_s"]
    library = opened(Library(tmp_path / "imported"))
    names = set(import_automata(library, tmp_path / "striker.json"))
    assert {name for name, ticks in result["moving_ticks"].items() if ticks} == names
    for name in names:
        saved = library.entry(name).saved
        assert saved["trees"] == library.model(name).trees and library.samples(name)
        assert {parse_call(state).name for state in saved["states"]} <= names | PRIMITIVES


@pytest.mark.trials
@pytest.mark.timeout(900)
def test_a_late_fallible_coach_teaches_a_striker_that_scores(tmp_path):
    result = touchline_json("demo", "soccer", "--trials", 20, "--out", tmp_path)
    assert result["coach"] == "fallible"
    assert result["slips"] >= 0.015 * result["keys"]
    assert result["automata"] >= 17
    assert result["samples"] <= 500
    assert result["goal_rate"] >= 0.9
