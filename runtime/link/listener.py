"""The socket on which a robot takes requests."""

import zmq

from touchline.runtime.link.keys import Role
from touchline.runtime.link.sockets import SocketFactory


class Listener:
    def __init__(self, factory: SocketFactory, endpoint: str) -> None:
        self.socket = factory.socket(zmq.ROUTER)
        self.socket.rcvhwm = 64  # a client with heartbeats must not fill it by retrying; see `configure`
        self.socket.sndhwm = 64  # replies to a client that has stopped reading are dropped
        self.endpoint = factory.bind(self.socket, endpoint, Role.COACH)
        self._revoked = factory.revoked if self.socket.curve_server else {Role.COACH: set()}

    def receive_frame(self) -> bytes | None:
        """A frame after the sender's address, or None if it was still queued when its key was revoked."""
        if not (revoked := self._revoked[Role.COACH]):
            return self.socket.recv()
        frame = self.socket.recv(copy=False)
        return None if frame.get("User-Id") in revoked else frame.bytes
