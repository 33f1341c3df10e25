"""The socket on which a robot takes requests."""

import zmq

from touchline.runtime.link.gate import Gate
from touchline.runtime.link.keys import Role


class Listener:
    def __init__(self, gate: Gate, endpoint: str) -> None:
        self.socket = gate.socket(zmq.ROUTER)
        self.socket.rcvhwm = 8
        self.socket.sndhwm = 64  # replies to a client that has stopped reading are dropped
        self.endpoint = gate.bind(self.socket, endpoint, Role.COACH)
