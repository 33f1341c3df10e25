"""What teleop does with keys and what it shows, whatever the terminal."""

from collections.abc import Sequence
from typing import NamedTuple

from touchline.runtime.errors import TouchlineError
from touchline.tools import describing
from touchline.tools.client import Client
from touchline.tools.teleop.panel import Panel

HELP = "SPACE stop  g go / hand back  t take over  Esc quit"


class Page(NamedTuple):
    driver: str  # "safety", "coach", "behaviour" or "lost"
    banner: str
    lines: list[str]


class Session:
    def __init__(self, robot: Client, panels: Sequence[Panel]) -> None:
        self._robot, self._panels = robot, panels
        self._status = robot.status()
        self._message = ""
        self._must_stop = False

    def step(self, keys: Sequence[str]) -> Page:
        """Act on the keys pressed since the last page, and return the next page."""
        # A stop goes before whatever else was typed, and is tried until it gets through.
        self._must_stop |= " " in keys
        lines: list[str] = []
        try:
            if self._must_stop:
                self._robot.stop()
                self._must_stop, self._message = False, "Stopped."
            else:
                for key in keys:
                    self._message = self._press(key) or self._message
        except TouchlineError as error:
            self._message = str(error)
        try:
            self._status = self._robot.watch()
            for panel in self._panels:
                lines += panel.refresh(self._status)
        except TouchlineError as error:
            if error.code == "timeout":
                return Page("lost", "NO LINK", [str(error), self._message, HELP])
            self._message = str(error)
        return Page(
            self._status["driver"],
            describing.driver(self._status, self._robot.name),
            [
                *describing.readings(self._status),
                *lines,
                describing.printable(self._message),
                HELP,
                *(line for panel in self._panels for line in panel.help.splitlines()),
            ],
        )

    def _press(self, key: str) -> str | None:
        if key == "g":
            self._robot.go()
            return "Handed to the behaviour."
        if key == "t":
            self._robot.take_over()
            self._status = self._robot.status()
            return "You have taken over."
        messages = [panel.press(key, self._status) for panel in self._panels]
        return next(filter(None, messages), None)
