"""An automaton that is being taught: the coach picks its states, or lets it try."""

from contextlib import nullcontext
from enum import StrEnum
from typing import TypedDict

from touchline.runtime.automata.behaviour import TaughtBehaviour
from touchline.runtime.automata.calls import parse_call
from touchline.runtime.automata.familiarity import plain
from touchline.runtime.automata.program import Program
from touchline.runtime.automata.repertoire import Value
from touchline.runtime.bridge import Motion, Posture
from touchline.runtime.data import schema
from touchline.runtime.errors import describe
from touchline.runtime.skills import Status
from touchline.runtime.world import World

ON_ENTRY: dict[str, Value] = {"timer": 0.0, "counter": 0}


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
    error: str | None
    transition: Transition | None  # the latest that the trees made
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
        self._group = program.team.groups[program.level]
        self._picked: int | None = None  # for the next tick
        self._running = False
        self._transition: Transition | None = None

    def direct(self, mode: Mode, state: str | None) -> None:
        if state is not None:
            if state not in self._states:
                raise schema.unknown("state", state, self._states)
            self._picked = self._states.index(state)
        self.mode = mode

    @property
    def next_state(self) -> str:
        """Where the coach's picks so far leave it after the next tick."""
        state = self._states[self._root.state if self._picked is None else self._picked]
        ends = parse_call(state).name in ("done", "failed") and self.mode is not Mode.PAUSE
        return "start" if ends else state

    def forget_orders(self) -> None:
        self.mode, self._picked = Mode.SHOW, None

    def enter(self, world: World) -> None:
        self._running = True
        super().enter(world)

    def step(self, world: World, motion: Motion) -> Status:
        if self._team_play is not None and self._group.leader not in (None, self._group.player):
            self._picked = None  # the leader got it too
        if self.mode is Mode.PAUSE:
            # The coach may be handling the robot, so it neither gets up nor carries out a leader's order.
            motion.posture, motion = Posture.HOLD, Motion()
        return super().step(world, motion)

    def _pulse_root(self, world: World, motion: Motion) -> Status:
        root, picked, self._picked = self._root, self._picked, None
        if picked == 0:
            root.enter(world)
        elif picked is not None:
            root.switch(picked, world)
        if self.mode is Mode.TRY and picked is None:
            self._try(world, motion)
        elif self.mode is not Mode.PAUSE:
            root.step(world, motion, False)
        return Status.RUNNING

    def _try(self, world: World, motion: Motion) -> None:
        root = self._root
        before, values = root.state, list(map(plain, root.values(world)))
        status = super()._pulse_root(world, motion)
        if status is not Status.RUNNING and root.state == 0:
            self.mode, to = Mode.SHOW, status.value
        elif root.state != before:
            to = self._states[root.state]
        else:
            return
        number = 1 if self._transition is None else self._transition["number"] + 1
        self._transition = {"number": number, "state": self._states[before], "values": values, "to": to}

    def exit(self) -> None:
        self._running = False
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
            "error": error,
            "transition": self._transition,
            "leads": None if self._team_play is None else self._group.term is not None,
        }
