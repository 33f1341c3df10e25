import sqlite3
from contextlib import closing

import pytest

from tests.support.rigs import BENCH, CHOOSER, Rig, RobotProcess, wait_until
from touchline.runtime.corrections import Correction
from touchline.runtime.errors import TouchlineError


def test_an_acknowledged_correction_survives_sigkill(tmp_path):
    for earlier in range(3):
        with RobotProcess(tmp_path, "--robot", BENCH, "--behaviour", CHOOSER) as robot:
            assert robot.client.status()["corrections"] == earlier
            robot.client.go()
            decision = wait_until(lambda robot=robot: robot.client.status()["decision"])
            assert decision["correction"] == (earlier or None)
            robot.client.correct("action", "dribble", decision["tick"])
            robot.kill()


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.write_bytes(b"my notes" * 1000), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:20_000]), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:-4096] + b"\xff" * 4096), "damaged"),
        (lambda path: run_sql(path, "UPDATE corrections SET slots = '[1, 2' WHERE id = 5"), "damaged"),
        (lambda path: run_sql(path, "UPDATE corrections SET slots = '[1, 2]' WHERE id = 5"), "damaged"),
        (lambda path: run_sql(path, "PRAGMA user_version = 99"), "format version 99"),
        (lambda path: run_sql(path, "PRAGMA application_id = 1"), "not a touchline store"),
    ],
)
def test_a_damaged_newer_or_foreign_store_is_reported_and_left_untouched(tmp_path, spoil, cause):
    with Rig(tmp_path, CHOOSER) as rig:
        rig.client.import_corrections([Correction("action", "shoot", [n / 100] * 15, 7) for n in range(200)])
    path = tmp_path / "touchline.db"
    spoil(path)
    before = path.read_bytes()
    with pytest.raises(TouchlineError, match=cause):
        Rig(tmp_path, CHOOSER)
    assert path.read_bytes() == before


def test_two_runtimes_cannot_share_a_folder(opened, tmp_path):
    opened(Rig(tmp_path))
    with pytest.raises(TouchlineError, match="another touchline"):
        Rig(tmp_path)
