"""A folder of CURVE keys: one computer's own, and the public keys of the coaches and robots that it trusts.

Each key is a file, so pairing adds a file and never rewrites a list. See docs/deployment.md.
"""

import logging
import os
import re
import tomllib
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

import zmq
from zmq.utils import z85

from touchline.runtime.data import schema
from touchline.runtime.data.files import read_text, write_private
from touchline.runtime.errors import TouchlineError
from touchline.runtime.link.endpoints import host_of

log = logging.getLogger(__name__)

SECRET_FILE, TEAM_FILE = "secret.key", "team.key"
FORMAT, VERSION = "touchline-key", 1
MAX_FILE_BYTES = 4096

_KEY = re.compile(r"[0-9a-f]{64}")
_NAME = re.compile(r"[a-z0-9][a-z0-9_.@-]{0,99}")


class Role(StrEnum):
    """What a key allows, and its subfolder. A robot's key lets it talk to its team, but not command it."""

    COACH = "coaches"
    ROBOT = "robots"


class Peer(NamedTuple):
    name: str
    key: bytes  # public, 32 bytes
    endpoint: str | None = None  # where a robot takes commands

    @property
    def file_text(self) -> str:
        return _file_text(public=self.key.hex(), endpoint=self.endpoint)


class KeyPair(NamedTuple):
    public: bytes
    secret: bytes

    @classmethod
    def new(cls) -> "KeyPair":
        return cls(*map(z85.decode, zmq.curve_keypair()))

    @property
    def file_text(self) -> str:
        return _file_text(public=self.public.hex(), secret=self.secret.hex())


class TeamKey(NamedTuple):
    """Signs a team's messages in a match."""

    generation: int  # the highest is in force, so that no laptop hands out a revoked one again
    secret: bytes

    @classmethod
    def after(cls, earlier: "TeamKey | None") -> "TeamKey":
        return cls(earlier.generation + 1 if earlier else 1, os.urandom(32))

    @property
    def file_text(self) -> str:
        return f"{_file_text(secret=self.secret.hex())}generation = {self.generation}\n"


def _file_text(**fields: str | None) -> str:
    lines = [f'{name} = "{value}"\n' for name, value in fields.items() if value is not None]
    return f'format = "{FORMAT}"\nversion = {VERSION}\n{"".join(lines)}'


def _check_key(value: Any, where: str) -> bytes:
    if not isinstance(value, str) or not _KEY.fullmatch(value):
        raise TouchlineError(f"{where} must be 64 hexadecimal digits", "invalid")  # never echo a secret
    return bytes.fromhex(value)


def _check_endpoint(value: Any, where: str) -> str:
    endpoint = schema.text()(value, where)
    if host_of(endpoint) is None or re.search(r"""["\\\s]""", endpoint):
        raise schema.invalid(where, "tcp://ADDRESS:PORT", value)
    return endpoint


_check_file = schema.record(
    {"format": schema.anything, "version": schema.anything, "public": _check_key},
    {"secret": _check_key, "endpoint": _check_endpoint},
)
_check_team_file = schema.record(
    {
        "format": schema.anything,
        "version": schema.anything,
        "secret": _check_key,
        "generation": schema.integer(1),
    },
    {},
)


def _parse(text: str, where: str, check: schema.Check[dict[str, Any]] = _check_file) -> dict[str, Any]:
    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise TouchlineError(f"{where} is not a key file: {error}", "invalid") from None
    schema.check_format(document, FORMAT, VERSION, where)
    return check(document, where)


def _require_private(path: Path) -> None:
    if path.stat().st_mode & 0o077:
        raise TouchlineError(f"other users can read or change {path}: run chmod 600 on it")


def parse_team_key(text: str, where: str) -> TeamKey:
    fields = _parse(text, where, _check_team_file)
    return TeamKey(fields["generation"], fields["secret"])


def read_team_key(folder: Path) -> TeamKey | None:
    if not (path := folder / TEAM_FILE).exists():
        return None
    _require_private(path)
    return parse_team_key(read_text(path, MAX_FILE_BYTES), str(path))


def parse_peer(name: str, text: str, where: str) -> Peer:
    fields = _parse(text, where)
    return Peer(name, fields["public"], fields.get("endpoint"))


def peer_file(role: Role, name: str) -> str:
    """Where a peer's key lies inside a folder of keys."""
    if not _NAME.fullmatch(name):
        raise schema.invalid("a name", "small letters, digits, '.', '_', '-' or '@'", name)
    return f"{role}/{name}.key"


class Keys:
    def __init__(self, folder: Path) -> None:
        self.folder, path = folder, folder / SECRET_FILE
        if not path.exists():
            raise TouchlineError(f"{folder} holds no keys; `touchline pair` makes them")
        fields = _parse(read_text(path, MAX_FILE_BYTES), str(path))
        if "secret" not in fields:
            raise TouchlineError(f"{path} holds no secret key", "invalid")
        _require_private(path)
        self.own = KeyPair(fields["public"], fields["secret"])

    @classmethod
    def make(cls, folder: Path) -> "Keys":
        """The keys in this folder, which are made if there are none. A secret is never replaced."""
        if not os.path.lexists(folder / SECRET_FILE):
            write_private(folder / SECRET_FILE, KeyPair.new().file_text)
        return cls(folder)

    def trust(self, role: Role, peer: Peer) -> None:
        path = self.folder / peer_file(role, peer.name)
        _parse(peer.file_text, peer.name)
        write_private(path, peer.file_text)

    def peers(self, role: Role) -> list[Peer]:
        """The trusted keys, read afresh so that pairing needs no restart. A bad file locks out no other."""
        peers = []
        for path in sorted((self.folder / role).glob("*.key")):
            try:
                peers.append(parse_peer(path.stem, read_text(path, MAX_FILE_BYTES), str(path)))
            except TouchlineError as error:
                log.warning("ignoring a key: %s", error)
        return peers

    def robot(self, name_or_endpoint: str) -> Peer:
        """The paired robot of this name, or at this endpoint, or else the only one on this host."""
        robots = self.peers(Role.ROBOT)
        found = [each for each in robots if name_or_endpoint.lower() in (each.name, each.endpoint)]
        if not found:
            host = host_of(name_or_endpoint) if ":" in name_or_endpoint else name_or_endpoint.lower()
            found = [each for each in robots if each.endpoint and host_of(each.endpoint) == host]
        if len({each.key for each in found}) > 1:
            names = " or ".join(each.name for each in found)
            raise TouchlineError(f"{name_or_endpoint} could be {names}: use the robot's name")
        if not found:
            known = ", ".join(each.name for each in robots) or "none"
            raise TouchlineError(
                f"not paired with {name_or_endpoint} (paired: {known}); see `touchline pair`"
            )
        return found[0]

    def secure_client(self, socket: zmq.Socket[bytes], robot: Peer) -> None:
        """The socket's next `connect` is encrypted, and succeeds only with this robot."""
        socket.curve_publickey, socket.curve_secretkey = self.own
        socket.curve_serverkey = robot.key
