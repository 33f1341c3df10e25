"""`touchline run --robot darwin` in real time, with its own cycle process, serial device and camera."""

import json
import os
import signal
import subprocess
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

from tests.darwin.fake_camera import FakeCamera
from tests.darwin.rigs import KNEE
from tests.support.rigs import WALKER, RobotProcess, touchline, wait_until
from touchline.darwin_bridge.config import read_config
from touchline.ext.darwin_cycle import PERIOD, trace_gait
from touchline.tools.darwin_emulator.devices import Servo

STANCE = [round(goal) for goal in trace_gait(read_config(None).gait, (0, 0, 0), 1)[0][:18]]


class Live(ExitStack):
    """Answers on the bus from a thread. `advance` plays one cycle's time, once for each bulk read."""

    def __init__(self, folder, bus, advance, motions):
        super().__init__()
        self.folder, self.bus, self.camera = folder, bus, FakeCamera(folder / "video")
        self.settings, self.cycles, self._open = folder / "robot.toml", 0, True
        self.settings.write_text(
            f'robot = "darwin"\nbehaviour = "{WALKER}"\n[robot_options]\ndevice = "{bus.link}"\n'
            f'camera = "{self.camera.path}"\nmotions = "{motions}"\nconfig = "{os.devnull}"\n'
            "exposure = 100\ngain = 0\n"
        )
        thread = threading.Thread(target=self._serve, args=[advance])
        thread.start()
        self.callback(thread.join)
        self.callback(setattr, self, "_open", False)

    def _serve(self, advance):
        with suppress(PermissionError):  # a real board is not held up by a busy machine
            os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(10))
        while self._open:
            for _ in range(self.bus.serve(0.02)):
                advance()
                self.cycles += 1
            time.sleep(0.001)

    def goals(self):
        return [servo.word(Servo.GOAL) for servo in self.bus.servos[:18]]

    def walk(self):
        robot = self.enter_context(RobotProcess(self.folder, "--config", self.settings))
        robot.client.go()
        wait_until(self.is_striding)
        return robot

    def is_striding(self):
        return abs(self.goals()[0] - STANCE[0]) > 100 and abs(self.goals()[KNEE] - STANCE[KNEE]) < 500

    def stays_in_stance(self):
        enough = self.cycles + 100
        while self.cycles < enough:
            if self.goals() != STANCE:
                return False
            time.sleep(0.005)
        return True


@pytest.fixture(autouse=True)
def preload(camera_library, monkeypatch):
    monkeypatch.setenv("LD_PRELOAD", str(camera_library))


@pytest.fixture
def live(bench, tmp_path, opened):
    return opened(Live(tmp_path, bench.bus, bench.follow, bench.motions))


def cycle_of(robot):
    (child,) = Path(f"/proc/{robot.process.pid}/task/{robot.process.pid}/children").read_text().split()
    return int(child)


def has_ended(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except (FileNotFoundError, ProcessLookupError):
        return True


def test_a_killed_runtime_leaves_it_standing_and_the_next_takes_over(live):
    robot = live.walk()
    cycle = cycle_of(robot)
    robot.kill()
    wait_until(lambda: has_ended(cycle))
    wait_until(lambda: live.goals() == STANCE)
    live.walk().kill()
    live.walk()  # while the last one's cycle may still hold the bus


def test_a_frozen_runtime_leaves_it_standing_while_the_cycle_runs_on(live):
    robot = live.walk()
    robot.process.send_signal(signal.SIGSTOP)
    wait_until(live.stays_in_stance)
    robot.process.send_signal(signal.SIGCONT)
    wait_until(live.is_striding)


def test_a_signal_to_both_processes_sits_it_down(live):
    robot = live.walk()
    cycle = cycle_of(robot)
    for process in (cycle, robot.process.pid):
        os.kill(process, signal.SIGTERM)
    assert robot.process.wait(30) == 0
    assert has_ended(cycle)
    wait_until(lambda: live.goals()[KNEE] == 2048 + 1400)


def test_a_lost_camera_and_a_dead_cycle_are_named(live):
    robot = live.walk()
    live.camera.unplug()
    wait_until(lambda: "video is unplugged" in str(robot.client.status()["reason"]))
    wait_until(live.stays_in_stance)
    live.camera.plug()
    wait_until(live.is_striding)
    os.kill(cycle_of(robot), signal.SIGKILL)
    wait_until(lambda: "motion cycle has stopped" in str(robot.client.status()["reason"]))
    wait_until(lambda: live.goals() == STANCE)  # it does not freeze on one foot


def doctor(live):
    report = json.loads(
        touchline("doctor", "--json", "--config", live.settings, "--data-dir", live.folder).stdout
    )
    return {finding["check"]: finding for finding in report["findings"]}


def test_the_doctor_examines_it_without_stiffening_a_joint(live):
    live.bus.servos[KNEE].heat_to(51)
    found = doctor(live)
    assert found["servos"]["detail"] == "CM-730 at 12.1 V; the hottest is servo 13 (right knee) with 51 C"
    assert {found[check]["verdict"] for check in ("servo bus", "camera controls", "frames", "upright")} == {
        "passed"
    }
    assert not any(servo.strength for servo in live.bus.servos)
    live.bus.servos[1].connected = False
    assert "no answer from servo 2 (left shoulder pitch)" in doctor(live)["bridge"]["detail"]


def test_it_keeps_off_a_bus_that_the_factorys_demo_has_open(live, opened):
    with os.fdopen(os.open(live.bus.link, os.O_RDONLY | os.O_NOCTTY)) as device:
        rival = opened(subprocess.Popen(["sleep", "60"], stdin=device))
    found = doctor(live)["bridge"]["detail"]
    rival.kill()
    assert f"in use by sleep (process {rival.pid})" in found
    assert live.cycles == 0


@pytest.mark.darwin
def test_in_physics_a_runtime_killed_in_full_stride_leaves_it_upright(files, tmp_path, opened):
    from touchline.tools.darwin_emulator.emulator import Emulator

    emulator = Emulator(files["model"], tmp_path / "bus")
    with Live(tmp_path, emulator.bus, emulator.advance, files["motions"]) as live:
        robot, start = live.walk(), emulator.physics.robot.x
        wait_until(lambda: emulator.physics.robot.x > start + 0.2)
        cycle = cycle_of(robot)
        robot.kill()
        wait_until(lambda: has_ended(cycle))
    for _ in range(round(2 / PERIOD)):
        emulator.advance()
    emulator.close()
    assert emulator.physics.is_upright
    assert live.goals() == pytest.approx(STANCE, abs=100)
