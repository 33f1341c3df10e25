"""Files as a release wrote them open whole. The same files, marked as newer, are refused untouched."""

import gzip
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import msgpack
import pytest
from mcap.reader import make_reader

from tests.stored.make_fixtures import digest
from tests.support.doubles import shot
from tests.support.rigs import DIVER, Rig
from touchline.runtime.errors import TouchlineError
from touchline.runtime.link.keys import parse_peer
from touchline.runtime.settings import Settings
from touchline.runtime.vision import Colour, ColourTable
from touchline.tools.ball.teaching import teach_ball, unpack_clicks
from touchline.tools.files.corrections import import_corrections, read_corrections
from touchline.tools.library import Library
from touchline.tools.library.exchange import import_automata
from touchline.tools.recordings import Recording, Replay
from touchline.tools.recordings.mcap_export import export_mcap

FOLDERS = sorted(path.parent for path in Path(__file__).parent.glob("*/expected.json.gz"))
DRIBBLER = Settings().behaviour


def plain(value):
    return json.loads(json.dumps(value))


def with_ways(corrections):
    """A correction that was stored without a way reads back with None for it."""
    return [[*each, None][:8] for each in corrections]


def copy(folder, target):
    for path in filter(Path.is_file, folder.iterdir()):
        data = path.read_bytes()
        (target / path.name.removesuffix(".gz")).write_bytes(
            gzip.decompress(data) if path.suffix == ".gz" else data
        )


@pytest.fixture(params=FOLDERS, ids=lambda folder: folder.name)
def files(request, tmp_path):
    """A copy of one release's files."""
    copy(request.param, tmp_path)
    return tmp_path


@pytest.fixture
def expected(files):
    return json.loads((files / "expected.json").read_text())


def test_there_are_fixtures():
    assert FOLDERS


def test_the_store_has_its_corrections_bundles_colours_and_history(files, expected, opened):
    robot = opened(Rig(files, DRIBBLER)).client
    assert plain(robot.corrections().corrections) == with_ways(expected["corrections"])
    assert robot.status()["corrections"] == 2 and robot.status()["bundle"]["root"] == "zurück"
    assert digest(robot.colours().table) == expected["colours"]
    assert digest(robot.bundle()) == expected["bundles"]["current"]
    robot.roll_back()
    assert digest(robot.bundle()) == expected["bundles"]["previous"]
    assert robot.undo() == [2] and robot.status()["corrections"] == 3


def test_the_store_has_its_taught_ball_or_takes_one(files, expected, opened):
    robot = opened(Rig(files, DRIBBLER)).client
    before = robot.ball()
    assert [digest(each) for each in before[1:] if each] == expected.get("ball", [])
    robot.set_ball(teach_ball(unpack_clicks(before.samples)))
    robot.previous_ball()
    assert robot.ball()[1:] == before[1:]


def test_the_library_has_its_automata_samples_and_history(files, expected, opened):
    library = opened(Library(files))
    found = {
        name: {"entry": entry[:2], "samples": library.samples(name), "retired": library.samples(name, True)}
        for name, entry in library.entries().items()
    }
    assert plain(found) == expected["automata"] and len(found["go to"]["retired"]) == 1
    assert library.model("go to").next_state("walk to(X)", [0.2, 0.0, True]) == "done"
    library.undo("go to")
    assert library.samples("go to", retired=True) == []


def test_the_bundle_runs(files, opened):
    rig = opened(Rig(files / "new"))
    rig.client.install((files / "behaviours.bundle").read_bytes())
    rig.client.go()
    rig.tick(2)
    assert rig.client.status()["activity"] == "zurück > go to(ball) > find(X)"


def test_exported_corrections_import(files, expected, opened):
    robot = opened(Rig(files / "new", DRIBBLER)).client
    import_corrections(robot, files / "corrections.json")
    kept = [each for each in expected["corrections"] if each[5] != "undone"]
    assert plain(robot.corrections().corrections) == with_ways(kept) and len(kept) == 3


def test_an_exported_library_imports(files, expected, opened):
    library = opened(Library(files / "new"))
    assert import_automata(library, files / "library.json") == list(expected["automata"])
    for name, each in expected["automata"].items():
        definition, saved = each["entry"]
        assert (library.entry(name).definition, library.entry(name).saved["trees"]) == (
            definition,
            saved["trees"],
        )
        assert plain([sample[1:] for sample in library.samples(name)]) == [
            sample[1:] for sample in each["samples"]
        ]


