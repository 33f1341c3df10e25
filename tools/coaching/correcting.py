"""Accepting and overruling a robot's decisions."""

from contextlib import suppress
from typing import TypedDict

from touchline.runtime.corrections import SLOT_CHOICES, Choice
from touchline.runtime.errors import TouchlineError
from touchline.tools.client import Client
from touchline.tools.coaching.session import Gesture
from touchline.tools.coaching.wording import numbers

ATTEND_LEASE = 2.0  # s after the latest reminder
CHANGES_NAMED = 3


class ShownDecision(TypedDict):
    run: str  # ticks start again with each
    tick: int
    point: str
    choice: Choice
    seconds_left: float


def attend(gesture: Gesture, waiting: bool) -> str:
    """Have the robot hold its decisions for the coach, or not."""
    gesture.client.attend(gesture.session.wait, ATTEND_LEASE if waiting else 0.0)
    return f"The robot {'waits' if waiting else 'does not wait'} with its decisions."


def _changes(client: Client, point: str, choice: Choice, tick: int) -> str:
    changes, compared = client.preview(point, choice, tick)
    if not changes:
        return f"changes none of the {compared} other recent decisions" if compared else ""
    named = ["tick {tick}, {choice} to {would_be}".format(**each) for each in changes[::-1][:CHANGES_NAMED]]
    more = "; ..." * (len(changes) > CHANGES_NAMED)
    return f"changes {len(changes)} of the {compared} other recent decisions: {'; '.join(named)}{more}"


def preview(gesture: Gesture, decision: ShownDecision, point: str, choice: Choice) -> str:
    """Which past decisions `answer` would change, in words."""
    if gesture.client.run != decision["run"] or (point, choice) == (decision["point"], decision["choice"]):
        return ""
    changes = _changes(gesture.client, point, choice, decision["tick"])
    return changes and f"This {changes}."


def answer(gesture: Gesture, decision: ShownDecision, point: str, choice: Choice) -> str:
    """Say what `point` should choose in the situation of a decision. The robot's own choice accepts it."""
    client, choices, pending = gesture.client, gesture.robot.choices, decision["seconds_left"] > 0
    if client.run != decision["run"]:
        raise TouchlineError("the robot has restarted since that decision; nothing was stored")
    if (point, choice) == (decision["point"], decision["choice"]):
        if not pending:
            return "That is what the robot chose."
        client.accept(decision["tick"])
        return "Accepted."
    message = f"Stored correction {client.correct(point, choice, decision['tick'])}: {point} {choice}."
    is_direction = choices.get(point) == list(SLOT_CHOICES)
    # A direction is of no use to a dribbler that is about to shoot.
    if pending and is_direction and "dribble" in choices.get(decision["point"], ()):
        message += " " + answer(gesture, decision, decision["point"], "dribble")
    with suppress(TouchlineError):  # it is stored, whatever becomes of this question
        if changes := _changes(client, point, choice, decision["tick"]):
            message += f" As {point} {choice}, it {changes}."
    return message


def undo(gesture: Gesture) -> str:
    return f"Undid the latest change, to {numbers('correction', gesture.client.undo())}."
