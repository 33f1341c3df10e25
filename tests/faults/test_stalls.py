"""Processes and threads that stall while their peers give up, and peers that vanish."""

import signal
import socket
import struct
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import msgpack
import pytest
import zmq

from tests.support.rigs import ANY_PORT, BENCH, PATIENCE, ROOT, WALKER, RobotProcess, wait_until
from touchline.runtime.link.keys import Role
from touchline.runtime.link.listener import Listener
from touchline.runtime.link.sockets import SocketFactory
from touchline.runtime.team.socket_radio import SocketRadio
from touchline.tools.client import Client

pytestmark = pytest.mark.faults


def in_own_process(scene, *arguments, prefix=()):
    """ZeroMQ's failed assertions end the whole process."""
    code = f"import sys, {__name__} as scenes; scenes.{scene.__name__}(*sys.argv[1:])"
    done = subprocess.run(
        [*prefix, sys.executable, "-c", code, *arguments], cwd=ROOT, capture_output=True, timeout=2 * PATIENCE
    )
    assert done.returncode == 0, done.stderr.decode()


def test_a_paused_robot_carries_on_when_its_client_has_given_up(opened, tmp_path):
    robot = opened(RobotProcess(tmp_path, "--robot", BENCH, "--behaviour", WALKER))
    with zmq.Context.instance().socket(zmq.DEALER) as impatient:
        impatient.linger, impatient.heartbeat_ivl, impatient.heartbeat_timeout = 0, 100, 5000
        impatient.connect(robot.endpoint)
        request = msgpack.packb({"version": 1, "client": "impatient", "id": 1, "command": "status"})
        impatient.send(request)
        assert impatient.poll(PATIENCE * 1000)
        robot.process.send_signal(signal.SIGSTOP)
        for _ in range(30):
            impatient.send(request)
            time.sleep(0.02)
    time.sleep(0.1)
    robot.process.send_signal(signal.SIGCONT)
    assert {robot.client.watch()["reason"] for _ in range(10)} == {"waiting for go"}


def flood_and_reset(peer, kind, count):
    """Speak ZMTP 3.0 (RFC 23) by hand, because ZeroMQ itself cannot be made to reset a connection."""
    ready = b"\x05READY\x0bSocket-Type" + struct.pack(">I", len(kind)) + kind
    greeting = (b"\xff" + bytes(8) + b"\x7f\x03\x00NULL").ljust(64, b"\0")
    with peer:
        peer.sendall(greeting + bytes([4, len(ready)]) + ready)
        answer = b""
        while b"READY" not in answer:
            answer += peer.recv(1000)
        peer.sendall(b"\x00\x01x" * count)
        time.sleep(0.2)
        peer.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))


def unread_sockets(folder):
    with closing(SocketFactory(Path(folder))) as factory, socket.create_server(("127.0.0.1", 0)) as server:
        far = f"tcp://127.0.0.1:{server.getsockname()[1]}"
        listener = Listener(factory, ANY_PORT)
        port = int(listener.endpoint.rpartition(":")[2])
        flood_and_reset(socket.create_connection(("127.0.0.1", port)), b"DEALER", 200)
        with Client(far):
            flood_and_reset(server.accept()[0], b"ROUTER", 3000)
            radio = SocketRadio(factory, 1, {1: ANY_PORT, 2: far})
            radio.listen(b"", [2])
            flood_and_reset(server.accept()[0], b"PUB", 1000)
            time.sleep(1.2)
        assert radio.receive() == listener.socket.recv_multipart()[-1] == b"x"


def test_a_stalled_thread_survives_peers_that_fill_its_queues_and_leave(tmp_path):
    in_own_process(unread_sockets, tmp_path)


def vanishing_peers(folder):
    def cable(state):
        subprocess.run(["ip", "link", "set", "lo", state], check=True)

    cable("up")
    with closing(SocketFactory(Path(folder))) as factory:
        talker, hearer = factory.socket(zmq.PUB), factory.socket(zmq.SUB)
        hearer.subscribe(b"")
        factory.connect(hearer, factory.bind(talker, ANY_PORT, Role.ROBOT), None)
        wait_until(lambda: talker.send(b"x") or hearer.poll(0))
        monitors = [each.get_monitor_socket(zmq.EVENT_DISCONNECTED) for each in (talker, hearer)]
        cable("down")
        talker.send(b"never acknowledged")
        noticed = [bool(monitor.poll(PATIENCE * 1000)) for monitor in monitors]
        for monitor in monitors:
            monitor.close()
    assert noticed == [True, True]


def test_both_a_talking_and_a_silent_end_notice_a_dead_peer(tmp_path):
    in_own_process(vanishing_peers, tmp_path, prefix=("unshare", "--map-root-user", "--net"))
