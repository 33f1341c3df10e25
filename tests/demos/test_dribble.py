import csv

import pytest
from PIL import Image

from tests.support.rigs import touchline_json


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
