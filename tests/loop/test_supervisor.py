import math
import subprocess
import sys

import pytest

from tests.support.doubles import CARPET
from tests.support.rigs import Rig
from touchline.runtime.bridge import Kick, Posture
from touchline.runtime.errors import TouchlineError
from touchline.runtime.skills import Status


@pytest.fixture
def rig(opened, tmp_path):
    return opened(Rig(tmp_path))


@pytest.fixture
def playing(rig):
    rig.client.go()
    rig.tick()
    assert rig.bridge.moving
    return rig


def test_it_holds_still_until_told_to_go(rig):
    rig.tick(30)
    assert not rig.bridge.moving
    assert {motion.posture for motion in rig.bridge.motions} == {Posture.HOLD}
    assert rig.client.status()["reason"] == "waiting for go"


def test_the_button_starts_and_stops(rig):
    for moving in (True, False, True):
        rig.bridge.set(button=True)
        rig.tick(3)
        assert rig.bridge.moving == moving


def test_taking_over_interrupts_the_behaviour_and_handing_back_restarts_it(playing):
    playing.client.take_over()
    playing.tick()
    assert not playing.bridge.moving
    assert playing.client.status()["driver"] == "coach"
    playing.client.go()
    playing.tick()
    assert playing.behaviour.events == ["enter", "exit", "enter"]
    assert playing.client.status()["driver"] == playing.bridge.motions[-1].driver == "behaviour"


def test_a_drive_command_is_limited_and_expires_within_300_ms(rig):
    rig.client.take_over()
    rig.client.drive(forward=5, sideways=-5, turn=0.1)
    rig.tick(7)
    assert rig.client.status()["walk"] == [0.12, -0.05, 0.1]
    rig.tick(2)  # the last of these starts 267 ms after the command
    assert not rig.bridge.moving


def test_a_stop_from_anyone_holds_against_the_driving_coach(rig):
    rig.client.take_over()
    rig.connect().stop()
    with pytest.raises(TouchlineError, match="stopped"):
        rig.client.drive(forward=0.1)
    rig.tick()
    assert not rig.bridge.moving


@pytest.mark.parametrize("silent_ticks", [0, 61, 900])
def test_a_coach_keeps_the_robot_until_somebody_stops_it(rig, silent_ticks):
    other = rig.connect()
    rig.client.take_over()
    rig.tick(silent_ticks)  # its hands may be on the robot, and not on the keys
    for attempt in (other.take_over, other.go):
        with pytest.raises(TouchlineError, match="another coach"):
            attempt()
    with pytest.raises(TouchlineError, match="take over first"):
        other.drive(forward=0.1)
    rig.tick()
    assert not rig.bridge.moving
    other.stop()
    other.take_over()
    assert rig.client.status()["coach"] == other.name


def test_a_program_that_ends_leaves_the_robot_free_but_stops_no_other(rig):
    script = "from touchline.tools.client import Client\nwith Client(%r) as robot: robot.take_over(); %s"
    subprocess.run([sys.executable, "-c", script % (rig.endpoint, "pass")], check=True)
    assert rig.client.status()["reason"] == "the coach has left"
    subprocess.run([sys.executable, "-c", script % (rig.endpoint, "robot.go()")], check=True)
    rig.tick(5)
    assert rig.bridge.moving


def test_a_kick_happens_once(rig):
    rig.client.take_over()
    rig.client.kick("shot")
    rig.client.drive()
    rig.tick(5)
    assert rig.bridge.kicks == [Kick.SHOT]


def test_a_kick_cut_off_by_a_stop_never_happens(rig):
    rig.client.take_over()
    rig.client.kick("shot")
    rig.client.stop()
    rig.client.take_over()
    rig.client.drive()
    rig.tick(5)
    assert rig.bridge.kicks == []


