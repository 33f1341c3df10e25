"""Teaching one automaton, with a robot as the client."""

from collections import deque
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from touchline.runtime.automata.calls import parse_call
from touchline.runtime.automata.lesson import LessonReport, Mode, Transition, feature_checksum, is_ending
from touchline.runtime.automata.offer import Value
from touchline.runtime.clock import PERIOD
from touchline.runtime.control.telemetry import StatusReport
from touchline.runtime.errors import TouchlineError
from touchline.tools.client.interview import Interview
from touchline.tools.client.robot import Client
from touchline.tools.learn import Model, Sample, learn_transitions
from touchline.tools.learn.rules import Rule, why
from touchline.tools.learn.situations import contradicted
from touchline.tools.library import Library

RENEW_AFTER = 3  # ticks; an order lasts for seven
STRIP_TICKS = round(3 / PERIOD)  # how far back a pick can be moved


class Moment(NamedTuple):
    """A situation that the coach saw in the lesson."""

    tick: int
    state: str
    values: list[Value]


class Recorded(NamedTuple):
    """What a pick added to the library."""

    samples: list[Sample]  # already on the disk
    contradicted: list[Sample]  # older ones, which `Library.retire` would take out


def open_lesson(robot: Client, bundle: bytes | None, **how: Any) -> bool:
    """Returns whether the robot kept the lesson that it was in."""
    answer = robot.change("open_lesson", bundle=bundle, **how)
    if "kept" not in answer:
        robot.change("open_lesson", bundle=None)
        raise TouchlineError(
            f"the robot at {robot.endpoint} runs an older touchline, which this one cannot teach: "
            "update it with 'touchline deploy'"
        )
    return bool(answer["kept"])


