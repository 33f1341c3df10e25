"""Teaching from a recording: corrections and samples, with one undo for both in the order of the gestures."""

from collections.abc import Hashable
from typing import NamedTuple

from touchline.runtime.corrections import Choice
from touchline.runtime.corrections.decisions import DecisionReport
from touchline.runtime.errors import TouchlineError
from touchline.tools.coaching import correcting
from touchline.tools.coaching.answers import Answer
from touchline.tools.coaching.ledger import Change
from touchline.tools.coaching.session import Gesture
from touchline.tools.coaching.wording import numbers
from touchline.tools.library import Library
from touchline.tools.recordings import Situation


class Corrected(NamedTuple):
    robot: str
    change: Change  # the gesture's last


class Sampled(NamedTuple):
    moment: Hashable
    automaton: str
    to: str
    ids: list[int]
    replaced: list[int]


class Hindsight:
    """One coach's gestures on recordings. Its methods are for the session's thread."""

    def __init__(self) -> None:
        self._steps: list[Corrected | Sampled] = []

    def correct(self, gesture: Gesture, decision: DecisionReport, point: str, choice: Choice) -> str:
        answer = Answer(gesture.client, gesture.robot, decision, recorded=True)
        changes = gesture.robot.ledger.changes
        before = len(changes)
        try:
            answer.give(point, choice)
        finally:
            if len(changes) > before:
                self._steps.append(Corrected(gesture.robot.name, changes[-1]))
        return answer.words()

    def sample(self, gesture: Gesture, moment: Hashable, situation: Situation, to: str) -> str:
        """Store where an automaton should have gone. It replaces an earlier word on the same `moment`."""
        name = situation.automaton
        with Library(gesture.session.library) as library, library.together():
            active = {sample.id for sample in library.samples(name)}
            sampled = (each for each in self._steps if isinstance(each, Sampled))
            earlier = [each for each in sampled if each.moment == moment and active.intersection(each.ids)]
            if earlier and earlier[-1].to == to:
                return f"That is stored already, as {numbers('sample', earlier[-1].ids)}."
            if replaced := sorted(active.intersection(each for step in earlier for each in step.ids)):
                library.retire(name, replaced)
            if not (ids := [sample.id for sample in situation.teach(library, to)]):
                raise TouchlineError(f"nothing is recorded from {situation.state} into {to}")
        self._steps.append(Sampled(moment, name, to, ids, replaced))
        instead = f", in place of {numbers('sample', replaced)}" if replaced else ""
        return f"Stored {numbers('sample', ids)} for {name}{instead}. Save it under Teach, and send it again."

    def undo(self, gesture: Gesture) -> str:
        if not self._steps:
            raise TouchlineError("you have taught nothing from a recording that could be undone")
        step = self._steps[-1]
        message = _unsample(gesture, step) if isinstance(step, Sampled) else _uncorrect(gesture, step)
        self._steps.pop()
        return message


def _uncorrect(gesture: Gesture, step: Corrected) -> str:
    gesture = gesture._replace(robot_name=step.robot)
    if gesture.robot.ledger.changes[-1:] != [step.change]:
        return f"The corrections of {step.robot} have changed since, so that was left. See Corrections."
    return correcting.undo(gesture)


def _unsample(gesture: Gesture, step: Sampled) -> str:
    with Library(gesture.session.library) as library, library.together():
        for ids in filter(None, (step.ids, step.replaced)):
            latest, identities = library.latest_change(step.automaton), library.identities(step.automaton)
            if latest is None or set(latest.samples) != set(map(identities.get, ids)):
                return f"The samples of {step.automaton} have changed since, so that was left. See Teach."
            library.undo(step.automaton, only_samples=True)
    return f"Undid {numbers('sample', step.ids)} of {step.automaton}."
