"""A GameController's sockets: its packets out, and the robots' answers and team messages in."""

import socket
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from ipaddress import IPv4Address
from math import inf

from touchline.runtime.errors import TouchlineError
from touchline.runtime.link.endpoints import check_address
from touchline.runtime.referee import RefereeSettings
from touchline.runtime.referee.packets import PLAYERS, RETURN_MAGIC, RETURN_VERSION
from touchline.runtime.team.broadcast import FIRST_PORT, LOOPBACK
from touchline.tools.match.controller import GameController
from touchline.tools.match.restart import Who

PORTS = RefereeSettings(0)  # for its defaults
RETURN_BYTES = 32
MOST_AT_ONCE = 200  # packets from one socket, so that a flood cannot hold up the game
SILENCE = 3.0  # s


class Network(ExitStack):
    """If all `addresses` are on loopback, it listens nowhere else."""

    def __init__(
        self,
        controller: GameController,
        addresses: Sequence[str],
        port: int = PORTS.port,
        return_port: int = PORTS.return_port,
        first_team_port: int = FIRST_PORT,
    ) -> None:
        super().__init__()
        self.controller, self.problem = controller, ""
        self.strangers = [
            0,
            0,
        ]  # messages on each team's port from addresses where none of its robots answers
        self._destinations = [(check_address(each, "the robots' address"), port) for each in addresses]
        self._answers: dict[Who, tuple[str, float]] = {}  # from where and when each robot last answered
        local = all(IPv4Address(address).is_loopback for address, _ in self._destinations)
        try:
            self._socket = self._open("127.0.0.1" if local else "0.0.0.0", return_port, shared=False)
            self._team_sockets = [
                self._open(LOOPBACK if local else "0.0.0.0", first_team_port + side.number, shared=True)
                for side in controller.board.sides
            ]
        except BaseException:
            self.close()
            raise

    def _open(self, host: str, port: int, shared: bool) -> socket.socket:
        opened = self.enter_context(socket.socket(socket.AF_INET, socket.SOCK_DGRAM))
        opened.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, shared)
        opened.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
        opened.setblocking(False)
        try:
            opened.bind((host, port))
        except OSError as error:
            raise TouchlineError(
                f"cannot listen on {host}:{port}: {error.strerror}. Is another GameController running?"
            ) from error
        return opened

    def exchange(self, now: float) -> None:
        """Read what has come, and send a packet if one is due."""
        numbers = [side.number for side in self.controller.board.sides]
        for data, sender in _waiting(self._socket):
            is_answer = len(data) == RETURN_BYTES and data.startswith(RETURN_MAGIC + bytes([RETURN_VERSION]))
            if is_answer and data[6] in numbers and 1 <= data[5] <= PLAYERS:
                self._answers[numbers.index(data[6]), data[5]] = sender, now
        for team, source in enumerate(self._team_sockets):
            members = {address for who, (address, _) in self._answers.items() if who[0] == team}
            for data, sender in _waiting(source):
                if sender in members:
                    self.controller.message(team, len(data))
                else:
                    self.strangers[team] += self.controller.board.is_under_way
        if (packet := self.controller.due_packet()) is not None:
            self.send(packet)

    def send(self, packet: bytes) -> None:
        self.problem = ""
        for destination in self._destinations:
            try:
                self._socket.sendto(packet, destination)
            except OSError as error:
                self.problem = f"cannot send to {destination[0]}: {error.strerror}"

    def hears(self, who: Who, now: float) -> bool:
        return now - self._answers.get(who, ("", -inf))[1] < SILENCE


def _waiting(source: socket.socket) -> Iterator[tuple[bytes, str]]:
    with suppress(BlockingIOError):
        for _ in range(MOST_AT_ONCE):
            data, (sender, _port) = source.recvfrom(65536)
            yield data, sender
