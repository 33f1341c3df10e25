"""The one message that teammates exchange. Each is complete, so a lost one needs no repeat."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

import msgpack

from touchline.runtime.data import schema
from touchline.runtime.errors import TouchlineError
from touchline.runtime.geometry import Pose
from touchline.runtime.link import protocol
from touchline.runtime.team.formation import MAX_MEMBERS, MAX_PLAYERS
from touchline.runtime.team.statistics import Sighting, Tally

T = TypeVar("T")

VERSION = 1
MAX_BYTES = 16 * 1024
MAX_SIGNALS = 32
OUTCOMES = ("done", "failed")


class Order(NamedTuple):
    behaviour: str  # with its targets bound; one of OUTCOMES ends the play
    serial: int = 0  # tells it from an earlier order for the same behaviour


class Directive(NamedTuple):
    """A leader's orders, and all that a successor needs to carry on from there."""

    controller: str | None
    path: Sequence[str]  # its state, and those of the controllers that it runs as states
    serial: int
    orders: Mapping[str, str]  # by member
    chosen: str | None  # the member that got the order for the nearest
    ball: Sighting | None = None  # as known outside the group

    def order_for(self, member: str) -> Order | None:
        return Order(self.orders[member], self.serial) if member in self.orders else None


class Report(NamedTuple):
    """A player speaks for itself, or for the subgroup that it leads."""

    player: int
    run: int  # differs after each start
    time: float  # by the sender's clock
    bundle: str | None  # the checksum of what it has installed, or is being taught
    directed: bool  # whether it follows orders
    ready: bool  # whether it has listened long enough to lead soon
    pose: Pose | None
    tally: Tally
    order: Order | None  # its role
    outcome: str | None
    term: int | None  # if it leads
    directive: Directive | None


def _row(make: Callable[..., T], *checks: schema.Check[Any]) -> schema.Check[T]:
    def check(value: Any, where: str) -> T:
        if type(value) is not list or len(value) != len(checks):
            raise schema.invalid(where, f"a list of {len(checks)}", value)
        return make(*[each(item, where) for each, item in zip(checks, value, strict=True)])

    return check


_text, _number, _whole, _count = (
    schema.text(),
    schema.number(),
    schema.integer(0, 2**62),
    schema.integer(0, 255),
)
_sighting = schema.or_none(_row(Sighting, _number, _number, schema.number(0), schema.number(0)))
_any_text = schema.or_none(_text)
_orders = schema.table_of(_text, MAX_MEMBERS)
_tally = _row(
    Tally,
    *[_count] * 3,
    *[_number] * 3,
    schema.or_none(_number),
    _sighting,
    schema.list_of(_text, MAX_SIGNALS),
)
_check_report = _row(
    Report,
    schema.integer(1, MAX_PLAYERS),
    _whole,
    _number,
    _any_text,
    schema.boolean,
    schema.boolean,
    schema.or_none(_row(Pose, _number, _number, _number)),
    _tally,
    schema.or_none(_row(Order, _text, _whole)),
    schema.or_none(schema.one_of(OUTCOMES)),
    schema.or_none(_whole),
    schema.or_none(
        _row(Directive, _any_text, schema.list_of(_text, 32), _whole, _orders, _any_text, _sighting)
    ),
)


def topic_of(path: Sequence[str]) -> bytes:
    """What a group's messages start with. Names hold no slash and no line end."""
    return "/".join(("team", *path)).encode() + b"\n"


def pack(topic: bytes, report: Report) -> bytes:
    data: bytes = topic + bytes([VERSION]) + msgpack.packb(report)
    return data


def unpack(data: bytes) -> tuple[bytes, Report]:
    if len(data) > MAX_BYTES:
        raise TouchlineError(f"a team message has {len(data):,} bytes; the limit is {MAX_BYTES:,}", "limit")
    topic, end, rest = data.partition(b"\n")
    if not rest or rest[0] != VERSION:
        raise TouchlineError(f"a team message is not of version {VERSION}", "version")
    return topic + end, _check_report(protocol.unpack(rest[1:], "a team message", 16), "a team message")
