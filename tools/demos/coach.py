"""A scripted coach for automata. It shows one drill, then lets the automaton try others and corrects it.

It stands in for a person: it knows what it wants in each situation, but the robot gets only its samples.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from touchline.runtime.automata.calls import parse_call
from touchline.runtime.automata.lesson import Mode
from touchline.runtime.loop import PERIOD
from touchline.tools.client import Client
from touchline.tools.client.trainer import Trainer
from touchline.tools.library import Library

Features = Mapping[str, Any]
# The state that the coach wants next, given the state and the features. None means: carry on.
Rule = Callable[[str, Features], str | None]


class Wish(NamedTuple):
    states: Sequence[str]
    rule: Rule


PATIENCE = 2  # ticks that the coach waits for a transition before it jumps in


class Drill(NamedTuple):
    prepare: Callable[[], None]  # sets the scene
    seconds: float = 20.0  # unless the automaton ends sooner
    events: Mapping[float, Callable[[], None]] = {}  # by the second at which they happen


class Course(NamedTuple):
    name: str  # with its parameters: "go to(X)"
    features: Sequence[str]
    wish: Wish
    drills: Sequence[Drill]


def wishing(*states: str) -> Callable[[Rule], Wish]:
    return lambda rule: Wish(states, rule)


def sequence(*states: str, on_failure: str | None = None) -> Wish:
    """Each state until it is done, then the next. Name the first again at the end to go round."""
    following = dict(zip(("start", *states), states, strict=False))

    def rule(state: str, features: Features) -> str | None:
        if features.get("failed"):
            return on_failure
        return following[state] if state == "start" or features["done"] else None

    return Wish(list(dict.fromkeys([*states, on_failure or states[0]])), rule)


def unless(condition: Callable[[str, Features], object], then: str, wish: Wish) -> Wish:
    """A wish with one exception."""
    states = list(dict.fromkeys([*wish.states, then]))
    return Wish(
        states, lambda state, features: then if condition(state, features) else wish.rule(state, features)
    )


def teach_course(robot: Client, library: Library, course: Course, bindings: Mapping[str, str]) -> None:
    """`bindings` are the targets that parameters stand for during the lesson."""
    call = parse_call(course.name)
    library.define(call.name, course.features, course.wish.states, call.targets)
    trainer = Trainer(robot, library, str(call.bound(bindings)))
    robot.take_over()
    for number, drill in enumerate(course.drills):
        trainer.learn()
        drill.prepare()
        trainer.watch()
        if number:
            trainer.try_out()
        _run_drill(trainer, course, drill, showing=not number)
    trainer.save()
    trainer.close()


def _run_drill(trainer: Trainer, course: Course, drill: Drill, showing: bool) -> None:
    def wish(state: str, values: Sequence[Any] | None) -> str:
        return course.wish.rule(state, dict(zip(course.features, values or (), strict=True))) or state

    events = {round(second / PERIOD): event for second, event in drill.events.items()}
    judged = overdue = 0
    for tick in range(round(drill.seconds / PERIOD)):
        if tick in events:
            events[tick]()
        trainer.watch()
        lesson, picked = trainer.lesson, None
        transition = lesson["transition"]
        if transition is not None and transition["number"] != judged:
            judged, overdue = transition["number"], 0
            if (wanted := wish(transition["state"], transition["values"])) != transition["to"]:
                trainer.overrule(picked := wanted)
            elif lesson["mode"] != Mode.TRY:
                return
        if picked is None and (wanted := wish(lesson["state"], lesson["values"])) != lesson["state"]:
            overdue += 1
            if showing or overdue >= PATIENCE:
                (trainer.pick if showing else trainer.correct)(picked := wanted)
        if picked in ("done", "failed"):
            return
        if picked is not None:
            judged = overdue = 0
