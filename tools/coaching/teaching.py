"""Demonstrating an automaton on one robot or several, letting it try, and keeping what it was shown."""

from typing import Any

from touchline.runtime.automata.calls import parse_call
from touchline.runtime.automata.lesson import Mode
from touchline.runtime.errors import TouchlineError
from touchline.runtime.team.formation import players_in
from touchline.tools.coaching.controls import REPEATS_WITHIN
from touchline.tools.coaching.remote import RemoteRobot
from touchline.tools.coaching.session import Gesture, OpenLesson
from touchline.tools.coaching.wording import numbers, rule_fields, warnings
from touchline.tools.library import Library
from touchline.tools.library.options import rule_lines


def _group(gesture: Gesture, level: int) -> list[RemoteRobot]:
    """The linked robots of the shown robot's group, this far below the whole team."""
    own, session = gesture.client.surroundings(), gesture.session
    paths = {player: path[:level] for path, player in players_in(own["formation"])}
    if len(paths) == 1:
        return [gesture.robot]
    around = {
        each: session.client(each).surroundings() for each in gesture.recipients(True) if each.is_linked
    }
    return [
        robot
        for robot, each in around.items()
        if each["formation"] == own["formation"] and paths[each["player"]] == paths[own["player"]]
    ]


def start_lesson(gesture: Gesture, root: str, everyone: bool, level: int | None) -> None:
    """Open a lesson and take its robots over. `level` is for a controller."""
    session = gesture.session
    pupils = gesture.recipients(everyone) if level is None else _group(gesture, level)
    with gesture.moving(pupils):
        session.open_lesson(pupils, str(parse_call(root)), level or 0)
        try:
            session.take_over(pupils)
        except TouchlineError:
            session.close_lesson()
            raise


def end_lesson(gesture: Gesture) -> None:
    gesture.session.close_lesson()


def _lesson(gesture: Gesture) -> OpenLesson:
    """With its trainer turned to the robot and the moment that the coach saw."""
    lesson = gesture.session.lesson
    if lesson is None or gesture.robot not in lesson.pupils:
        raise TouchlineError("start the lesson first")
    if lesson.trainer.robot is not gesture.client:
        lesson.trainer.focus(gesture.client)
    lesson.trainer.seen = gesture.seen
    lesson.trainer.recall(
        status for (run, _), status in gesture.robot.seen.copy().items() if run == gesture.run
    )
    return lesson


def pick(gesture: Gesture, state: str) -> str:
    """Demonstrate a state, or correct the automaton while it tries, or answer its question."""
    lesson = _lesson(gesture)

    def this_pick() -> object:
        return gesture.robot_name, state, lesson.overruling, lesson.trainer.library.change_mark()

    latest, made_at, message = lesson.repeat
    if latest != this_pick() or gesture.shown_at - made_at > REPEATS_WITHIN:
        message = _pick(gesture, lesson, state)
    lesson.repeat = this_pick(), gesture.shown_at, message
    return message


def _pick(gesture: Gesture, lesson: OpenLesson, state: str) -> str:
    if (interview := lesson.trainer.interview).question is not None:
        interview.answer(state)
        return f"Answered: {state}.{'' if interview.ask() else ' No question is left.'}"
    trainer, overruling = lesson.trainer, lesson.overruling
    with gesture.moving(lesson.pupils):
        if overruling:
            recorded = trainer.overrule(state, overruling)
        elif trainer.lesson["mode"] == Mode.TRY and state != "start":
            recorded = trainer.correct(state)
        else:
            recorded = trainer.pick(state, paused=trainer.lesson["mode"] == Mode.PAUSE)
    lesson.overruling = None  # only now, so that the same key can try again after a failure
    return f"Recorded: {state}." if recorded.samples else "Nothing is recorded into start."


def move_pick(gesture: Gesture, place: int) -> str:
    """Move the latest pick to this place on the strip of the seconds before it."""
    lesson = _lesson(gesture)
    lesson.trainer.move_pick(place)
    return f"Moved the pick to {lesson.strip()[place]}."


def nudge_pick(gesture: Gesture, steps: int) -> str:
    """Move it by so many moments: back, if that is negative."""
    return move_pick(gesture, _lesson(gesture).trainer.strip_place + steps)


def _pause(lesson: OpenLesson) -> None:
    if (mode := lesson.trainer.lesson["mode"]) != Mode.PAUSE:
        lesson.paused_a_try = mode == Mode.TRY
    lesson.trainer.pause()


def ask(gesture: Gesture) -> str | None:
    """Have the automaton ask its next question. The robots hold still meanwhile."""
    lesson = _lesson(gesture)
    if lesson.trainer.interview.ask() is None:
        return "No question is left."
    if gesture.session.drives(gesture.robot):
        with gesture.moving(lesson.pupils):
            _pause(lesson)
    return None


def overrule(gesture: Gesture) -> None:
    """Make the next pick one for the automaton's latest transition, or take that back."""
    lesson = _lesson(gesture)
    lesson.trainer.interview.question = None
    lesson.overruling = None if lesson.overruling else lesson.trainer.lesson["transition"]


def try_out(gesture: Gesture) -> str:
    lesson = _lesson(gesture)
    lesson.overruling = lesson.trainer.interview.question = None
    with gesture.moving(lesson.pupils):
        if not gesture.session.drives(gesture.robot):
            lesson.trainer.learn()
            return "Learned. Take over to try it."
        lesson.trainer.try_out()
    return "Trying what it has learned."


def pause(gesture: Gesture) -> None:
    """Pause, or carry on as before the pause: showing or trying."""
    lesson = _lesson(gesture)
    lesson.trainer.interview.question = None
    with gesture.moving(lesson.pupils):
        if lesson.trainer.lesson["mode"] != Mode.PAUSE:
            _pause(lesson)
        elif lesson.paused_a_try:
            lesson.trainer.resume_trying()
        else:
            lesson.trainer.pause(False)


def why(gesture: Gesture) -> dict[str, Any]:
    rule = _lesson(gesture).trainer.why()
    return rule_fields(rule) | {"message": rule_lines([rule])[0]}


def review(gesture: Gesture) -> None:
    """Have the lesson catch up with a change to the library."""
    if gesture.session.lesson is not None:
        gesture.session.lesson.trainer.review()


def retire(gesture: Gesture) -> str | None:
    """Retire the samples that the latest pick contradicts."""
    ids = (lesson := gesture.session.lesson) and lesson.trainer.retire_contradicted()
    return f"Retired {numbers('sample', ids)}." if ids else None


def set_samples(library: Library, name: str, ids: list[int], active: bool) -> str:
    (library.restore if active else library.retire)(name, ids)
    return f"{'Restored' if active else 'Retired'} {numbers('sample', ids)}."


def undo_samples(library: Library, name: str) -> str:
    return f"Undid the latest change, to {numbers('sample', library.undo(name, only_samples=True))}."


def save(library: Library, name: str) -> str:
    affected = library.save(name)
    used = f" This affects {', '.join(affected)}." if affected else ""
    return f"Saved {name}.{used}{warnings(library, name)}"
