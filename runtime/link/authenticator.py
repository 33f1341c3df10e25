"""The thread that admits paired keys, and hangs up on those whose files are removed."""

import logging
import os
import socket
import threading
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import zmq
from zmq.backend import zmq_poll

from touchline.ext.file_dates import dates_of
from touchline.runtime.errors import describe
from touchline.runtime.link.keys import Keys, Role

log = logging.getLogger(__name__)

CHECK_PERIOD_MS = 100  # between two looks at the key files' dates


class Authenticator:
    """Answers ZeroMQ's question about each new connection (ZAP, RFC 27). It ends with the context.

    pyzmq's own authenticator would bring asyncio, which costs a robot megabytes and seconds.
    Keys are in hexadecimal here, as in the User-Id that each of their messages then carries.
    """

    def __init__(self, context: zmq.Context[zmq.Socket[bytes]], keys: Keys, revoked: dict[Role, set[str]]):
        """Keeps `revoked` up to date. Its sets are replaced, never changed, so any thread may read them."""
        self.listeners: list[tuple[Role, str]] = []  # with their endpoints
        self._keys, self._revoked = keys, revoked
        self._paired: dict[Role, set[str]] = defaultdict(set)
        self._hosts: dict[tuple[Role, str], set[str]] = defaultdict(set)  # that each key has come from
        self._paths: tuple[bytes, ...] = ()  # of the folders and files
        self._dates = b""  # theirs, when they were last read
        self._last_refused: str | None = None
        self._read_keys()
        # Bound before any socket listens, and closed after them: without it CURVE admits everybody.
        self._questions = context.socket(zmq.REP)
        self._questions.linger = 0
        self._questions.bind("inproc://zeromq.zap.01")
        self.thread = threading.Thread(target=self._work, name="authenticator", daemon=True)
        self.thread.start()

    def _work(self) -> None:
        with self._questions, suppress(zmq.ContextTerminated):
            polled = [(self._questions, int(zmq.POLLIN))]
            while True:
                asked = zmq_poll(polled, CHECK_PERIOD_MS)
                if asked or dates_of(self._paths) != self._dates:
                    self._read_keys()
                if asked:
                    self._answer()

    def _answer(self) -> None:
        version, number, domain, address, _, mechanism, *credentials = self._questions.recv_multipart()
        role, host, key = Role(domain.decode()), address.decode(), b"".join(credentials).hex()
        allowed = mechanism == b"CURVE" and key in self._paired[role]
        if allowed:
            self._hosts[role, key].add(host)
        elif key != self._last_refused:
            self._last_refused = key
            log.warning("refused %s: its key is not among the %s", host, role)
        # A "temporary" refusal: after a final one the peer would not try again, even once it is paired.
        verdict = (b"200", b"OK", key.encode()) if allowed else (b"300", b"not paired", b"")
        self._questions.send_multipart([version, number, *verdict, b""])

    def _read_keys(self) -> None:
        self._paths, self._dates = (), b""
        for role in Role:
            folder = self._keys.folder / role
            try:
                # The dates come first, so that a change during the reading is seen next time.
                self._note_dates([folder])
                self._note_dates(folder.glob("*.key"))
                paired = {peer.key.hex() for peer in self._keys.peers(role)}
            except Exception as error:
                log.error("cannot read the paired keys: %s", describe(error))
                paired = set()
            removed, self._paired[role] = self._paired[role] - paired, paired
            self._revoked[role] = (self._revoked[role] | removed) - paired
            for key in removed:
                log.warning("key %s is no longer among the %s", key[:8], role)
                if hosts := self._hosts.pop((role, key), None):
                    _hang_up([endpoint for admitted, endpoint in self.listeners if admitted is role], hosts)

    def _note_dates(self, paths: Iterable[Path]) -> None:
        encoded = tuple(map(bytes, paths))
        self._paths += encoded
        self._dates += dates_of(encoded)


def _hang_up(endpoints: list[str], hosts: set[str]) -> None:
    """End the connections from these hosts. Those of other keys come back by themselves in about 0.2 s.

    ZeroMQ has no call that ends one connection, and tells only a key's host, so they are found by address.
    """
    for descriptor in Path("/proc/self/fd").glob("*"):
        with suppress(OSError):  # it has been closed meanwhile, or has no peer
            if not descriptor.is_socket():  # closing the copy of a file would drop SQLite's locks
                continue
            with socket.socket(fileno=os.dup(int(descriptor.name))) as connection:
                own, peer = connection.getsockname(), connection.getpeername()
                if connection.family == socket.AF_INET:
                    names = [f"tcp://{host}:{own[1]}" for host in (own[0], "0.0.0.0") if peer[0] in hosts]
                elif connection.family == socket.AF_UNIX:
                    names = ["ipc://" + os.fsdecode(own).replace("\0", "@")]
                else:
                    continue
                if connection.type == socket.SOCK_STREAM and any(name in endpoints for name in names):
                    connection.shutdown(socket.SHUT_RDWR)
