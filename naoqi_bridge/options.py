"""What `[robot_options]` may say about a NAO."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Annotated, Any, NamedTuple

from touchline.naoqi_bridge.kicks import SHORTEST_SWING
from touchline.runtime.bridge import Kick
from touchline.runtime.data import schema

TOP, BOTTOM = 0, 1
CAMERAS = {"both": (TOP, BOTTOM), "top": (TOP,), "bottom": (BOTTOM,)}
RESOLUTIONS = {"160x120": 0, "320x240": 1, "640x480": 2}  # and NAOqi's numbers for them
_NONE: Mapping[str, Any] = MappingProxyType({})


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


def _pair(low: float, high: float) -> schema.Check[list[float]]:
    return schema.list_of(schema.number(low, high), 2, 2)


class NaoOptions(NamedTuple):
    host: Annotated[str, _host] = "127.0.0.1"
    port: Annotated[int, schema.integer(1, 65535)] = 9559
    python: Annotated[str | None, schema.text(4096)] = None
    environment: Annotated[Mapping[str, str], _environment] = _NONE
    camera: Annotated[str, _word(CAMERAS)] = "both"
    resolution: Annotated[str, _word(RESOLUTIONS)] = "320x240"
    frame_rate: Annotated[int, schema.integer(5, 30)] = 30
    exposure: Annotated[int | None, schema.integer(0, 65535)] = None
    gain: Annotated[int | None, schema.integer(0, 1023)] = None
    white_balance: Annotated[int | None, schema.integer(2700, 6500)] = None
    # Radians that the top and the bottom camera point lower.
    pitch_offsets: Annotated[Sequence[float], _pair(-0.2, 0.2)] = (0.0, 0.0)
    step_length: Annotated[float, schema.number(0.01, 0.08)] = 0.06  # m; the longest that the maker advises
    collision_protection: Annotated[bool, schema.boolean] = True
    kick_spot: Annotated[Sequence[float], _pair(0.01, 0.3)] = (0.17, 0.05)
    swing_times: Annotated[Mapping[str, float], _for_each_kick(SHORTEST_SWING, 1.0)] = _NONE
    kick_lengths: Annotated[Mapping[str, float], _for_each_kick(0.05, 20.0)] = _NONE

    @property
    def is_local(self) -> bool:
        return self.host == "localhost" or self.host.startswith("127.")

    @property
    def size(self) -> tuple[int, int]:
        width, height = self.resolution.split("x")
        return int(width), int(height)


def read_options(given: Mapping[str, Any]) -> NaoOptions:
    return schema.named(NaoOptions)(dict(given), "robot_options")
