"""What `[robot_options]` may say about a NAO."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

from touchline.naoqi_bridge.kicks import SHORTEST_SWING
from touchline.runtime.bridge import Kick
from touchline.runtime.data import schema

TOP, BOTTOM = 0, 1
CAMERAS = {"both": (TOP, BOTTOM), "top": (TOP,), "bottom": (BOTTOM,)}
RESOLUTIONS = {"160x120": 0, "320x240": 1, "640x480": 2}  # and NAOqi's numbers for them
_NONE: Mapping[str, Any] = MappingProxyType({})


class NaoOptions(NamedTuple):
    host: str = "127.0.0.1"
    port: int = 9559
    python: str | None = None
    environment: Mapping[str, str] = _NONE
    camera: str = "both"
    resolution: str = "320x240"
    frame_rate: int = 30
    exposure: int | None = None
    gain: int | None = None
    white_balance: int | None = None
    pitch_offsets: Sequence[float] = (0.0, 0.0)  # rad that the top and the bottom camera point lower
    step_length: float = 0.06  # m; the longest that the maker advises
    collision_protection: bool = True
    kick_spot: Sequence[float] = (0.17, 0.05)
    swing_times: Mapping[str, float] = _NONE
    kick_lengths: Mapping[str, float] = _NONE

    @property
    def is_local(self) -> bool:
        return self.host == "localhost" or self.host.startswith("127.")

    @property
    def size(self) -> tuple[int, int]:
        width, height = self.resolution.split("x")
        return int(width), int(height)


def _host(value: Any, where: str) -> str:
    host = schema.text()(value, where).strip()
    if not host.isascii() or not host.replace(".", "").replace("-", "").replace("_", "").isalnum():
        raise schema.invalid(where, "a name such as nao.local or an IPv4 address, without a port", value)
    return host


def _word(choices: Mapping[str, object]) -> schema.Check[str]:
    return lambda value, where: schema.one_of(choices)(str(value).strip().lower(), where)


def _environment(value: Any, where: str) -> dict[str, str]:
    return {
        schema.name(name, f"a key in {where}"): schema.text(4096)(text, f"{where}.{name}")
        for name, text in schema.table(value, where).items()
    }


def _for_each_kick(low: float, high: float) -> schema.Check[dict[str, Any]]:
    return schema.record({}, {kick.value: schema.number(low, high) for kick in Kick})


_check = schema.record(
    {},
    {
        "host": _host,
        "port": schema.integer(1, 65535),
        "python": schema.text(4096),
        "environment": _environment,
        "camera": _word(CAMERAS),
        "resolution": _word(RESOLUTIONS),
        "frame_rate": schema.integer(5, 30),
        "exposure": schema.integer(0, 65535),
        "gain": schema.integer(0, 1023),
        "white_balance": schema.integer(2700, 6500),
        "pitch_offsets": schema.list_of(schema.number(-0.2, 0.2), 2, 2),
        "step_length": schema.number(0.01, 0.08),
        "collision_protection": schema.boolean,
        "kick_spot": schema.list_of(schema.number(0.01, 0.3), 2, 2),
        "swing_times": _for_each_kick(SHORTEST_SWING, 1.0),
        "kick_lengths": _for_each_kick(0.05, 20.0),
    },
)


def read_options(given: Mapping[str, Any]) -> NaoOptions:
    return NaoOptions(**_check(dict(given), "robot_options"))
