"""Teaching one automaton, with a robot as the client."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from touchline.runtime.automata.calls import parse_call
from touchline.runtime.automata.lesson import LessonReport, Mode
from touchline.runtime.automata.repertoire import Value
from touchline.runtime.control.telemetry import StatusReport
from touchline.runtime.errors import TouchlineError
from touchline.tools.client.robot import Client
from touchline.tools.learn import Model, Sample
from touchline.tools.learn.rules import Rule, why
from touchline.tools.learn.situations import contradicted
from touchline.tools.library import Library

RENEW_AFTER = 3  # ticks; an order lasts for seven


class Recorded(NamedTuple):
    """What a pick added to the library."""

    samples: list[Sample]  # already on the disk
    contradicted: list[Sample]  # older ones, which `Library.retire` would take out


class Trainer:
    """Turns a coach's picks into samples in the library, and into orders for the robot's lesson.

    Call `watch` at least five times a second: the robot stops when it does not hear from the coach.
    `root` is the automaton with its parameters bound for the lesson, such as "go to(ball)".
    """

    def __init__(self, robot: Client, library: Library, root: str) -> None:
        self.robot, self.library, self.root = robot, library, root
        self.name = parse_call(root).name
        library.adopt(robot.offer())
        self.definition = library.entry(self.name).definition
        self._answer: dict[str, Any] | None = None  # the robot's, to the latest pick, pause or try
        self.learn()
        self.seen = robot.status()
        self._renewed = -RENEW_AFTER  # the tick of the latest order

    @property
    def lesson(self) -> LessonReport:
        """The state and the features, as last seen, or as the robot has answered since."""
        lesson = self.seen["lesson"]
        if lesson is None or lesson["root"] != str(parse_call(self.root)):
            raise TouchlineError(
                "the robot has restarted or is in another lesson; learn, to open this one again"
            )
        if self._answer is not None and self.seen["tick"] <= self._answer["tick"]:
            return {**lesson, "mode": self._answer["mode"], "state": self._answer["state"]}
        return lesson

    def watch(self) -> StatusReport:
        """The status after the next tick."""
        self.keep_up(self.robot.watch())
        return self.seen

    def keep_up(self, status: StatusReport) -> None:
        """For a caller that gets the status by itself."""
        self.seen = status
        # Ticks count from 0 again after a restart.
        if status["coach"] == self.robot.name and abs(status["tick"] - self._renewed) >= RENEW_AFTER:
            self.renew()

    def renew(self) -> None:
        """Keep the lesson going for another quarter of a second, for a caller that keeps its own time."""
        self._direct(None)

    def _direct(self, mode: Mode | None, state: str | None = None) -> None:
        answer = self.robot.move("lesson", mode=mode, state=state)
        self._renewed = answer["tick"]
        if mode is not None:
            self._answer = answer

    def _record(self, to: str, seen: StatusReport | None) -> Recorded:
        self.seen = seen = seen or self.seen
        state, values = self.lesson["state"], self.lesson["values"]
        if seen["coach"] != self.robot.name:
            raise TouchlineError("take over first")
        if values is None:
            raise TouchlineError(str(self.lesson["error"]))
        return self._store(state, values, to)

    def _store(self, state: str, values: Sequence[Value], to: str) -> Recorded:
        samples = self.library.record(self.name, state, values, to)
        if not samples or samples[0].state != state:
            return Recorded(samples, [])
        active = {sample.id for sample in self.library.samples(self.name)}
        return Recorded(samples, [old for old in contradicted(self.model, samples[0]) if old.id in active])

    def pick(self, state: str, seen: StatusReport | None = None, paused: bool = False) -> Recorded:
        """Record a transition from what was `seen` (by default at the last `watch`), and have it carried out.

        If the automaton was trying, the coach has now jumped in. With `paused` the robot does not move.
        """
        recorded = self._record(state, seen)
        self._direct(Mode.PAUSE if paused else Mode.SHOW, state)
        return recorded

    def correct(self, state: str, seen: StatusReport | None = None) -> Recorded:
        """Pick a state, retrain, and let the automaton carry on from there."""
        recorded = self._record(state, seen)
        self.try_out(state=state)
        return recorded

    def overrule(self, state: str) -> Recorded:
        """As `correct`, for a transition that the automaton has already made: it should have gone here."""
        transition = self.lesson["transition"]
        if transition is None:
            raise TouchlineError("the automaton has made no transition yet")
        recorded = self._store(transition["state"], transition["values"], state)
        self.try_out(state=state)
        return recorded

    def pause(self, paused: bool = True) -> None:
        self._direct(Mode.PAUSE if paused else Mode.SHOW)

    def learn(self, model: Model | None = None) -> None:
        """Put a model of the present samples, or this one, on the robot. It waits there in Start."""
        self.model = model or self.library.model(self.name)
        self._open(self.library.bundle(self.root, self.model))
        self._answer = None

    def _open(self, bundle: bytes | None) -> None:
        self.robot.change("open_lesson", bundle=bundle)

    def try_out(self, model: Model | None = None, state: str = "start") -> None:
        """Learn, and let the automaton drive until it ends or the coach jumps in."""
        self.learn(model)
        self._direct(Mode.TRY, state)

    def why(self) -> Rule:
        """The rule behind the automaton's latest transition, or else the one that holds now."""
        situation = self.lesson["transition"] or self.lesson
        has_run = self.lesson["transition"] or self.lesson["mode"] == Mode.TRY
        model = self.model if has_run else self.library.model(self.name)  # with what was just shown
        return why(model, situation["state"], situation["values"] or [])

    def undo(self) -> list[int]:
        return self.library.undo(self.name)

    def save(self) -> list[str]:
        """Returns the automata that use this one, and so are affected."""
        return self.library.save(self.name)

    def close(self) -> None:
        self._open(None)
