"""The robot's socket, and the rule for where it may listen."""

import errno
import ipaddress
import os
from pathlib import Path
from socket import AF_UNIX
from socket import socket as plain_socket

import zmq

from touchline.runtime.errors import TouchlineError
from touchline.runtime.link.protocol import MAX_MESSAGE_BYTES

HEARTBEAT_MS = 1000
HEARTBEAT_TIMEOUT_MS = 5000


def configure(socket: zmq.Socket[bytes]) -> None:
    """Options for both ends: never hang on closing, and notice a dead peer long before TCP would."""
    socket.linger = 0
    socket.heartbeat_ivl = HEARTBEAT_MS
    socket.heartbeat_timeout = HEARTBEAT_TIMEOUT_MS


def is_private(endpoint: str) -> bool:
    """Whether only this computer can reach the endpoint."""
    transport, _, address = endpoint.partition("://")
    if transport == "ipc" and address:
        return not address.startswith("@")  # an abstract socket has no permissions
    host, _, port = address.rpartition(":")
    if transport != "tcp" or not host or not (port == "*" or (port.isdecimal() and int(port) < 2**16)):
        raise TouchlineError(f"{endpoint!r} is no endpoint: write tcp://ADDRESS:PORT or ipc://PATH")
    try:
        return host == "localhost" or ipaddress.IPv4Address(host).is_loopback
    except ValueError:
        return False


class Listener:
    def __init__(self, endpoint: str) -> None:
        if not is_private(endpoint):
            raise TouchlineError(f"cannot listen on {endpoint}: use a loopback address or an ipc:// path")
        self._context = zmq.Context()
        self.socket = self._context.socket(zmq.ROUTER)
        configure(self.socket)
        # Up to here a sender is told of the limit; beyond it ZeroMQ hangs up without reading.
        self.socket.maxmsgsize = 2 * MAX_MESSAGE_BYTES
        self.socket.rcvhwm = 8
        self.socket.sndhwm = 64  # replies to a client that has stopped reading are dropped
        try:
            self._bind(endpoint.replace("tcp://localhost:", "tcp://127.0.0.1:"))
        except (zmq.ZMQError, OSError) as error:
            self.close()
            raise TouchlineError(f"cannot listen on {endpoint}: {error.strerror}") from error
        self.endpoint = self.socket.getsockopt_string(zmq.LAST_ENDPOINT)

    def _bind(self, endpoint: str) -> None:
        if endpoint.startswith("ipc://"):
            _require_vacant(Path(endpoint.removeprefix("ipc://")))
        mask = os.umask(0o077)  # a socket file is for its owner only
        try:
            self.socket.bind(endpoint)
        finally:
            os.umask(mask)

    def close(self) -> None:
        self.socket.close()
        self._context.term()


def _require_vacant(path: Path) -> None:
    """ZeroMQ deletes whatever is at the path, be it a file or another robot's live socket."""
    with plain_socket(AF_UNIX) as probe:
        if path.exists() and (not path.is_socket() or probe.connect_ex(str(path)) == 0):
            raise OSError(errno.EADDRINUSE, "the path is in use")