@pytest.mark.parametrize("reading", [{"temperature": 80.0}, {"battery": 0.01}, {"temperature": math.nan}])
def test_a_hot_or_flat_robot_sits_and_does_not_resume_by_itself(playing, reading):
    playing.bridge.set(**reading)
    playing.tick()
    assert playing.bridge.motions[-1].posture == Posture.SIT
    with pytest.raises(TouchlineError, match="must rest"):
        playing.client.go()
    playing.bridge.set(temperature=30.0, battery=1.0)
    playing.tick(5)
    assert not playing.bridge.moving
    playing.client.go()
    playing.tick()
    assert playing.bridge.moving


def test_a_fallen_robot_only_gets_up_then_starts_afresh(playing):
    playing.bridge.set(fallen=True)
    playing.tick()
    assert not playing.bridge.moving
    assert playing.client.status()["reason"] == "fallen"
    playing.tick(62)
    assert playing.bridge.motions[-1].posture == Posture.GET_UP
    playing.bridge.set(fallen=False)
    playing.tick()
    assert playing.bridge.moving
    assert playing.behaviour.events == ["enter", "exit", "enter"]


def test_a_stopped_robot_stays_down(rig):
    rig.bridge.set(fallen=True)
    rig.tick(100)
    assert {motion.posture for motion in rig.bridge.motions} == {Posture.HOLD}


@pytest.mark.parametrize("frame", [None, b"short", memoryview(bytes(30)).cast("B", (5, 3, 2)), "text"])
def test_without_usable_frames_it_stands_and_ticks_on(playing, frame):
    playing.bridge.set(frame=frame)
    playing.tick(17)
    status = playing.client.status()
    assert not playing.bridge.moving
    assert "camera" in status["reason"]
    assert frame is None or "reading a frame" in status["last_error"]
    playing.bridge.set(frame=CARPET)
    playing.tick()
    assert playing.bridge.moving


@pytest.mark.parametrize("method", ["sense", "act"])
def test_a_bridge_that_raises_pauses_the_robot(playing, method):
    def broken(*arguments):
        raise OSError("cable out")

    setattr(playing.bridge, method, broken)
    playing.tick(2)
    assert "cable out" in playing.client.status()["reason"]
    delattr(playing.bridge, method)
    playing.tick(2)
    assert playing.bridge.moving


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        (lambda motion: 1 / 0, "ZeroDivisionError"),
        (lambda motion: setattr(motion, "turn", math.nan), "not finite"),
        (lambda motion: setattr(motion, "kick", "hard"), "hard"),
        (lambda motion: Status.DONE, "is done"),
    ],
)
def test_a_behaviour_that_fails_or_ends_stops_the_robot(playing, script, reason):
    playing.behaviour.script = script
    playing.tick(2)
    assert not playing.bridge.moving
    assert reason in playing.client.status()["reason"]
    assert playing.behaviour.events == ["enter", "exit"]


def test_the_loop_ticks_30_times_a_second_and_ends_sitting(playing):
    runtime = playing.runtime
    start, ticks = runtime.clock.now(), runtime.ticks
    playing.between_ticks(lambda: runtime.run(lambda: runtime.clock.now() < start + 9.99))
    assert runtime.ticks - ticks == 300
    assert playing.bridge.motions[-1].posture == Posture.SIT
    assert not playing.bridge.moving
    assert playing.behaviour.events == ["enter", "exit"]


@pytest.mark.parametrize("reading", [{"fallen": True}, {}])
def test_a_skill_is_exited_when_an_embedding_program_leaves(tmp_path, reading):
    with Rig(tmp_path) as rig:
        rig.client.go()
        rig.bridge.set(**reading)
        rig.tick()
    assert rig.behaviour.events == ["enter", "exit"]


def test_a_press_of_the_button_counts_in_a_tick_whose_vision_fails(playing):
    playing.runtime.agent.vision.ball_detector = lambda frame, camera: 1 / 0
    playing.bridge.set(button=True)
    playing.tick()
    playing.runtime.agent.vision.ball_detector = None
    playing.tick(2)
    assert not playing.bridge.moving
    assert playing.client.status()["reason"] == "stopped by the button"


def test_a_reading_that_is_no_number_pauses_the_robot(playing):
    playing.bridge.set(battery=None)
    playing.tick()
    assert not playing.bridge.moving
    assert "sensing failed" in playing.client.status()["reason"]
