"""The examples, each used as docs/extending.md says."""

import os
import pty
import subprocess
import sys
from math import dist, pi

import pytest

from tests.support.doubles import BenchRobot
from tests.support.recorded import Session
from tests.support.rigs import ROOT, Rig, wait_until
from touchline.runtime import assembly
from touchline.runtime.clock import SteppedClock
from touchline.runtime.errors import TouchlineError
from touchline.runtime.geometry import Pose
from touchline.tools.experiments import cast
from touchline.tools.library import Library
from touchline.tools.simulator import SimulatedRobot


@pytest.fixture(autouse=True)
def importable(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")


def test_a_bridge_for_another_robot(opened, tmp_path):
    board, port = pty.openpty()
    (picture := tmp_path / "camera.yuyv").write_bytes(SimulatedRobot(SteppedClock()).sense().frame.tobytes())
    options = {"port": os.ttyname(port), "picture": str(picture)}
    rig = opened(Rig(tmp_path, robot="cart:Cart", robot_options=options))
    rig.client.go()
    rig.tick(3)
    assert rig.runtime.world.senses.odometry.x > 0
    rig.tick(20)
    assert "frame" in rig.client.status()["reason"]  # the camera's program never wrote another
    lines = []
    wait_until(lambda: lines.extend(os.read(board, 4096).split(b"\r\n")[:-1]) or len(lines) == 24)
    assert [float(line.split()[0]) > 0 for line in (lines[0], lines[2], lines[-1])] == [False, True, False]


def test_a_feature_a_skill_and_a_target(opened, tmp_path):
    rig = opened(Rig(tmp_path, robot="sim", extensions=["backing_away:extend"]))
    library = opened(Library(tmp_path / "library"))
    library.adopt(rig.client.offer())
    library.define("retreat", ["behind(starting point)"], ["walk forward", "back away from(ball)"])
    library.record("retreat", "start", [False], "walk forward")
    library.record("retreat", "walk forward", [True], "back away from(ball)")
    library.save("retreat")
    rig.client.install(library.bundle("retreat"))
    rig.client.go()
    rig.tick(150)
    assert rig.client.status()["activity"] == "retreat > back away from(ball)"
    assert dist(rig.bridge.truth.robot[:2], rig.bridge.truth.ball) == pytest.approx(1, abs=0.06)


def test_a_correctable_decision(opened, tmp_path):
    rig = opened(Rig(tmp_path, "keeper:Keeper", robot="sim"))

    def play():
        rig.client.stop()
        rig.tick()
        rig.client.go()
        rig.tick(150)
        status = rig.client.status()
        return status["decision"], status["walk"][0]

    decision, speed = play()
    assert (decision["choice"], speed) == ("hold", 0)
    rig.client.correct("stance", "advance", decision["tick"])
    decision, speed = play()
    assert (decision["source"], speed) == ("correction", 0.1)


def test_a_keeper_is_corrected_on_the_balls_place_and_speed(opened, tmp_path):
    rig = opened(Rig(tmp_path, "diving_keeper:Keeper", robot="sim"))

    def shoot(across, length):
        rig.client.stop()
        rig.tick(30)
        rig.bridge.put(Pose(-2.4, 0, 0))
        rig.bridge.truth.place_ball((0.0, across))
        rig.between_ticks(rig.runtime.world.forget)
        rig.client.go()
        rig.tick(45)
        kicked = rig.runtime.ticks
        rig.bridge.truth.kick_ball("shot", pi, length)
        rig.tick(40)
        status = rig.client.status()
        assert status["decision"]["tick"] > kicked
        return status["decision"], status["walk"][1]

    decision, sideways = shoot(0.3, 2.4)
    assert (decision["choice"], sideways) == ("stay", 0)
    rig.client.correct("dive", "left", decision["tick"])
    decision, sideways = shoot(0.35, 2.4)
    assert decision["source"] == "correction" and sideways > 0
    assert [shoot(*other)[0]["source"] for other in ((-0.3, 2.4), (0.3, 6.0))] == ["controller"] * 2


@pytest.mark.parametrize("ball", [(-1.5, 0.0), (-1.8, 0.2)])
def test_a_ball_detector(opened, tmp_path, ball):
    rig = opened(Rig(tmp_path, robot="sim", ball_detector="reddest_spot:find_ball"))
    rig.bridge.truth.place_ball(ball)
    for _ in range(3):
        senses = rig.bridge.held_towards((0.0, 0.7))
    sight = rig.runtime.agent.vision.see(senses.frame, senses.camera)
    assert sight.ball[:3] == sys.modules["reddest_spot"].find_ball(senses.frame, senses.camera)
    assert dist(sight.ball.position, rig.bridge.truth.robot.to_local(ball)) < 0.03


def test_a_ball_detector_that_does_not_fit_is_named(opened, tmp_path):
    with pytest.raises(TouchlineError, match="cannot use reddest_spot:find"):
        Rig(tmp_path, ball_detector="reddest_spot:find")
    rig = opened(Rig(tmp_path, ball_detector="tests.test_examples:not_a_ball"))
    assert "what the ball detector found" in rig.client.status()["last_error"]


def not_a_ball(frame, camera):
    return 10, float("nan"), 3


def test_a_client_with_only_pyzmq_and_msgpack(opened, tmp_path, monkeypatch):
    clock = SteppedClock()  # for the link too, so that a busy machine makes no order late
    monkeypatch.setattr(cast, "SteppedClock", lambda: clock)
    monkeypatch.setattr(assembly, "RealClock", lambda: clock)
    session = opened(Session(tmp_path, BenchRobot))
    script = ROOT / "examples/plain_client.py"
    assert "touchline" not in script.read_text()
    command = [sys.executable, script, session.runtime.link.endpoint]
    done = session.serve(lambda: subprocess.run(command, capture_output=True, text=True))
    assert (done.stdout, done.stderr) == ("The coach drove at 0.3 rad/s.\n", "")
    session.tick()
    assert session.say("status")["driver"] == "safety"


@pytest.mark.parametrize(
    ("code", "settings", "cause"),
    [
        ("", {"behaviour": "mine"}, "write module:name"),
        ("", {"robot": "mine.py:Mine"}, "write module:name"),
        ("\nundefined", {"behaviour": "mine:Mine"}, r"NameError.*mine\.py, line 2"),
        ("\nclass Mine", {"behaviour": "mine:Mine"}, r"mine\.py, line 2"),
        ("import absent", {"behaviour": "mine:Mine"}, "No module named 'absent'"),
        ("def Mine(clock):\n    1 / 0", {"robot": "mine:Mine"}, r"ZeroDivisionError.*mine\.py, line 2"),
        ("def Mine(clock): ...", {"robot": "mine:Mine"}, "as a bridge: it has no body, sense, act, close"),
        ("def Mine(corrections): ...", {"behaviour": "mine:Mine"}, "as a behaviour: it has no enter"),
        ("def add(to):\n    to.featur", {"extensions": ["mine:add"]}, r"'featur'.*mine\.py, line 2"),
    ],
)
def test_a_mistake_in_ones_own_code_is_named(tmp_path, monkeypatch, code, settings, cause):
    (tmp_path / "mine.py").write_text(code)
    monkeypatch.syspath_prepend(tmp_path)
    sys.modules.pop("mine", None)
    with pytest.raises(TouchlineError, match=cause):
        Rig(tmp_path, **settings)


def test_a_misspelt_feature_is_guessed(opened, tmp_path):
    with pytest.raises(TouchlineError, match="Did you mean 'distance'"):
        opened(Library(tmp_path)).define("mine", ["distnace(ball)"], ["stand"])
