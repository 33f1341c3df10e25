"""The team's radio in a match: UDP broadcasts on the port that the league gives the team."""

import logging
import socket
from collections.abc import Collection
from ipaddress import IPv4Address
from pathlib import Path
from struct import pack

from touchline.runtime.errors import TouchlineError
from touchline.runtime.link.keys import read_team_key
from touchline.runtime.referee import RefereeSettings
from touchline.runtime.referee.channel import UdpChannel
from touchline.runtime.team.formation import TeamSettings
from touchline.runtime.team.signing import MAX_BYTES, OPEN_KEY

log = logging.getLogger(__name__)

FIRST_PORT = 10000  # plus the team's number
LOOPBACK, EVERYONE = "127.255.255.255", "255.255.255.255"
_IP_PKTINFO = 8  # Linux's; Python names it only from 3.12


class BroadcastRadio:
    def __init__(self, address: str, port: int, channel: UdpChannel | None = None) -> None:
        self._destination, self._channel, self._problem = (address, port), channel, ""
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
        self._socket.setblocking(False)
        try:
            self._socket.bind((address if IPv4Address(address).is_loopback else "0.0.0.0", port))
        except OSError as error:
            self.close()
            raise TouchlineError(f"cannot listen for teammates on port {port}: {error.strerror}") from error

    def listen(self, topic: bytes, players: Collection[int]) -> None:
        pass

    def ignore(self, topic: bytes) -> None:
        pass

    def _network(self) -> list[tuple[int, int, bytes]]:
        """Has a message leave towards the GameController, and not by a default route that a field lacks."""
        if self._destination[0] != EVERYONE or not (controller := self._channel and self._channel.answered):
            return []
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
            probe.connect((controller, self._destination[1]))  # this only looks up the route
            own = socket.inet_aton(probe.getsockname()[0])
        return [(socket.IPPROTO_IP, _IP_PKTINFO, pack("i4s4x", 0, own))]

    def send(self, data: bytes) -> None:
        try:
            self._socket.sendmsg([data], self._network(), 0, self._destination)
        except OSError as error:
            if str(error) != self._problem:
                log.warning("cannot send to teammates at %s: %s", self._destination[0], error.strerror)
            self._problem = str(error)

    def receive(self) -> bytes | None:
        try:
            return self._socket.recv(MAX_BYTES + 1)  # so that a cut one is still too long
        except OSError:
            return None

    def close(self) -> None:
        self._socket.close()


def open_broadcast(
    team: TeamSettings,
    referee: RefereeSettings,
    simulated: bool,
    key_folder: Path,
    channel: UdpChannel | None,
) -> tuple[BroadcastRadio, bytes]:
    """The radio, and the key for it. A robot that is simulated, or refereed on loopback, stays there."""
    stays = simulated or (referee.listen is not None and IPv4Address(referee.listen).is_loopback)
    address, key = team.broadcast or (LOOPBACK if stays else EVERYONE), read_team_key(key_folder)
    if key is None and not IPv4Address(address).is_loopback:
        raise TouchlineError(f"{key_folder} holds no team key; `touchline pair` or `deploy` makes it")
    radio = BroadcastRadio(address, team.port or FIRST_PORT + referee.team, channel)
    return radio, key.secret if key else OPEN_KEY
