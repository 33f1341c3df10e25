"""The `[referee]` table of the settings."""

from ipaddress import IPv4Address
from typing import Any, NamedTuple

from touchline.runtime.data import schema
from touchline.runtime.referee.ends import OTHER_SIDE


class RefereeSettings(NamedTuple):
    team: int
    listen: str | None = None  # None: loopback for a simulated robot, and otherwise every network
    controller: str | None = None  # the only sender to obey
    port: int = 3838
    return_port: int = 3939
    first_half_side: str | None = None  # that we defended; for a robot that first listens in a shoot-out


def _address(value: Any, where: str) -> str:
    try:
        return str(IPv4Address(schema.text()(value, where)))
    except ValueError:
        raise schema.invalid(where, "an IPv4 address, such as 10.0.0.1", value) from None


_check = schema.record(
    {"team": schema.integer(0, 254)},  # 255 stands for no team
    {
        "listen": _address,
        "controller": _address,
        "port": schema.integer(0, 65535),
        "return_port": schema.integer(1, 65535),
        "first_half_side": schema.one_of(OTHER_SIDE),
    },
)


def check_referee(value: Any, where: str) -> RefereeSettings:
    return RefereeSettings(**_check(value, where))
