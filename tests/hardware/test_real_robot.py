"""`pytest tests/hardware -s --robot nao` is `touchline checkup --robot nao`, for teams that use pytest."""

from pathlib import Path

import pytest

from touchline.runtime.checkup import Person
from touchline.runtime.checkup.report import report_name, run_checkup
from touchline.runtime.settings import Settings, read_settings


@pytest.mark.timeout(0)  # a person answers
def test_the_real_robot(pytestconfig):
    robot = pytestconfig.getoption("--robot")
    if robot is None:
        pytest.skip("--robot names no real robot")
    if pytestconfig.getoption("capture") != "no":
        pytest.fail("add -s, so that the checkup can ask before it moves the robot", pytrace=False)
    settings = read_settings(Path(robot)) if robot.endswith(".toml") else Settings(robot=robot)
    assert run_checkup(settings, Person(), as_json=False, report=report_name())
