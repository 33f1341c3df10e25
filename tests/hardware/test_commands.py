import json
import subprocess

from tests.support.rigs import TOUCHLINE, RobotProcess, touchline


def verdicts(report):
    return {finding["check"]: finding["verdict"] for finding in report["findings"]}


def test_doctor_looks_at_a_robot_and_leaves_nothing_behind(tmp_path):
    found = verdicts(json.loads(touchline("doctor", "--json", "--data-dir", tmp_path / "new").stdout))
    assert found["frames"] == found["battery"] == "passed"
    assert "stand" not in found
    assert list(tmp_path.iterdir()) == []


def test_doctor_names_a_bridge_that_does_not_open(tmp_path):
    done = touchline("doctor", "--robot", "noa", "--data-dir", tmp_path)
    assert done.returncode == 1
    assert "unknown robot 'noa'" in done.stdout
    assert "Cure:" in done.stdout


def test_doctor_keeps_away_from_a_robot_that_is_playing(tmp_path, opened):
    opened(RobotProcess(tmp_path))
    done = touchline("doctor", "--json", "--data-dir", tmp_path)
    assert (done.returncode, verdicts(json.loads(done.stdout))) == (1, {"store": "failed"})


def test_checkup_asks_takes_no_answer_as_no_and_keeps_earlier_reports(tmp_path):
    report = tmp_path / "report.json"
    command = [TOUCHLINE, "checkup", "--data-dir", tmp_path, "--report", report]
    done = subprocess.run(command, input="\n", capture_output=True, text=True)
    assert "The robot will stand up" in done.stderr
    written = report.read_text()
    assert verdicts(json.loads(written))["motion"] == "skipped"
    assert "File exists" in touchline(*command[1:]).stderr
    assert report.read_text() == written
