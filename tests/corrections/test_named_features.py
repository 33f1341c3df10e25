"""A point with named features through the link, the store, files and recordings."""

import json
import sqlite3
from contextlib import closing

import pytest
from click.testing import CliRunner
from mcap.reader import make_reader

from tests.support.doubles import OPEN, Diver, shot
from tests.support.rigs import DIVER, Rig
from touchline.runtime.corrections import CATEGORY, Correction, FeatureCorrection
from touchline.runtime.errors import TouchlineError
from touchline.tools.bench.inputs import random_corrections
from touchline.tools.commands.corrections import command
from touchline.tools.files.corrections import export_corrections, import_corrections
from touchline.tools.recordings import Recording, fetch, verify, with_corrections
from touchline.tools.recordings.mcap_export import export_mcap


@pytest.fixture
def rig(opened, tmp_path):
    return opened(Rig(tmp_path, DIVER))


def teach(rig, situation, choice="left", point="dive"):
    return rig.client.correct(point, choice, rig.decide(situation, point)["tick"])


def run(rig, *arguments):
    return CliRunner().invoke(command, [*map(str, arguments), "--connect", rig.endpoint])


def test_a_pending_decision_is_overruled_and_the_correction_survives_a_restart(tmp_path):
    with Rig(tmp_path, DIVER) as rig:
        rig.client.attend(5, lease=60)
        teach(rig, shot(0.4, 3.1, None))
        rig.tick()
        assert rig.behaviour.acted == ["left"]
    with Rig(tmp_path, DIVER) as rig:
        near = rig.decide(shot(0.45, -3.1, None), "dive")
        assert (near["choice"], near["correction"], near["features"]) == ("left", 1, shot(0.45, -3.1, None))
        assert rig.decide(shot(0.4, 3.1), "dive")["source"] == "controller"
        assert rig.client.decision_points().features["dive"]["heading"] == ("angle", 0.5)


def test_a_correction_is_never_stored_in_another_kind_of_situation(rig):
    for situation, seen, corrected in (OPEN, "action", ("dive", "left")), (shot(), "dive", ("direction", 3)):
        with pytest.raises(TouchlineError, match="decides on other things"):
            rig.client.correct(*corrected, rig.decide(situation, seen)["tick"])
    with pytest.raises(TouchlineError, match="not on the fan"):
        rig.client.import_corrections([Correction("dive", "left", OPEN.slots, 7)])
    assert rig.client.corrections().corrections == []


def test_store_and_file_get_their_new_versions_only_with_named_features(rig, tmp_path):
    def versions():
        export_corrections(rig.client, tmp_path / "taught.json")
        with closing(sqlite3.connect(tmp_path / "touchline.db")) as store:
            stored = store.execute("PRAGMA user_version").fetchone()[0]
        return stored, json.loads((tmp_path / "taught.json").read_text())["version"]

    teach(rig, OPEN, "dribble", "action")
    assert versions() == (3, 1)
    teach(rig, shot(0.1234567, side=True))
    assert versions() == (4, 2)
    with Rig(tmp_path / "other", DIVER) as other:
        assert import_corrections(other.client, tmp_path / "taught.json") == ([1, 2], 0)
        assert import_corrections(other.client, tmp_path / "taught.json") == ([], 2)
        assert other.client.corrections() == rig.client.corrections()


@pytest.mark.parametrize(
    ("features", "asked", "adapting"),
    [
        (Diver.features | {"speed": 1}, shot() | {"speed": None}, ["--add", "speed", "null"]),
        ({"ball y": 0.2, "side": CATEGORY}, {"ball y": 0, "side": "ours"}, ["--drop", "heading"]),
        (
            {"y": 0.2, "heading": 1, "side": CATEGORY},
            {"y": 0, "heading": 0, "side": "ours"},
            ["--rename", "ball y", "y"],
        ),
        (Diver.features | {"near": CATEGORY}, shot() | {"near": True}, ["--add", "near", "True"]),
        (Diver.features | {"side": 1}, shot(side=0), ["--drop", "side", "--add", "side", "0"]),
    ],
)
def test_after_its_features_change_corrections_wait_to_be_adapted(
    tmp_path, monkeypatch, features, asked, adapting
):
    with Rig(tmp_path, DIVER) as rig:
        teach(rig, shot())
    with monkeypatch.context() as patch:
        patch.setattr(Diver, "features", features)
        with Rig(tmp_path, DIVER) as rig, Rig(tmp_path / "other", DIVER) as other:
            assert rig.decide(asked, "dive")["source"] == "controller"
            assert "never fires: " in run(rig, "list").output
            run(rig, "export", file := tmp_path / "taught.json")
            assert "would never fire" in str(run(other, "import", file).exception)
            assert "Imported 1" in run(other, "import", file, "--any-features").output
            assert "no correction of 'dive' was adapted" in str(run(rig, "adapt", "dive").exception)
            for robot in (rig, other):
                assert run(robot, "adapt", "dive", *adapting).output == "Made the copies 2.\n"
                assert robot.decide(asked, "dive")["correction"] == 2
    with Rig(tmp_path, DIVER) as rig:
        assert rig.decide(shot(), "dive")["correction"] == 1


