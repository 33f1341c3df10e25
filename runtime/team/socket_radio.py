"""The team's radio outside a match."""

from collections.abc import Collection, Mapping

import zmq

from touchline.runtime.errors import TouchlineError
from touchline.runtime.link.endpoints import is_private
from touchline.runtime.link.keys import Role
from touchline.runtime.link.sockets import SocketFactory
from touchline.runtime.team.messages import MAX_BYTES

_READABLE = int(zmq.POLLIN)  # the enum's own `&` costs more than the call


class SocketRadio:
    """A radio over ZeroMQ. Each robot publishes, and is sent only the groups that it subscribes to."""

    def __init__(self, factory: SocketFactory, player: int, endpoints: Mapping[int, str]) -> None:
        if player not in endpoints:
            raise TouchlineError(
                f"[team.players] gives no address for player {player}, and no [referee] is set"
            )
        if len(set(map(is_private, endpoints.values()))) > 1:
            raise TouchlineError("the team's addresses must all be on this computer, or all on the network")
        self._factory, self._endpoints = factory, {n: each for n, each in endpoints.items() if n != player}
        self._wanted: set[int] = set()
        self._connected: set[int] = set()
        self._revoked = factory.revoked[Role.ROBOT]
        self._publisher, self._subscriber = factory.socket(zmq.PUB), factory.socket(zmq.SUB)
        self._publisher.sndhwm = 16
        self._subscriber.rcvhwm = 512  # more than a teammate with heartbeats sends before it gives up
        self._subscriber.maxmsgsize = 2 * MAX_BYTES
        own = endpoints[player]
        if not is_private(own):
            # Any interface: the Wi-Fi may get its address after touchline has started.
            own = f"tcp://0.0.0.0:{own.rpartition(':')[2]}"
        factory.bind(self._publisher, own, Role.ROBOT)
        self._partners = {n: factory.partner(each) for n, each in self._endpoints.items()}

    def listen(self, topic: bytes, players: Collection[int]) -> None:
        self._subscriber.subscribe(topic)
        self._wanted |= self._endpoints.keys() & players
        self._connect()

    def _connect(self) -> None:
        """Be connected to the wanted players whose keys are not revoked, and to no others."""
        self._revoked = self._factory.revoked[Role.ROBOT]
        revoked = {n for n, peer in self._partners.items() if peer and peer.key.hex() in self._revoked}
        for player in self._connected & revoked:
            self._subscriber.disconnect(self._endpoints[player])
            self._connected.remove(player)
        for player in self._wanted - revoked - self._connected:
            self._factory.connect(self._subscriber, self._endpoints[player], self._partners[player])
            self._connected.add(player)

    def ignore(self, topic: bytes) -> None:
        self._subscriber.unsubscribe(topic)

    def send(self, data: bytes) -> None:
        self._publisher.send(data, zmq.DONTWAIT)

    def receive(self) -> bytes | None:
        if self._revoked is not self._factory.revoked[Role.ROBOT]:
            self._connect()
        if int(self._subscriber.get(zmq.EVENTS)) & _READABLE:
            return self._subscriber.recv(zmq.DONTWAIT)
        return None
