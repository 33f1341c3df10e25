import re
import stat
import time

import msgpack
import pytest
import zmq

from tests.support.rigs import CHOOSER, ROOT, Rig, Wire
from touchline.runtime.errors import TouchlineError
from touchline.runtime.link import protocol
from touchline.tools.client import Client

PING = {"version": 1, "client": "wire", "id": 1, "command": "ping"}


@pytest.fixture
def rig(opened, tmp_path):
    return opened(Rig(tmp_path, CHOOSER))


@pytest.fixture
def wire(opened, rig):
    return opened(Wire(rig.endpoint))


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (b"", "not readable"),
        (b"\xc1", "not readable"),
        (b"\x91" * 100_000, "not readable"),
        (b"\xdd\xff\xff\xff\xff", "not readable"),
        (b"x" * 600_000, "the limit is"),
        ([[[]] * 30] * 30, "lists and maps"),
        ([1, 2], "must be a table"),
        ({**PING, "version": 2}, "version 1, not 2"),
        ({**PING, "id": "one"}, "request.id"),
        ({**PING, "extra": 1}, "'extra'"),
        ({**PING, "command": "dance"}, "unknown command 'dance'"),
        ({**PING, "command": "go"}, "needs the run"),
        ({**PING, "command": "kick"}, "lacks 'strength'"),
        ({**PING, "command": "drive", "arguments": {"forward": float("nan")}}, "drive.forward"),
        ({**PING, "command": "drive", "arguments": {"forward": True}}, "drive.forward"),
    ],
    ids=range(15),
)
def test_a_malformed_message_gets_an_error_and_the_loop_ticks_on(rig, wire, message, cause):
    assert cause in wire.exchange(message)["error"]["message"]
    rig.tick()
    assert rig.client.status()["tick"] == 2


def test_several_frames_are_refused(wire):
    wire.socket.send_multipart([msgpack.packb(PING)] * 2)
    assert "single frame" in wire.receive()["error"]["message"]


def test_a_req_socket_works_too(opened, rig):
    assert opened(Wire(rig.endpoint, kind=zmq.REQ)).ask("status")["result"]["tick"] == 1


def test_a_retry_never_kicks_twice(opened, rig, wire):
    wire.ask("take_over")
    kick = wire.request("kick", strength="pass")
    for connection in (wire, wire, opened(Wire(rig.endpoint))):
        assert "result" in connection.exchange(kick)
        rig.tick()
    assert len(rig.bridge.kicks) == 1


def test_a_retry_never_stores_twice(rig, wire):
    rig.client.go()
    rig.tick()
    correct = wire.request("correct", point="action", choice="dribble", tick=2)
    for _ in range(5):
        wire.socket.send(msgpack.packb(correct))
    assert wire.receive()["result"]["id"] == wire.exchange(correct)["result"]["id"] == 1
    assert len(rig.client.corrections().corrections) == 1


def test_after_a_restart_a_retry_learns_what_became_of_it(opened, tmp_path):
    with Rig(tmp_path, CHOOSER) as rig, Wire(rig.endpoint) as wire:
        rig.client.go()
        rig.tick()
        stored, lost = (wire.request("correct", point="action", choice="dribble", tick=2) for _ in range(2))
        wire.exchange(stored)
    rig = opened(Rig(tmp_path, CHOOSER))
    rig.client.go()
    rig.tick()  # a tick 2 again, but not the one that the coach saw
    wire = opened(Wire(rig.endpoint))
    assert wire.exchange(stored)["result"]["id"] == 1
    assert wire.exchange(lost)["error"]["code"] == "restarted"
    assert len(rig.client.corrections().corrections) == 1


def test_late_and_overtaken_commands_move_nothing(rig, wire):
    late = wire.request("go")
    time.sleep(protocol.MAX_STAMP_AGE + 0.02)
    assert wire.exchange(late)["error"]["code"] == "late"
    overtaken = wire.request("go")
    wire.ask("attend", wait=0)
    assert wire.exchange(overtaken)["error"]["code"] == "late"
    crossed = wire.request("go")
    rig.client.stop()
    assert wire.exchange(crossed)["error"]["code"] == "late"
    assert rig.client.status()["driver"] == "safety"


def test_watch_answers_after_the_next_tick(rig, wire):
    wire.socket.send(msgpack.packb({**PING, "command": "watch", "id": 9}))
    assert wire.exchange(PING)["id"] == 1
    rig.tick()
    assert wire.receive()["result"]["tick"] == 2


def test_the_protocol_page_lists_every_command_and_status_field(rig):
    page = (ROOT / "docs/protocol.md").read_text()
    commands = rig.runtime.link.handlers
    assert len(commands) > 10
    assert {*commands, *rig.client.status()} <= set(re.findall(r"`(\w+)`", page))


@pytest.mark.parametrize("endpoint", ["tcp://0.0.0.0:*", "tcp://*:*", "ipc://@touchline"])
def test_it_never_listens_openly(tmp_path, endpoint):
    with pytest.raises(TouchlineError, match="cannot listen"):
        Rig(tmp_path, listen=endpoint)


def test_a_socket_file_is_private_and_replaces_nothing(opened, tmp_path_factory):
    folder = tmp_path_factory.mktemp("ipc")
    opened(Rig(folder / "a", listen=f"ipc://{folder}/robot"))
    assert stat.S_IMODE((folder / "robot").stat().st_mode) & 0o077 == 0
    (folder / "notes").write_text("keep")
    for name in ("robot", "notes"):
        with pytest.raises(TouchlineError, match="in use"):
            Rig(folder / "b", listen=f"ipc://{folder}/{name}")
    assert (folder / "notes").read_text() == "keep"


def test_the_client_gives_up_on_an_absent_robot(tmp_path):
    with Client(f"ipc://{tmp_path}/x", timeout=0.1) as client, pytest.raises(TouchlineError) as error:
        client.status()
    assert error.value.code == "timeout"
