"""Watching decisions, and overruling them before or after the robot acts."""

from touchline.runtime.clock import Clock
from touchline.runtime.corrections import SLOT_CHOICES, Choice
from touchline.runtime.corrections.decisions import DecisionReport
from touchline.runtime.telemetry import StatusReport
from touchline.tools.client import Client, describing
from touchline.tools.teleop.fan import draw_fan

RENEWAL = 0.5  # s between reminders to the robot that a coach is attached


class CorrectingPanel:
    help = "arrows choose  Enter accept or correct  Backspace cancel  u undo  p wait on/off"

    def __init__(self, robot: Client, clock: Clock, wait: float) -> None:
        self._robot, self._clock, self._wait = robot, clock, wait
        self._waiting = wait > 0
        self._renewed = float("-inf")
        self._choices = robot.decision_points().choices
        self._decision: DecisionReport | None = None
        self._point = ""
        self._choice: Choice = ""
        # While the coach chooses, the decision stays on the screen even if the robot moves on.
        self._choosing = False

    def press(self, key: str, seen: StatusReport) -> str | None:
        if key == "p" and self._wait:
            self._waiting = not self._waiting
            self._robot.attend(self._wait, lease=0)
            return f"The robot {'waits' if self._waiting else 'does not wait'} with its decisions."
        if key == "u":
            return f"Undid the latest change, to {', '.join(map(str, self._robot.undo()[:10]))}."
        if self._decision is None:
            return None
        if key in ("left", "right", "up", "down"):
            self._choose(key)
        elif key == "backspace":
            self._choosing = False
        elif key == "enter":
            return self._confirm(self._decision)
        return None

    def _is_direction(self) -> bool:
        return self._choices[self._point] == list(SLOT_CHOICES)

    def _choose(self, key: str) -> None:
        self._choosing = True
        if key in ("up", "down"):
            points = list(self._choices)
            self._point = points[(points.index(self._point) + (1 if key == "down" else -1)) % len(points)]
            choices = self._choices[self._point]
            self._choice = choices[len(choices) // 2]
        else:
            choices = self._choices[self._point]
            step = 1 if (key == "left") == self._is_direction() else -1  # slots count from the right
            self._choice = choices[(choices.index(self._choice) + step) % len(choices)]

    def _confirm(self, decision: DecisionReport) -> str:
        if (self._point, self._choice) == (decision["point"], decision["choice"]):
            self._robot.accept(decision["tick"])
            message = "Accepted."
        else:
            stored = self._robot.correct(self._point, self._choice, decision["tick"])
            message = f"Stored correction {stored}: {self._point} {self._choice}."
        self._choosing, self._decision = False, None
        return message

    def refresh(self, status: StatusReport) -> list[str]:
        if self._waiting and self._clock.now() - self._renewed > RENEWAL:
            self._robot.attend(self._wait)
            self._renewed = self._clock.now()
        self._follow(status["decision"])
        decision, fan = self._decision, status["fan"]
        if fan and (decision is None or fan["slots"] == decision["slots"]):
            slots = fan["slots"]
            goal_slots = [fan["goal_slot"], *(slot for slot, flag in enumerate(fan["goal_flags"]) if flag)]
        elif decision:
            slots, goal_slots = decision["slots"], [decision["goal_slot"]]
        else:
            return ["no sweep yet"]
        if decision is None:
            return draw_fan(slots, goal_slots, {})
        marks = {int(self._choice): "^^^"} if self._is_direction() else {}
        return [
            *draw_fan(slots, goal_slots, marks),
            describing.decision(decision),
            f"your choice: {self._point} < {self._choice} >",
        ]

    def _follow(self, latest: DecisionReport | None) -> None:
        if self._choosing and self._decision:
            same = latest and all(latest[key] == self._decision[key] for key in ("tick", "point"))
            self._decision["seconds_left"] = latest["seconds_left"] if latest and same else 0.0
            return
        self._decision = latest
        if latest:
            if latest["point"] not in self._choices:
                self._choices = self._robot.decision_points().choices
            self._point, self._choice = latest["point"], latest["choice"]
