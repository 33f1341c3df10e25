"""Watching decisions, and overruling them before or after the robot acts."""

import textwrap
import time
from typing import Any

from touchline.runtime.control.telemetry import StatusReport
from touchline.runtime.corrections import SLOT_CHOICES, Choice
from touchline.runtime.corrections.decisions import DecisionReport
from touchline.tools.client import describing
from touchline.tools.coaching import correcting
from touchline.tools.coaching.controls import ATTEND_PERIOD
from touchline.tools.teleop.fan import draw_fan
from touchline.tools.teleop.screen import Panel, Screen, beside

ARROWS = ("left", "right", "up", "down")
LINE_WIDTH = 78


class CorrectingPanel(Panel):
    help = "arrows choose  Enter accept or correct  Backspace cancel  u undo  p wait on/off"

    def __init__(self, screen: Screen) -> None:
        super().__init__(screen)
        self._waiting = screen.session.wait > 0
        self._renewed = float("-inf")
        self._decision: DecisionReport | None = None
        self._run: str | None = None  # of that decision
        self._point = ""
        self._choice: Choice = ""
        # While the coach chooses, the decision stays on the screen even if the robot moves on.
        self._choosing = False

    def press(self, key: str) -> None:
        if key == "p" and self.screen.session.wait:
            self._waiting = not self._waiting
            self.screen.do(correcting.attend, waiting=self._waiting)
        elif key == "u":
            self.screen.do(correcting.undo)
        elif key == "backspace":
            self._choosing = False
        elif self._decision and self._point in self.screen.robot.choices and key in ARROWS:
            self._choose(key)
        elif self._decision and key == "enter":
            shown = {**self._decision, "run": self._run}
            self.screen.do(correcting.answer, decision=shown, point=self._point, choice=self._choice)
            self._choosing, self._decision = False, None

    def _is_direction(self) -> bool:
        on_fan = self._decision is not None and "slots" in self._decision
        return on_fan and self.screen.robot.choices.get(self._point) == list(SLOT_CHOICES)

    def _choose(self, key: str) -> None:
        self._choosing, points = True, self.screen.robot.choices
        if key in ("up", "down"):
            self._point = beside(list(points), self._point, 1 if key == "down" else -1)
            self._choice = points[self._point][len(points[self._point]) // 2]
        else:
            step = 1 if (key == "left") == self._is_direction() else -1  # slots count from the right
            self._choice = beside(points[self._point], self._choice, step)
        shown = {**(self._decision or {}), "run": self._run}
        self.screen.do(correcting.preview, decision=shown, point=self._point, choice=self._choice)

    def refresh(self, status: StatusReport) -> list[str]:
        if self._waiting and time.monotonic() - self._renewed > ATTEND_PERIOD:
            self.screen.session.submit(correcting.attend, self.screen.gesture(), waiting=True)
            self._renewed = time.monotonic()
        self._follow(status["decision"])
        if self._decision is None:
            return self._draw_fan(status["fan"]) if status["fan"] else ["no sweep yet"]
        if "features" in self._decision:
            situation = textwrap.wrap(describing.features(self._decision["features"]), LINE_WIDTH)
        else:
            swept = status["fan"] and status["fan"]["slots"] == self._decision["slots"]
            situation = self._draw_fan(status["fan"] if swept else self._decision)
        return [
            *situation,
            describing.decision(self._decision),
            f"your choice: {self._point} < {self._choice} >",
        ]

    def _draw_fan(self, fan: Any) -> list[str]:
        in_goal = [fan["goal_slot"], *(slot for slot, flag in enumerate(fan.get("goal_flags", ())) if flag)]
        return draw_fan(fan["slots"], in_goal, {int(self._choice): "^^^"} if self._is_direction() else {})

    def _follow(self, latest: DecisionReport | None) -> None:
        if self._choosing and self._decision:
            same = latest and all(latest[key] == self._decision[key] for key in ("tick", "point"))
            self._decision["seconds_left"] = latest["seconds_left"] if latest and same else 0.0
            return
        self._decision, self._run = latest and latest.copy(), self.screen.run
        if latest:
            self._point, self._choice = latest["point"], latest["choice"]
