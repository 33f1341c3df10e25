"""One side of a match: its players' names and what they play. It travels whole to any worker."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from touchline.runtime.automata.built_ins import make_repertoire
from touchline.runtime.automata.bundle import read_bundle
from touchline.runtime.automata.calls import parse_call, spot_in
from touchline.runtime.clock import SteppedClock
from touchline.runtime.corrections import Corrections, MatchSettings
from touchline.runtime.errors import TouchlineError
from touchline.runtime.team.formation import ALL, NEAREST, Formation, check_team, players_in
from touchline.tools.experiments.behaviours import Behaviour, BehaviourLike
from touchline.tools.files.folders import DEFAULT_LIBRARY

HAND_CODED_TEAM = "touchline.runtime.dribbling:HandCodedTeam"
NAMING_FEATURES = "my name", "nearest to ball"


class Team(NamedTuple):
    """Player 1 is the goalkeeper."""

    name: str
    behaviours: Sequence[Behaviour]  # by player, from 1; the last is also that of any further players
    formation: Formation | None = None  # None: one group, with the names that its automata use
    extensions: Sequence[str] = ()

    @staticmethod
    def of(
        given: "TeamLike",
        library: Path | str = DEFAULT_LIBRARY,
        *,
        name: str | None = None,
        formation: Formation | Sequence[str] | None = None,
        extensions: Sequence[str] = (),
    ) -> "Team":
        """From one behaviour for all, or a list with each player's. `formation` can be a list of names."""
        if isinstance(given, Team):
            return given
        listed = given if isinstance(given, list) else [given]
        if not (behaviours := [Behaviour.of(each, library) for each in listed]):
            raise TouchlineError("a team needs at least one behaviour", "invalid")
        if formation is not None and not isinstance(formation, Mapping):
            if len(set(formation)) < len(formation):
                raise TouchlineError("two players of a team have the same name", "invalid")
            formation = {each: number for number, each in enumerate(formation, 1)}
        name = name or ", ".join(dict.fromkeys(each.name for each in behaviours))
        return Team(name, behaviours, formation, extensions)

    def behaviour(self, number: int, count: int) -> Behaviour:
        """Of one of `count` players. With teammates, the hand-coded goalkeeper keeps its goal."""
        behaviour = self.behaviours[min(number, len(self.behaviours)) - 1]
        is_hand_coded = count > 1 and behaviour.controller == Behaviour().controller
        return behaviour._replace(controller=HAND_CODED_TEAM) if is_hand_coded else behaviour

    def formation_of(self, count: int) -> Formation:
        """The formation of this many players. Those that it lacks are called "player 3" and so on."""
        formation = dict(self.formation or {name: n for n, name in enumerate(self._names_used(), 1)})
        placed = {number: path[-1] for path, number in players_in(formation)}
        if len(self.behaviours) > count or len(placed) > count or max(placed, default=0) > count:
            names = f" ({', '.join(placed.values())})" if placed else ""
            raise TouchlineError(f"'{self.name}' has more than the match's {count} players{names}", "invalid")
        formation |= {f"player {n}": n for n in range(1, count + 1) if n not in placed}
        return check_team({"formation": formation}, f"'{self.name}'").formation

    def _names_used(self) -> list[str]:
        """In the order of the alphabet, but a name with "keep" or "goal" in it comes first."""
        if not (bundles := {each.bundle for each in self.behaviours} - {b""}):
            return []
        offer = make_repertoire(Corrections(SteppedClock(), MatchSettings()), self.extensions).offer
        names = {name for bundle in bundles for name in _names_in(bundle)} - {ALL, NEAREST, *offer["targets"]}
        named = [name for name in names if not (name.removeprefix("player ").isdecimal() or spot_in(name))]
        return sorted(named, key=lambda name: (not re.search("(?i)keep|goal", name), name.casefold(), name))


TeamLike = Team | BehaviourLike | list[BehaviourLike]


def _names_in(data: bytes) -> Iterator[str]:
    """Whom a bundle's automata order, test for or take as a target."""
    bundle = read_bundle(data)
    yield from parse_call(bundle["root"]).targets
    for automaton in bundle["automata"]:
        features, orders = [each["name"] for each in automaton["features"]], automaton.get("orders", {})
        yield from (whom for order in orders.values() for whom in order)
        calls = [
            *automaton["states"],
            *features,
            *(each for order in orders.values() for each in order.values()),
        ]
        yield from {target for call in calls for target in parse_call(call).targets} - {
            *automaton["parameters"]
        }
        for node in (node for tree in automaton["trees"].values() for node in tree):
            if "cases" in node and features[node["feature"]] in NAMING_FEATURES:
                yield from (str(name) for name, _ in node["cases"])
