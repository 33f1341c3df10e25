"""The `[referee]` table of the settings."""

from typing import Annotated, NamedTuple

from touchline.runtime.data import schema
from touchline.runtime.link.endpoints import check_address
from touchline.runtime.referee.ends import OTHER_SIDE


class RefereeSettings(NamedTuple):
    team: Annotated[int, schema.integer(0, 254)]  # 255 stands for no team
    listen: Annotated[str | None, check_address] = None  # None: every network, or if simulated loopback
    controller: Annotated[str | None, check_address] = None  # the only sender to obey
    port: Annotated[int, schema.integer(0, 65535)] = 3838
    return_port: Annotated[int, schema.integer(1, 65535)] = 3939
    # The side that we defended, for a robot that first listens in a shoot-out.
    first_half_side: Annotated[str | None, schema.one_of(OTHER_SIDE)] = None
    keep_rules: Annotated[bool, schema.boolean] = True  # False leaves the rules of play to the behaviour
