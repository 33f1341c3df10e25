"""Which requests are carried out: not those that are repeated, replayed, late or too many."""

from collections import OrderedDict
from typing import Any, TypeVar

from touchline.runtime.clock import Clock
from touchline.runtime.errors import TouchlineError
from touchline.runtime.link.protocol import MAX_READING_SHARE, MAX_REQUESTS_PER_SECOND, MAX_STAMP_AGE, Request

Key = TypeVar("Key")
Value = TypeVar("Value")

CLIENTS_KEPT = 256
OUTCOMES_KEPT = 256
_SLICE = 1 / MAX_REQUESTS_PER_SECOND  # s


def _remember(recent: OrderedDict[Key, Value], key: Key, value: Value, limit: int) -> None:
    recent[key] = value
    recent.move_to_end(key)
    if len(recent) > limit:
        recent.popitem(last=False)


class Admission:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._booked_until: OrderedDict[bytes, float] = OrderedDict()
        self._read_until: OrderedDict[bytes, float] = OrderedDict()
        self._newest_ids: OrderedDict[str, int] = OrderedDict()
        self._outcomes: OrderedDict[str, dict[str, Any]] = OrderedDict()
        self._stopped_at = float("-inf")

    def check_rate(self, connection: bytes) -> None:
        """Limits a connection's rate: each request books a slice of time, at most one second ahead."""
        now, booked = self._clock.now(), self._booked_until.get(connection)
        if booked is None:
            _remember(self._booked_until, connection, now + _SLICE, CLIENTS_KEPT)
        elif booked - now >= 1.0:
            raise TouchlineError(f"more than {MAX_REQUESTS_PER_SECOND} requests a second", "busy")
        else:
            self._booked_until[connection] = (booked if booked > now else now) + _SLICE

    def check_reading(self, connection: bytes) -> None:
        """Limits reading by what it costs, since a rate that suits a laptop would swamp a robot."""
        if self._read_until.get(connection, 0.0) - self._clock.now() >= 1.0:
            raise TouchlineError(
                f"reading takes more than {MAX_READING_SHARE:.0%} of the robot's time", "busy"
            )

    def note_reading(self, connection: bytes, seconds: float) -> None:
        now, booked = self._clock.now(), self._read_until.get(connection, 0.0)
        booked = booked if booked > now else now
        _remember(self._read_until, connection, booked + seconds / MAX_READING_SHARE, CLIENTS_KEPT)

    def check_new(self, request: Request) -> None:
        if request.id <= self._newest_ids.get(request.client, -1):
            raise TouchlineError(f"request {request.id} was overtaken by a later one, or replayed", "late")
        _remember(self._newest_ids, request.client, request.id, CLIENTS_KEPT)

    def check_fresh(self, request: Request) -> None:
        if request.stamp is None:
            raise TouchlineError(f"'{request.command}' needs the stamp of a recent reply", "invalid")
        age = self._clock.now() - request.stamp
        if not 0 <= age <= MAX_STAMP_AGE:
            raise TouchlineError(f"the command is {age:.2f} s old; the limit is {MAX_STAMP_AGE} s", "late")
        if request.stamp < self._stopped_at:
            raise TouchlineError("the robot was stopped after this command was given", "late")

    def note_stop(self) -> None:
        self._stopped_at = self._clock.now()

    def earlier_outcome(self, request: Request) -> dict[str, Any] | None:
        return self._outcomes.get(request.key)

    def note_outcome(self, request: Request, outcome: dict[str, Any]) -> None:
        _remember(self._outcomes, request.key, outcome, OUTCOMES_KEPT)
