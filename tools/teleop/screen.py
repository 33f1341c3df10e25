"""Teleop's face on a coaching session: keys in and pages out, whatever the terminal."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import Future
from typing import Any, NamedTuple

from touchline.runtime.control.telemetry import StatusReport
from touchline.runtime.errors import printable
from touchline.tools.client import describing
from touchline.tools.coaching import driving
from touchline.tools.coaching.controls import REPEATS_WITHIN
from touchline.tools.coaching.session import Gesture, Session

HELP = "SPACE stop  g go / hand back  t take over  Esc quit"
LOST_AFTER = 1.0  # s without a status


class Page(NamedTuple):
    driver: str  # "safety", "coach", "behaviour" or "lost"
    banner: str
    lines: list[str]


class Panel(ABC):
    """One part of the screen, with its own keys."""

    help: str

    def __init__(self, screen: "Screen") -> None:
        self.screen = screen

    @abstractmethod
    def press(self, key: str) -> None: ...

    @abstractmethod
    def refresh(self, status: StatusReport) -> list[str]:
        """Called for each page: keep up whatever expires on the robot, and return the lines to show."""


class Screen:
    """Shows one of the session's robots. Stop, go and take over are for all of them."""

    def __init__(self, session: Session, *panels: Callable[["Screen"], Panel]) -> None:
        self.session = session
        self.message = ""
        self.robot = next(iter(session.robots.values()))
        self._shown: tuple[str, str | None, int | None, float] = self.robot.name, None, None, 0.0
        self._undo_pressed = float("-inf")
        self._panels = [make(self) for make in panels]

    def gesture(self) -> Gesture:
        return Gesture(self.session, *self._shown, self.session.stops)

    def do(self, meaning: Callable[..., str | None], **arguments: Any) -> None:
        """Have the session carry out a gesture, and show its answer when that comes."""
        self.session.submit(meaning, self.gesture(), **arguments).add_done_callback(self._say)

    def hold(self, keys: Collection[str]) -> None:
        self.session.hold(self.gesture(), keys, (0, 0, 0, 0, 0), teaching=True)

    def _say(self, answer: Future[str | None]) -> None:
        self.message = (
            self.session.in_words(error) if (error := answer.exception()) else answer.result() or ""
        )

    def step(self, keys: Sequence[str]) -> Page:
        """Act on the keys pressed since the last page, and return the next page."""
        if " " in keys:  # it cancels whatever else was typed
            self.session.stop()
            self.message, keys = "", ()
        for key in keys:
            if key == "g":
                self.do(driving.go, everyone=len(self.session.robots) > 1)
            elif key == "t":
                self.do(driving.take_over, teaching=True)
            elif not self._repeats_undo(key):
                for panel in self._panels:
                    panel.press(key)
        return self._page()

    def _repeats_undo(self, key: str) -> bool:
        """A terminal repeats a key that is held, which would undo thirty demonstrations a second."""
        if key != "u":
            return False
        before, self._undo_pressed = self._undo_pressed, time.monotonic()
        return self._undo_pressed - before < REPEATS_WITHIN

    def _page(self) -> Page:
        if (lesson := self.session.lesson) and (leader := lesson.report()["leader"]):
            self.robot = self.session.robots[leader]
        report, messages = self.robot.report(), self.message.splitlines()
        stops = [
            f"Still trying to stop {name}." for name, each in self.session.robots.items() if each.is_stopping
        ]
        if report["link_age"] > LOST_AFTER:
            return Page(
                "lost", "NO LINK", [*map(printable, [*stops, report["problem"] or "", *messages]), HELP]
            )
        status = report["status"]
        self._shown = self.robot.name, report["run"], status["tick"], time.monotonic()
        panels = [line for panel in self._panels for line in panel.refresh(status)]
        helps = [line for panel in self._panels for line in panel.help.splitlines()]
        lines = [*stops, *describing.readings(status), *panels, *(messages or [""]), HELP, *helps]
        return Page(
            status["driver"],
            describing.driver(status, mine=self.session.drives(self.robot)),
            list(map(printable, lines)),
        )
