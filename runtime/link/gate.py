"""All of a robot's sockets come from its gate, which lets no unpaired computer through."""

import errno
import logging
import os
import threading
from functools import cached_property
from pathlib import Path
from socket import AF_UNIX
from socket import socket as plain_socket

import zmq

from touchline.runtime.errors import TouchlineError, describe
from touchline.runtime.link.endpoints import is_private
from touchline.runtime.link.keys import Keys, Peer, Role
from touchline.runtime.link.protocol import MAX_MESSAGE_BYTES

log = logging.getLogger(__name__)

HEARTBEAT_MS = 1000
HEARTBEAT_TIMEOUT_MS = 5000


def configure(socket: zmq.Socket[bytes]) -> None:
    """Options for both ends: never hang on closing, and notice a dead peer long before TCP would."""
    socket.linger = 0
    socket.heartbeat_ivl = HEARTBEAT_MS
    socket.heartbeat_timeout = HEARTBEAT_TIMEOUT_MS


class Gate:
    """Uses CURVE on every endpoint that another computer can reach, and with `always` on the rest too."""

    def __init__(self, key_folder: Path, always: bool = False) -> None:
        self._key_folder, self._always = key_folder, always
        self._context = zmq.Context()
        self._sockets: list[zmq.Socket[bytes]] = []
        self._authenticator: threading.Thread | None = None

    @cached_property
    def keys(self) -> Keys:
        return Keys(self._key_folder)

    def socket(self, kind: int) -> zmq.Socket[bytes]:
        """A socket that is closed with the gate. Set its options, then pass it to `bind` or `connect`."""
        socket: zmq.Socket[bytes] = self._context.socket(kind)
        self._sockets.append(socket)
        configure(socket)
        # Up to here a sender can be told of the limit; beyond it ZeroMQ hangs up without reading.
        socket.maxmsgsize = 2 * MAX_MESSAGE_BYTES
        return socket

    def bind(self, socket: zmq.Socket[bytes], endpoint: str, admit: Role) -> str:
        """Listen for peers of one role. Returns the endpoint, with a port of * filled in."""
        locked = not is_private(endpoint) or self._always
        try:
            if locked:
                self._lock(socket, admit)
            _bind(socket, endpoint.replace("tcp://localhost:", "tcp://127.0.0.1:"))
        except (zmq.ZMQError, OSError) as error:
            raise TouchlineError(f"cannot listen on {endpoint}: {error.strerror}") from error
        except TouchlineError as error:
            raise TouchlineError(f"cannot listen on {endpoint}: {error}") from error
        return socket.getsockopt_string(zmq.LAST_ENDPOINT)

    def partner(self, endpoint: str) -> Peer | None:
        """The paired robot on the endpoint's host, or None if the endpoint needs no keys. Reads the disk."""
        return self.keys.robot(endpoint) if not is_private(endpoint) or self._always else None

    def connect(self, socket: zmq.Socket[bytes], endpoint: str, partner: Peer | None) -> None:
        """One socket may connect to several robots, but not to locked and unlocked endpoints at once."""
        if partner is not None:
            self.keys.secure_client(socket, partner)
        try:
            socket.connect(endpoint)
        except zmq.ZMQError as error:
            raise TouchlineError(f"cannot connect to {endpoint}: {error.strerror}") from error

    def _lock(self, socket: zmq.Socket[bytes], admit: Role) -> None:
        socket.curve_publickey, socket.curve_secretkey = self.keys.own
        socket.curve_server = True
        socket.zap_domain = admit.encode()
        if self._authenticator is None:
            # Bound before any socket listens, and closed after them: without it CURVE admits everybody.
            questions = self._context.socket(zmq.REP)
            questions.linger = 0
            questions.bind("inproc://zeromq.zap.01")
            self._authenticator = threading.Thread(
                target=_authenticate, args=(questions, self.keys), name="authenticator", daemon=True
            )
            self._authenticator.start()

    def close(self) -> None:
        for socket in self._sockets:
            socket.close()
        self._context.term()
        if self._authenticator is not None:
            self._authenticator.join()


def _authenticate(questions: zmq.Socket[bytes], keys: Keys) -> None:
    """Answers ZeroMQ's question about each new connection (ZAP, RFC 27).

    pyzmq's own authenticator would bring asyncio, which costs a robot megabytes and seconds.
    """
    last_refused = None
    try:
        while True:
            version, number, domain, address, _, mechanism, *credentials = questions.recv_multipart()
            try:
                paired = [[peer.key] for peer in keys.peers(Role(domain.decode()))]
            except Exception as error:
                log.error("cannot read the paired keys: %s", describe(error))
                paired = []
            allowed = mechanism == b"CURVE" and credentials in paired
            if not allowed and credentials != last_refused:
                last_refused = credentials
                log.warning("refused %s: its key is not among the %s", address.decode(), domain.decode())
            verdict = (b"200", b"OK") if allowed else (b"400", b"not paired")
            questions.send_multipart([version, number, *verdict, b"", b""])
    except zmq.ContextTerminated:
        questions.close()


def _bind(socket: zmq.Socket[bytes], endpoint: str) -> None:
    if endpoint.startswith("ipc://"):
        _require_vacant(Path(endpoint.removeprefix("ipc://")))
    mask = os.umask(0o077)  # a socket file is for its owner only
    try:
        socket.bind(endpoint)
    finally:
        os.umask(mask)


def _require_vacant(path: Path) -> None:
    """ZeroMQ deletes whatever is at the path, be it a file or another robot's live socket."""
    with plain_socket(AF_UNIX) as probe:
        if path.exists() and (not path.is_socket() or probe.connect_ex(str(path)) == 0):
            raise OSError(errno.EADDRINUSE, "the path is in use")
