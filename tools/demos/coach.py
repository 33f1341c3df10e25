"""A scripted coach for automata. It shows one drill, then lets the automaton try others and corrects it.

It stands in for a person: it knows what it wants in each situation, but the robot gets only its samples.
"""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from touchline.runtime.automata.bundle import Orders
from touchline.runtime.automata.calls import parse_call
from touchline.runtime.automata.lesson import Mode
from touchline.runtime.clock import PERIOD
from touchline.tools.client import Client
from touchline.tools.client.team_trainer import TeamTrainer
from touchline.tools.client.trainer import Trainer
from touchline.tools.library import Library
from touchline.tools.library.diagrams import write_diagram
from touchline.tools.library.exchange import export_automata

Features = Mapping[str, Any]
# The state that the coach wants next, given the state and the features. None means: carry on.
Rule = Callable[[str, Features], str | None]


class Wish(NamedTuple):
    states: Sequence[str]
    rule: Rule


PATIENCE = 2  # ticks that the coach waits for a transition before it jumps in
SETTLING = 10  # ticks until a team has heard of a new scene


class Drill(NamedTuple):
    prepare: Callable[[], None]  # sets the scene
    seconds: float = 20.0  # unless the automaton ends sooner
    events: Mapping[float, Callable[[], None]] = {}  # by the second at which they happen
    partner: tuple[float, str, str] | None = (
        None  # when a second robot starts which automaton, in which state
    )


class Course(NamedTuple):
    name: str  # with its parameters: "go to(X)"
    features: Sequence[str]
    wish: Wish
    drills: Sequence[Drill]
    bindings: Mapping[str, str] = {"X": "ball", "Y": "goal"}  # what parameters stand for during the lesson
    orders: Orders | None = None  # for a controller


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


def open_course(robots: Sequence[Client], library: Library, course: Course, level: int) -> TeamTrainer:
    """A controller is taught with all the robots, and any other automaton with the first."""
    call = parse_call(course.name)
    library.define(call.name, course.features, course.wish.states, call.targets, orders=course.orders)
    root = str(call.bound(course.bindings))
    trainer = TeamTrainer(robots if course.orders else robots[:1], library, root, level)
    trainer.take_over()
    return trainer


def teach_course(robots: Sequence[Client], library: Library, course: Course, level: int = 0) -> None:
    trainer = open_course(robots, library, course, level)
    for number, drill in enumerate(course.drills):
        trainer.learn()
        drill.prepare()
        for _ in range(SETTLING if course.orders else 1):
            trainer.watch()
        while trainer.lesson["leads"] is False:
            trainer.watch()
        if number:
            trainer.try_out()
        _run_drill(trainer, course, drill, Partner(robots[-1], library, drill), showing=not number)
    trainer.save()
    trainer.close()


class Partner:
    """A second robot, in a lesson of its own at the same time."""

    def __init__(self, robot: Client, library: Library, drill: Drill) -> None:
        self._robot, self._library, self._cue = robot, library, drill.partner
        self._trainer: Trainer | None = None

    def keep_up(self, second: float) -> None:
        if self._trainer is not None:
            self._trainer.keep_up(self._robot.status())
        elif self._cue is not None and second >= self._cue[0]:
            self._robot.take_over()
            self._trainer = Trainer(self._robot, self._library, self._cue[1])
            self._trainer.try_out(state=self._cue[2])


def _run_drill(trainer: Trainer, course: Course, drill: Drill, partner: Partner, showing: bool) -> None:
    def wish(state: str, values: Sequence[Any] | None) -> str:
        return course.wish.rule(state, dict(zip(course.features, values or (), strict=True))) or state

    events = {round(second / PERIOD): event for second, event in drill.events.items()}
    judged = overdue = 0
    for tick in range(round(drill.seconds / PERIOD)):
        if tick in events:
            events[tick]()
        partner.keep_up(tick * PERIOD)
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


def export_taught(library: Library, root: str, stem: Path) -> tuple[list[str], int]:
    """Write STEM.json and STEM.dot. Returns the automata's names, and how many samples they took."""
    names = library.family(root)
    export_automata(library, names, stem.with_suffix(".json"))
    write_diagram(library, names, stem.with_suffix(".dot"))
    return names, sum(len(library.samples(name)) for name in names)
