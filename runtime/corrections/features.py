"""The named features that a decision point decides on, and how far a correction reaches in each."""

from collections.abc import Mapping
from functools import partial
from typing import Any, Literal, NamedTuple

from touchline.ext.decisions import MAX_FEATURES
from touchline.runtime.data import schema
from touchline.runtime.errors import TouchlineError

Value = float | int | str | bool | None  # None is a missing value
invalid_input = partial(TouchlineError, code="invalid")


class Feature(NamedTuple):
    kind: Literal["continuous", "angle", "category"]
    reach: float


CATEGORY = Feature("category", 0.0)  # a correction fires only at the same value


def angle(reach: float) -> Feature:
    """A feature in radians, of which values a whole turn apart are the same."""
    return Feature("angle", reach)


_check_reach = schema.number(1e-6, 1e6)


def declare(point: str, features: Mapping[str, float | Feature]) -> dict[str, Feature]:
    """Checks what a controller gives to `Corrections.point`. A bare number is a reach."""
    if not isinstance(features, Mapping) or not 0 < len(features) <= MAX_FEATURES:
        raise schema.invalid(f"the features of '{point}'", f"1 to {MAX_FEATURES} names and reaches", features)
    declared = {}
    for name, given in features.items():
        kind, reach = given if isinstance(given, Feature) else Feature("continuous", given)
        if kind != "category":
            reach = _check_reach(reach, f"the reach of '{name}'")
        declared[schema.name(name, f"a feature of '{point}'")] = Feature(kind, reach)
    return declared


_check_number, _check_text = schema.number(), schema.text(64)


def _check_value(value: Any, where: str) -> Value:
    if isinstance(value, str):
        _check_text(value, where)
    elif value is not None and type(value) is not bool:
        _check_number(value, where)
    return value  # type: ignore[no-any-return]


check_values = schema.table_of(_check_value, MAX_FEATURES)
