"""Links that stall, drop, repeat and flood."""

import socket
import time
from contextlib import suppress
from itertools import count
from random import Random

import msgpack
import pytest
import zmq

from tests.support.relay import Relay
from tests.support.rigs import ANY_PORT, BENCH, CHOOSER, PATIENCE, WALKER, Rig, Wire, launch
from touchline.runtime.assembly import open_runtime
from touchline.runtime.bridge import Kick
from touchline.runtime.clock import PERIOD, SteppedClock
from touchline.runtime.corrections import Correction
from touchline.runtime.link import admission, protocol
from touchline.runtime.link.keys import Keys, Peer, Role
from touchline.runtime.settings import Settings
from touchline.tools.client import Client

pytestmark = pytest.mark.faults


@pytest.fixture
def rig(opened, tmp_path):
    return opened(Rig(tmp_path))


def message(command, **arguments):
    return msgpack.packb(
        {"version": 1, "client": "idler", "id": 1, "command": command, "arguments": arguments}
    )


def test_with_the_link_cut_a_coached_robot_stops_and_stays_so_when_it_heals(opened, rig):
    relay = opened(Relay(rig.endpoint))
    coach = opened(Wire(relay.endpoint))
    coach.ask("take_over")
    drive, kick = coach.request("drive", forward=0.1), coach.request("kick", strength="shot")
    assert "result" in coach.exchange(drive)
    relay.cut = True
    held = [drive | {"id": 10}, kick | {"id": 11}]
    for request in held:
        coach.socket.send(msgpack.packb(request))
    rig.tick(30)
    walked = [motion for motion in rig.bridge.motions if motion.forward]
    assert 0 < len(walked) * PERIOD <= 0.3
    time.sleep(protocol.MAX_STAMP_AGE)
    relay.cut = False
    assert [coach.receive()["error"]["code"] for _ in held] == ["late", "late"]
    rig.tick()
    assert not rig.bridge.moving and not rig.bridge.kicks


def test_with_the_link_cut_an_autonomous_robot_plays_on(opened, rig):
    relay = opened(Relay(rig.endpoint))
    coach = opened(Wire(relay.endpoint))
    coach.ask("go")
    coach.socket.send(message("watch"))
    relay.cut = True
    rig.tick(900)
    assert all(motion.forward for motion in rig.bridge.motions[-900:])


def test_subscribers_that_stop_reading_hold_up_nobody(opened, tmp_path):
    rig = opened(Rig(tmp_path, CHOOSER))
    rig.client.import_corrections([Correction("action", "shoot", [n / 100] * 15, 7) for n in range(200)])
    rig.client.go()
    rig.tick()
    for _ in range(3):
        idler = opened(zmq.Context.instance().socket(zmq.DEALER))
        idler.linger, idler.rcvhwm, idler.rcvbuf, idler.sndhwm = 0, 1, 4096, 0
        idler.connect(rig.endpoint)
        for _ in range(500):
            for command in ("watch", "status", "list_corrections"):
                idler.send(message(command))
    for expected in range(201, 231):
        rig.tick()
        assert rig.client.correct("action", "dribble", 2) == expected
    rig.client.stop()
    assert rig.client.status()["driver"] == "safety"


def test_costly_reading_is_rationed_and_still_lets_the_reader_drive_and_stop(opened, rig, monkeypatch):
    moments = count(step=20.0)  # as if each reading took the processor 20 s
    monkeypatch.setattr("touchline.runtime.link.server.thread_time", lambda: next(moments))
    reader = opened(Wire(rig.endpoint))
    assert "result" in reader.ask("status")
    assert reader.ask("status")["error"]["code"] == "busy"
    repeater = opened(Wire(rig.endpoint))
    assert ["result" in repeater.exchange(message("status")) for _ in range(2)] == [True, False]
    assert all("result" in reader.ask(command) for command in ("take_over", "drive", "stop"))