def test_colours_and_keys_open(files, expected):
    assert ColourTable.from_bytes((files / "venue.colours").read_bytes()).colours == {Colour.ORANGE}
    peer = parse_peer("nao1", (files / "nao1.key").read_text(), "nao1.key")
    assert (peer.key.hex(), peer.endpoint) == (expected["peer"], "tcp://192.0.2.1:5750")


def test_the_recording_opens_replays_and_exports(files, expected):
    recording = Recording(files / "play.rec")
    assert recording.unread == 0 and recording.last_tick == max(map(int, expected["ticks"]))
    for tick, fields in expected["ticks"].items():
        moment = recording.at(int(tick))
        assert [moment.status[name] for name in ("driver", "activity", "walk")] == fields
        assert moment.picture.width == 32
    essence = [
        [(each["tick"], each["slots"], each["choice"], each["source"]) for each in decisions]
        for decisions in (recording.decisions, expected["decisions"])
    ]
    assert essence[0] == essence[1] != []
    # Later skills may well move otherwise, so the replay need only play to the end without an error.
    with Replay(recording) as replay:
        assert len(list(replay)) == recording.last_tick
        assert (replay.runtime.agent.last_error, replay.outcome.driver) == (None, "behaviour")
    export_mcap(recording, files / "play.mcap")
    with (files / "play.mcap").open("rb") as file:
        assert len(list(make_reader(file).iter_messages(["/tick"]))) == recording.last_tick


def test_corrections_over_named_features_open_from_a_store_a_file_and_a_recording(tmp_path, opened):
    copy(Path(__file__).with_name("named_features"), tmp_path)
    stored, imported = opened(Rig(tmp_path, DIVER)), opened(Rig(tmp_path / "new", DIVER))
    import_corrections(imported.client, tmp_path / "corrections.json")
    for rig in (stored, imported):
        found = [(each.choice, each[2], each.state) for each in rig.client.corrections().corrections]
        assert found == [
            ("dribble", [3.0] * 15, "active"),
            ("left", {"ball y": 0.4, "heading": 3.1, "side": "ours"}, "active"),
            ("right", {"ball y": None, "heading": 0.0, "side": True}, "disabled"),
        ]
        assert rig.decide(shot(0.45, -3.1), "dive")["correction"] == 2
    recording = Recording(tmp_path / "play.rec")
    assert recording.decisions[1]["features"] == shot(0.4, 3.1)
    with Replay(recording, trust=True) as replay:
        assert list(replay) and len(replay.runtime.corrections.points["dive"]) == 1


def newer_database(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version = 99")


def replacing(old, new):
    return lambda path: path.write_bytes(path.read_bytes().replace(old, new, 1))


def install(path):
    with Rig(path.parent / "new") as rig:
        rig.client.install(path.read_bytes())


def import_library(path):
    with Library(path.parent / "new") as library:
        import_automata(library, path)


def newer_json(path):
    path.write_text(json.dumps(json.loads(path.read_text()) | {"version": 99}))


NEWER = {
    "touchline.db": (newer_database, lambda path: Rig(path.parent).close()),
    "library.db": (newer_database, lambda path: Library(path.parent)),
    "behaviours.bundle": (
        replacing(msgpack.packb("version") + b"\x01", msgpack.packb("version") + b"\x63"),
        install,
    ),
    "corrections.json": (newer_json, read_corrections),
    "library.json": (newer_json, import_library),
    "venue.colours": (replacing(b" 1\n", b" 99\n"), lambda path: ColourTable.from_bytes(path.read_bytes())),
    "nao1.key": (
        replacing(b"version = 1", b"version = 99"),
        lambda path: parse_peer("", path.read_text(), "key"),
    ),
    "play.rec": (replacing(b" 1\n", b" 99\n"), Recording),
}


@pytest.mark.parametrize("name", NEWER)
def test_a_file_from_a_newer_version_is_refused_untouched(files, name):
    make_newer, use = NEWER[name]
    make_newer(files / name)

    def contents():
        return {path: path.read_bytes() for path in files.iterdir() if path.is_file()}

    before = contents()
    with pytest.raises(TouchlineError, match=r"version 99.*upgrade|another version"):
        use(files / name)
    assert contents() == before
