import json
import signal

import pytest

from tests.support.doubles import OPEN
from tests.support.rigs import ANY_PORT, CHOOSER, Rig, RobotProcess, touchline, touchline_json, wait_until


def test_a_simulated_robot_runs_goes_stops_and_ends_cleanly(opened, tmp_path):
    robot = opened(RobotProcess(tmp_path))
    connect = "--connect", robot.endpoint
    assert touchline_json("status", *connect)["tick"] > 0
    assert touchline_json("go", *connect)["driver"] == "behaviour"
    wait_until(lambda: robot.client.status()["walk"][0] > 0)
    assert "ball" in touchline("status", *connect).stdout
    assert touchline("stop", *connect).stdout.startswith("STOPPED")
    robot.process.send_signal(signal.SIGTERM)
    assert robot.process.wait() == 0


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (["run", "--robot", "pepper"], 1, "unknown robot 'pepper'"),
        (["run", "--robot", "nowhere:Robot"], 1, "No module named 'nowhere'"),
        (["run", "--config", "absent.toml"], 1, "cannot read absent.toml"),
        (["run", "--robot", "a:B", "--flat-out"], 2, "only the simulated robot"),
        (["status", "--connect", "robot"], 1, "tcp://ADDRESS:PORT"),
        (["status", "--connect", "ipc://absent", "--timeout", "0.1"], 1, "no answer"),
        (["teleop"], 2, "needs a terminal"),
        (["dance"], 2, "No such command"),
    ],
)
def test_mistakes_get_a_message_and_an_exit_code(tmp_path, arguments, code, cause):
    if arguments[0] == "run":
        arguments = [*arguments, "--listen", ANY_PORT, "--data-dir", tmp_path]
    if arguments[0] == "teleop":
        arguments = [*arguments, "--connect", "ipc://absent"]
    done = touchline(*arguments, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (code, "")
    assert cause in done.stderr


def test_corrections_travel_between_robots_as_a_file(opened, tmp_path):
    source, target = (opened(Rig(tmp_path / name, CHOOSER)) for name in "ab")
    for point, choice in [("action", "dribble"), ("direction", 3), ("direction", 4), ("direction", 5)]:
        source.client.correct(point, choice, source.decide(OPEN, point)["tick"])

    def corrections(rig, *arguments):
        return touchline_json("corrections", *arguments, "--connect", rig.endpoint)

    file = tmp_path / "taught.json"
    assert corrections(source, "undo") == {"ids": [4]}
    assert corrections(source, "disable", 3) == {"ids": [3]}
    assert corrections(source, "export", file) == {"exported": 3}
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert corrections(target, "import", file) == {"ids": [1, 2, 3], "already_there": 0}
    assert target.client.corrections().corrections == source.client.corrections().corrections[:3]
    assert target.decide(OPEN, "direction")["choice"] == 3
    assert corrections(target, "enable", "--all") == {"ids": [3]}
    assert [each["fired"] for each in corrections(target, "list")["corrections"]] == [0, 1, 0]


GOOD = {"point": "action", "choice": "shoot", "slots": [1] * 15, "goal_slot": 7}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 3}, "format version 3"),
        ({"format": "other"}, "not in the touchline-corrections format"),
        ({"settings": {"scale": 1}}, "taught with scale = 1"),
        ({"corrections": [GOOD, {**GOOD, "slots": [1] * 14}]}, "corrections[1].slots must have 15 items"),
        ({"corrections": [GOOD, {**GOOD, "slots": [1500] * 15}]}, "a number from 0 to 5"),
        ({"corrections": [GOOD, {**GOOD, "point": "acton"}]}, "known: action"),
    ],
)
def test_a_bad_file_imports_nothing(opened, tmp_path, change, cause):
    rig = opened(Rig(tmp_path, CHOOSER))
    file = tmp_path / "taught.json"
    file.write_text(
        json.dumps({"format": "touchline-corrections", "version": 1, "corrections": [GOOD]} | change)
    )
    done = touchline("corrections", "import", file, "--connect", rig.endpoint)
    assert done.returncode == 1
    assert cause in done.stderr
    assert rig.client.corrections().corrections == []
