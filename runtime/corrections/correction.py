"""A correction as plain data, and the checks for one that comes from outside."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from math import log, sqrt
from typing import Annotated, Any, NamedTuple

from touchline.ext.decisions import DecisionLog, FeatureIndex
from touchline.runtime.corrections.features import Feature, Value, check_values, invalid_input
from touchline.runtime.corrections.way import Way, check_way
from touchline.runtime.data import schema
from touchline.runtime.errors import TouchlineError
from touchline.runtime.fan import BEHIND_LEFT, BEHIND_RIGHT, MAX_DISTANCE, SLOTS

Choice = str | int


class State(StrEnum):
    ACTIVE = "active"
    DISABLED = "disabled"
    UNDONE = "undone"  # kept, so that it can be enabled again


class Correction(NamedTuple):
    """In the state (slots, goal_slot), the decision point `point` should have chosen `choice`."""

    point: str
    choice: Choice
    slots: Sequence[float | None]
    goal_slot: int
    created: float = 0.0  # Unix time; only shown, as a robot's date is often wrong
    state: str = State.ACTIVE
    id: int = 0  # given by the store; higher is newer
    way: Way | None = None  # to the goal; with it the correction carries over, and without it is the paper's


class FeatureCorrection(NamedTuple):
    """With these values of its features, the decision point `point` should have chosen `choice`."""

    point: str
    choice: Choice
    features: Mapping[str, Value]
    created: float = 0.0
    state: str = State.ACTIVE
    id: int = 0


AnyCorrection = Correction | FeatureCorrection


class MatchSettings(NamedTuple):
    """A correction's reach on the fan: similarity = exp(-k * (mean difference / scale)²) > threshold."""

    scale: Annotated[float, schema.number(0.001, 1000)] = 3.0  # m
    k: Annotated[float, schema.number(0.001, 1000)] = 5.0
    threshold: Annotated[float, schema.number(0.001, 0.999999)] = 0.9
    min_overlap: Annotated[int, schema.integer(1, SLOTS)] = 8  # slots

    @property
    def metres(self) -> float:
        """The mean difference at which a correction stops firing."""
        return self.scale * sqrt(-log(self.threshold) / self.k)


MATCH_SETTING_CHECKS = schema.checks_of(MatchSettings)


def check_choice(value: Any, where: str) -> Choice:
    return schema.integer(-(2**31), 2**31)(value, where) if type(value) is int else schema.name(value, where)


_COMMON = {"point": schema.name, "choice": check_choice}
_OPTIONAL = {
    "created": schema.number(),
    "state": schema.one_of([State.ACTIVE, State.DISABLED]),
    "id": schema.integer(),
}
_FAN = {
    "slots": schema.list_of(schema.or_none(schema.number(0, MAX_DISTANCE)), SLOTS, SLOTS),
    "goal_slot": schema.integer(BEHIND_RIGHT, BEHIND_LEFT),
}
_check_on_fan = schema.record(_COMMON | _FAN, _OPTIONAL | {"way": schema.or_none(check_way)})
_check_on_features = schema.record(_COMMON | {"features": check_values}, _OPTIONAL)


def correction_from(fields: Mapping[str, Any]) -> AnyCorrection:
    return FeatureCorrection(**fields) if "features" in fields else Correction(**fields)


def fields_of(correction: AnyCorrection) -> dict[str, Any]:
    """As a record for a file or the link. One without a way is as the first release reads it."""
    return {key: value for key, value in correction._asdict().items() if value is not None}


def situation_of(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Those fields of a correction or of a decision's report that say what the robot faced."""
    return {key: fields[key] for key in ("features", *_FAN, "way") if key in fields}


def check_correction(value: Any, where: str) -> AnyCorrection:
    """Checks the form of a correction from outside."""
    check = _check_on_features if "features" in schema.table(value, where) else _check_on_fan
    return correction_from(check(value, where))


class DecisionPoints(NamedTuple):
    """What a robot's decision points offer, and decide on."""

    choices: dict[str, list[Choice]]  # by the point's name
    settings: MatchSettings
    features: dict[str, Mapping[str, Feature]]  # of the points that do not decide on the fan

    def check_offered(self, point: str, choice: Choice, where: str) -> None:
        if point not in self.choices:
            raise schema.unknown(f"decision point in {where}:", point, self.choices)
        schema.one_of(self.choices[point])(choice, f"{where}.choice")

    def misfit(self, correction: AnyCorrection) -> str | None:
        """Why a correction's situation is not of the kind that its point decides on, if it is not."""
        point, features = correction.point, self.features.get(correction.point)
        if point not in self.choices:
            return None  # a skill may still ask for the point
        if isinstance(correction, Correction):
            return None if features is None else f"'{point}' decides on named features, not on the fan"
        if features is None:
            return f"'{point}' decides on the fan, not on named features"
        try:
            FeatureIndex(DecisionLog(None, 0), point, (), features, invalid_input).check(correction.features)
        except TouchlineError as error:
            return str(error)
        return None

    def check_usable(self, correction: AnyCorrection, where: str, any_features: bool = False) -> None:
        self.check_offered(correction.point, correction.choice, where)
        if not any_features and (reason := self.misfit(correction)):
            raise invalid_input(f"{where} would never fire: {reason}")
