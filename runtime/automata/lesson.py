"""An automaton that is being taught: the coach picks its states, or lets it try."""

from collections.abc import Sequence
from contextlib import nullcontext
from enum import StrEnum
from typing import NamedTuple, TypedDict
from zlib import crc32

from touchline.runtime.automata.behaviour import TaughtBehaviour
from touchline.runtime.automata.bundle import FeatureSpec
from touchline.runtime.automata.calls import parse_call
from touchline.runtime.automata.familiarity import plain
from touchline.runtime.automata.offer import Value
from touchline.runtime.automata.program import Program
from touchline.runtime.bridge import Motion, Posture
from touchline.runtime.data import schema
from touchline.runtime.errors import describe
from touchline.runtime.skills import Status
from touchline.runtime.world import World

ON_ENTRY: dict[str, Value] = {"timer": 0.0, "counter": 0}
REPORTED = 6  # transitions; several can pass between two looks at the status
REWINDABLE = 256  # transitions; an automaton that swaps states every tick makes these in eight seconds


def feature_checksum(features: Sequence[FeatureSpec]) -> int:
    """Tells whether a list of values belongs to these features, in this order."""
    return crc32("\n".join(feature["name"] for feature in features).encode())


def is_ending(state: str) -> bool:
    return parse_call(state).name in ("done", "failed")


class Memory(NamedTuple):
    """What a run keeps from one state to the next."""

    counter: int
    timer_start: float  # less the time that the lesson had been paused
    look: tuple[float, float] | None
    faces_ahead: bool


class Mode(StrEnum):
    SHOW = "show"  # the coach picks the states
    TRY = "try"  # the trees do
    PAUSE = "pause"  # the coach picks, and the robot stands still


class Transition(TypedDict):
    number: int  # counts up within a lesson
    state: str
    values: list[Value]
    to: str


class LessonReport(TypedDict):
    root: str
    mode: str
    state: str
    values: list[Value] | None  # None if a feature raised `error`
    features: int  # their feature_checksum
    error: str | None
    transition: Transition | None  # the latest that the trees made since the coach's last pick
    transitions: list[Transition]  # that one and the few before it, oldest first
    leads: bool | None  # for a controller: whether this robot runs it


