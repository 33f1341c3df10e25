"""A key whose file is removed loses the connections that it has open."""

import socket
import time
from contextlib import closing

import pytest

from tests.support.rigs import PATIENCE, Rig, touchline_json, wait_until
from touchline.runtime.errors import TouchlineError
from touchline.runtime.link.keys import Keys, Peer, Role
from touchline.runtime.link.sockets import SocketFactory
from touchline.runtime.team.socket_radio import SocketRadio
from touchline.tools.client import Client


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr("touchline.runtime.link.sockets.DEAD_AFTER", 2)


@pytest.fixture
def robot(opened, tmp_path):
    """A robot that asks for keys, and a function that pairs a coach with it and connects."""
    keys = Keys.make(tmp_path / "keys")
    rig = opened(Rig(tmp_path, keys=keys.folder))

    def pair(name):
        own = Keys.make(tmp_path / name)
        keys.trust(Role.COACH, Peer(name, own.own.public))
        own.trust(Role.ROBOT, Peer("nine", keys.own.public, rig.endpoint))
        return opened(Client("nine", PATIENCE, own.folder))

    return rig, pair


def unanswered(client, request):
    client.timeout = 0.5
    try:
        request()
    except TouchlineError as error:
        return error.code == "timeout"


def test_a_revoked_coach_neither_drives_nor_watches_and_others_carry_on(robot, tmp_path):
    rig, pair = robot
    ada, bob, cy = map(pair, ["ada", "bob", "cy"])
    rig.ticking = True
    bob.watch(), cy.watch(), ada.take_over()
    wait_until(lambda: ada.drive(0.1) or rig.bridge.moving)
    (tmp_path / "keys/coaches/ada.key").unlink()
    Keys(tmp_path / "keys").trust(Role.COACH, Peer("bob", bytes(32)))  # his laptop has a new key
    wait_until(lambda: unanswered(ada, lambda: ada.drive(0.1)))
    wait_until(lambda: unanswered(bob, bob.watch))
    assert cy.watch()["walk"] == [0, 0, 0]
    pair("ada")
    ada.timeout = PATIENCE
    assert ada.watch()["walk"] == [0, 0, 0]


def test_what_a_revoked_coach_had_queued_is_not_carried_out(robot, tmp_path, caplog):
    rig, pair = robot
    ada, cy = pair("ada"), pair("cy")
    cy.go(), ada.status()

    def stall():
        assert unanswered(ada, ada.stop)
        (tmp_path / "keys/coaches/ada.key").unlink()
        wait_until(lambda: "refused 127.0.0.1" in caplog.text)

    rig.between_ticks(stall)
    assert [cy.status()["driver"] for _ in range(5)] == ["behaviour"] * 5


def test_a_revoked_teammate_neither_hears_nor_is_heard(opened, tmp_path, laptop_keys):
    touchline_json("pair", "./one", "./two", cwd=tmp_path)
    folders, endpoints = {1: tmp_path / "one/keys", 2: tmp_path / "two/keys"}, {}
    for player in folders:
        with socket.create_server((f"127.0.0.{player}", 0)) as free:
            endpoints[player] = "tcp://{}:{}".format(*free.getsockname())
    two = Peer("two", Keys(folders[2]).own.public, endpoints[2])
    Keys(folders[1]).trust(Role.ROBOT, two)
    Keys(folders[2]).trust(Role.ROBOT, Peer("one", Keys(folders[1]).own.public, endpoints[1]))
    radios = [
        SocketRadio(opened(closing(SocketFactory(folders[n], always=True))), n, endpoints) for n in folders
    ]
    for radio in radios:
        radio.listen(b"", [1, 2])

    def heard():
        for radio in radios:
            radio.send(b"hello")
        time.sleep(0.2)
        return [bool(list(iter(radio.receive, None))) for radio in radios]

    wait_until(lambda: heard() == [True, True])
    touchline_json("pair", "--revoke", "two", "./one", cwd=tmp_path)
    wait_until(lambda: heard() == heard() == [False, False])
    Keys(folders[1]).trust(Role.ROBOT, two)
    wait_until(lambda: heard() == [True, True])
