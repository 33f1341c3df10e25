"""The socket on which a robot takes requests."""

import zmq

from touchline.runtime.link.keys import Role
from touchline.runtime.link.sockets import SocketFactory

FRAMES_AT_ONCE = 16
_COACH, _RCVMORE = Role.COACH, int(zmq.RCVMORE)  # an enum's member is slow to look up


class Listener:
    def __init__(self, factory: SocketFactory, endpoint: str) -> None:
        self.socket = factory.socket(zmq.ROUTER)
        self.socket.rcvhwm = 64  # a client with heartbeats must not fill it by retrying; see `configure`
        self.socket.sndhwm = 64  # replies to a client that has stopped reading are dropped
        self.endpoint = factory.bind(self.socket, endpoint, Role.COACH)
        self._revoked = factory.revoked if self.socket.curve_server else {Role.COACH: set()}
        self._recv, self._get = self.socket.recv, self.socket.get
        self._skipping = False  # the rest of a message

    def receive(self) -> list[bytes] | None:
        """The next message's frames, the sender's address first, or None for what is to be skipped.

        ZeroMQ sets no limit to a message's frames, so a long one is cut short, and skipped a few at a time.
        """
        skipping = self._skipping
        if skipping:
            frames = [self._recv()]
        elif revoked := self._revoked[_COACH]:  # the message may have been queued before that
            address, frame = self._recv(), self._recv(copy=False)
            frames, skipping = [address, frame.bytes], frame.get("User-Id") in revoked
        else:
            frames = [self._recv(), self._recv()]  # the address never comes alone
        while (more := self._get(_RCVMORE)) and len(frames) < FRAMES_AT_ONCE:
            frames.append(self._recv())
        self._skipping = more != 0
        return None if skipping else frames
