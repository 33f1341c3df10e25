import csv

import pytest
from PIL import Image

from tests.support.rigs import touchline_json
from touchline.tools.demos import dribble


def test_a_coach_on_random_layouts_sees_none_that_is_played(monkeypatch, tmp_path):
    watched, watch = [], dribble.Coach.watch

    def note(coach, episode):
        watched.append(tuple(episode.truth.blockers))
        watch(coach, episode)

    monkeypatch.setattr(dribble.Coach, "watch", note)
    monkeypatch.setitem(dribble.LESSONS, "random", dribble.LESSONS["random"][:4])
    report = dribble.demonstrate(1, 0, tmp_path, lambda *_: None, teach_on="random")
    played = {tuple(trial.blockers) for results in report.conditions for trial in results.trials}
    assert len(played) == len(set(watched)) == 4
    assert played.isdisjoint(watched)
    assert report.figures["corrections"] > 0


@pytest.mark.trials
@pytest.mark.timeout(900)
def test_corrections_make_every_taught_layout_faster(tmp_path):
    result = touchline_json("demo", "--trials", 30, "--out", tmp_path)
    *taught, unseen = result["layouts"].values()
    assert 0 < result["corrections"] <= 63
    for layout in taught:
        assert layout["hand_goals"] >= 24
        assert layout["corrected_s"] < layout["hand_s"]
    assert sum(each["corrected_s"] for each in taught) <= 0.7 * sum(each["hand_s"] for each in taught)
    assert unseen["corrected_s"] <= 1.05 * unseen["hand_s"]
    with (tmp_path / "dribble.csv").open() as table:
        assert int(next(csv.DictReader(table))["goals"]) == taught[0]["hand_goals"]
    with Image.open(tmp_path / "dribble.png") as picture:
        assert picture.width > 1000
