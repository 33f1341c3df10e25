"""A correction as plain data, and the checks for one that comes from outside."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import Annotated, Any, NamedTuple

from touchline.runtime.data import schema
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


class MatchSettings(NamedTuple):
    """How far a correction reaches: similarity = exp(-k * (mean difference / scale)²) > threshold."""

    scale: Annotated[float, schema.number(0.001, 1000)] = 3.0  # m
    k: Annotated[float, schema.number(0.001, 1000)] = 5.0
    threshold: Annotated[float, schema.number(0.001, 0.999999)] = 0.9
    min_overlap: Annotated[int, schema.integer(1, SLOTS)] = 8  # slots


MATCH_SETTING_CHECKS = schema.checks_of(MatchSettings)


def check_choice(value: Any, where: str) -> Choice:
    return schema.integer(-(2**31), 2**31)(value, where) if type(value) is int else schema.name(value, where)


_check_fields = schema.record(
    {
        "point": schema.name,
        "choice": check_choice,
        "slots": schema.list_of(schema.or_none(schema.number(0, MAX_DISTANCE)), SLOTS, SLOTS),
        "goal_slot": schema.integer(BEHIND_RIGHT, BEHIND_LEFT),
    },
    {
        "created": schema.number(),
        "state": schema.one_of([State.ACTIVE, State.DISABLED]),
        "id": schema.integer(),
    },
)


def check_offered(point: str, choice: Choice, choices: Mapping[str, Sequence[Choice]], where: str) -> None:
    if point not in choices:
        raise schema.unknown(f"decision point in {where}:", point, choices)
    schema.one_of(choices[point])(choice, f"{where}.choice")


def check_correction(
    value: Any, where: str, choices: Mapping[str, Sequence[Choice]] | None = None
) -> Correction:
    """Checks a correction from outside.

    With `choices`, by decision point, the robot must be able to use it.
    """
    correction = Correction(**_check_fields(value, where))
    if choices is not None:
        check_offered(correction.point, correction.choice, choices, where)
    return correction
