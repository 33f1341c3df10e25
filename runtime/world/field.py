"""The field's measures, and the colours of its goals."""

from typing import Any, NamedTuple

from touchline.runtime.data import schema
from touchline.runtime.errors import TouchlineError

OTHER_GOAL = {"yellow": "blue", "blue": "yellow"}


class Field(NamedTuple):
    """Metres between the middles of lines and posts. The defaults are the 2010 Standard Platform League's."""

    length: float = 6.0
    width: float = 4.0
    goal_width: float = 1.4
    area_depth: float = 0.6  # of the penalty area
    area_width: float = 2.2
    circle_diameter: float = 1.2
    cross_distance: float = 1.8  # from the goal line to the penalty cross
    border: float = 0.7  # of carpet around the lines


_check_measures = schema.record({}, dict.fromkeys(Field._fields, schema.number(0.1, 30)))


def check_field(value: Any, where: str) -> Field:
    field = Field(**_check_measures(value, where))
    for name, limit, room in (
        ("goal_width", field.width, "the width"),
        ("area_width", field.width, "the width"),
        ("circle_diameter", field.width, "the width"),
        ("area_depth", field.length / 2, "half the length"),
        ("cross_distance", field.length / 2, "half the length"),
    ):
        if (measure := getattr(field, name)) >= limit:
            raise TouchlineError(
                f"{where}.{name} is {measure:g} m, but {room} is only {limit:g} m", "invalid"
            )
    return field
