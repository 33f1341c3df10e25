"""What a trial is played in, as a Python object or a TOML file, and the checks of both."""

import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from math import dist, tau
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from touchline.runtime.data import schema
from touchline.runtime.data.schema import without_numpy
from touchline.runtime.errors import TouchlineError
from touchline.runtime.field import DEFAULT_FIELD, Field, check_field
from touchline.tools.experiments.behaviours import Behaviour, BehaviourLike
from touchline.tools.files.documents import read_document
from touchline.tools.files.folders import DEFAULT_LIBRARY
from touchline.tools.simulator import LAYOUTS, bodies, challenge

MAX_FILE_BYTES = 64 * 1024
MAX_FIGURES = 14  # robots and blockers together: the renderer has room for all of them in one picture
OURS, THEIRS = SIDES = "ours", "theirs"

Amount = float | Sequence[float]  # a number, or the ends of a range that each trial draws it from
Spot = Sequence[Amount]  # x, y and, for a robot, the heading


def _word(*words: str) -> schema.Check[str]:
    """In any letter case."""
    return lambda value, where: schema.one_of(words)(
        str(value).strip().lower() if type(value) in (str, int) else value, where
    )


def _amount(value: Any, where: str) -> Amount:
    if not isinstance(value := without_numpy(value), (list, tuple)):
        return schema.number(-100, 100)(value, where)
    low, high = schema.list_of(schema.number(-100, 100), 2, 2)(value, where)
    return min(low, high), max(low, high)


def _spot(*names: str) -> schema.Check[Spot]:
    def check(value: Any, where: str) -> Spot:
        if not isinstance(value := without_numpy(value), (list, tuple)) or len(value) != len(names):
            raise schema.invalid(where, f"[{', '.join(names)}]", value)
        return tuple(_amount(each, f"{where}[{place}]") for place, each in enumerate(value))

    return check


def _blockers(value: Any, where: str) -> Sequence[Spot]:
    return tuple(schema.list_of(_spot("x", "y"), MAX_FIGURES)(without_numpy(value), where))


def _field(value: Any, where: str) -> Field:
    if isinstance(value, Field):
        value = value._asdict()
    try:
        return check_field({"name": value} if isinstance(value, str) else value, where)
    except TouchlineError as error:
        raise TouchlineError(
            f"{where}: {error}" if where not in str(error) else str(error), "invalid"
        ) from None


def _camera(value: Any, where: str) -> Sequence[int]:
    size = tuple(schema.list_of(schema.integer(16, 2048), 2, 2)(value, where))
    if size[0] % 2 or size[1] % 2:
        raise schema.invalid(where, "an even width and height", value)
    return size


def _table_or(kind: type[Any]) -> schema.Check[Any]:
    """A named tuple, or the table that stands for it."""
    check = schema.named(kind)
    return lambda value, where: check(value._asdict() if isinstance(value, kind) else value, where)


def _behaviour(value: Any, where: str) -> Behaviour:
    try:
        return Behaviour.of(value)
    except TouchlineError as error:
        raise TouchlineError(f"{where}: {error}", error.code) from None


def _function(value: Any, where: str) -> Any:
    if not callable(value):
        raise schema.invalid(where, "a Python function", value)
    return value


class Robot(NamedTuple):
    """One player. Poses are in the field's coordinates, whichever side it is on."""

    pose: Annotated[Spot | None, schema.or_none(_spot("x", "y", "heading"))] = None
    side: Annotated[str, _word(*SIDES)] = OURS  # ours attacks the goal at positive x
    body: Annotated[str, _word(*bodies.MODELS)] = "nao"
    # None: one of ours plays the behaviour on trial, and one of theirs the hand-coded player.
    behaviour: Annotated[BehaviourLike | None, schema.or_none(_behaviour)] = None
    name: Annotated[str | None, schema.or_none(schema.name)] = None  # by which a controller gives it orders
    fallen: Annotated[float, schema.number(0, 1)] = 0.0  # the chance that it starts on the ground


class Radio(NamedTuple):
    """What happens to team messages."""

    loss: Annotated[float, schema.number(0, 1)] = 0.0
    delay: Annotated[float, schema.number(0, 10)] = 0.0  # s
    jitter: Annotated[float, schema.number(0, 10)] = 0.0  # s that one may take beyond that


def _robots(value: Any, where: str) -> Sequence[Robot]:
    if isinstance(value, dict):
        raise TouchlineError(f"{where} must be a list: write [[robots]] above each robot", "invalid")
    return tuple(schema.list_of(_table_or(Robot), MAX_FIGURES, 1)(value, where))


def ends_of(amount: Amount) -> Sequence[float]:
    return amount if isinstance(amount, Sequence) else (amount, amount)


def fixed_point(spot: Spot) -> tuple[float, float] | None:
    """Its place, unless that is drawn."""
    x, y = spot[:2]
    return None if isinstance(x, Sequence) or isinstance(y, Sequence) else (x, y)


