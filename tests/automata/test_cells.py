"""Cells of a CSV file, read against what their features declare."""

from math import pi

import pytest
from click.testing import CliRunner

from tests.support.rigs import Rig
from touchline.runtime.automata.repertoire import Repertoire
from touchline.runtime.errors import TouchlineError
from touchline.tools.cli import main
from touchline.tools.library import Library
from touchline.tools.library.offers import known_offer
from touchline.tools.library.spreadsheets import MAX_BYTES, read_spreadsheet


@pytest.fixture
def read(tmp_path):
    def read(title, cell, offer=None):
        (tmp_path / "a.csv").write_text(f"from;to;{title}\nstart;stand;{cell}\n", encoding="utf-8")
        return read_spreadsheet(tmp_path / "a.csv", offer or known_offer())[1][0]["values"][0]

    return read


@pytest.mark.parametrize(
    ("title", "cell", "value"),
    [
        ("set play", "none", "none"),
        ("Set Play", "KICK_IN", "kick-in"),
        ("set play", "", None),
        ("game state", "Playing", "playing"),
        ("fallen", "WAHR", True),
        ("fallen", "0", False),
        ("seen(ball)", "", False),
        ("distance(X)", "None", None),
        ("distance(X)", "25 cm", 0.25),
        ("bearing(X)", "-90°", -pi / 2),
        ("bearing(X)", "4,7", 4.7),
        ("battery", "80%", 0.8),
        ("timer", "500ms", 0.5),
    ],
)
def test_a_cell_gives_what_the_robot_reports(read, title, cell, value):
    found = read(title, cell)
    assert (found, type(found)) == (value, type(value))


@pytest.mark.parametrize(
    ("title", "cell", "reason"),
    [
        ("game state", "play", "one of: initial, standby"),
        ("fallen", "2", "one of: false, true"),
        ("bearing(X)", "30", "'30 deg'"),
        ("head yaw", "-5", "'-5 deg'"),
        ("slope:angle", "22,5", "too large for radians"),
        ("distance(X)", "250", "at most 50 m"),
        ("distance(X)", "2 s", "or be in m, cm, mm"),
        ("battery", "80", "at most 1"),
        ("timer", "-1", "at least 0 s"),
        ("role", "none", "a category or a missing value"),
    ],
)
def test_a_cell_that_does_not_fit_is_named(read, title, cell, reason):
    with pytest.raises(TouchlineError, match=f"line 2: '{cell}' under .*{reason}"):
        read(title, cell)


def test_a_users_feature_declares_its_values_and_an_old_offer_gains_the_built_in_ones(read):
    repertoire = Repertoire()
    repertoire.feature("role", "category", values=["Keeper", "no"])(lambda world: "no")
    repertoire.feature("set play", "category")(lambda world: "none")
    assert [read("role", cell, repertoire.offer) for cell in ("keeper", "NO")] == ["Keeper", "no"]
    assert read("set play", "None", repertoire.offer) == "none"
    with pytest.raises(TouchlineError, match="values only as a category"):
        repertoire.feature("height", values=[1, 2])


def test_a_robot_taught_from_a_spreadsheet_to_stand_stands(opened, tmp_path):
    (tmp_path / "wait.csv").write_text(
        "from;to;set play;game state;fallen\nstart;stand;none;Playing;FALSCH\n"
        "start;walk forward;Goal kick;Playing;FALSCH\nstart;walk forward;Corner kick;Playing;FALSCH\n"
        "start;walk forward;none;Ready;FALSCH\nstart;walk forward;none;Playing;WAHR\n"
    )
    CliRunner().invoke(main, ["train", str(tmp_path / "wait.csv"), "--library", str(tmp_path / "laptop")])
    rig = opened(Rig(tmp_path / "robot"))
    rig.client.install(opened(Library(tmp_path / "laptop")).bundle("wait"))
    rig.client.go()
    rig.tick(2)
    assert rig.client.status()["activity"] == "wait > stand"


def test_an_oversized_file_is_refused_before_its_cells_are_read(tmp_path):
    path = tmp_path / "large.csv"
    with path.open("wb") as file:
        file.write(b"\xff")
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(TouchlineError, match="larger than the limit"):
        read_spreadsheet(path, known_offer())
    for rows in (50_001, 200_001):
        path.write_text("from,to,timer\n" + "start,stand,soon\n" * rows)
        with pytest.raises(TouchlineError, match="at most 50,000 samples"):
            read_spreadsheet(path, known_offer())
