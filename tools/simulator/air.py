"""A simulated radio between robots, with loss, delay and partitions."""

from bisect import insort
from collections.abc import Callable, Collection
from operator import itemgetter
from random import Random

from touchline.runtime.clock import Clock
from touchline.tools.simulator.rough import RADIO_DELAYS, RADIO_LOSS

MOST_WAITING = 1000  # messages for one listener; the oldest give way


class Air:
    """Carries team messages. Each listener loses one with the chance `loss`.

    Otherwise it arrives after `delay` s and up to `jitter` s more, so that one may overtake another.
    One Air is one team's port. A referee sets `on_send`, which gets every message, lost or not, as it leaves.
    """

    def __init__(self, loss: float = 0.0, delay: float = 0.0, seed: int = 0, jitter: float = 0.0) -> None:
        self.loss, self.delay, self.jitter = loss, delay, jitter
        self.apart: Collection[int] = ()  # players who hear only one another
        self.on_send: Callable[[bytes], object] | None = None
        self._random = Random(f"air {seed}")
        self._listeners: dict[bytes, dict[int, SimulatedRadio]] = {}

    @classmethod
    def rough(cls, seed: int = 0) -> "Air":
        """The radio of the rough world."""
        least, most = RADIO_DELAYS
        return cls(RADIO_LOSS, least, seed, jitter=most - least)

    def radio(self, player: int, clock: Clock) -> "SimulatedRadio":
        return SimulatedRadio(self, player, clock)

    def listeners(self, topic: bytes) -> dict[int, "SimulatedRadio"]:
        return self._listeners.setdefault(topic, {})

    def carries(self, sender: int, listener: int) -> bool:
        together = (sender in self.apart) == (listener in self.apart)
        return sender != listener and together and self._random.random() >= self.loss

    def travel_time(self) -> float:
        return self.delay + (self._random.uniform(0, self.jitter) if self.jitter else 0.0)


class SimulatedRadio:
    def __init__(self, air: Air, player: int, clock: Clock) -> None:
        self._air, self._player, self._clock = air, player, clock
        self._arriving: list[tuple[float, bytes]] = []  # in order of arrival

    def listen(self, topic: bytes, players: Collection[int]) -> None:
        self._air.listeners(topic)[self._player] = self

    def ignore(self, topic: bytes) -> None:
        del self._air.listeners(topic)[self._player]

    def send(self, data: bytes) -> None:
        air = self._air
        if air.on_send is not None:
            air.on_send(data)
        # Those who listen to no topic in particular hear everything, as on a broadcast port.
        listeners = air.listeners(b"") or air.listeners(data[: data.find(b"\n") + 1])
        for player, radio in listeners.items():
            if air.carries(self._player, player):
                insort(radio._arriving, (radio._clock.now() + air.travel_time(), data), key=itemgetter(0))
                del radio._arriving[:-MOST_WAITING]

    def receive(self) -> bytes | None:
        if self._arriving and self._arriving[0][0] <= self._clock.now():
            return self._arriving.pop(0)[1]
        return None