@dataclass(frozen=True, kw_only=True)
class Scenario:
    """The field and all that is on it, what of that is random, and when a trial ends."""

    field: Annotated[Field, _field] = DEFAULT_FIELD
    rough: Annotated[bool, schema.boolean] = False
    delay: Annotated[float | None, schema.or_none(schema.number(0, 5))] = None  # s until a walk obeys
    radio: Annotated[Radio | None, schema.or_none(_table_or(Radio))] = None
    camera: Annotated[Sequence[int], _camera] = (320, 240)
    layout: Annotated[str, _word(*LAYOUTS)] = "open"  # blockers of the dribbling challenge
    blockers: Annotated[Sequence[Spot], _blockers] = ()  # beside the layout's
    ball: Annotated[Spot | None, schema.or_none(_spot("x", "y"))] = None
    robots: Annotated[Sequence[Robot], _robots] = (Robot(),)
    clearance: Annotated[float, schema.number(0.3, 10)] = 0.5  # m around whatever has a random place
    seconds: Annotated[float, schema.number(0.1, 7200)] = challenge.TIME_LIMIT
    ball_out: Annotated[str, _word("ends", "returns")] = "ends"
    blocker_touched: Annotated[str, _word("returns", "nothing")] = "returns"
    extensions: Annotated[Sequence[str], schema.list_of(schema.text(), 64)] = ()
    # Is given each new `Episode` before its robots start, to set up whatever the fields above cannot.
    arrange: Annotated[Callable[[Any], object] | None, schema.or_none(_function)] = None

    def __post_init__(self) -> None:
        for key, check in _CHECKS.items():
            object.__setattr__(self, key, check(getattr(self, key), f"scenario.{key}"))
        self._check_places()
        if len(self.robots) + len(self.blockers) + 3 * (self.layout != "open") > MAX_FIGURES:
            raise TouchlineError(
                f"scenario.blockers, the layout's and the robots may be {MAX_FIGURES} together", "limit"
            )
        for side in SIDES:
            names = self.names(side)
            if twice := [name for name in names if names.count(name) > 1]:
                raise TouchlineError(f"scenario.robots: two of {side} have the name '{twice[0]}'", "invalid")

    @staticmethod
    def of(given: "ScenarioLike", library: Path | str = DEFAULT_LIBRARY) -> "Scenario":
        """A scenario, its file, or the name of one of the challenge's layouts."""
        if isinstance(given, Scenario):
            return given
        path = Path(str(given))
        if str(given).lower() in LAYOUTS and not path.is_file():
            return Scenario(layout=str(given))
        if not path.exists():
            raise TouchlineError(
                f"there is no file {path}, and no such layout; those are {', '.join(LAYOUTS)}"
            )
        return _read(path, library)

    def replace(self, **changes: Any) -> "Scenario":
        return replace(self, **changes)

    def names(self, side: str) -> list[str]:
        """Of one side's robots, in the order of their numbers."""
        own = [robot for robot in self.robots if robot.side == side]
        return [robot.name or f"player {number}" for number, robot in enumerate(own, 1)]

    def _things(self) -> Iterator[tuple[str, Spot, float]]:
        """Each one's key, place and radius."""
        field, start = self.field, challenge.stretched(challenge.BALL_START, self.field)
        yield "ball", self.ball or start, field.ball_radius
        for index, robot in enumerate(self.robots):
            if robot.pose is not None or index == 0:
                yield f"robots[{index}].pose", robot.pose or challenge.robot_start(field), bodies.FEET_RADIUS
        for index, blocker in enumerate(self.blockers):
            yield f"blockers[{index}]", blocker, bodies.BLOCKER_RADIUS
        for blocker in challenge.FIXED_LAYOUTS.get(self.layout, ()):
            yield "layout", challenge.stretched(blocker, field), bodies.BLOCKER_RADIUS

    def _check_places(self) -> None:
        things, field = list(self._things()), self.field
        for key, spot, _ in things:
            x, y = (field.length / 2, field.width / 2) if key == "ball" else field.carpet_corner
            for amount, name, limit, unit in zip(
                spot, ("x", "y", "heading"), (x, y, tau + 0.02), ("m", "m", "radians"), strict=False
            ):
                if max(map(abs, ends_of(amount))) > limit:
                    expected = f"from {-limit:.3g} to {limit:.3g} {unit}"
                    raise schema.invalid(f"the {name} of scenario.{key}", expected, amount)
        fixed = [(key, point, radius) for key, spot, radius in things if (point := fixed_point(spot))]
        for (key, point, radius), (other, place, size) in combinations(fixed, 2):
            is_wall = not key.startswith(("ball", "robots"))  # blockers may overlap one another
            if not is_wall and dist(point, place) < radius + size:
                raise TouchlineError(f"scenario.{key} and scenario.{other} overlap, at {point}", "invalid")


ScenarioLike = Scenario | Path | str | int
_CHECKS = schema.checks_of(Scenario)
_check_keys = schema.record({}, dict.fromkeys(_CHECKS.keys() - {"arrange"}, schema.anything))


def _read_robots(robots: Any, folder: Path, library: Path | str) -> None:
    """Load their behaviours in place, since the files that a scenario names lie beside it."""
    for index, robot in enumerate(robots if isinstance(robots, list) else ()):
        if isinstance(robot, Mapping) and isinstance(text := robot.get("behaviour"), str):
            try:
                robots[index] = {**robot, "behaviour": Behaviour.of(text, library, folder)}
            except TouchlineError as error:
                raise TouchlineError(f"scenario.robots[{index}].behaviour: {error}") from None
        if isinstance(robot, Mapping) and (strays := sorted(robot.keys() & _CHECKS.keys())):
            raise TouchlineError(
                f"'{strays[0]}' must stand above the first [[robots]], or it is that robot's"
            )


def _read(path: Path, library: Path | str) -> Scenario:
    text = read_document(path, MAX_FILE_BYTES)
    try:
        if not (fields := _check_keys(tomllib.loads(text), "scenario")):
            raise TouchlineError("it is empty")
        _read_robots(fields.get("robots"), path.parent, library)
        return Scenario(**fields)
    except RecursionError:
        raise TouchlineError(f"{path} is nested too deeply", "limit") from None
    except (ValueError, TouchlineError) as error:
        raise TouchlineError(f"{path}: {error}", "invalid") from None
