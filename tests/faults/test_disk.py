"""Kills while writing, and disks that are full, read-only or damaged."""

import multiprocessing
import os
import shutil
import signal
import threading
from itertools import count
from pathlib import Path
from random import Random

import msgpack
import pytest

from tests.automata.hierarchies import always
from tests.support.rigs import BENCH, CHOOSER, PATIENCE, Rig, RobotProcess, Wire, wait_until
from touchline.runtime.automata.bundle import pack_bundle
from touchline.runtime.clock import RealClock
from touchline.runtime.corrections import Correction
from touchline.runtime.errors import TouchlineError
from touchline.runtime.process.service import serve
from touchline.runtime.recording import folder as recordings
from touchline.runtime.settings import Settings
from touchline.tools.client import Client

pytestmark = pytest.mark.faults

KILLS = 200
ROBOT = "--robot", BENCH, "--behaviour", CHOOSER


def batch(number, size):
    """Corrections that can be told from any other batch's by when they were made."""
    return [Correction("action", "dribble", [each / 100] * 15, 7, float(number)) for each in range(size)]


def named_bundle(number):
    return pack_bundle(f"b{number}", [always(f"b{number}", "stand")])


def run_robot(folder, pipe):
    settings = Settings(robot=BENCH, behaviour=CHOOSER, listen="tcp://127.0.0.1:*", data_dir=folder)
    serve(settings, RealClock(), lambda runtime: pipe.send(runtime.link.endpoint))


def reply_unless_killed(wire, robot, request):
    wire.socket.send(msgpack.packb(request))
    while not wire.socket.poll(2):
        if not robot.is_alive() and not wire.socket.poll(2):
            return None
    return wire.receive()["result"]


def test_200_kills_lose_no_acknowledged_write(tmp_path):
    # Forked from a process that has done the imports, which are most of a start.
    processes = multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload([__name__])
    random, numbers = Random(4), count(1)
    stored, root, in_doubt, mid_write = [], None, None, 0

    def note(request):
        nonlocal root
        if request["command"] == "install":
            root = f"b{request['id']}"
        else:
            stored.extend([request["id"]] * 3)

    for life in range(KILLS + 1):
        ours, theirs = processes.Pipe(duplex=False)
        robot = processes.Process(target=run_robot, args=(tmp_path, theirs), daemon=True)
        robot.start()
        theirs.close()
        with Wire(endpoint := ours.recv()) as wire:
            if in_doubt is not None:  # the robot must know whether it stored this, and be right
                answer = wire.exchange(in_doubt)
                if "result" in answer:
                    note(in_doubt)
                else:
                    assert answer["error"]["code"] == "restarted"
            status = wire.ask("status")["result"]
            assert (status["corrections"], status["bundle"] and status["bundle"]["root"]) == (
                len(stored),
                root,
            )
            assert status["driver"] == "safety"
            if life == KILLS:
                with Client(endpoint, PATIENCE) as client:
                    assert [each.created for each in client.corrections().corrections] == stored
                robot.kill()
                break
            envelope = wire.request("install")
            killer = threading.Timer(random.uniform(0, 0.02), os.kill, [robot.pid, signal.SIGKILL])
            for number in numbers:
                in_doubt = envelope | {"id": number, "arguments": {"bundle": named_bundle(number)}}
                if number % 3:
                    arguments = {"corrections": [each._asdict() for each in batch(number, 3)]}
                    in_doubt |= {"command": "import_corrections", "arguments": arguments}
                if reply_unless_killed(wire, robot, in_doubt) is None:
                    break
                note(in_doubt)
                if killer.ident is None:  # so that each life has a write to lose
                    killer.start()
            killer.join()
        assert robot.exitcode == -signal.SIGKILL
        mid_write += any(journal.stat().st_size for journal in tmp_path.glob("*-journal"))
    robot.join()
    print(f"{len(stored)} corrections stored; {mid_write} of {KILLS} kills fell inside a transaction")
    assert len(stored) > KILLS and mid_write > 0


def on_own_disk(folder, script):
    """A command prefix that first runs a script in a mount namespace of its own, with the folder as $0."""
    return "unshare", "--map-root-user", "--mount", "sh", "-ec", f'{script}; exec "$@"', folder


