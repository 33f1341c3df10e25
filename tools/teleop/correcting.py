"""Watching decisions, and overruling them before or after the robot acts."""

import textwrap
import time
from typing import Any

from touchline.runtime.control.telemetry import StatusReport
from touchline.runtime.corrections import Choice
from touchline.tools.client import describing
from touchline.tools.coaching import correcting
from touchline.tools.coaching.answers import Options
from touchline.tools.coaching.controls import ATTEND_PERIOD
from touchline.tools.teleop.fan import draw_fan
from touchline.tools.teleop.screen import Panel, Screen

ARROWS = ("left", "right", "up", "down")
KEYS = {"u": correcting.undo, "backspace": correcting.drop_pick, "enter": correcting.confirm}
LINE_WIDTH = 78


def _draw_fan(fan: Any, marked: Choice | None = None) -> list[str]:
    in_goal = [fan["goal_slot"], *(slot for slot, flag in enumerate(fan.get("goal_flags", ())) if flag)]
    return draw_fan(fan["slots"], in_goal, {} if marked is None else {int(marked): "^^^"})


class CorrectingPanel(Panel):
    help = "arrows choose  Enter accept or correct  Backspace cancel  u undo  p wait on/off"

    def __init__(self, screen: Screen) -> None:
        super().__init__(screen)
        self._waiting = screen.session.wait > 0
        self._renewed = float("-inf")

    def press(self, key: str) -> None:
        if key == "p" and self.screen.session.wait:
            self._waiting = not self._waiting
            self.screen.do(correcting.attend, waiting=self._waiting)
        elif key in KEYS:
            self.screen.do(KEYS[key])
        elif key in ARROWS:
            self.screen.do(correcting.choose, arrow=key)

    def refresh(self, status: StatusReport) -> list[str]:
        session, robot, decision = self.screen.session, self.screen.robot, status["decision"]
        if self._waiting and time.monotonic() - self._renewed > ATTEND_PERIOD:
            session.submit(correcting.attend, self.screen.gesture(), waiting=True)
            self._renewed = time.monotonic()
        if decision is None:
            return _draw_fan(status["fan"]) if status["fan"] else ["no sweep yet"]
        pick = session.pick_on(robot, decision)
        point, choice = (pick.point, pick.choice) if pick else (decision["point"], decision["choice"])
        if "features" in decision:
            situation = textwrap.wrap(describing.features(decision["features"]), LINE_WIDTH)
        else:
            swept = status["fan"] and status["fan"]["slots"] == decision["slots"]
            is_direction = point == Options.of(robot, decision).direction
            situation = _draw_fan(status["fan"] if swept else decision, choice if is_direction else None)
        return [
            *situation,
            describing.decision(decision, robot.choices),
            f"your choice: {point} < {describing.choice(point, choice, robot.choices)} >",
            *textwrap.wrap(pick.preview if pick and pick.preview else describing.timing(status), LINE_WIDTH),
        ]
