"""The `[referee]` table of the settings."""

from ipaddress import IPv4Address
from typing import Annotated, Any, NamedTuple

from touchline.runtime.data import schema
from touchline.runtime.referee.ends import OTHER_SIDE


def check_address(value: Any, where: str) -> str:
    try:
        return str(IPv4Address(schema.text()(value, where)))
    except ValueError:
        raise schema.invalid(where, "an IPv4 address, such as 10.0.0.1", value) from None


class RefereeSettings(NamedTuple):
    team: Annotated[int, schema.integer(0, 254)]  # 255 stands for no team
    listen: Annotated[str | None, check_address] = (
        None  # None: every network, or loopback for a simulated robot
    )
    controller: Annotated[str | None, check_address] = None  # the only sender to obey
    port: Annotated[int, schema.integer(0, 65535)] = 3838
    return_port: Annotated[int, schema.integer(1, 65535)] = 3939
    # The side that we defended, for a robot that first listens in a shoot-out.
    first_half_side: Annotated[str | None, schema.one_of(OTHER_SIDE)] = None
    keep_rules: Annotated[bool, schema.boolean] = True  # False leaves the rules of play to the behaviour
