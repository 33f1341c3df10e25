"""Troubles inside the process: the camera, a user's skill, the date, and being told to end."""

import os
import signal
import sysconfig
import time
from pathlib import Path

import msgpack
import pytest

from tests.support.rigs import BENCH, CHOOSER, WALKER, Rig, RobotProcess, Wire, wait_until
from touchline.runtime.skills import Skill

pytestmark = pytest.mark.faults

FAKETIME = Path("/usr/lib", sysconfig.get_config_var("MULTIARCH"), "faketime/libfaketimeMT.so.1")


@pytest.fixture
def patient(opened, tmp_path):
    config = tmp_path / "robot.toml"
    config.write_text(f'robot = "tests.support.patient:Patient"\nrobot_options.folder = "{tmp_path}"')
    robot = opened(RobotProcess(tmp_path, "--config", config, "--behaviour", WALKER))
    robot.client.go()
    wait_until(lambda: robot.client.watch()["walk"][0])
    return robot


def test_a_stalled_camera_halts_the_robot_until_frames_return(patient, tmp_path):
    (tmp_path / "blind").touch()
    wait_until(lambda: "camera" in (patient.client.watch()["fault"] or ""))
    assert patient.client.watch()["walk"] == [0, 0, 0]
    (tmp_path / "blind").unlink()
    wait_until(lambda: patient.client.watch()["walk"][0])


def test_sigterm_sits_a_walking_robot_down(patient, tmp_path):
    patient.process.send_signal(signal.SIGTERM)
    assert patient.process.wait() == 0
    assert (tmp_path / "motions").read_text().split()[-2:] == ["walk", "sit"]


class Faulty(Skill):
    def __init__(self, moment, error):
        self.moment, self.error = moment, error

    def reach(self, moment):
        if moment == self.moment:
            raise self.error

    def enter(self, world):
        self.reach("enter")

    def step(self, world, motion):
        motion.forward = 0.1
        self.reach("step")

    def exit(self):
        self.reach("exit")

    @property
    def state(self):
        self.reach("state")
        return "faulty"


@pytest.mark.parametrize(
    ("moment", "error"),
    [*((moment, KeyError("mine")) for moment in ("enter", "step", "exit", "state")), ("step", SystemExit(3))],
)
def test_a_users_skill_that_raises_never_ends_the_loop(opened, tmp_path, moment, error):
    rig = opened(Rig(tmp_path))
    rig.runtime.supervisor.behaviour = Faulty(moment, error)
    rig.client.go()
    watcher = opened(Wire(rig.endpoint))
    watcher.socket.send(msgpack.packb(watcher.request("watch")))
    watcher.request("ping")  # by now the watch has arrived
    rig.tick(2)
    assert rig.bridge.moving == (moment in ("exit", "state"))
    assert ("KeyError" in (watcher.receive()["result"]["activity"] or "")) == (moment == "state")
    assert rig.client.status()["recording_problem"] is None
    rig.client.take_over()
    rig.tick()
    assert not rig.bridge.moving
    assert (type(error).__name__ in (rig.client.status()["reason"] or "")) == (moment == "exit")
    rig.client.take_over()
    rig.client.drive(forward=0.1)
    rig.tick()
    assert rig.bridge.moving


@pytest.mark.parametrize("days", [-4000, 4000])
def test_a_jump_of_the_date_disturbs_nothing(opened, tmp_path, days):
    offset = tmp_path / "offset"
    offset.write_text("+0")
    environment = os.environ | {
        "LD_PRELOAD": str(FAKETIME),
        "FAKETIME_TIMESTAMP_FILE": str(offset),
        "FAKETIME_NO_CACHE": "1",
        "FAKETIME_DONT_FAKE_MONOTONIC": "1",
    }
    client = opened(RobotProcess(tmp_path, "--robot", BENCH, "--behaviour", CHOOSER, env=environment)).client
    client.go()
    tick = wait_until(lambda: client.status()["decision"])["tick"]
    client.correct("action", "shoot", tick)
    started, first = time.monotonic(), client.watch()["tick"]
    offset.with_name("next").write_text(f"{days:+}d")
    offset.with_name("next").replace(offset)
    client.correct("action", "dribble", tick)
    assert [client.watch()["driver"] for _ in range(10)] == ["behaviour"] * 10
    assert client.watch()["tick"] - first <= (time.monotonic() - started) * 30 + 2  # no burst to catch up
    before, after = client.corrections().corrections
    assert (after.created - before.created) / 86400 == pytest.approx(days, abs=1)  # it did jump
    assert client.undo() == [after.id]  # the latest, whatever its date
    client.take_over()
    client.drive(forward=0.1)
    wait_until(lambda: client.watch()["walk"] == [0, 0, 0])
