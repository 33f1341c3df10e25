"""The [robot_options] of a DARwIn-OP."""

from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

from touchline.darwin_bridge.scripts import GET_UPS, SIT
from touchline.runtime.bridge import Kick
from touchline.runtime.data import schema
from touchline.runtime.errors import TouchlineError

FACTORY_MOTIONS = (Path("/darwin/Data/motion_4096.bin"), Path("/robotis/Data/motion_4096.bin"))  # OP, OP2


class DarwinOptions(NamedTuple):
    motions: Path
    config: Path | None  # None walks with the maker's defaults and no offsets
    device: Path = Path("/dev/ttyUSB0")
    camera: Path = Path("/dev/video0")
    width: int = 320
    height: int = 240
    upside_down: bool = True  # as the factory mounts the camera
    view: tuple[float, float] = (58.0, 46.0)  # degrees, across and down
    camera_pitch: float = 33.0  # degrees down, with the tilt servo centred and the torso upright
    exposure: int | None = None  # 0.1 ms
    gain: int | None = None
    white_balance: int | None = None  # kelvin
    gyro_scale: float = 3.66  # degrees a second for each count
    sit_page: int = SIT
    get_up_pages: tuple[int, int] = GET_UPS
    kick_pages: Mapping[str, list[int]] = MappingProxyType({})  # right, left
    kick_spot: tuple[float, float] = (0.13, 0.045)  # m
    kick_lengths: Mapping[str, float] = MappingProxyType({})  # m


def _path(value: Any, where: str) -> Path:
    return Path(schema.text(4096)(str(value) if isinstance(value, Path) else value, where)).expanduser()


_page = schema.integer(1, 255)
_check = schema.record(
    {},
    {
        **dict.fromkeys(("motions", "config", "device", "camera"), _path),
        **dict.fromkeys(("width", "height"), schema.integer(16, 2048)),
        "upside_down": schema.boolean,
        "view": schema.list_of(schema.number(20, 150), 2, 2),
        "camera_pitch": schema.number(0, 60),
        "exposure": schema.integer(1, 10_000),
        "gain": schema.integer(0, 65_535),
        "white_balance": schema.integer(1000, 12_000),
        "gyro_scale": schema.number(0.5, 5),
        "sit_page": _page,
        "get_up_pages": schema.list_of(_page, 2, 2),
        "kick_pages": schema.record({}, dict.fromkeys(Kick, schema.list_of(_page, 2, 2))),
        "kick_spot": schema.list_of(schema.number(0, 0.2), 2, 2),
        "kick_lengths": schema.record({}, dict.fromkeys(Kick, schema.number(0.1, 9))),
    },
)


def read_options(given: dict[str, Any]) -> DarwinOptions:
    fields = _check(given, "robot_options")
    motions = fields.get("motions") or next((path for path in FACTORY_MOTIONS if path.exists()), None)
    if motions is None:
        places = " or ".join(map(str, FACTORY_MOTIONS))
        raise TouchlineError(f"there is no {places}: name the robot's own as `motions` in [robot_options]")
    beside = motions.parent / "config.ini"
    return DarwinOptions(motions, beside if beside.exists() else None)._replace(**fields)