class Lesson(TaughtBehaviour):
    """Runs an automaton as the coach directs, and holds all of the lesson's state.

    Any interruption puts it back in Start, waiting for the coach. So does finishing a try.
    """

    def __init__(self, program: Program, client: str) -> None:
        super().__init__(program)
        self.client = client
        self.mode = Mode.SHOW
        self._states = program.root.trees.states
        self._features = program.automata[parse_call(program.bundle["root"]).name]["features"]
        self._feature_checksum = feature_checksum(self._features)
        self._group = program.team.groups[program.level]
        self._picked: int | None = None  # for the next tick
        self._running = False
        self._latest: list[Transition] = []
        self._transitions = 0
        self._before: dict[int, Memory] = {}  # each recent transition, by its number
        self._interrupted: Memory | None = None  # as the last run was cut off
        self._before_pick: Memory | None = None  # to be restored in the next tick
        self._after_pick: Memory | None = None
        self._stepped_at = self._paused_for = 0.0  # s

    def direct(self, mode: Mode, state: str | None, rewind: int | None = None, resume: bool = False) -> None:
        """With `rewind`, the pick replaces the transition of that number, and what that did is taken back.

        With `resume`, it repeats the last pick, whose run carries on even if the coach's orders have lapsed.
        """
        if state is not None:
            if state not in self._states:
                raise schema.unknown("state", state, self._states)
            self._picked, self._latest = self._states.index(state), []
            if resume:
                self._after_pick = None if self._running else self._interrupted
            else:
                self._before_pick, self._after_pick = self._before.get(rewind or 0), None
        self.mode = mode

    def _memory(self) -> Memory:
        timer_start = self._root.timer_start - self._paused_for
        return Memory(self._root.counter, timer_start, self.program.gaze.look, self._faces_ahead)

    def _restore(self, memory: Memory | None) -> None:
        if memory is not None:
            self._root.counter, timer_start, self.program.gaze.look, self._faces_ahead = memory
            self._root.timer_start = timer_start + self._paused_for

    def _hold_timers(self, seconds: float) -> None:
        """A pause never happens in play, so no sample may count it."""
        self._paused_for += seconds
        for machine in self._root.path():
            machine.timer_start += seconds

    @property
    def next_state(self) -> str:
        """Where the coach's picks so far leave it after the next tick."""
        state = self._states[self._root.state if self._picked is None else self._picked]
        return "start" if is_ending(state) and self.mode is not Mode.PAUSE else state

    def forget_orders(self) -> None:
        self.mode = Mode.SHOW
        self._picked = self._before_pick = self._after_pick = None

    def enter(self, world: World) -> None:
        self._running, self._stepped_at = True, world.now
        super().enter(world)

    def step(self, world: World, motion: Motion) -> Status:
        if self._team_play is not None and self._group.leader not in (None, self._group.player):
            self._picked = None  # the leader got it too
        if self.mode is Mode.PAUSE:
            # The coach may be handling the robot, so it neither gets up nor carries out a leader's order.
            motion.posture, motion = Posture.HOLD, Motion()
            self._hold_timers(world.now - self._stepped_at)
        self._stepped_at = world.now
        status = super().step(world, motion)
        if self.mode is Mode.SHOW and self._team_play is None and self._root.state == 0:
            motion.look = None  # it waits for the coach without moving at all
        return status

    def _pulse_root(self, world: World, motion: Motion) -> Status:
        root, picked, self._picked = self._root, self._picked, None
        if picked == 0:
            self._face_ahead()
            root.enter(world)
        elif picked is not None:
            self._restore(self._before_pick)
            root.switch(picked, world)
            self._restore(self._after_pick)
            self._before_pick = self._after_pick = None
        if self.mode is Mode.TRY and picked is None:
            self._try(world, motion)
        elif self.mode is not Mode.PAUSE:
            self._end_if(root.step(world, motion, False))
        return Status.RUNNING

    def _end_if(self, status: Status) -> bool:
        """Wait in Start if the root has ended, rather than only said so. Returns whether it has."""
        if ended := status is not Status.RUNNING and self._root.state == 0:
            self.mode = Mode.SHOW
            self._face_ahead()
        return ended

    def _try(self, world: World, motion: Motion) -> None:
        root = self._root
        before, values, memory = root.state, list(map(plain, root.values(world))), self._memory()
        status = super()._pulse_root(world, motion)
        if self._end_if(status):
            to = status.value
        elif root.state != before:
            to = self._states[root.state]
        else:
            return
        number = self._transitions = self._transitions + 1
        transition = Transition(number=number, state=self._states[before], values=values, to=to)
        self._latest = [*self._latest, transition][-REPORTED:]
        self._before[number] = memory
        self._before.pop(number - REWINDABLE, None)

    def exit(self) -> None:
        self._running, self._interrupted = False, self._memory()
        self.forget_orders()
        super().exit()

    def observe(self, world: World) -> LessonReport:
        """What the coach sees of it. An idle lesson shows the features that it will start with."""
        values = error = None
        try:
            with self.program.team.directing(self._group) if self._team_play else nullcontext():
                values = list(map(plain, self._root.values(world)))
            if not self._running:
                named = zip(self._features, values, strict=True)
                values = [ON_ENTRY.get(feature["name"], value) for feature, value in named]
        except Exception as failure:
            error = f"a feature failed: {describe(failure)}"
        return {
            "root": self.program.bundle["root"],
            "mode": self.mode.value,
            "state": self._states[self._root.state],
            "values": values,
            "features": self._feature_checksum,
            "error": error,
            "transition": self._latest[-1] if self._latest else None,
            "transitions": self._latest,
            "leads": None if self._team_play is None else self._group.term is not None,
        }
