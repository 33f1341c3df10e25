"""The field with its ball and goals, as vision, the localiser, the world model and the simulator know it."""

from typing import Any, NamedTuple

from touchline.runtime.data import schema
from touchline.runtime.errors import TouchlineError
from touchline.runtime.geometry import Point

# A goal is known by its end of the field, which is the sign of its x. Its colour only hints at that.
ATTACKED_END, OWN_END = ENDS = 1, -1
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
    line_width: float = 0.05
    ball_diameter: float = 0.065
    post_diameter: float = 0.1
    goal_height: float = 0.8  # under the crossbar
    goal_area_depth: float = 0.0  # 0: the field has no goal area inside the penalty area
    goal_area_width: float = 0.0
    ball_look: str = "orange"  # or "patterned", which includes black and white
    goal_look: str = "coloured"  # yellow and blue; or "white"
    name: str = "spl-2010"  # of the field whose measures these began as

    @staticmethod
    def named(name: str) -> "Field":
        if (field := FIELDS.get(name.lower())) is None:
            raise schema.unknown("field", name, FIELDS)
        return field

    @property
    def ball_radius(self) -> float:
        return self.ball_diameter / 2

    @property
    def post_height(self) -> float:
        """To the top of the crossbar, which is half as thick as a post."""
        return self.goal_height + self.post_diameter / 2

    @property
    def carpet_corner(self) -> Point:
        """The greatest x and y on the carpet."""
        return self.length / 2 + self.border, self.width / 2 + self.border

    @property
    def symmetric(self) -> bool:
        """Whether it looks the same after a half turn."""
        return self.goal_look == "white"

    @property
    def areas(self) -> list[tuple[float, float]]:
        """The depth and width of the penalty area, and of the goal area if there is one."""
        areas = [(self.area_depth, self.area_width), (self.goal_area_depth, self.goal_area_width)]
        return [area for area in areas if all(area)]

    def posts(self, *ends: int) -> list[Point]:
        """The posts of the goals at these ends, each goal's at positive y first."""
        return [(end * self.length / 2, side * self.goal_width / 2) for end in ends for side in (1, -1)]


DEFAULT_FIELD = Field()
_TODAY = Field(circle_diameter=1.5, area_width=4.0, ball_look="patterned", goal_look="white")
FIELDS = {
    "spl-2010": DEFAULT_FIELD,
    "spl": _TODAY._replace(
        name="spl",
        length=9.0,
        width=6.0,
        goal_width=1.6,  # 1.5 between the posts
        area_depth=1.65,
        cross_distance=1.3,
        ball_diameter=0.1,
        goal_area_depth=0.6,
        goal_area_width=2.2,
    ),
    "hsl-small": _TODAY._replace(
        name="hsl-small",
        length=8.95,  # 9 by 6 to the lines' outer edges
        width=5.95,
        goal_width=1.9,  # 1.8 between the posts
        area_depth=2.0,
        cross_distance=1.5,
        border=1.0,
        ball_diameter=0.14,  # a FIFA Mini; the rules give no diameter
        goal_height=1.2,
        goal_area_depth=1.0,
        goal_area_width=3.0,
    ),
}
_check_measures = schema.record(
    {},
    dict.fromkeys(Field._fields, schema.number(0.1, 30))
    | dict.fromkeys(("length", "width", "area_width"), schema.number(0.1, 120))
    | dict.fromkeys(("line_width", "ball_diameter", "post_diameter"), schema.number(0.01, 0.5))
    | dict.fromkeys(("goal_area_depth", "goal_area_width"), schema.number(0, 30))
    | {
        "ball_look": schema.one_of(("orange", "patterned")),
        "goal_look": schema.one_of(("coloured", "white")),
        "name": schema.text(),
    },
)


def check_field(value: Any, where: str) -> Field:
    measures = _check_measures(value, where)
    field = Field.named(measures.pop("name", DEFAULT_FIELD.name))._replace(**measures)
    for name, limit, room in (
        ("goal_width", field.width, "the width"),
        ("area_width", field.width, "the width"),
        ("circle_diameter", field.width, "the width"),
        ("goal_area_width", field.area_width, "the penalty area's width"),
        ("goal_area_depth", field.area_depth, "the penalty area's depth"),
        ("area_depth", field.length / 2, "half the length"),
        ("cross_distance", field.length / 2, "half the length"),
    ):
        if (measure := getattr(field, name)) >= limit:
            raise TouchlineError(
                f"{where}.{name} is {measure:g} m, but {room} is only {limit:g} m", "invalid"
            )
    return field
