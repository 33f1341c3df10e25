"""A robot as its coaches share it: its latest status, and the way to stop it."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from threading import Event
from typing import Any

from touchline.runtime.control.telemetry import StatusReport
from touchline.runtime.corrections import Choice
from touchline.runtime.errors import TouchlineError
from touchline.tools.client import Client, describing
from touchline.tools.client.parallel import at_once
from touchline.tools.coaching.ledger import Ledger
from touchline.tools.coaching.threads import Threaded

LINK_TIMEOUT = 2.0  # s
STATUSES_KEPT = 100  # a sample can name any of them as what the coach saw
STOP_RETRY = 0.1  # s

Connect = Callable[[], Client]  # makes one more connection


class RemoteRobot:
    """Asks for the status every `period` seconds. Stops have their own connection, so they never queue."""

    def __init__(self, name: str, connect: Connect, period: float, on_status: Callable[[], object]) -> None:
        self.name, self.connect = name, connect
        self.run: str | None = None
        self.status: StatusReport | None = None
        self.problem: str | None = None  # why the latest status did not come
        self.choices: dict[str, list[Choice]] = {}  # by decision point
        self.fan_points: list[str] = []  # those that decide on the fan, and not on named features
        self.seen: dict[tuple[str | None, int], StatusReport] = {}  # by run and tick
        self.surroundings: dict[str, Any] = {}  # as `Client.surroundings`, from the start of its run
        self.ledger = Ledger()
        self.stops = self._delivered = 0  # how many were asked for, and got through
        self.missed_a_stop = False  # one was given up at `close`
        self._heard_at = 0.0
        self._heard, self._wanted, self._closed = Event(), Event(), Event()
        self._watcher, self._stopper = Threaded(connect()), Threaded(connect())
        self.endpoint = self._watcher.resource.endpoint
        self._watcher.submit(lambda client: self._follow(client, period, on_status))

    def report(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "run": self.run,
            "status": self.status,
            "choices": list(self.choices.items()),
            "fan_points": self.fan_points,
            "link_age": None if self.status is None else time.monotonic() - self._heard_at,
            "timing": describing.timing(self.status) if self.status else "",
            "kick": self.kick_advice,
            "problem": self.problem,
            "stopping": self.is_stopping,
        }

    @property
    def is_linked(self) -> bool:
        return self.status is not None and self.problem is None

    @property
    def is_stopping(self) -> bool:
        return self._delivered < self.stops

    @property
    def kick_advice(self) -> str:
        return describing.kick_advice(self.status and self.status["ball"], self.surroundings.get("kick_spot"))

    @property
    def team(self) -> int | None:
        """Its team's number, if it listens to a referee."""
        return referee["team"] if self.status and (referee := self.status["referee"]) else None

    def require_link(self) -> None:
        if not self.is_linked:
            raise TouchlineError(f"there is no link to {self.name}")

    def await_link(self, seconds: float) -> None:
        if not self._heard.wait(seconds):
            raise TouchlineError(
                self.problem or f"no answer from {self.name} within {seconds:g} s", "timeout"
            )

    def refresh(self) -> None:
        """Ask for the status now, because a command has changed it."""
        self._wanted.set()

    def stop(self) -> None:
        """Returns at once. The stop is sent until it gets through."""
        self.stops += 1
        self._stopper.submit(self._deliver_stops)

    def _deliver_stops(self, client: Client) -> None:
        while self._delivered < (asked := self.stops):
            try:
                client.stop()
            except TouchlineError:
                if not self._closed.wait(STOP_RETRY):
                    continue
                self.missed_a_stop = True
            self._delivered = asked
        self.refresh()

    def _follow(self, client: Client, period: float, on_status: Callable[[], object]) -> None:
        offered = None  # the run and the point of the latest decision, when the choices were fetched
        while not self._closed.is_set():
            try:
                status = client.status()
                if offered != (present := (client.run, status["decision"] and status["decision"]["point"])):
                    points = client.decision_points()
                    self.choices, offered = points.choices, present
                    self.fan_points = [point for point in points.choices if point not in points.features]
                if client.run != self.run:
                    self.surroundings, self.ledger = client.surroundings(), Ledger()
                self.seen[client.run, status["tick"]] = status
                if len(self.seen) > STATUSES_KEPT:
                    del self.seen[next(iter(self.seen))]
                self._heard_at = time.monotonic()
                self.status, self.run, self.problem = status, client.run, None
                self._heard.set()
            except TouchlineError as error:
                self.problem = str(error).replace(client.endpoint, self.name)
            on_status()
            self._wanted.wait(client.until_multiple(period))
            self._wanted.clear()

    def close(self) -> None:
        """A stop that is still due gets one more try."""
        self._closed.set()
        self._wanted.set()
        self._stopper.close()
        self._watcher.close()


@contextmanager
def follow(
    connects: Mapping[str, Connect], period: float, on_status: Callable[[], object] = lambda: None
) -> Iterator[dict[str, RemoteRobot]]:
    """The robots, by name. `on_status` is called on their threads."""
    robots: dict[str, RemoteRobot] = {}
    try:
        for name, connect in connects.items():
            robots[name] = RemoteRobot(name, connect, period, on_status)
        yield robots
    finally:
        at_once(RemoteRobot.close, robots.values())
