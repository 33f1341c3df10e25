"""Corrections in and out of files."""

import pytest

from tests.support.rigs import Rig
from touchline.runtime.corrections import Correction
from touchline.runtime.errors import TouchlineError
from touchline.runtime.settings import Settings
from touchline.tools.files.corrections import export_corrections


@pytest.fixture
def robot(opened, tmp_path):
    return opened(Rig(tmp_path / "robot", Settings().behaviour)).client


def test_the_last_of_a_file_is_the_newest_even_if_it_repeats_an_earlier_one(robot):
    corrections = [Correction("action", choice, [2.0] * 15, 7) for choice in ("shoot", "dribble", "shoot")]
    for _ in range(2):
        robot.import_corrections(corrections)
        assert [each.choice for each in robot.corrections().corrections] == ["dribble", "shoot"]


def test_a_robot_without_corrections_replaces_no_backup(robot, tmp_path):
    (backup := tmp_path / "backup.json").write_text("kept")
    with pytest.raises(TouchlineError, match="no corrections"):
        export_corrections(robot, backup)
    assert backup.read_text() == "kept"
