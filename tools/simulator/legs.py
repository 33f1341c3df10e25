"""A simulated walk, which obeys each order after a delay."""

from collections import deque

Velocity = tuple[float, float, float]  # forward, sideways and turning
STILL: Velocity = (0.0, 0.0, 0.0)


class Legs:
    def __init__(self, delay: float) -> None:
        self.delay = delay  # s
        self._time = 0.0
        self.velocity = STILL
        self._orders: deque[tuple[float, Velocity]] = deque()  # each with the time at which it is obeyed

    @property
    def walking(self) -> bool:
        return self.velocity != STILL

    @property
    def at_rest(self) -> bool:
        """They stand, and have no order left to obey."""
        return not self._orders and self.velocity == STILL

    def order(self, velocity: Velocity) -> None:
        if not self.delay:
            self.velocity = velocity
        elif velocity != (self._orders[-1][1] if self._orders else self.velocity):
            self._orders.append((self._time + self.delay, velocity))

    def halt(self) -> None:
        """At once, as in a fall."""
        self.velocity = STILL
        self._orders.clear()

    def advance(self, seconds: float) -> tuple[float, float, float]:
        """How far they go in this time: forward, sideways and round."""
        self._time += seconds
        forward, sideways, turn = self.velocity
        forward, sideways, turn = forward * seconds, sideways * seconds, turn * seconds
        while self._orders and self._orders[0][0] <= self._time:
            before, (due, self.velocity) = self.velocity, self._orders.popleft()
            since = self._time - due
            forward += (self.velocity[0] - before[0]) * since
            sideways += (self.velocity[1] - before[1]) * since
            turn += (self.velocity[2] - before[2]) * since
        return forward, sideways, turn
