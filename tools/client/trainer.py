"""Teaching one automaton, with a robot as the client."""

from collections.abc import Sequence
from typing import NamedTuple

from touchline.runtime.automata.calls import parse_call
from touchline.runtime.automata.lesson import LessonReport, Mode
from touchline.runtime.automata.repertoire import Value
from touchline.runtime.errors import TouchlineError
from touchline.runtime.telemetry import StatusReport
from touchline.tools.client.robot import Client
from touchline.tools.learn import Model, Sample
from touchline.tools.learn.rules import Rule, why
from touchline.tools.learn.situations import contradicted
from touchline.tools.library import Library

RENEW_AFTER = 3  # ticks; an order lasts for seven


class Recording(NamedTuple):
    samples: list[Sample]  # already on the disk
    contradicted: list[Sample]  # older ones, which `Library.retire` would take out


class Trainer:
    """Call `watch` at least five times a second: the robot stops when it does not hear from the coach.

    `root` is the automaton with its parameters bound for the lesson, such as "go to(ball)".
    """

    def __init__(self, robot: Client, library: Library, root: str) -> None:
        self.robot, self.library, self.root = robot, library, root
        self.name = parse_call(root).name
        library.adopt(robot.offer())
        self.definition = library.entry(self.name).definition
        self.learn()
        self.seen = robot.status()
        self._forget_ticks()
        self._picked = "start"

    def _forget_ticks(self) -> None:
        self._renewed = self._picked_after = -RENEW_AFTER

    @property
    def lesson(self) -> LessonReport:
        """The state and the features, as last seen."""
        lesson = self.seen["lesson"]
        if lesson is None or lesson["root"] != str(parse_call(self.root)):
            raise TouchlineError(
                "the robot has restarted or is in another lesson; learn, to open this one again"
            )
        return lesson

    def watch(self) -> StatusReport:
        """The status after the next tick."""
        self.keep_up(self.robot.watch())
        return self.seen

    def keep_up(self, status: StatusReport) -> None:
        """For a caller that gets the status by itself."""
        if status["tick"] < self.seen["tick"]:
            self._forget_ticks()  # the robot has restarted
        self.seen = status
        if status["coach"] == self.robot.name and status["tick"] - self._renewed >= RENEW_AFTER:
            self._direct(None)

    def renew(self) -> None:
        """Keep the lesson going for another quarter of a second, for a caller that keeps its own time."""
        self._direct(None)

    def _direct(self, mode: Mode | None, state: str | None = None) -> None:
        tick = self.robot.move("lesson", mode=mode, state=state)["tick"]
        self._renewed = tick
        if state is not None:
            self._picked, self._picked_after = state, tick

    def _record(self, to: str, seen: StatusReport | None) -> Recording:
        self.seen = seen = seen or self.seen
        state, values = self.lesson["state"], self.lesson["values"]
        if seen["coach"] != self.robot.name:
            raise TouchlineError("take over first")
        if values is None:
            raise TouchlineError(str(self.lesson["error"]))
        if seen["tick"] <= self._picked_after:  # two picks with no new status between them
            state = "start" if parse_call(self._picked).name in ("done", "failed") else self._picked
        return self._store(state, values, to)

    def _store(self, state: str, values: Sequence[Value], to: str) -> Recording:
        samples = self.library.record(self.name, state, values, to)
        if not samples or samples[0].state != state:
            return Recording(samples, [])
        active = {sample.id for sample in self.library.samples(self.name)}
        return Recording(samples, [old for old in contradicted(self.model, samples[0]) if old.id in active])

    def pick(self, state: str, seen: StatusReport | None = None, paused: bool = False) -> Recording:
        """Record a transition from what was `seen` (by default at the last `watch`), and have it carried out.

        If the automaton was trying, the coach has now jumped in. With `paused` the robot does not move.
        """
        recording = self._record(state, seen)
        self._direct(Mode.PAUSE if paused else Mode.SHOW, state)
        return recording

    def correct(self, state: str, seen: StatusReport | None = None) -> Recording:
        """Pick a state, retrain, and let the automaton carry on from there."""
        recording = self._record(state, seen)
        self.try_out(state=state)
        return recording

    def overrule(self, state: str) -> Recording:
        """As `correct`, for a transition that the automaton has already made: it should have gone here."""
        transition = self.lesson["transition"]
        if transition is None:
            raise TouchlineError("the automaton has made no transition yet")
        recording = self._store(transition["state"], transition["values"], state)
        self.try_out(state=state)
        return recording

    def respond(self, state: str, seen: StatusReport, overruling: bool = False) -> Recording:
        """What a state's key means: a pick, or a correction while the automaton tries."""
        self.seen = seen
        if overruling:
            return self.overrule(state)
        if self.lesson["mode"] == Mode.TRY and state != "start":
            return self.correct(state)
        return self.pick(state, paused=self.lesson["mode"] == Mode.PAUSE)

    def pause(self, paused: bool = True) -> None:
        self._direct(Mode.PAUSE if paused else Mode.SHOW)

    def learn(self, model: Model | None = None) -> None:
        """Put a model of the present samples, or this one, on the robot. It waits there in Start."""
        self.model = model or self.library.model(self.name)
        self._open(self.library.bundle(self.root, self.model))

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
