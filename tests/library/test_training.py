"""Training again from files that were edited, moved or copied."""

import json
import sqlite3
from contextlib import closing

import pytest

from tests.library.helpers import everything, firsts, give
from touchline.tools.library import Library
from touchline.tools.library.formats import FIRST_TABLES, LIBRARY


def rows(*values, state="stand", feature="timer"):
    return f"from,to,{feature}\n" + "".join(f"start,{state},{value}\n" for value in values)


@pytest.mark.parametrize("moved", ["later/wait.csv", "renamed.csv"])
def test_a_moved_file_is_still_followed(train, library, tmp_path, moved):
    train(rows(1, 2, 3), "wait.csv")
    (tmp_path / "wait.csv").unlink()
    assert train(rows(1, 5, 3), moved, "--name", "wait")["notes"] == [
        "1 of the samples of 'wait' was retired."
    ]
    assert (firsts(library, "wait"), firsts(library, "wait", retired=True)) == ([1, 3, 5], [2])


def test_a_file_follows_its_automaton_through_a_rename(train, library):
    train(rows(1, 2, 3), "wait.csv")
    library.retire("wait", [1])
    library.rename("wait", "linger")
    assert train(rows(1, 5, 3), "wait.csv")["name"] == "linger"
    assert (library.names(), firsts(library, "linger")) == (["linger"], [3, 5])
    assert train(rows(7), "wait.csv", "--name", "wait")["name"] == "wait"
    assert train(rows(8), "wait.csv")["name"] == "wait"


def test_an_automaton_in_another_letter_case_does_not_take_a_skills_rows(train, library):
    train(rows(1), "Shoot.csv")
    train(rows(1, state="shoot") + "shoot,Shoot,2\nShoot,SHOOT,3\n", "attack.csv")
    assert [each.to for each in library.samples("attack")] == ["shoot", "Shoot", "shoot"]


def test_a_teammates_copy_of_a_file_is_followed(train, libraries, tmp_path):
    train(rows(1, 2, 3), "wait.csv")
    give(*libraries[:2], tmp_path / "shared")
    train(rows(1, 2, 4), "clone/wait.csv", library="other")
    give(libraries[1], libraries[0], tmp_path / "shared")
    assert firsts(libraries[0], "wait") == [1, 2, 4]


def test_another_file_of_the_same_name_only_adds(train, library, tmp_path):
    train(rows(1, 2, 3), "monday/wait.csv")
    (tmp_path / "monday/wait.csv").unlink()
    train(rows(3, 4), "tuesday/wait.csv")
    assert firsts(library, "wait") == [1, 2, 3, 4]


def test_a_row_stays_while_any_file_has_it(train, library):
    for name in ("a/wait.csv", "b/wait.csv"):
        train(rows(1, 2), name)
    train(rows(1), "a/wait.csv")
    assert firsts(library, "wait") == [1, 2]
    train(rows(1), "b/wait.csv")
    assert firsts(library, "wait") == [1]
    train(rows(1, 2), "a/wait.csv")
    assert firsts(library, "wait") == [1, 2]


def test_a_file_never_takes_away_a_pick(train, library):
    library.define("wait", ["timer"], ["stand"])
    library.record("wait", "start", [2], "stand")
    train(rows(1, 2), "wait.csv")
    train(rows(1), "wait.csv")
    assert firsts(library, "wait") == [2, 2, 1]


def test_training_revives_nothing_that_was_retired_renamed_or_removed(train, library):
    train(rows(1, 2, 2), "wait.csv")
    library.retire("wait", [2])
    library.replace_state("wait", "stand", "scan")
    train(rows(1, 2, 2), "wait.csv")
    assert [each[1:] for each in library.samples("wait")] == [("start", [1], "scan"), ("start", [2], "scan")]
    library.remove_feature("wait", "timer")
    assert train(rows(1, 2, 2), "wait.csv")["features"] == []
    assert library.entry("wait").definition["states"] == ["start", "scan"]


def test_a_file_with_other_columns_drops_no_feature_and_is_undone_whole(train, library):
    train(rows(1), "wait.csv")
    before = library.entry("wait")
    train(rows(2, state="scan", feature="counter"), "more/wait.csv")
    assert [each.values for each in library.samples("wait")] == [[1, None], [None, 2]]
    library.undo("wait")
    assert library.entry("wait") == before
    assert train(rows(2, state="scan", feature="counter"), "more/wait.csv")["samples"] == 2


def test_a_misspelling_goes_with_its_rows(train, library):
    assert "Did you mean 'stand'" in str(
        train(rows(1, state="stannd", feature="timr"), "wait.csv")["findings"]
    )
    assert train(rows(1), "wait.csv")["findings"] == []


TOO_MANY_NODES = "from,to,timer\n" + "".join(f"start,{['stand', 'scan'][n % 2]},{n}\n" for n in range(400))


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (rows(1), "shoot.csv", "'shoot' is the name of a skill"),
        (TOO_MANY_NODES, "wait.csv", "more than 1024 nodes"),
        (rows(1, state="wait"), "wait.csv", "may not contain themselves"),
        (rows(1), "wait (1).csv", "letters of any script"),
    ],
    ids=["skill", "nodes", "cycle", "name"],
)
def test_a_refused_training_changes_nothing(train, tmp_path, content, name, message):
    train(rows(1), "wait.csv")
    before = everything(tmp_path / "library")
    assert message in train(content, name, fails=True)
    assert everything(tmp_path / "library") == before


def test_a_released_library_still_follows_its_files(train, opened, tmp_path):
    """There the file was edited and trained again, which replaced all of its rows, and one was retired."""
    (folder := tmp_path / "library").mkdir()
    features = [{"name": "timer", "kind": "continuous"}]
    definition = {
        "name": "wait",
        "parameters": [],
        "features": features,
        "states": ["start", "stand"],
        "one_shot": False,
    }
    with closing(sqlite3.connect(folder / "library.db")) as connection, connection:
        connection.executescript(
            f"{FIRST_TABLES} PRAGMA user_version = 1; PRAGMA application_id = {LIBRARY.application_id}"
        )
        connection.execute("INSERT INTO automata VALUES ('wait', ?, NULL, 0, 1)", [json.dumps(definition)])
        for value, active in ((1.0, 0), (2.0, 0), (1.0, 0), (3.0, 1)):
            row = json.dumps({"timer": value}), str(tmp_path / "wait.csv"), active
            connection.execute("INSERT INTO samples VALUES (NULL, 'wait', 'start', ?, 'stand', ?, ?)", row)
        changes = [("[1, 2]", "[]"), ("[3, 4]", "[1, 2]"), ("[]", "[3]")]
        connection.executemany("INSERT INTO changes VALUES (NULL, 'wait', ?, ?)", changes)
    library = opened(Library(folder))
    train(rows(1, 3), "wait.csv")
    assert firsts(library, "wait") == [3]
    train(rows(1, 2), "wait.csv")
    assert firsts(library, "wait") == [2]
