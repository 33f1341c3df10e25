"""A program as a skill, which also notices when it is far from everything that it was shown."""

from collections.abc import Sequence
from math import ceil
from typing import TypedDict

from touchline.ext.automata import Machine
from touchline.runtime.automata.calls import parse_call
from touchline.runtime.automata.familiarity import plain
from touchline.runtime.automata.offer import Value
from touchline.runtime.automata.program import Program
from touchline.runtime.automata.team_play import TeamPlay
from touchline.runtime.bridge import Motion
from touchline.runtime.skills import Skill, Status
from touchline.runtime.skills.head import FAR_PITCH
from touchline.runtime.world import World

CHECK_EVERY = 3  # ticks; each check takes the next automaton of the active path
AGE_STEP = 0.25  # s; a report that changed in every tick would have to be packed and sent in every tick
AHEAD = 0.0, FAR_PITCH


class Unfamiliar(TypedDict):
    automaton: str
    state: str
    values: list[Value]
    age: float  # s


class AutomataReport(TypedDict):
    path: Sequence[tuple[str, str]]  # each running automaton and its state, from the top
    unfamiliar: list[Unfamiliar]  # the latest such situation of each automaton


class TaughtBehaviour(Skill):
    """`untaught` is the robot's behaviour without a bundle. See TeamPlay for its use."""

    def __init__(self, program: Program, untaught: Skill | None = None) -> None:
        self.program, self._root = program, program.root
        is_controller = program.is_controller(parse_call(program.bundle["root"]))
        self._team_play = TeamPlay(program, untaught) if is_controller else None
        self._steps = 0
        self._faces_ahead = True  # until a skill turns the head
        self._unfamiliar: dict[str, tuple[str, list[Value], float]] = {}

    @property
    def state(self) -> str:
        top = self._root.name
        if self._team_play is not None:
            order = self._team_play.role.order
            top = order.behaviour if order else "awaiting orders"
        return top if (own := self._own()) is None else own.trail(top)

    def _own(self) -> Machine | None:
        """The automaton that moves this robot."""
        behaviour = self._root if self._team_play is None else self._team_play.role.behaviour
        return behaviour if isinstance(behaviour, Machine) else None

    def enter(self, world: World) -> None:
        self._face_ahead()
        (self._team_play or self._root).enter(world)

    def _face_ahead(self) -> None:
        """Every run starts alike, wherever the one before left the head."""
        self.program.gaze.look, self._faces_ahead = None, True

    def step(self, world: World, motion: Motion) -> Status:
        self._steps += 1
        if self._team_play is None:
            status = self._pulse_root(world, motion)
        else:
            status = self._team_play.step(world, motion, self._pulse_root)
            if self._steps % CHECK_EVERY == 1 and (own := self._own()) is not None:
                self._check_familiarity(own, world)
        if motion.look is not None:
            self._faces_ahead = False
        elif self._faces_ahead:
            motion.look = AHEAD
        return status

    def _pulse_root(self, world: World, motion: Motion) -> Status:
        status: Status = self._root.step(world, motion)
        if self._steps % CHECK_EVERY == 0:
            self._check_familiarity(self._root, world)
        return status

    def exit(self) -> None:
        self.program.team.signals.clear()
        (self._team_play or self._root).exit()

    def _check_familiarity(self, top: Machine, world: World) -> None:
        path = top.path()
        machine = path[self._steps // CHECK_EVERY % len(path)]
        if (familiarity := self.program.familiarity.get(machine.name)) is not None:
            values = list(map(plain, machine.values(world)))
            state = machine.trees.states[machine.state]
            leaf = machine.trees.leaf(machine.state, values, False)
            if (state, leaf) in self.program.untaught[machine.name] or not familiarity.is_familiar(values):
                self._unfamiliar[machine.name] = state, values, world.now

    def report(self, world: World) -> AutomataReport:
        now = ceil(world.now / AGE_STEP) * AGE_STEP if self._unfamiliar else 0.0
        return {
            "path": [] if (own := self._own()) is None else own.active(),
            "unfamiliar": [
                {"automaton": name, "state": state, "values": values, "age": now - time}
                for name, (state, values, time) in self._unfamiliar.items()
            ],
        }
