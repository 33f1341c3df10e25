"""What the robot keeps, and that no trouble with it ever reaches the play."""

import errno
import os
import shutil
import threading
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from tests.support.doubles import BenchRobot
from tests.support.recorded import Session
from tests.support.rigs import PATIENCE, WALKER, RobotProcess, wait_until
from touchline.runtime.errors import TouchlineError
from touchline.runtime.recording import folder, recorder, writer
from touchline.runtime.settings import read_settings
from touchline.tools.demos.stage import Stage
from touchline.tools.recordings import Recording, fetch, verify

LARGE = {"megabytes": 1, "pictures_per_second": 30}  # 6 kB a tick


@pytest.fixture
def walker(opened, tmp_path):
    def start(**recording):
        session = opened(Session(tmp_path, BenchRobot, recording=recording, behaviour=WALKER))
        session.say("go")
        return session

    return start


def problem(session):
    session.say("recordings")  # waits for the writer
    return session.say("status")["recording_problem"]


def test_a_real_process_records_by_default_and_a_kill_leaves_a_file_that_replays(opened, tmp_path):
    robot = opened(RobotProcess(tmp_path))
    robot.client.go()
    started = robot.client.status()["tick"]
    wait_until(lambda: robot.client.watch()["tick"] > started + 20)
    fetched = Recording(fetch(robot.client, tmp_path / "laptop"))
    robot.kill()
    left = Recording(tmp_path / "recordings" / fetched.path.name)
    assert left.last_tick >= fetched.last_tick > started + 20
    assert verify(left)[2:] == (0, None, 0.0, False)


def test_an_idle_robot_writes_nothing_but_keeps_the_seconds_before_it_plays(opened, tmp_path):
    session = opened(Session(tmp_path, BenchRobot))
    for _ in range(50):
        session.run(0.5)
        assert session.say("recordings") == {}
    started = session.runtime.ticks
    session.say("go")
    session.run(0.1)
    assert 0 < started - session.fetch().first_tick <= 330
    session.say("stop")
    session.run(62)
    sizes = session.say("recordings")
    session.run(12)
    assert len(sizes) == 1 and session.say("recordings") == sizes


def test_nothing_is_recorded_when_switched_off_or_in_the_demos(walker, opened, tmp_path):
    session, stage = walker(megabytes=0), opened(Stage(tmp_path / "demo", width=64, height=48))
    stage.talk(lambda robot: robot.go())
    for cast in (session, stage):
        for _ in range(31):
            cast.tick()
    assert session.say("recordings") == {}
    assert not list(tmp_path.rglob("*.rec"))


def test_the_folder_stays_within_its_limit_and_keeps_the_newest(walker, tmp_path):
    kept = tmp_path / "robot" / "recordings"
    kept.mkdir(parents=True)
    (kept / "final.rec").write_bytes(b"a user's own copy")
    session = walker(**LARGE)
    for _ in range(15):
        session.run(1)
        sizes = session.say("recordings")
        assert sum(sizes.values()) <= 1e6
    assert (kept / "final.rec").exists() and not next(iter(sizes)).startswith("000001")
    recordings = [Recording(kept / name) for name in sizes]
    assert recordings[-1].last_tick == session.runtime.ticks and problem(session) is None
    assert recordings[-2].last_tick + 1 == recordings[-1].first_tick
    assert not recordings[-1].about["whole"]
    session.say("stop")
    session.run(1)
    session.say("go")
    session.run(0.1)
    assert session.fetch().about["whole"]


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
def test_a_failing_disk_costs_only_the_recording_and_is_tried_again(walker, monkeypatch, caplog, code):
    session, real_open = walker(), Path.open

    def refuse(path, mode="r", *arguments, **options):
        if mode == "xb":
            raise OSError(code, os.strerror(code))
        return real_open(path, mode, *arguments, **options)

    monkeypatch.setattr(Path, "open", refuse)
    for _ in range(2):
        session.run(11)
        assert os.strerror(code) in problem(session)
    assert caplog.text.count("not recording") == 1
    assert all(motion.forward for motion in session.robot.motions[1:])
    monkeypatch.undo()
    session.run(12)
    assert problem(session) is None and session.fetch().last_tick == session.runtime.ticks


def test_the_last_room_on_a_disk_is_left_to_the_store(walker, monkeypatch):
    session = walker()
    session.run(1)
    sizes = session.say("recordings")
    monkeypatch.setattr(folder, "RESERVE", shutil.disk_usage(session.folder).total)
    session.run(12)
    assert "nearly full" in problem(session)
    assert session.say("recordings") == sizes  # deleting them would not have helped


def test_a_disk_that_hangs_delays_no_tick_and_takes_bounded_memory(walker, monkeypatch):
    monkeypatch.setattr(writer, "MAX_BACKLOG", 300_000)
    released, waiting = threading.Event(), set()

    def hang(descriptor):
        waiting.add(threading.current_thread().name)
        released.wait(PATIENCE)

    monkeypatch.setattr(os, "fsync", hang)
    session = walker(pictures_per_second=30)
    session.run(6)
    assert session.say("status")["recording_problem"] == "the disk is too slow"
    assert wait_until(lambda: waiting) == {"recording"}
    released.set()
    recording = session.fetch()
    assert 30 <= recording.last_tick <= 120 and verify(recording, trust=True).first_difference is None


def test_a_flood_of_large_commands_takes_bounded_memory(walker, monkeypatch):
    monkeypatch.setattr(recorder, "MAX_BACKLOG", 100_000)
    session = walker()
    for _ in range(3):
        with pytest.raises(TouchlineError):
            session.say("install", bytes(60_000))
    assert "more commands" in problem(session)


def test_readings_of_odd_types_are_recorded_or_cost_only_the_recording(walker):
    session = walker()
    session.robot.set(battery=np.float32(0.5), fallen=np.False_, busy=np.False_)
    session.run(11)
    assert session.fetch().at(5).status["battery"] == 0.5
    session.robot.set(busy=SimpleNamespace(tolist=lambda: 1 / 0))
    session.run(0.2)
    assert (
        session.robot.moving
        and "ZeroDivisionError" in session.runtime.telemetry.status()["recording_problem"]
    )


def test_fetching_again_adds_what_is_new_and_spares_another_file(walker):
    session = walker(pictures_per_second=30)
    session.run(2)
    first = session.fetch()
    session.run(1)
    second = session.fetch()
    original = session.folder / "robot" / "recordings" / first.path.name
    assert second.last_tick == first.last_tick + 30 and second.path.read_bytes() == original.read_bytes()
    second.path.write_bytes(b"something else")
    with pytest.raises(TouchlineError, match="left untouched"):
        session.fetch()
    assert second.path.read_bytes() == b"something else"


@pytest.mark.parametrize("name", ["../touchline.db", "/etc/hostname", "000001-abcdef.rec"])
def test_only_recordings_can_be_read(walker, name):
    session = walker()
    with pytest.raises(TouchlineError, match=r"a name from|No such file"):
        session.say("ask", "read_recording", name=name)


@pytest.mark.parametrize(
    "line", ["megabytes = -1", "megabytes = 0.1", "pictures_per_second = 31", "size = 1"]
)
def test_bad_settings_are_named(tmp_path, line):
    (tmp_path / "robot.toml").write_text(f"[recording]\n{line}")
    with pytest.raises(TouchlineError, match=line.split()[0]):
        read_settings(tmp_path / "robot.toml")
