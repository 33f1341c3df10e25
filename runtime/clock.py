"""Time, injected so that the same loop runs on a robot and flat out in the simulator."""

import time
from typing import Protocol

PERIOD = 1 / 30  # s between ticks


class Clock(Protocol):
    def now(self) -> float:
        """Seconds since an arbitrary moment. Never goes back."""

    def wait_needed(self, deadline: float) -> float:
        """Real seconds that the caller must sleep to reach `deadline`; zero once it is reached."""


class RealClock:
    """Real time. It is monotonic, so setting the date disturbs nothing."""

    now = staticmethod(time.monotonic)

    def wait_needed(self, deadline: float) -> float:
        left = deadline - time.monotonic()
        return left if left > 0 else 0.0


class SteppedClock:
    """Simulated time: it stands still, and jumps to whatever deadline is waited for."""

    def __init__(self) -> None:
        self._now = 0.0

    def now(self) -> float:
        return self._now

    def wait_needed(self, deadline: float) -> float:
        if deadline > self._now:
            self._now = deadline
        return 0.0


class HeldClock:
    """A clock that stands still at `held`, so that a tick or command has one time, which can be replayed."""

    def __init__(self, source: Clock) -> None:
        self.source = source
        self.held: float | None = None

    def now(self) -> float:
        return self.source.now() if self.held is None else self.held

    def wait_needed(self, deadline: float) -> float:
        return self.source.wait_needed(deadline)
