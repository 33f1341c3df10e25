"""A program as a skill, which also notices when it is far from everything that it was shown."""

from collections.abc import Sequence
from typing import TypedDict

from touchline.runtime.automata.familiarity import plain
from touchline.runtime.automata.program import Program
from touchline.runtime.automata.repertoire import Value
from touchline.runtime.bridge import Motion
from touchline.runtime.skills import Skill, Status
from touchline.runtime.world import World

CHECK_EVERY = 3  # ticks; each check takes the next automaton of the active path


class Unfamiliar(TypedDict):
    automaton: str
    state: str
    values: list[Value]
    age: float  # s


class AutomataReport(TypedDict):
    path: Sequence[tuple[str, str]]  # each running automaton and its state, from the top
    unfamiliar: list[Unfamiliar]  # the latest such situation of each automaton


class Player(Skill):
    def __init__(self, program: Program) -> None:
        self.program, self._root = program, program.root
        self._steps = 0
        self._unfamiliar: dict[str, tuple[str, list[Value], float]] = {}

    @property
    def state(self) -> str:
        return " > ".join([self._root.name, *(state for _, state in self._root.active())])

    def enter(self, world: World) -> None:
        self._root.enter(world)

    def step(self, world: World, motion: Motion) -> Status:
        status: Status = self._root.step(world, motion)
        self._steps += 1
        if self._steps % CHECK_EVERY == 0:
            self._check_familiarity(world)
        return status

    def exit(self) -> None:
        self._root.exit()

    def _check_familiarity(self, world: World) -> None:
        path = self._root.path()
        machine = path[self._steps // CHECK_EVERY % len(path)]
        if (familiarity := self.program.familiarity.get(machine.name)) is not None:
            values = list(map(plain, machine.values(world)))
            if not familiarity.is_familiar(values):
                self._unfamiliar[machine.name] = machine.trees.states[machine.state], values, world.now

    def report(self, world: World) -> AutomataReport:
        return {
            "path": self._root.active(),
            "unfamiliar": [
                {"automaton": name, "state": state, "values": values, "age": world.now - time}
                for name, (state, values, time) in self._unfamiliar.items()
            ],
        }