class Trainer:
    """Turns a coach's picks into samples in the library, and into orders for the robot's lesson.

    Call `watch` at least five times a second: the robot stops when it does not hear from the coach.
    `root` is the automaton with its parameters bound for the lesson, such as "go to(ball)".
    A robot that is trying follows each change to the samples, whoever makes it.
    """

    def __init__(self, robot: Client, library: Library, root: str) -> None:
        self.robot, self.library, self.root = robot, library, root
        self.name = parse_call(root).name
        library.adopt(robot.offer())
        self._recorded = Recorded([], [])  # by the latest pick, as far as that is still in force
        self._trying = False  # as of the latest order
        self._reviewed = library.change_mark()
        self._answer: dict[str, Any] | None = None  # the robot's, to the latest pick, pause or try
        self.interview = Interview(library, self.name)
        self.strip: list[Moment] = []  # the seconds up to the latest pick, for `move_pick`
        self.strip_place = 0  # where that pick stands on it
        self._picked = ""
        self._history: deque[StatusReport] = deque(maxlen=STRIP_TICKS)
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
        self._history.append(status)
        # Ticks count from 0 again after a restart.
        if status["coach"] == self.robot.name and abs(status["tick"] - self._renewed) >= RENEW_AFTER:
            self.renew()

    def recall(self, statuses: Iterable[StatusReport]) -> None:
        """Take these, oldest first, as what the coach has been watching."""
        self._history = deque(statuses, STRIP_TICKS)

    def renew(self) -> None:
        """Keep the lesson going for another quarter of a second, for a caller that keeps its own time."""
        self._direct(None)
        self.review()

    def review(self) -> None:
        """Catch up with the library: drop contradictions that are gone, and retrain a trying robot."""
        if not (self._trying or self.contradicted) or (mark := self.library.change_mark()) == self._reviewed:
            return
        self._reviewed, samples = mark, self._samples()
        active, (new, older) = {sample.id for sample in samples}, self._recorded
        self._recorded = Recorded(new, [old for old in older if {old.id, new[0].id} <= active])
        if self._trying and (samples, self.library.definition(self.name)) != self._learnt:
            self._teach(None, keep=True)

    @property
    def contradicted(self) -> list[int]:
        """The samples that the latest pick contradicts, as of the last `review`."""
        return [sample.id for sample in self._recorded.contradicted]

    def _direct(self, mode: Mode | None, state: str | None = None, **how: Any) -> None:
        answer = self.robot.move("lesson", mode=mode, state=state, **how)
        self._renewed, self._trying = answer["tick"], answer["mode"] == Mode.TRY
        if mode is not None:
            self._answer = answer

    def _require_same_features(self) -> None:
        if self.lesson["features"] != feature_checksum(self.library.definition(self.name)["features"]):
            raise TouchlineError(
                f"the features of '{self.name}' have changed since the robot sent these values; "
                "learn, to carry on with the new ones"
            )

    def _record(self, to: str, seen: StatusReport | None) -> Recorded:
        self.seen = seen = seen or self.seen
        state, values = self.lesson["state"], self.lesson["values"]
        if seen["coach"] != self.robot.name:
            raise TouchlineError("take over first")
        if values is None:
            raise TouchlineError(str(self.lesson["error"]))
        return self._store(state, values, to)

    def _store(self, state: str, values: Sequence[Value], to: str) -> Recorded:
        self._require_same_features()
        recorded = self._add(state, values, to)
        self.strip = [*self._moments(), Moment(self.seen["tick"], state, list(values))] * bool(
            recorded.samples
        )
        self.strip_place, self._picked = len(self.strip) - 1, to
        return recorded

    def _moments(self) -> list[Moment]:
        """What was seen of late, with the situation in which the automaton made each transition."""
        moments: list[Moment] = []
        earlier: list[Transition] = []
        now = self.seen["tick"]
        for status in self._history:
            tick, lesson = status["tick"], status["lesson"]
            if lesson is None or lesson["features"] != self.lesson["features"]:
                continue
            made = (each for each in lesson["transitions"] if each not in earlier)
            moments += [Moment(tick, each["state"], each["values"]) for each in made]
            earlier = lesson["transitions"]
            if lesson["values"] is not None and tick != now:
                moments.append(Moment(tick, lesson["state"], lesson["values"]))
        states = self.definition["states"]
        return [each for each in moments if 0 <= now - each.tick <= STRIP_TICKS and each.state in states]

    def move_pick(self, place: int) -> Recorded:
        """Record the latest pick at this place of `strip` instead: at the moment that was meant."""
        if not 0 <= place < len(self.strip):
            raise TouchlineError("the strip has no such moment" if self.strip else "there is no pick to move")
        self._require_same_features()
        with self.library.together():
            own = self._recorded.samples
            if self.library.samples(self.name)[-len(own) :] != own or self.library.undo(
                self.name, only_samples=True
            ) != [each.id for each in own]:
                raise TouchlineError("the samples have changed since that pick, so it cannot be moved")
            recorded = self._add(self.strip[place].state, self.strip[place].values, self._picked)
        self.strip_place = place
        self.review()
        return recorded

    def _samples(self) -> list[Sample]:
        """The present ones, without reading them again if nothing has changed since they were learnt."""
        is_learnt = self.library.change_mark() == self._learnt_at
        return list(self._learnt[0]) if is_learnt else self.library.samples(self.name)

    def _add(self, state: str, values: Sequence[Value], to: str) -> Recorded:
        older = self._samples()
        samples = self.library.record(self.name, state, values, to)
        is_transition = samples and samples[0].state == state
        found = contradicted(self._model_of(state, older), samples[0]) if is_transition else []
        self._recorded = Recorded(samples, found)
        return self._recorded

    def _model_of(self, state: str, samples: list[Sample]) -> Model:
        """How these samples decide in one state, whether the robot has learnt them yet or not."""
        model, own = self.model, [sample for sample in samples if sample.state == state]
        if own != [sample for sample in model.samples if sample.state == state]:
            model = learn_transitions(model.features, map(Sample.fields, own))
        return Model(model.features, model.trees, samples)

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
        self._carry_on(state)
        return recorded

    def overrule(self, state: str, transition: Transition | None = None) -> Recorded:
        """As `correct`, for a transition already made, by default the latest: it should have gone here."""
        transition = transition or self.lesson["transition"]
        if transition is None:
            raise TouchlineError("the automaton has made no transition yet")
        recorded = self._store(transition["state"], transition["values"], state)
        self._carry_on(state, rewind=transition["number"])
        return recorded

    def _carry_on(self, state: str, **how: Any) -> None:
        # The coach holds the state meanwhile, so that neither the old trees nor the new act in between.
        self._direct(Mode.SHOW, state, **how)
        self._teach(None, keep=True)
        if not is_ending(state):
            self._direct(Mode.TRY, state, resume=True)

    def pause(self, paused: bool = True) -> None:
        self._direct(Mode.PAUSE if paused else Mode.SHOW)

    def resume_trying(self) -> None:
        """End a pause by letting the automaton carry on from where it is."""
        self._direct(Mode.TRY)
        self.review()

    def learn(self, model: Model | None = None) -> None:
        """Put a model of the present samples, or this one, on the robot. It waits there in Start."""
        self._teach(model, keep=False)

    def _teach(self, model: Model | None, keep: bool) -> None:
        """With `keep`, the robot's run carries on under the new trees, unless it has been redefined."""
        mark, definition = self.library.change_mark(), self.library.definition(self.name)
        given, model = model, model or self.library.model(self.name)
        samples = self.library.samples(self.name) if given else model.samples
        if not self._open(self.library.bundle(self.root, model), **{"keep": True} if keep else {}):
            self._answer, self._trying = None, False
        self.model, self.definition, self._learnt = model, definition, (samples, definition)
        self._learnt_at = mark

    def _open(self, bundle: bytes | None, **how: Any) -> bool:
        return open_lesson(self.robot, bundle, **how)

    def try_out(self, model: Model | None = None, state: str = "start") -> None:
        """Learn, and let the automaton drive until it ends or the coach jumps in."""
        self.learn(model)
        self._direct(Mode.TRY, state)

    def why(self) -> Rule:
        """The rule behind the automaton's latest transition, or else the one that holds now."""
        self._require_same_features()
        situation = self.lesson["transition"] or self.lesson
        has_run = self.lesson["transition"] or self.lesson["mode"] == Mode.TRY
        model = self.model if has_run else self.library.model(self.name)  # with what was just shown
        return why(model, situation["state"], situation["values"] or [])

    def undo(self) -> list[int]:
        ids = self.library.undo(self.name, only_samples=True)
        self.strip = []
        self.review()
        return ids

    def retire_contradicted(self) -> list[int]:
        """Retire the samples that the latest pick contradicts, unless that has been taken back."""
        self.review()
        if ids := self.contradicted:
            self.library.retire(self.name, ids)
            self.review()
        return ids

    def save(self) -> list[str]:
        """Returns the automata that use this one, and so are affected."""
        return self.library.save(self.name)

    def close(self) -> None:
        self._open(None)
