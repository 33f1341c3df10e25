"""A simulated radio between robots, with loss, delay and partitions."""

from collections import deque
from collections.abc import Collection
from random import Random

from touchline.runtime.clock import Clock


class Air:
    """Carries team messages. Each listener loses one with the chance `loss`, or has it after `delay` s."""

    def __init__(self, loss: float = 0.0, delay: float = 0.0, seed: int = 0) -> None:
        self.loss, self.delay = loss, delay
        self.apart: Collection[int] = ()  # players who hear only one another
        self._random = Random(f"air {seed}")
        self._listeners: dict[bytes, dict[int, SimulatedRadio]] = {}

    def radio(self, player: int, clock: Clock) -> "SimulatedRadio":
        return SimulatedRadio(self, player, clock)

    def listeners(self, topic: bytes) -> dict[int, "SimulatedRadio"]:
        return self._listeners.setdefault(topic, {})

    def carries(self, sender: int, listener: int) -> bool:
        together = (sender in self.apart) == (listener in self.apart)
        return sender != listener and together and self._random.random() >= self.loss


class SimulatedRadio:
    def __init__(self, air: Air, player: int, clock: Clock) -> None:
        self._air, self._player, self._clock = air, player, clock
        self._arriving: deque[tuple[float, bytes]] = deque(maxlen=1000)

    def listen(self, topic: bytes, players: Collection[int]) -> None:
        self._air.listeners(topic)[self._player] = self

    def ignore(self, topic: bytes) -> None:
        del self._air.listeners(topic)[self._player]

    def send(self, data: bytes) -> None:
        air = self._air
        for player, radio in air.listeners(data[: data.index(b"\n") + 1]).items():
            if air.carries(self._player, player):
                radio._arriving.append((radio._clock.now() + air.delay, data))

    def receive(self) -> bytes | None:
        if self._arriving and self._arriving[0][0] <= self._clock.now():
            return self._arriving.popleft()[1]
        return None
