"""What teleop does with keys and what it shows, whatever the terminal."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from touchline.runtime.errors import TouchlineError, printable
from touchline.tools.client import Client, describing
from touchline.tools.client.parallel import at_once
from touchline.tools.teleop.panel import Panel

HELP = "SPACE stop  g go / hand back  t take over  Esc quit"


class Page(NamedTuple):
    driver: str  # "safety", "coach", "behaviour" or "lost"
    banner: str
    lines: list[str]


class Session:
    """Stop, go and take over are for all the robots. `shown` gives the one on the screen."""

    def __init__(
        self, robots: Sequence[Client], panels: Sequence[Panel], shown: Callable[[], Client] | None = None
    ) -> None:
        self._robots, self._panels, self._shown = robots, panels, shown or (lambda: robots[0])
        self._status = self._shown().status()
        self._message = ""
        self._to_stop: list[Client] = []

    def step(self, keys: Sequence[str]) -> Page:
        """Act on the keys pressed since the last page, and return the next page."""
        # A stop goes before whatever else was typed, and is tried until it gets through.
        if " " in keys:
            self._to_stop = list(self._robots)
        lines: list[str] = []
        try:
            if self._to_stop:
                self._stop()
            else:
                for key in keys:
                    self._message = self._press(key) or self._message
        except TouchlineError as error:
            self._message = str(error)
        try:
            robot = self._shown()
            self._status = robot.watch()
            for panel in self._panels:
                lines += panel.refresh(self._status)
            if self._shown() is not robot:
                robot = self._shown()
                self._status = robot.status()
        except TouchlineError as error:
            if error.code == "timeout":
                return Page("lost", "NO LINK", [str(error), self._message, HELP])
            self._message = str(error)
        return Page(
            self._status["driver"],
            describing.driver(self._status, robot.name),
            [
                *describing.readings(self._status),
                *lines,
                printable(self._message),
                HELP,
                *(line for panel in self._panels for line in panel.help.splitlines()),
            ],
        )

    def leave(self) -> None:
        """A robot that this coach drives is stopped, and so free for the next at once. Others play on."""
        for robot in self._robots:
            with suppress(TouchlineError):
                if robot.status()["coach"] == robot.name:
                    robot.stop()

    def _stop(self) -> None:
        failures = at_once(Client.stop, self._to_stop)
        self._to_stop = [robot for robot, failure in zip(self._to_stop, failures, strict=True) if failure]
        self._message = "Still trying to stop." if self._to_stop else "Stopped."

    def _press(self, key: str) -> str | None:
        if key == "g":
            for robot in self._robots:
                robot.go()
            return "Handed to the behaviour."
        if key == "t":
            for robot in self._robots:
                robot.take_over()
            self._status = self._shown().status()
            return "You have taken over."
        shown = self._shown()
        messages = [panel.press(key, self._status) for panel in self._panels]
        if self._shown() is not shown:
            self._status = self._shown().status()
        return next(filter(None, messages), None)
