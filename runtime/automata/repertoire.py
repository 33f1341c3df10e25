"""The features, skills and targets that a robot offers to automata, and how users add their own."""

from collections.abc import Callable, Container, Iterable
from functools import partial
from inspect import signature
from types import FunctionType
from typing import Any, NamedTuple, TypeVar

from touchline.ext.automata import OWN_FEATURES, OWN_STATES
from touchline.runtime.automata.calls import spot_in
from touchline.runtime.automata.offer import (
    CATEGORY,
    CONTINUOUS,
    KINDS,
    TRUTH_VALUES,
    FeatureOffer,
    Offer,
    Value,
)
from touchline.runtime.data import schema
from touchline.runtime.errors import TouchlineError
from touchline.runtime.skills import Skill, Target
from touchline.runtime.skills.primitives import Gaze
from touchline.runtime.skills.skill import on_field
from touchline.runtime.team.team import Team

Function = TypeVar("Function", bound=Callable[..., Value])
Maker = TypeVar("Maker", bound=Callable[..., Skill])


class Feature(NamedTuple):
    function: Callable[..., Value] | str  # the name of one that each automaton has of its own
    missing: Value = None


def _required_arguments(function: Callable[..., Any]) -> int:
    """The usual kinds of function are counted directly, since `signature` is slow."""
    if type(function) is FunctionType and not vars(function):  # a decorator may change its signature
        return function.__code__.co_argcount - len(function.__defaults__ or ())
    if type(function) is partial and not function.keywords:
        return max(0, _required_arguments(function.func) - len(function.args))
    parameters = signature(function).parameters.values()
    return sum(each.default is each.empty and each.kind <= each.POSITIONAL_OR_KEYWORD for each in parameters)


class Repertoire:
    def __init__(self, team: Team | None = None) -> None:
        self.team = team or Team()
        self.gaze = Gaze()
        self._replaceable: set[tuple[str, str]] = set()
        self.features = {name: Feature(name) for name in OWN_FEATURES}
        self.skills: dict[str, Callable[..., Skill]] = {}
        self.targets: dict[str, Target] = {}
        flag = FeatureOffer(kind=CATEGORY, unit="", targets=0, shared=True, values=[*TRUTH_VALUES])
        self.offer: Offer = {
            "features": {
                "done": flag.copy(),
                "failed": flag.copy(),
                "counter": {
                    "kind": CONTINUOUS,
                    "unit": "",
                    "targets": 0,
                    "shared": True,
                    "limits": [0, None],
                },
                "timer": {"kind": CONTINUOUS, "unit": "s", "targets": 0, "shared": True, "limits": [0, None]},
            },
            "skills": {name: {"one_shot": True, "targets": 0} for name in OWN_STATES},
            "targets": [],
        }

    def feature(
        self,
        name: str,
        kind: str = CONTINUOUS,
        unit: str = "",
        missing: Value = None,
        shared: bool = False,
        values: Iterable[Value] | None = None,
        limits: tuple[float | None, float | None] | None = None,
    ) -> Callable[[Function], Function]:
        """Decorates `function(world, *places)`. While a target is unknown, the value is `missing`.

        Sample files are checked against a category's `values`, and against a number's `unit` and `limits`.
        """
        self._require_free(name, "feature", self.features)
        schema.one_of(KINDS)(kind, f"the kind of '{name}'")
        offer = FeatureOffer(kind=kind, unit=unit, targets=0, shared=shared)
        if (limits if kind == CATEGORY else values) is not None:
            raise TouchlineError(f"'{name}' may have values only as a category, and limits only as a number")
        if values is not None:
            listed = values if isinstance(values, str) else list(values)
            offer["values"] = schema.list_of(schema.anything, 1000, 1)(listed, f"the values of '{name}'")
        if limits is not None:
            ends = schema.list_of(schema.or_none(schema.number()), 2, 2)
            offer["limits"] = ends(list(limits), f"the limits of '{name}'")
        if missing is not None:
            offer["missing"] = missing

        def add(function: Function) -> Function:
            self.features[name] = Feature(function, missing)
            self.offer["features"][name] = offer | {"targets": _required_arguments(function) - 1}
            return function

        return add

    def skill(self, name: str, one_shot: bool = False) -> Callable[[Maker], Maker]:
        """Decorates a Skill class, or a function that makes one. Its arguments are its targets."""
        self._require_free(name, "skill", self.offer["skills"])

        def add(make: Maker) -> Maker:
            self.skills[name] = make
            self.offer["skills"][name] = {"one_shot": one_shot, "targets": _required_arguments(make)}
            return make

        return add

    def target(self, name: str) -> Callable[[Target], Target]:
        """Decorates `function(world)`, which gives a Place or None."""
        self._require_free(name, "target", self.targets)

        def add(target: Target) -> Target:
            self.targets[name] = target
            self.offer["targets"] = list(self.targets)
            return target

        return add

    def find_target(self, name: str) -> Target:
        """One that was added, or a spot on the field."""
        point = None if name in self.targets else spot_in(name)
        return self.targets[name] if point is None else partial(on_field, point)

    def finish_built_ins(self) -> None:
        """From now on a user's own feature, skill or target may take the place of one that is there."""
        built_in = {
            "feature": self.features.keys() - {*OWN_FEATURES},
            "skill": self.skills,
            "target": self.targets,
        }
        self._replaceable = {(what, name) for what, names in built_in.items() for name in names}

    def _require_free(self, name: str, what: str, known: Container[str]) -> None:
        if schema.name(name, f"a {what}'s name") in known and (what, name) not in self._replaceable:
            raise TouchlineError(f"there is already a {what} called '{name}'")
        self._replaceable.discard((what, name))
