"""The runtime as a process."""

import logging
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support.doubles import Walker
from tests.support.rigs import BENCH, ROOT, TOUCHLINE, RobotProcess, wait_until
from touchline.runtime.process.launch import chosen_settings
from touchline.runtime.process.log import BURST, BackgroundLog


class Chatterbox(Walker):
    def step(self, world, motion):
        logging.warning("chatter " * 8000)  # as much as a pipe holds
        return super().step(world, motion)


def test_a_log_that_nobody_reads_holds_up_no_tick(opened, tmp_path):
    arguments = "--robot", BENCH, "--behaviour", f"{__name__}:Chatterbox"
    robot = opened(RobotProcess(tmp_path, *arguments, stderr=subprocess.PIPE))
    robot.client.go()
    started = robot.client.watch()["tick"]
    wait_until(lambda: robot.client.watch()["tick"] > started + 10)
    robot.process.send_signal(signal.SIGTERM)
    assert robot.process.stderr.read().count(b"WARNING: chatter") >= 10
    assert robot.process.wait() == 0


def test_a_flood_of_messages_is_cut_short(capfd):
    handler = BackgroundLog()
    for number in range(4 * BURST):
        handler.handle(logging.makeLogRecord({"msg": f"fault {number}"}))
        time.sleep(0.0005)  # for the writer to keep up
    handler.close()
    assert BURST <= capfd.readouterr().err.count("fault") < 2 * BURST


def test_a_real_robot_never_plays_what_a_simulated_one_was_taught(tmp_path):
    robots = [None, "darwin-emulator", "nao"]
    assert len({chosen_settings(None, robot=robot).data_dir for robot in robots}) == 3
    (config := tmp_path / "robot.toml").write_text('data_dir = "mine"')
    assert chosen_settings(config).data_dir == chosen_settings(None, data_dir=tmp_path / "mine").data_dir


class Sleeper(Walker):
    def step(self, world, motion):
        time.sleep(1000)

    def exit(self):
        logging.warning("the skill has exited")


class Spinner(Sleeper):
    def step(self, world, motion):
        while True:
            with suppress(Exception):
                sum(range(1000))


class SlowStarter(Walker):
    def __init__(self, corrections):
        print("starting", flush=True)
        time.sleep(1000)


@pytest.mark.parametrize(("blocker", "number"), [("Sleeper", signal.SIGINT), ("Spinner", signal.SIGTERM)])
def test_a_behaviour_that_blocks_is_logged_and_can_be_ended(opened, tmp_path, blocker, number):
    config = tmp_path / "robot.toml"
    config.write_text(f'robot = "tests.support.patient:Patient"\nrobot_options.folder = "{tmp_path}"')
    arguments = "--config", config, "--behaviour", f"{__name__}:{blocker}"
    robot = opened(RobotProcess(tmp_path, *arguments, stderr=subprocess.PIPE, text=True))
    robot.client.go()
    complaint = robot.process.stderr.readline()
    assert "no tick" in complaint and Path(__file__).name in complaint
    robot.process.send_signal(number)
    assert "the skill has exited" in robot.process.stderr.read()
    assert robot.process.wait() == 0
    assert (tmp_path / "motions").read_text().split()[-1] == "sit"


def test_a_start_that_blocks_can_be_ended(tmp_path):
    command = [TOUCHLINE, "run", "--listen", f"ipc://{tmp_path}/link", "--data-dir", tmp_path]
    command += ["--behaviour", f"{__name__}:SlowStarter"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=ROOT) as process:
        process.stdout.readline()
        process.terminate()
        assert process.wait(10) == 0


class Garbler(Walker):
    def step(self, world, motion):
        logging.warning("bell\a\n00:00:00 ERROR: forged")
        raise ValueError("red\x1b[31m\r\udc80")


class Unspeakable(Exception):
    def __str__(self):
        return self.never_set


class Mumbler(Walker):
    def step(self, world, motion):
        raise Unspeakable


def test_an_error_whose_own_text_fails_only_stops_the_behaviour(opened, tmp_path):
    robot = opened(RobotProcess(tmp_path, "--robot", BENCH, "--behaviour", f"{__name__}:Mumbler"))
    robot.client.go()
    assert "the behaviour failed: Unspeakable" in wait_until(lambda: robot.client.watch()["reason"])


def test_a_users_text_cannot_steer_the_terminal_or_break_the_status(opened, tmp_path):
    arguments = "--robot", BENCH, "--behaviour", f"{__name__}:Garbler"
    robot = opened(RobotProcess(tmp_path, *arguments, stderr=subprocess.PIPE))
    robot.client.go()
    assert wait_until(lambda: robot.client.watch()["reason"]).isprintable()
    assert robot.client.status()["recording_problem"] is None
    robot.process.terminate()
    lines = robot.process.stderr.read().decode().split("\n")
    assert all(line.isprintable() and not line.startswith("00:00:00 ERROR: forged") for line in lines)
    assert any("ValueError: red" in line for line in lines)
