import pytest

from tests.support.rigs import touchline, touchline_json


@pytest.mark.trials
@pytest.mark.timeout(900)
def test_every_case_runs():
    results = touchline_json("bench", "--seconds", 0)
    timings = [timing for subject in results.values() for timing in subject]
    assert {timing["interface"] for timing in timings} == {"python", "command", "link", "console"}
    assert len(results) == 10
    assert all(timing["seconds"] > 0 for timing in timings)


def test_an_unknown_subject_is_named():
    assert "must be one of vision" in touchline("bench", "dancing").stderr