def test_the_preview_lists_just_the_decisions_that_then_change(rig):
    teach(rig, shot(0.15), "right")
    places = [-0.3, -0.19, -0.05, 0.07, 0.08, 0.16] * 7
    before = [rig.decide(shot(y), "dive") for y in places]
    tick = rig.decide(shot(), "dive")["tick"]
    changes, compared = rig.client.preview("dive", "left", tick)
    assert compared == len(places) + 1 and len(rig.client.corrections().corrections) == 1
    rig.client.correct("dive", "left", tick)
    after = [rig.decide(shot(y), "dive")["choice"] for y in places]
    changed = [
        was | {"would_be": now} for was, now in zip(before, after, strict=True) if was["choice"] != now
    ]
    assert changes == changed and len(changes) == 21


def test_the_preview_moves_a_direction_with_the_goal(rig):
    ticks = [rig.decide(OPEN._replace(goal_slot=slot), "direction")["tick"] for slot in (5, 2, 15, 7)]
    changes = rig.client.preview("direction", 12, ticks[-1]).changes
    assert [(each["tick"], each["would_be"]) for each in changes] == [(ticks[0], 10)]


def test_many_are_switched_and_undone_with_those_never_loaded(tmp_path):
    fans = random_corrections(600)
    named = [FeatureCorrection("dive", "left", shot(n)) for n in range(300)]

    def firing(rig):
        decisions = rig.decide(
            OPEN._replace(slots=fans[500].slots, goal_slot=fans[500].goal_slot), "direction"
        )
        ids = [decisions["correction"], *(rig.decide(shot(n), "dive")["correction"] for n in (0, 299))]
        return rig.client.status()["corrections"], ids

    with Rig(tmp_path, DIVER) as rig:
        rig.client.import_corrections(fans + named)
        rig.client.disable([501, 601])
    with Rig(tmp_path, DIVER) as rig:
        assert len(rig.client.disable(None)) == 898 and firing(rig) == (0, [None] * 3)
        assert len(rig.client.enable(None)) == 900 and firing(rig) == (900, [501, 601, 900])
        rig.client.undo()
        rig.client.undo()
        assert firing(rig) == (898, [None, None, 900])
        rig.client.undo()
        rig.client.undo()
        assert firing(rig) == (0, [None] * 3)


class Sweeper(Diver):
    """Decides in every tick, in situations that a replay meets again."""

    def step(self, world, motion):
        self.questions = [("dive", shot(round(world.now * 30) % 3, side=None))]
        return super().step(world, motion)


def test_a_recording_replays_exports_and_answers_what_if(opened, tmp_path):
    rig = opened(Rig(tmp_path, f"{__name__}:Sweeper"))
    rig.client.go()
    rig.tick(3)
    rig.client.correct("dive", "left", rig.client.status()["tick"])
    for change in (rig.client.disable, rig.client.enable, rig.client.disable):
        rig.tick(3)
        change(None)
    rig.tick(3)
    recording = Recording(fetch(rig.client, tmp_path / "fetched"))
    assert [each["choice"] for each in recording.decisions[2::3]] == ["stay", "left", "stay", "left", "stay"]
    assert verify(recording, trust=True)[1:3] == (15, 0)
    first = recording.decisions[0]
    changes = with_corrections(recording, [recording.correction(first["tick"], "right")], trust=True)
    assert sorted(each.would_be for each in changes) == ["right"] * 5 + ["stay"] * 2
    export_mcap(recording, tmp_path / "play.mcap")
    with (tmp_path / "play.mcap").open("rb") as file:
        schema, _, message = next(make_reader(file).iter_messages(["/decision"]))
    assert json.loads(message.data)["features"] == {"ball y": first["features"]["ball y"], "heading": 0}
    assert "ball y" in json.loads(schema.data)["properties"]["features"]["properties"]
