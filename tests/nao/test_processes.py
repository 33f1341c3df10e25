"""`touchline run --robot nao`, its companion under Python 2.7, and the stand-in, as three processes."""

import os
import signal
import time
from pathlib import Path

import pytest

from tests.nao.rigs import PYTHONS, StandIn, companion_of, write_settings
from tests.support.rigs import WALKER, RobotProcess, wait_until

pytestmark = pytest.mark.nao


@pytest.fixture
def naoqi(opened):
    return opened(StandIn())


@pytest.fixture
def settings(naoqi, tmp_path):
    return write_settings(tmp_path / "nao.toml", naoqi, PYTHONS["python2"])


@pytest.fixture
def walk(opened, naoqi, settings, tmp_path):
    def start():
        robot = opened(RobotProcess(tmp_path, "--config", settings, "--behaviour", WALKER))
        wait_until(lambda: robot.client.status()["reason"] == "waiting for go")
        robot.client.go()
        naoqi.wait_for_stride()
        return robot

    return start


def has_ended(process_id):
    try:
        return Path(f"/proc/{process_id}/stat").read_text().rsplit(")", 1)[1].split()[0] == "Z"
    except (FileNotFoundError, ProcessLookupError):
        return True


def test_with_both_processes_killed_it_stands_within_two_seconds(naoqi, walk):
    robot = walk()
    robot.process.send_signal(signal.SIGSTOP)  # so that it starts no other companion
    os.kill(companion_of(robot.process.pid), signal.SIGKILL)
    robot.kill()
    naoqi.check_that_the_walk_ends(time.monotonic())
    assert naoqi["body.stiff"]


@pytest.mark.parametrize("blow", [signal.SIGTERM, signal.SIGABRT])  # systemd's stop, and its watchdog
def test_the_companion_outlives_a_signal_to_the_whole_service_and_tidies_up(naoqi, walk, blow):
    robot = walk()
    companion = companion_of(robot.process.pid)
    os.kill(companion, blow)
    robot.kill()
    wait_until(lambda: has_ended(companion))
    assert (naoqi.walks, naoqi["subscriptions"], naoqi["body.stiff"]) == (False, {}, True)


def test_freezing_the_runtime_stops_the_walk_until_it_thaws(naoqi, walk):
    robot = walk()
    robot.process.send_signal(signal.SIGSTOP)
    wait_until(lambda: not naoqi.walks and naoqi["eyes"] == 0xFF0000)
    robot.process.send_signal(signal.SIGCONT)
    wait_until(lambda: naoqi.walks)


def test_ending_the_service_rests_the_robot(naoqi, walk):
    robot = walk()
    for process_id in (companion_of(robot.process.pid), robot.process.pid):
        os.kill(process_id, signal.SIGTERM)
    assert robot.process.wait() == 0
    assert (naoqi["body.sitting"], naoqi["body.stiff"], naoqi["subscriptions"]) == (True, False, {})


def test_it_plays_on_after_a_restart_of_naoqi(opened, naoqi, walk):
    robot = walk()
    naoqi.kill()
    wait_until(lambda: "cannot reach NAOqi" in (robot.client.status()["reason"] or ""))
    reborn = opened(StandIn(naoqi.port, {"life": "solitary", "aware": True}, standing=False))
    wait_until(lambda: reborn.walks and robot.client.status()["driver"] == "behaviour")
    assert reborn["life"] == "disabled"


def test_ten_restarts_leak_no_subscription(naoqi, settings, tmp_path):
    for restart in range(10):
        with RobotProcess(tmp_path, "--config", settings) as robot:
            wait_until(lambda robot=robot: robot.client.status()["reason"] == "waiting for go")
            assert len(naoqi["subscriptions"]) == 2
            if restart < 7:  # more than NAOqi has handles: both die at once, and tidy nothing
                robot.process.send_signal(signal.SIGSTOP)
                os.kill(companion_of(robot.process.pid), signal.SIGKILL)
    wait_until(lambda: naoqi["subscriptions"] == {})
    assert len(naoqi.calls("subscribeCamera")) >= 20
