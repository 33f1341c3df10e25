"""A bundle, checked and compiled for one robot."""

from touchline.ext.automata import Machine, Reading, Trees
from touchline.runtime.automata.bundle import read_bundle
from touchline.runtime.automata.calls import Call, parse_call
from touchline.runtime.automata.familiarity import Familiarity
from touchline.runtime.automata.linking import check_links
from touchline.runtime.automata.repertoire import Repertoire
from touchline.runtime.skills import Skill, Status

_STATUSES = Status.RUNNING, Status.DONE, Status.FAILED


class Program:
    """Slow to make, so that happens off the deciding thread.

    A behaviour is bound to its targets when it is first entered, and then shared. Binding every path of a
    hierarchy beforehand could take exponential time.
    """

    def __init__(self, data: bytes, repertoire: Repertoire) -> None:
        self.bundle = read_bundle(data)
        check_links(self.bundle, repertoire.offer)
        self.automata = {automaton["name"]: automaton for automaton in self.bundle["automata"]}
        self.familiarity = {
            name: Familiarity(each["features"], each["shown"])
            for name, each in self.automata.items()
            if "shown" in each
        }
        self._repertoire = repertoire
        self._trees = {
            name: Trees(each["states"], len(each["features"]), each["trees"], each.get("seed", 0))
            for name, each in self.automata.items()
        }
        self._behaviours: dict[Call, Machine | Skill] = {}
        self._readings: dict[Call, Reading] = {}
        self.root = self._machine(parse_call(self.bundle["root"]))

    def _machine(self, call: Call) -> Machine:
        automaton = self.automata[call.name]
        bindings = dict(zip(automaton["parameters"], call.targets, strict=True))
        return Machine(
            call.name,
            self._trees[call.name],
            [self._reading(parse_call(feature["name"]).bound(bindings)) for feature in automaton["features"]],
            lambda state: self._behaviour(parse_call(state).bound(bindings)),
            _STATUSES,
        )

    def _reading(self, call: Call) -> Reading:
        if call not in self._readings:
            function, missing = self._repertoire.features[call.name]
            targets = [self._repertoire.targets[target] for target in call.targets]
            self._readings[call] = Reading(function, targets, missing)
        return self._readings[call]

    def _behaviour(self, call: Call) -> Machine | Skill:
        if call not in self._behaviours:
            if call.name in self.automata:
                self._behaviours[call] = self._machine(call)
            else:
                targets = [self._repertoire.targets[target] for target in call.targets]
                self._behaviours[call] = self._repertoire.skills[call.name](*targets)
        return self._behaviours[call]
