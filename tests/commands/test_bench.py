import pytest

from tests.support.rigs import ROOT, touchline, touchline_json


@pytest.mark.trials
@pytest.mark.timeout(900)
def test_every_case_runs():
    results = touchline_json("bench", "--seconds", 0)
    timings = [timing for subject in results.values() for timing in subject]
    assert {timing["interface"] for timing in timings} == {"python", "command", "link", "console", "socket"}
    assert results.keys() == {path.stem for path in ROOT.glob("tools/bench/suites/[a-z]*.py")}
    assert all(timing["seconds"] > 0 for timing in timings)


def test_cases_can_be_picked():
    results = touchline_json("bench", "team", "--only", "Referee", "--only", "python", "--seconds", 0.01)
    assert [each["feature"] for each in results["team"]] == [
        "write a referee's packet",
        "read a referee's packet",
    ]
    assert "no case has" in touchline("bench", "team", "--only", "dancing").stderr


def test_an_unknown_subject_is_named():
    assert "must be one of vision" in touchline("bench", "dancing").stderr
