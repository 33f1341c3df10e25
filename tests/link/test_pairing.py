import tomllib
from contextlib import closing

import msgpack
import pytest
import zmq

from tests.support.rigs import BENCH, WALKER, launch, touchline, touchline_json, wait_until
from touchline.runtime.errors import TouchlineError
from touchline.runtime.link.keys import Keys, Peer, Role, read_team_key
from touchline.tools.client import Client


@pytest.fixture
def robot(opened, tmp_path, laptop_keys):
    """A running robot that asks for keys on loopback, paired under the name "nine"."""
    folder = tmp_path / "it's $(data)"
    Keys.make(folder / "keys")
    config = tmp_path / "robot.toml"
    config.write_text(f'robot = "{BENCH}"\nbehaviour = "{WALKER}"\nkeys = "{folder.name}/keys"')
    _, endpoint = opened(launch(folder, "--config", config))
    touchline_json("pair", f"Nine={folder}", "--port", endpoint.rpartition(":")[2])
    return folder, endpoint


def refused(*arguments, **options):
    with Client(*arguments, timeout=0.5, **options) as client, pytest.raises(TouchlineError) as error:
        client.go()
    return str(error.value)


def driver():
    return touchline_json("status", "--connect", "nine", "--timeout", 30)["driver"]


def test_pairing_lets_a_coach_in_without_a_restart_and_revoking_shuts_it_out(robot):
    folder, endpoint = robot
    assert touchline_json("go", "--connect", "nine", "--timeout", 30)["reason"] != "waiting for go"
    secret = (folder / "keys/secret.key").read_text()
    again = touchline_json("pair", f"nine={folder}", "--port", endpoint.rpartition(":")[2])
    assert (folder / "keys/secret.key").read_text() == secret
    assert "no coach ada" in touchline("pair", "--revoke", "ada", f"nine={folder}").stderr
    [coach] = again["robots"]["nine"]["coaches"]
    assert touchline_json("pair", "--revoke", coach, f"nine={folder}")["robots"]["nine"]["coaches"] == []
    assert "still paired" in refused("nine")


def test_a_wrong_or_missing_key_moves_nothing_and_sees_nothing(robot, tmp_path, laptop_keys):
    folder, endpoint = robot
    assert "no answer" in refused(endpoint)  # no key at all
    stranger = Keys.make(tmp_path / "stranger")
    stranger.trust(Role.ROBOT, Keys(laptop_keys).robot("nine"))
    assert "no answer" in refused("nine", keys=stranger.folder)
    Keys(laptop_keys).trust(Role.ROBOT, Peer("impostor", stranger.own.public, endpoint))
    assert "no answer" in refused("impostor")
    Keys(folder / "keys").trust(Role.ROBOT, Peer("teammate", stranger.own.public))
    assert "no answer" in refused("nine", keys=stranger.folder)
    assert driver() == "safety"


def test_a_client_can_be_written_from_the_key_files(robot, laptop_keys):
    own, theirs = (
        tomllib.loads((laptop_keys / name).read_text()) for name in ("secret.key", "robots/nine.key")
    )
    with closing(zmq.Context.instance().socket(zmq.DEALER)) as socket:
        socket.linger = 0
        socket.curve_publickey, socket.curve_secretkey = map(bytes.fromhex, (own["public"], own["secret"]))
        socket.curve_serverkey = bytes.fromhex(theirs["public"])
        socket.connect(theirs["endpoint"])
        socket.send(msgpack.packb({"version": 1, "client": "a", "id": 1, "command": "ping"}))
        wait_until(lambda: socket.poll(0))
        assert msgpack.unpackb(socket.recv())["result"] == {}


def test_robots_paired_together_know_one_another_and_one_failure_spoils_nothing(tmp_path, laptop_keys):
    (tmp_path / "c").write_text("not a folder")
    done = touchline("pair", "./a", "./c", "./b", cwd=tmp_path)
    assert (done.returncode, done.stdout.count("paired;"), "c: FAILED" in done.stderr) == (1, 2, True)
    a, b = (Keys(tmp_path / name / "keys") for name in "ab")
    assert (a.robot("b").key, b.robot("a").key) == (b.own.public, a.own.public)
    assert [path for path in a.folder.rglob("*") if path.stat().st_mode & 0o077] == []
    assert all(a.own.secret.hex() not in path.read_text() for path in laptop_keys.rglob("*.key"))


def test_robots_that_never_knew_a_revoked_key_get_the_new_team_key_too(tmp_path, laptop_keys):
    touchline_json("pair", "./a", "./lost", cwd=tmp_path)
    touchline_json("pair", "./b", cwd=tmp_path)
    known_to_the_lost = read_team_key(tmp_path / "lost/keys")
    touchline_json("pair", "--revoke", "lost", "./a", "./b", cwd=tmp_path)
    a, b = (read_team_key(tmp_path / name / "keys") for name in "ab")
    assert a == b != known_to_the_lost


@pytest.mark.parametrize(
    ("robots", "cause"),
    [
        (["../up=./a"], "a name must be"),
        (["nao@host; reboot"], "is no robot"),
        (["a=-oProxyCommand=x"], "is no robot"),
        (["./a", "./b/a"], "two robots are called a"),
    ],
)
def test_a_mistyped_robot_changes_nothing(tmp_path, laptop_keys, robots, cause):
    assert cause in touchline("pair", *robots, cwd=tmp_path).stderr
    assert list(tmp_path.iterdir()) == []


def test_an_unpaired_address_is_never_contacted(laptop_keys):
    Keys.make(laptop_keys)
    with pytest.raises(TouchlineError, match="not paired with"):
        Client("ipc://@touchline-test")
