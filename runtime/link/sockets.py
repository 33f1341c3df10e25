"""Makes all of a robot's sockets, so that none lets an unpaired computer through."""

import errno
import os
import socket as plain
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path

import zmq

from touchline.runtime.errors import TouchlineError
from touchline.runtime.link.authenticator import Authenticator
from touchline.runtime.link.endpoints import is_private
from touchline.runtime.link.keys import Keys, Peer, Role
from touchline.runtime.link.protocol import MAX_MESSAGE_BYTES

DEAD_AFTER = 5  # s for which a peer's computer may acknowledge nothing


def configure(socket: zmq.Socket[bytes]) -> None:
    """Options for both ends: never hang on closing, and have the kernel notice a dead peer soon.

    ZeroMQ's own heartbeats abort the process if a connection fails while its receive queue is full
    (`!_io_error` and `_input_stopped` in stream_engine_base.cpp, 4.3.4 and 4.3.5). Any stall fills one.
    """
    socket.linger = 0
    socket.handshake_ivl = DEAD_AFTER * 1000  # also how soon a refused peer tries again
    socket.tcp_keepalive = socket.tcp_keepalive_idle = socket.tcp_keepalive_intvl = 1
    socket.tcp_keepalive_cnt = DEAD_AFTER - 1
    if _has_user_timeout():
        socket.tcp_maxrt = DEAD_AFTER * 1000  # keepalive pauses while data waits to be acknowledged


@cache
def _has_user_timeout() -> bool:
    """Whether Linux has TCP_USER_TIMEOUT.

    A stock DARwIn-OP's, before 2.6.37, has not. Setting it would make ZeroMQ refuse every connection.
    """
    with suppress(OSError, AttributeError), plain.socket() as probe:
        probe.setsockopt(plain.IPPROTO_TCP, plain.TCP_USER_TIMEOUT, 1)
        return True
    return False


class SocketFactory:
    """Makes sockets, with CURVE wherever another computer can reach, and with `always` everywhere."""

    def __init__(self, key_folder: Path, always: bool = False) -> None:
        self._key_folder, self._always = key_folder, always
        self._context = zmq.Context()
        self._sockets: list[zmq.Socket[bytes]] = []
        self._authenticator: Authenticator | None = None
        self.revoked: dict[Role, set[str]] = {role: set() for role in Role}  # since the start, in hexadecimal

    @cached_property
    def keys(self) -> Keys:
        return Keys(self._key_folder)

    def socket(self, kind: int) -> zmq.Socket[bytes]:
        """A socket that is closed with the factory. Set its options, then pass it to `bind` or `connect`."""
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
        endpoint = socket.getsockopt_string(zmq.LAST_ENDPOINT)
        if locked and self._authenticator is not None:
            self._authenticator.listeners.append((admit, endpoint))
        return endpoint

    def partner(self, endpoint: str) -> Peer | None:
        """The paired robot on the endpoint's host, or None if the endpoint needs no keys. Reads the disk."""
        return self.keys.robot(endpoint) if not is_private(endpoint) or self._always else None

    def connect(self, socket: zmq.Socket[bytes], endpoint: str, partner: Peer | None) -> None:
        """Connects a socket. It may reach several robots, but not locked and unlocked ones at once."""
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
            self._authenticator = Authenticator(self._context, self.keys, self.revoked)

    def close(self) -> None:
        for socket in self._sockets:
            socket.close()
        self._context.term()
        if self._authenticator is not None:
            self._authenticator.thread.join()


def _bind(socket: zmq.Socket[bytes], endpoint: str) -> None:
    if endpoint.startswith("ipc://"):
        _require_vacant(Path(endpoint.removeprefix("ipc://")))
    mask = os.umask(0o077)  # a socket file is for its owner only
    try:
        socket.bind(endpoint)
    finally:
        os.umask(mask)


def _require_vacant(path: Path) -> None:
    """Refuses a path in use: ZeroMQ would delete what is there, be it a file or a robot's live socket."""
    with plain.socket(plain.AF_UNIX) as probe:
        if path.exists() and (not path.is_socket() or probe.connect_ex(str(path)) == 0):
            raise OSError(errno.EADDRINUSE, "the path is in use")
