"""The [robot_options] of a DARwIn-OP."""

from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Annotated, Any, NamedTuple

from touchline.darwin_bridge.scripts import GET_UPS, SIT
from touchline.runtime.bridge import Kick
from touchline.runtime.data import schema
from touchline.runtime.data.files import expanded
from touchline.runtime.errors import TouchlineError

FACTORY_MOTIONS = (Path("/darwin/Data/motion_4096.bin"), Path("/robotis/Data/motion_4096.bin"))  # OP, OP2


def _path(value: Any, where: str) -> Path:
    return expanded(schema.text(4096)(str(value) if isinstance(value, Path) else value, where))


_page, _side = schema.integer(1, 255), schema.integer(16, 2048)
_two_pages = schema.list_of(_page, 2, 2)
_kick_pages = schema.record({}, dict.fromkeys(Kick, _two_pages))
_kick_lengths = schema.record({}, dict.fromkeys(Kick, schema.number(0.1, 9)))


class DarwinOptions(NamedTuple):
    motions: Annotated[Path, _path]
    config: Annotated[Path | None, _path]  # None walks with the maker's defaults and no offsets
    device: Annotated[Path, _path] = Path("/dev/ttyUSB0")
    camera: Annotated[Path, _path] = Path("/dev/video0")
    width: Annotated[int, _side] = 320
    height: Annotated[int, _side] = 240
    upside_down: Annotated[bool, schema.boolean] = True  # as the factory mounts the camera
    # Degrees across and down; and degrees down with the tilt servo centred and the torso upright.
    view: Annotated[tuple[float, float], schema.list_of(schema.number(20, 150), 2, 2)] = (58.0, 46.0)
    camera_pitch: Annotated[float, schema.number(0, 60)] = 33.0
    exposure: Annotated[int | None, schema.integer(1, 10_000)] = None  # 0.1 ms
    gain: Annotated[int | None, schema.integer(0, 65_535)] = None
    white_balance: Annotated[int | None, schema.integer(1000, 12_000)] = None  # kelvin
    gyro_scale: Annotated[float, schema.number(0.5, 5)] = 3.66  # degrees a second for each count
    sit_page: Annotated[int, _page] = SIT
    get_up_pages: Annotated[tuple[int, int], _two_pages] = GET_UPS
    kick_pages: Annotated[Mapping[str, list[int]], _kick_pages] = MappingProxyType({})  # right, left
    kick_spot: Annotated[tuple[float, float], schema.list_of(schema.number(0, 0.2), 2, 2)] = 0.13, 0.045  # m
    kick_lengths: Annotated[Mapping[str, float], _kick_lengths] = MappingProxyType({})  # m


def read_options(given: dict[str, Any]) -> DarwinOptions:
    fields = schema.record({}, schema.checks_of(DarwinOptions))(given, "robot_options")
    motions = fields.get("motions") or next((path for path in FACTORY_MOTIONS if path.exists()), None)
    if motions is None:
        places = " or ".join(map(str, FACTORY_MOTIONS))
        raise TouchlineError(f"there is no {places}: name the robot's own as `motions` in [robot_options]")
    beside = motions.parent / "config.ini"
    return DarwinOptions(motions, beside if beside.exists() else None)._replace(**fields)
