"""Letting robots play, taking them over, and kicking. `Session` itself stops, holds keys and releases."""

from touchline.runtime.errors import TouchlineError
from touchline.tools.coaching.session import Gesture
from touchline.tools.coaching.wording import each_outcome


def go(gesture: Gesture, everyone: bool) -> str:
    outcomes: dict[str, str | BaseException] = {}
    for robot in gesture.session.robots.values() if everyone else [gesture.robot]:
        try:
            with gesture.moving([robot]) as (client,):
                client.go()
            outcomes[robot.name] = "plays"
        except TouchlineError as error:
            if not everyone:
                raise
            outcomes[robot.name] = error
    return each_outcome(outcomes)


def take_over(gesture: Gesture, teaching: bool) -> str:
    with gesture.moving(robots := gesture.company if teaching else [gesture.robot]):
        gesture.session.take_over(robots)
    return "You have taken over."


def kick(gesture: Gesture, strength: str) -> str:
    with gesture.moving([gesture.robot]) as (client,):
        client.kick(strength)
    return "; ".join(filter(None, [f"Kicking: {strength}", gesture.robot.kick_advice])) + "."
