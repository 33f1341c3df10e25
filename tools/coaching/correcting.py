"""Accepting and overruling a robot's decisions, and choosing with the arrows."""

from contextlib import suppress
from typing import Literal

from touchline.runtime.corrections import Choice
from touchline.runtime.corrections.decisions import DecisionReport
from touchline.runtime.errors import TouchlineError
from touchline.runtime.fan import SLOTS
from touchline.tools.client import describing
from touchline.tools.coaching.answers import Answer, Options, Pick
from touchline.tools.coaching.ledger import situation_key
from touchline.tools.coaching.session import Gesture
from touchline.tools.coaching.wording import numbers

ATTEND_LEASE = 2.0  # s after the latest reminder
CHANGES_NAMED = 3


def attend(gesture: Gesture, waiting: bool) -> str:
    """Have the robot hold its decisions for the coach, or not."""
    gesture.client.attend(gesture.session.wait, ATTEND_LEASE if waiting else 0.0)
    return f"The robot {'waits' if waiting else 'does not wait'} with its decisions."


def _shown(gesture: Gesture) -> DecisionReport:
    if gesture.client.run != gesture.run:
        raise TouchlineError(f"{gesture.robot.name} has restarted since that decision; nothing was stored")
    if gesture.session.drives(gesture.robot):
        raise TouchlineError("you are driving, so 1, 2 and 3 kick. To correct a decision, stop or hand back")
    if (decision := gesture.seen["decision"]) is None:
        raise TouchlineError(f"{gesture.robot.name} has decided nothing yet")
    return decision


def _changes(gesture: Gesture, point: str, choice: Choice, tick: int) -> str:
    changes, compared = gesture.client.preview(point, choice, tick)
    if not changes:
        return f"changes none of the {compared} other recent decisions" if compared else ""
    named = [
        f"tick {each['tick']}, "
        + " to ".join(
            describing.choice(point, each[key], gesture.robot.choices) for key in ("choice", "would_be")
        )
        for each in changes[::-1][:CHANGES_NAMED]
    ]
    more = "; ..." * (len(changes) > CHANGES_NAMED)
    return f"changes {len(changes)} of the {compared} other recent decisions: {'; '.join(named)}{more}"


def answer(gesture: Gesture, point: str, choice: Choice) -> str:
    """Say what `point` should choose in the situation on show. The robot's own choice accepts it."""
    client, shown = gesture.client, _shown(gesture)
    gesture.session.pick = None
    # The robot may have gone on to its next wait in the same situation, and then this is for that one.
    latest = client.status()["decision"] or shown
    decision = latest if situation_key(latest) == situation_key(shown) else shown
    waits = decision is latest and decision["seconds_left"] > 0
    given = Answer(client, gesture.robot, decision, recorded=False)
    changed = given.give(point, choice)
    for_now = waits and given.settles(point, choice)
    if for_now:
        client.accept(decision["tick"])
    if not changed:
        return "Accepted." if for_now else given.words()
    message = f"{given.words()} It counts {'now' if for_now else 'from next time'}."
    with suppress(TouchlineError):  # it is stored, whatever becomes of this question
        if changes := _changes(gesture, point, choice, decision["tick"]):
            message += f" It {changes}."
    return message


def choose(gesture: Gesture, arrow: Literal["left", "right", "up", "down"]) -> None:
    """Move the coach's pick: across the fan with left and right, and else through the named choices."""
    decision, robot = _shown(gesture), gesture.robot
    options, pick = Options.of(robot, decision), gesture.session.pick_on(robot, decision)
    now = (pick.point, pick.choice) if pick else (decision["point"], decision["choice"])
    if options.direction and (arrow in ("left", "right") or not options.others):
        slot = int(now[1]) if now[0] == options.direction else SLOTS // 2
        slot += 1 if arrow in ("left", "up") else -1  # slots count from the right
        now = options.direction, min(max(slot, 0), SLOTS - 1)
    elif others := options.others:
        step = 1 if arrow in ("right", "down") else -1
        now = others[(others.index(now) + step) % len(others) if now in others else min(step, 0)]
    changes = _changes(gesture, *now, decision["tick"]) if now[1] != decision["choice"] else ""
    gesture.session.pick = Pick(
        robot.name, situation_key(decision), *now, changes and f"This {changes}.", gesture.shown_at
    )


def drop_pick(gesture: Gesture) -> None:
    gesture.session.pick = None


def confirm(gesture: Gesture) -> str:
    """Store the coach's pick, or else accept the decision that was waiting."""
    decision = _shown(gesture)
    if pick := gesture.session.pick_on(gesture.robot, decision):
        return answer(gesture, pick.point, pick.choice)
    if decision["seconds_left"] <= 0:
        return "Nothing waits for you. Arrows choose a correction for next time."
    gesture.client.accept(decision["tick"])
    return "Accepted."


def undo(gesture: Gesture) -> str:
    return f"Undid the latest change, to {numbers('correction', gesture.robot.ledger.undo(gesture.client))}."
