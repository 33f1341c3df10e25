"""How a GameController's packets reach the robot, and its answers go back."""

import socket
from typing import Protocol

from touchline.runtime.errors import TouchlineError
from touchline.runtime.referee.settings import RefereeSettings

PACKET_BYTES = 512  # longer than any version's packet, so that a cut one still has the wrong length


class Channel(Protocol):
    def receive(self) -> tuple[bytes, str] | None:
        """The next packet and its sender's address, if one is waiting."""

    def send(self, packet: bytes, controller: str) -> None: ...


class UdpChannel:
    def __init__(self, settings: RefereeSettings, simulated: bool) -> None:
        # Only a socket bound to every network hears broadcasts.
        host = settings.listen or ("127.0.0.1" if simulated else "0.0.0.0")
        self._return_port = settings.return_port
        self.answered: str | None = None  # the address of the GameController that was last answered
        self.socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)  # others may listen to them too
        self.socket.setblocking(False)
        try:
            self.socket.bind((host, settings.port))
        except OSError as error:
            self.close()
            where = f"{host}:{settings.port}"
            raise TouchlineError(f"cannot listen for the referee on {where}: {error.strerror}") from error

    def receive(self) -> tuple[bytes, str] | None:
        try:
            packet, (sender, _port) = self.socket.recvfrom(PACKET_BYTES)
        except BlockingIOError:
            return None
        return packet, sender

    def send(self, packet: bytes, controller: str) -> None:
        self.answered = controller
        self.socket.sendto(packet, (controller, self._return_port))

    def close(self) -> None:
        self.socket.close()