def plays_on(client):
    client.go()
    return wait_until(lambda: client.status()["decision"])


def test_a_full_disk_refuses_writes_and_loses_nothing(opened, tmp_path):
    prefix = on_own_disk(tmp_path, 'mount -t tmpfs -o size=512k disk "$0"')
    robot = opened(RobotProcess(tmp_path, *ROBOT, prefix=prefix))
    client, ballast = robot.client, Path(f"/proc/{robot.process.pid}/root{tmp_path}/ballast")
    client.import_corrections(batch(1, 50))
    with pytest.raises(OSError, match="No space"):
        ballast.write_bytes(bytes(512 * 1024))
    tick = plays_on(client)["tick"]
    for write in (lambda: client.correct("action", "shoot", tick), lambda: client.install(named_bundle(1))):
        with pytest.raises(TouchlineError, match="disk is full; nothing was changed"):
            write()
    status = client.watch()
    assert (status["driver"], status["corrections"], status["bundle"]) == ("behaviour", 50, None)
    ballast.unlink()
    assert client.correct("action", "shoot", tick) == len(client.corrections().corrections) == 51


@pytest.mark.parametrize("limit", [10**9, 30_000], ids=["below the quota", "at the quota"])
def test_a_nearly_full_disk_deletes_no_recording(tmp_path, monkeypatch, limit):
    for number in (1, 2, 3):
        (tmp_path / f"00000{number}-abcdef.rec").write_bytes(bytes(10_000))
    usage = shutil.disk_usage(tmp_path)._replace(free=recordings.RESERVE - 15_000)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage)
    with pytest.raises(TouchlineError, match="nearly full"):
        recordings.GrowingFile(tmp_path, limit).append(b"block")
    assert list(recordings.recordings_in(tmp_path).values()) == [10_000] * 3


def test_going_back_to_earlier_settings_restores_how_far_corrections_reach(tmp_path):
    def settings(**values):
        with Rig(tmp_path, CHOOSER, corrections=values) as rig:
            return rig.client.decision_points().settings

    before = settings(k=4.0)
    assert settings(k=2.0, scale=1.0) == before._replace(k=2.0, scale=1.0)
    assert settings(k=4.0) == before


FULL = 'cp "$0/touchline.db" "$0.db"; mount -t tmpfs -o size=256k disk "$0"; cp "$0.db" "$0/touchline.db"; '
FULL += 'cat /dev/zero > "$0/ballast" || true'


@pytest.mark.parametrize("spoil", ['mount --bind -o ro "$0" "$0"', FULL], ids=["read-only", "full"])
def test_on_a_disk_that_takes_nothing_it_starts_and_plays_as_taught(opened, tmp_path, spoil):
    folder = tmp_path / "data"
    with Rig(folder, CHOOSER) as rig:
        rig.client.import_corrections([Correction("action", "dribble", [3.0] * 15, 7)])
    client = opened(RobotProcess(folder, *ROBOT, prefix=on_own_disk(folder, spoil))).client
    assert plays_on(client)["choice"] == "dribble"
    with pytest.raises(TouchlineError, match="nothing was changed"):
        client.undo()
    assert client.watch()["corrections"] == 1


def test_a_damaged_store_is_reported_and_kept_or_else_plays_exactly_as_taught(tmp_path):
    with Rig(tmp_path, CHOOSER) as rig:
        rig.client.import_corrections(batch(1, 60))
        rig.client.disable([5])
        rig.client.install(named_bundle(1))
        taught = rig.client.corrections().corrections, rig.client.bundle(), rig.client.decision_points()
    path, random, refusals = tmp_path / "touchline.db", Random(1), 0
    whole = path.read_bytes()
    used = [place for place, byte in enumerate(whole) if byte]
    for _ in range(300):
        spoilt = bytearray(whole)
        spoilt[random.choice(used)] ^= 1 << random.randrange(8)
        path.write_bytes(spoilt)
        try:
            rig = Rig(tmp_path, CHOOSER)
        except TouchlineError as error:
            assert str(path) in str(error)
            refusals += 1
        else:
            with rig:
                client = rig.client
                assert (client.corrections().corrections, client.bundle(), client.decision_points()) == taught
                assert client.status()["corrections"] == 59
        assert path.read_bytes() == spoilt
    assert refusals > 50
