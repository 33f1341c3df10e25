import stat
from contextlib import closing

import pytest
import zmq

from tests.support.rigs import ANY_PORT, wait_until
from touchline.runtime.errors import TouchlineError
from touchline.runtime.link.keys import Keys, Peer, Role
from touchline.runtime.link.sockets import SocketFactory


@pytest.fixture
def factories(opened, tmp_path):
    """Three robots that know one another."""
    keys = {name: Keys.make(tmp_path / name) for name in "abc"}
    for own in keys.values():
        for number, (name, other) in enumerate(keys.items(), 1):
            own.trust(Role.ROBOT, Peer(name, other.own.public, f"tcp://127.0.0.{number}:5750"))
    return [opened(closing(SocketFactory(each.folder, always=True))) for each in keys.values()]


def test_one_subscriber_hears_several_teammates(factories):
    listener = factories[0].socket(zmq.SUB)
    listener.subscribe(b"")
    speakers, heard = {}, set()
    for number in (2, 3):
        factory = factories[number - 1]
        speakers[number] = factory.socket(zmq.PUB)
        endpoint = factory.bind(speakers[number], f"tcp://127.0.0.{number}:*", Role.ROBOT)
        factories[0].connect(listener, endpoint, factories[0].partner(endpoint))

    def both_heard():
        for number, speaker in speakers.items():
            speaker.send(bytes([number]))
        while listener.poll(0):
            heard.update(listener.recv())
        return heard == {2, 3}

    wait_until(both_heard)


def test_a_teammate_is_no_coach(factories, caplog):
    server, client = factories[0].socket(zmq.PULL), factories[1].socket(zmq.PUSH)
    factories[1].connect(
        client, factories[0].bind(server, ANY_PORT, Role.COACH), factories[1].keys.robot("a")
    )
    client.send(b"go")
    wait_until(lambda: "its key is not among the coaches" in caplog.text)
    assert not server.poll(50)


def test_keys_are_private_and_never_replaced(tmp_path):
    keys = Keys.make(tmp_path / "keys")
    keys.trust(Role.COACH, Peer("ada", bytes(32)))
    assert Keys.make(keys.folder).own == keys.own
    paths = [keys.folder, *keys.folder.rglob("*")]
    assert [stat.S_IMODE(path.stat().st_mode) & 0o077 for path in paths] == [0] * 4
    (keys.folder / "secret.key").chmod(0o640)
    with pytest.raises(TouchlineError, match="chmod 600"):
        Keys(keys.folder)


def test_a_bad_key_file_locks_nobody_else_out(tmp_path, caplog):
    keys = Keys.make(tmp_path)
    ada = Peer("ada", bytes(range(32)))
    keys.trust(Role.COACH, ada)
    (tmp_path / "coaches/bob.key").write_text(ada.file_text.replace("version = 1", "version = 2"))
    (tmp_path / "coaches/cy.key").write_bytes(b"\xef\xbb\xbf" + ada.file_text.replace("\n", "\r\n").encode())
    assert keys.peers(Role.COACH) == [ada, ada._replace(name="cy")]
    assert "format version 2" in caplog.text