def test_a_flood_is_throttled_but_a_stop_never_is(opened, tmp_path, monkeypatch):
    monkeypatch.setattr("touchline.runtime.assembly.RealClock", SteppedClock)  # so a slow machine floods too
    wire = opened(Wire(opened(Rig(tmp_path)).endpoint))
    codes = [wire.exchange(message("ping")).get("error", {}).get("code") for _ in range(1100)]
    assert codes.index("busy") == pytest.approx(protocol.MAX_REQUESTS_PER_SECOND, abs=1)
    assert "result" in wire.exchange(message("stop"))


def test_a_message_of_endless_frames_is_skipped_between_ticks(opened, tmp_path):
    with open_runtime(
        Settings(BENCH, behaviour=WALKER, listen=ANY_PORT, data_dir=tmp_path), SteppedClock()
    ) as runtime:
        wire = opened(Wire(runtime.link.endpoint))
        wire.socket.send_multipart([message("go")] * 20_000)
        wire.socket.send(message("ping"))
        replies, turns = [], 0
        while len(replies) < 2:
            runtime.serve(1.0 if turns == 0 else 0.001)
            turns += 1
            replies += [wire.receive()] if wire.socket.poll(0) else []
    assert "single frame" in replies[0]["error"]["message"] and replies[1]["result"] == {}
    assert turns > 300


def test_an_oversized_message_drops_only_its_own_connection(opened, rig):
    wire = opened(Wire(rig.endpoint))
    hang_ups = opened(wire.socket.get_monitor_socket(zmq.EVENT_DISCONNECTED))
    wire.socket.send(bytes(2 * protocol.MAX_MESSAGE_BYTES + 1))
    assert hang_ups.poll(PATIENCE * 1000)
    wire.socket.disable_monitor()
    assert rig.client.status()["tick"] == 1


def test_duplicated_and_reordered_commands_act_at_most_once(opened, rig):
    wire, random = opened(Wire(rig.endpoint)), Random(2)
    for _ in range(30):
        wire.ask("take_over")
        kicks = [wire.request("kick", strength=strength) for strength in ("dribble", "pass", "shot")] * 3
        random.shuffle(kicks)
        rig.bridge.motions.clear()
        for kick in kicks:
            wire.exchange(kick)
            rig.tick()
        order = [list(Kick).index(kick) for kick in rig.bridge.kicks]
        assert order == sorted(set(order))
    assert "result" in wire.ask("kick", strength="pass")


def test_a_write_replayed_after_its_client_was_forgotten_is_not_stored_again(opened, tmp_path):
    rig = opened(Rig(tmp_path, CHOOSER))
    rig.client.go()
    rig.tick()
    wire = opened(Wire(rig.endpoint))
    correct = wire.request("correct", point="action", choice="dribble", tick=2)
    wire.exchange(correct)
    for other in range(max(admission.CLIENTS_KEPT, admission.OUTCOMES_KEPT)):
        wire.name = f"other {other}"
        wire.ask("attend", wait=0)
    assert wire.exchange(correct)["error"]["code"] == "late"
    assert len(rig.client.corrections().corrections) == 1


def test_a_recorded_session_is_unreadable_and_cannot_be_played_back(opened, tmp_path, laptop_keys):
    coach, robot = Keys.make(laptop_keys), Keys.make(tmp_path / "keys")
    robot.trust(Role.COACH, Peer("coach", coach.own.public))
    (tmp_path / "robot.toml").write_text('keys = "keys"')
    _, endpoint = opened(
        launch(tmp_path, "--config", tmp_path / "robot.toml", "--robot", BENCH, "--behaviour", WALKER)
    )
    relay = opened(Relay(endpoint))
    coach.trust(Role.ROBOT, Peer("robot", robot.own.public, relay.endpoint))
    client = opened(Client("robot", PATIENCE))
    client.stop()
    recording = bytes(relay.sent)
    assert b"CURVE" in recording and b"command" not in recording
    client.go()
    with socket.create_connection(("127.0.0.1", int(endpoint.rpartition(":")[2])), PATIENCE) as replayer:
        replayer.sendall(recording)
        with suppress(ConnectionResetError):
            while replayer.recv(4096):
                pass
    assert client.watch()["driver"] == "behaviour"  # a stop would have been obeyed however late
