"""The runtime as a process."""

import logging
import signal
import subprocess
import time

from tests.support.doubles import Walker
from tests.support.rigs import BENCH, RobotProcess, wait_until
from touchline.runtime.launch import chosen_settings
from touchline.runtime.logbook import BURST, Logbook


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
    logbook = Logbook()
    for number in range(4 * BURST):
        logbook.handle(logging.makeLogRecord({"msg": f"fault {number}"}))
        time.sleep(0.0005)  # for the writer to keep up
    logbook.close()
    assert BURST <= capfd.readouterr().err.count("fault") < 2 * BURST


def test_a_real_robot_never_plays_what_a_simulated_one_was_taught(tmp_path):
    robots = [None, "darwin-emulator", "nao"]
    assert len({chosen_settings(None, robot=robot).data_dir for robot in robots}) == 3
    (config := tmp_path / "robot.toml").write_text('data_dir = "mine"')
    assert chosen_settings(config).data_dir == chosen_settings(None, data_dir=tmp_path / "mine").data_dir
