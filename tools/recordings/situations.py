"""What each running automaton saw and chose in each tick, found by replay, to make samples from."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from touchline.ext.automata import Machine
from touchline.runtime.automata.familiarity import plain
from touchline.runtime.automata.offer import Value
from touchline.runtime.automata.program import Program
from touchline.runtime.errors import TouchlineError
from touchline.runtime.world import World
from touchline.tools.learn import Sample
from touchline.tools.recordings.recording import Recording
from touchline.tools.recordings.replay import Replay
from touchline.tools.recordings.ticks import Tick

if TYPE_CHECKING:  # a replay need not wait for the library to load
    from touchline.tools.library import Library
Watcher = Callable[[Program, Machine, World], None]


class Situation(NamedTuple):
    automaton: str
    state: str
    values: dict[str, Value]  # by feature
    to: str  # what it chose; the same state if it stayed

    def teach(self, library: Library, to: str) -> list[Sample]:
        """Store that the automaton should have gone to this state. `Library.save` then retrains it."""
        features = [each["name"] for each in library.entry(self.automaton).definition["features"]]
        if lacking := [name for name in features if name not in self.values]:
            raise TouchlineError(
                f"'{self.automaton}' did not have the feature {lacking[0]} in this recording"
            )
        return library.record(self.automaton, self.state, [self.values[name] for name in features], to)


def watching(replay: Replay, watcher: Watcher, lessons: bool) -> Iterator[Tick]:
    """Run a replay in which the watcher is called just before each choice of an automaton."""
    watched: list[Program | None] = []
    for tick in replay.prepared():
        behaviours = replay.runtime.supervisor.behaviour, replay.host.lesson if lessons else None
        if (programs := [getattr(each, "program", None) for each in behaviours]) != watched:
            watched = programs
            for program in filter(None, programs):
                for trees in program.trees.values():
                    trees.watcher = partial(watcher, program)
        replay.runtime.tick()
        yield tick


def situations(recording: Recording, trust: bool = False) -> dict[int, list[Situation]]:
    """Each tick's situations, from the top automaton down. It takes one replay, so keep the result.

    It ends where the replay first departs from the recording: later values would not be the robot's.
    """
    found: dict[int, list[Situation]] = {}
    of_tick: list[Situation] = []

    def watch(program: Program, machine: Machine, world: World) -> None:
        try:
            values, to = machine.values(world), machine.foresee(machine, world)
        except Exception:
            return  # a feature that fails must stop the robot only if the trees ask for it
        names = (feature["name"] for feature in program.automata[machine.name]["features"])
        state = machine.trees.states[machine.state]
        of_tick.append(
            Situation(machine.name, state, dict(zip(names, map(plain, values), strict=True)), to or state)
        )

    with Replay(recording, trust) as replay:
        for tick in watching(replay, watch, lessons=True):
            if replay.outcome.activity != tick.outcome.activity:
                break
            if of_tick:
                found[tick.number], of_tick = of_tick, []
    return found
