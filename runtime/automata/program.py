"""A bundle, checked and compiled for one robot."""

from itertools import islice
from typing import cast

from touchline.ext.automata import Machine, Reading, Trees
from touchline.runtime.automata.bundle import SOLO, Orders, read_bundle
from touchline.runtime.automata.calls import Call, parse_call
from touchline.runtime.automata.familiarity import Familiarity
from touchline.runtime.automata.joint import JointBehaviour
from touchline.runtime.automata.linking import check_links
from touchline.runtime.automata.repertoire import Repertoire
from touchline.runtime.automata.table import checksum
from touchline.runtime.errors import TouchlineError
from touchline.runtime.skills import Skill, Status
from touchline.runtime.team.compact import Phrases
from touchline.runtime.team.messages import OUTCOMES, UNTAUGHT

MAX_PHRASES = 4096
BOUND_BEFOREHAND = 16  # automata
_STATUSES = Status.RUNNING, Status.DONE, Status.FAILED


def _give_way() -> None:
    """Python changes threads only in Python code, and compiling a large automaton outlasts a Geode's tick."""


class Program:
    """Slow to make, so that happens off the deciding thread.

    A behaviour is bound to its targets when it is first entered, and then shared. Only the top automata are
    bound beforehand, since binding every path of a hierarchy could take exponential time.
    """

    def __init__(self, data: bytes, repertoire: Repertoire, level: int = 0) -> None:
        """`level` is how far below the whole team the group stands that a controller at the root directs."""
        self.data, self.bundle, self.checksum = data, read_bundle(data), checksum(data)
        self.team, self.gaze, self.level = repertoire.team, repertoire.gaze, level
        if level >= len(self.team.groups):
            raise TouchlineError(f"this robot is in no group {level} levels below the whole team", "invalid")
        check_links(self.bundle, repertoire.offer, self.team.groups[level].formation)
        self.automata = {automaton["name"]: automaton for automaton in self.bundle["automata"]}
        self.familiarity = {
            name: Familiarity(each["features"], each["shown"])
            for name, each in self.automata.items()
            if "shown" in each
        }
        self.untaught = {
            name: {
                (state, place)
                for state, nodes in each["trees"].items()
                for place, node in enumerate(nodes)
                if node.get("untaught")
            }
            for name, each in self.automata.items()
        }  # the leaves for kinds of situation that no sample showed
        self._repertoire = repertoire
        self.trees = {
            name: Trees(each["states"], len(each["features"]), each["trees"], each.get("seed", 0), _give_way)
            for name, each in self.automata.items()
        }
        # Freed here, a little at a time. Freed with the program, they would cost a robot several ticks.
        for automaton in self.automata.values():
            automaton.pop("shown", None)
            while automaton["trees"]:
                automaton["trees"].popitem()
        self._behaviours: dict[Call, Machine | Skill] = {}
        self._readings: dict[Call, Reading] = {}
        root = self._root = parse_call(self.bundle["root"])
        self.behaviour(root)
        self._bind_top(root)
        self.solo = self._orders(root).get(SOLO, {})
        self.phrases = Phrases(self._phrases(root) if self.team.league else ())

    @property
    def root(self) -> Machine:
        return cast(Machine, self.behaviour(self._root))

    def retire(self) -> None:
        """Forgets its machines. They refer back to it, so otherwise only the collector could free it."""
        self._behaviours = {}

    def _bind_top(self, root: Call) -> None:
        """Spares the tick that first enters them. Skills wait, as they are for the deciding thread."""
        calls = [root]
        for call in islice(calls, BOUND_BEFOREHAND):
            if not self.is_controller(call):
                self.behaviour(call)
                states, bindings = map(parse_call, self.automata[call.name]["states"]), self._bindings(call)
                calls += dict.fromkeys(each.bound(bindings) for each in states if each.name in self.automata)

    def _phrases(self, root: Call) -> set[str]:
        """All that the controllers can order, or have as a state."""
        texts, pending, seen = {self.bundle["root"], UNTAUGHT, *OUTCOMES}, [root], set()
        while pending:
            if (call := pending.pop()) in seen or not self.is_controller(call):
                continue
            seen.add(call)
            orders, states = self._orders(call), self.automata[call.name]["states"]
            ordered = [behaviour for order in orders.values() for behaviour in order.values()]
            texts.update(ordered, states)
            if len(texts) + len(seen) > MAX_PHRASES:
                raise TouchlineError(f"a match allows {MAX_PHRASES:,} different orders and states", "limit")
            children = (parse_call(state).bound(self._bindings(call)) for state in states)
            pending += [*map(parse_call, ordered), *(each for each in children if each.name not in orders)]
        return texts

    def _shape(self) -> object:
        automata = {name: {**each, "seed": None} for name, each in self.automata.items()}
        return self.bundle["root"], self.level, automata

    def retrain(self, newer: "Program") -> bool:
        """Take over its trees while running, if nothing else differs. Returns whether it did."""
        if newer._shape() != self._shape():
            return False
        self.data, self.checksum = newer.data, newer.checksum
        self.trees, self.familiarity, self.untaught = newer.trees, newer.familiarity, newer.untaught
        for call, machine in self.machines.items():
            machine.retrain(self.trees[call.name])
        newer.retire()
        return True

    @property
    def machines(self) -> dict[Call, Machine]:
        """Those that have been bound so far."""
        return {call: each for call, each in self._behaviours.items() if isinstance(each, Machine)}

    def is_controller(self, call: Call) -> bool:
        return "orders" in self.automata.get(call.name, ())

    def _bindings(self, call: Call) -> dict[str, str]:
        return dict(zip(self.automata[call.name]["parameters"], call.targets, strict=True))

    def _orders(self, call: Call) -> Orders:
        bindings = self._bindings(call)
        return {
            state: {whom: str(parse_call(behaviour).bound(bindings)) for whom, behaviour in order.items()}
            for state, order in self.automata[call.name].get("orders", {}).items()
        }

    def _machine(self, call: Call) -> Machine:
        automaton, bindings, orders = self.automata[call.name], self._bindings(call), self._orders(call)

        def make(state: str) -> Machine | Skill:
            child = parse_call(state).bound(bindings)
            return (
                JointBehaviour(self.team, orders[child.name])
                if child.name in orders
                else self.behaviour(child)
            )

        return Machine(
            call.name,
            self.trees[call.name],
            [self._reading(parse_call(feature["name"]).bound(bindings)) for feature in automaton["features"]],
            make,
            _STATUSES,
        )

    def _reading(self, call: Call) -> Reading:
        if call not in self._readings:
            function, missing = self._repertoire.features[call.name]
            targets = [self._repertoire.find_target(target) for target in call.targets]
            self._readings[call] = Reading(function, targets, missing)
        return self._readings[call]

    def behaviour(self, call: Call) -> Machine | Skill:
        if call not in self._behaviours:
            if call.name in self.automata:
                self._behaviours[call] = self._machine(call)
            else:
                targets = [self._repertoire.find_target(target) for target in call.targets]
                self._behaviours[call] = self._repertoire.skills[call.name](*targets)
        return self._behaviours[call]
