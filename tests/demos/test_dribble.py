import csv

import pytest
from PIL import Image

from tests.support.rigs import touchline_json
from touchline.tools.demos.dribble import Comparison, play, verdict
from touchline.tools.demos.trials import Trial


def test_a_trial_repeats_exactly():
    assert play(("unseen", 5, [])) == play(("unseen", 5, [])) != play(("unseen", 6, []))


@pytest.mark.parametrize(
    ("seconds", "expected"),
    [
        ([40, 42] * 8, "faster with these corrections (-9.0 ± 0.5 s"),
        ([60, 62] * 8, "slower"),
        ([20, 70] * 8, "no reliable change (-5.0 ± 12.7 s"),
        ([40, 42], "too few"),
    ],
)
def test_only_a_change_beyond_the_noise_is_claimed(seconds, expected):
    hand, corrected = (
        [Trial(None, each, [], []) for each in side] for side in ([50] * len(seconds), seconds)
    )
    assert verdict([Comparison(hand, corrected)]).startswith(expected)


@pytest.mark.trials
@pytest.mark.timeout(900)
def test_corrections_make_every_taught_layout_faster(tmp_path):
    result = touchline_json("demo", "--trials", 60, "--out", tmp_path)
    *taught, unseen = result["layouts"].values()
    assert 0 < result["corrections"] <= 63
    for layout in taught:
        assert layout["hand_goals"] >= 48
        assert layout["corrected_s"] < layout["hand_s"]
    assert sum(each["corrected_s"] for each in taught) <= 0.7 * sum(each["hand_s"] for each in taught)
    assert unseen["corrected_s"] <= 1.05 * unseen["hand_s"]
    with (tmp_path / "dribble.csv").open() as table:
        assert int(next(csv.DictReader(table))["goals"]) == taught[0]["hand_goals"]
    with Image.open(tmp_path / "dribble.png") as picture:
        assert picture.width > 1000
