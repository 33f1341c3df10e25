"""The features, skills and targets that a robot offers to automata, and how users add their own."""

from collections.abc import Callable
from inspect import signature
from typing import Any, NamedTuple, TypedDict, TypeVar

from touchline.ext.automata import OWN_FEATURES, OWN_STATES
from touchline.runtime.data import schema
from touchline.runtime.errors import TouchlineError
from touchline.runtime.skills import Skill, Target
from touchline.runtime.skills.primitives import Gaze
from touchline.runtime.team.team import Team

Value = float | int | bool | str | None  # None is a missing value
KINDS = CONTINUOUS, ANGLE, CATEGORY = ("continuous", "angle", "category")

Function = TypeVar("Function", bound=Callable[..., Value])
Maker = TypeVar("Maker", bound=Callable[..., Skill])


class FeatureOffer(TypedDict):
    kind: str
    unit: str
    targets: int
    shared: bool  # whether it is the same on every robot of a group, so that a controller may use it


class SkillOffer(TypedDict):
    one_shot: bool
    targets: int


class Offer(TypedDict):
    """A repertoire as plain data."""

    features: dict[str, FeatureOffer]
    skills: dict[str, SkillOffer]
    targets: list[str]


class Feature(NamedTuple):
    function: Callable[..., Value] | str  # the name of one that each automaton has of its own
    missing: Value = None


def _required_arguments(function: Callable[..., Any]) -> int:
    parameters = signature(function).parameters.values()
    return sum(each.default is each.empty and each.kind <= each.POSITIONAL_OR_KEYWORD for each in parameters)


class Repertoire:
    def __init__(self, team: Team | None = None) -> None:
        self.team = team or Team()
        self.gaze = Gaze()
        self.features = {name: Feature(name) for name in OWN_FEATURES}
        self.skills: dict[str, Callable[..., Skill]] = {}
        self.targets: dict[str, Target] = {}
        self.offer: Offer = {
            "features": {
                "done": {"kind": CATEGORY, "unit": "", "targets": 0, "shared": True},
                "failed": {"kind": CATEGORY, "unit": "", "targets": 0, "shared": True},
                "counter": {"kind": CONTINUOUS, "unit": "", "targets": 0, "shared": True},
                "timer": {"kind": CONTINUOUS, "unit": "s", "targets": 0, "shared": True},
            },
            "skills": {name: {"one_shot": True, "targets": 0} for name in OWN_STATES},
            "targets": [],
        }

    def feature(
        self, name: str, kind: str = CONTINUOUS, unit: str = "", missing: Value = None, shared: bool = False
    ) -> Callable[[Function], Function]:
        """Decorates `function(world, *places)`. While a target is unknown, the value is `missing`."""
        _require_new(name, "feature", self.features)
        schema.one_of(KINDS)(kind, f"the kind of '{name}'")

        def add(function: Function) -> Function:
            self.features[name] = Feature(function, missing)
            self.offer["features"][name] = {
                "kind": kind,
                "unit": unit,
                "targets": _required_arguments(function) - 1,
                "shared": shared,
            }
            return function

        return add

    def skill(self, name: str, one_shot: bool = False) -> Callable[[Maker], Maker]:
        """Decorates a Skill class, or a function that makes one. Its arguments are its targets."""
        _require_new(name, "skill", self.offer["skills"])

        def add(make: Maker) -> Maker:
            self.skills[name] = make
            self.offer["skills"][name] = {"one_shot": one_shot, "targets": _required_arguments(make)}
            return make

        return add

    def target(self, name: str) -> Callable[[Target], Target]:
        """Decorates `function(world)`, which gives a Place or None."""
        _require_new(name, "target", self.targets)

        def add(target: Target) -> Target:
            self.targets[name] = target
            self.offer["targets"].append(name)
            return target

        return add


def _require_new(name: str, what: str, known: dict[str, Any]) -> None:
    if schema.name(name, f"a {what}'s name") in known:
        raise TouchlineError(f"there is already a {what} called '{name}'")
