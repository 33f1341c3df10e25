import json

import pytest
from click.testing import CliRunner

from tests.support.rigs import RobotProcess, touchline
from touchline.runtime.checkup import report as reporting
from touchline.runtime.clock import SteppedClock
from touchline.tools.cli import main
from touchline.tools.simulator import SimulatedRobot


class Senseless(SimulatedRobot):
    def sense(self):
        raise ValueError("no camera")


@pytest.fixture
def run(monkeypatch):
    """On simulated time, so that a busy machine fails no check."""
    monkeypatch.setattr(reporting, "RealClock", SteppedClock)
    return lambda *words, typed="": CliRunner().invoke(
        main, [*map(str, words)], typed, catch_exceptions=False
    )


def verdicts(report):
    return {finding["check"]: finding["verdict"] for finding in json.loads(report)["findings"]}


def test_doctor_looks_at_a_robot_and_leaves_nothing_behind(run, tmp_path):
    done = run("doctor", "--json", "--data-dir", tmp_path / "new")
    found = verdicts(done.stdout)
    assert (done.exit_code, found["frames"], found["battery"]) == (0, "passed", "passed")
    assert "stand" not in found
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("robot", "cause"),
    [("noa", "unknown robot 'noa'"), (f"{__name__}:Senseless", f"ValueError: no camera ({__file__}, line")],
)
def test_doctor_names_a_bridge_that_does_not_open_or_raises(run, tmp_path, robot, cause):
    done = run("doctor", "--robot", robot, "--data-dir", tmp_path)
    assert done.exit_code == 1
    assert cause in done.stdout
    assert "Cure:" in done.stdout


def test_doctor_keeps_away_from_a_robot_that_is_playing(tmp_path, opened):
    opened(RobotProcess(tmp_path))
    done = touchline("doctor", "--json", "--data-dir", tmp_path)
    assert (done.returncode, verdicts(done.stdout)) == (1, {"store": "failed"})


def test_checkup_asks_takes_no_answer_as_no_and_keeps_earlier_reports(run, tmp_path):
    report = tmp_path / "report.json"
    command = "checkup", "--data-dir", tmp_path, "--report", report
    assert "The robot will stand up" in run(*command, typed="\n").stderr
    written = report.read_text()
    assert verdicts(written)["motion"] == "skipped"
    assert "File exists" in run(*command).stderr
    assert report.read_text() == written


@pytest.mark.parametrize(
    "command",
    [
        "doctor --data-dir ~typo",
        "pair ~typo",
        "trials open --behaviour ~typo.json",
        "trials open --behaviour striker@~typo",
        "trials open --behaviour striker --library ~typo",
        "library list --library ~typo",
    ],
)
def test_a_home_folder_without_its_slash_is_named(run, command):
    assert "starts in the home of an unknown user" in run(*command.split()).stderr
