"""What a robot starts after a power cut that left a release unconfirmed."""

import os
import sqlite3
import subprocess
from contextlib import closing
from importlib import resources

import pytest


def store_format(path, new=None):
    with closing(sqlite3.connect(path)) as connection:
        if new is not None:
            connection.execute(f"PRAGMA user_version = {new}")
        return connection.execute("PRAGMA user_version").fetchone()[0]


@pytest.fixture
def home(tmp_path):
    """Release c has been switched to from b, and has upgraded the store."""
    home = tmp_path / "touchline"
    for name in "abc":
        release = home / "releases" / name
        (release / "bundle/bin").mkdir(parents=True)
        for file in ("run", "restore"):
            (release / file).write_text((resources.files("touchline.runtime") / "boot" / file).read_text())
        (release / "listen").write_text("")
        (release / "bundle/bin/touchline-robot").write_text(f"#!/bin/sh\necho {name}")
        (release / "bundle/bin/touchline-robot").chmod(0o700)
    for folder, version in [("data", 4), ("store-before", 3)]:
        (home / folder).mkdir()
        store_format(home / folder / "touchline.db", version)
    (home / "current").symlink_to("releases/c")
    (home / "previous").symlink_to("releases/b")
    (home / "unconfirmed").write_text("releases/c releases/b releases/a\n")
    # The real one would wait for every disk of this computer.
    (tmp_path / "sync").symlink_to("/bin/true")
    return home


def boot(home):
    """The release that ran, under a shell that stands for the init script's supervisor."""
    environment = {"HOME": home.parent, "PATH": f"{home.parent}:{os.defpath}", "TOUCHLINE_WATCHDOG": "alarm"}
    command = ["sh", "-c", 'sh "$HOME/touchline/current/run"; echo again']
    return subprocess.run(command, env=environment, capture_output=True, text=True).stdout.split()


@pytest.mark.parametrize("cut_while_restoring", [False, True])
def test_the_earlier_release_runs_with_its_store(home, cut_while_restoring):
    if cut_while_restoring:
        (home / "data/upgraded-by-c-1").mkdir()
        (home / "data/touchline.db").rename(home / "data/upgraded-by-c-1/touchline.db")
    assert boot(home) == boot(home) == ["b", "again"]
    assert [(home / link).readlink().name for link in ("current", "previous")] == ["b", "a"]
    assert store_format(home / "data/touchline.db") == 3
    assert [store_format(path) for path in home.glob("data/upgraded-by-c-*/touchline.db")] == [4]
    assert not (home / "unconfirmed").exists()


def test_a_confirmed_release_stays(home):
    (home / "unconfirmed").unlink()
    assert boot(home) == ["c", "again"]


def test_an_unconfirmed_first_release_ends_the_service(home):
    (home / "unconfirmed").write_text("releases/c  \n")
    assert boot(home) == []
    assert not (home / "current").is_symlink()
