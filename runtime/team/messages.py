"""The one message that teammates exchange. Each is complete, so a lost one needs no repeat."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, NamedTuple, TypeVar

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
UNTAUGHT = "(its own behaviour)"  # the one of the robot's settings; no automaton can have this name


def _row(kind: type[T], *checks: schema.Check[Any]) -> schema.Check[T]:
    """Makes a named tuple from a list. The checks are by default those that its fields declare."""
    checks = checks or tuple(schema.checks_of(kind).values())

    def check(value: Any, where: str) -> T:
        if type(value) is not list or len(value) != len(checks):
            raise schema.invalid(where, f"a list of {len(checks)}", value)
        return kind(*[each(item, where) for each, item in zip(checks, value, strict=True)])

    return check


_text, _number = schema.text(), schema.number()
_whole, _count = schema.integer(0, 2**62), schema.integer(0, 255)
_any_text, _signals = schema.or_none(_text), schema.list_of(_text, MAX_SIGNALS)
_sighting = schema.or_none(_row(Sighting, _number, _number, schema.number(0), schema.number(0)))
_tally = _row(Tally, *[_count] * 3, *[_number] * 3, schema.or_none(_number), _sighting, _signals)


class Order(NamedTuple):
    behaviour: Annotated[str, _text]  # with its targets bound; one of OUTCOMES ends the play
    serial: Annotated[int, _whole] = 0  # tells it from an earlier order for the same behaviour


class Directive(NamedTuple):
    """A leader's orders, and all that a successor needs to carry on from there."""

    controller: Annotated[str | None, _any_text]
    path: Annotated[Sequence[str], schema.list_of(_text, 32)]  # its state, and those of nested controllers
    serial: Annotated[int, _whole]
    orders: Annotated[Mapping[str, str], schema.table_of(_text, MAX_MEMBERS)]  # by member
    chosen: Annotated[str | None, _any_text]  # the member that got the order for the nearest
    ball: Annotated[Sighting | None, _sighting] = None  # as known outside the group

    def order_for(self, member: str) -> Order | None:
        return Order(self.orders[member], self.serial) if member in self.orders else None


class MemberReport(NamedTuple):
    """What a player tells its group about itself, or about the subgroup that it leads."""

    player: Annotated[int, schema.integer(1, MAX_PLAYERS)]
    run: Annotated[int, _whole]  # differs after each start
    time: Annotated[float, _number]  # by the sender's clock
    bundle: Annotated[str | None, _any_text]  # the checksum of what it has installed, or is being taught
    directed: Annotated[bool, schema.boolean]  # whether it follows orders
    ready: Annotated[bool, schema.boolean]  # whether it has listened long enough to lead soon
    pose: Annotated[Pose | None, schema.or_none(_row(Pose, _number, _number, _number))]
    tally: Annotated[Tally, _tally]
    order: Annotated[Order | None, schema.or_none(_row(Order))]  # its role
    outcome: Annotated[str | None, schema.or_none(schema.one_of(OUTCOMES))]
    term: Annotated[int | None, schema.or_none(_whole)]  # if it leads
    directive: Annotated[Directive | None, schema.or_none(_row(Directive))]

    def halted(self) -> "MemberReport":
        """What is left of it once its sender's behaviour has exited."""
        return self._replace(order=None, outcome=None, directive=None, tally=self.tally._replace(signals=[]))


_check_report = _row(MemberReport)


def topic_of(path: Sequence[str]) -> bytes:
    """What a group's messages start with. Names hold no slash and no line end."""
    return "/".join(("team", *path)).encode() + b"\n"


def pack(topic: bytes, report: MemberReport) -> bytes:
    data: bytes = topic + bytes([VERSION]) + msgpack.packb(report)
    return data


def unpack(data: bytes) -> tuple[bytes, MemberReport]:
    if len(data) > MAX_BYTES:
        raise TouchlineError(f"a team message has {len(data):,} bytes; the limit is {MAX_BYTES:,}", "limit")
    topic, end, rest = data.partition(b"\n")
    if not rest or rest[0] != VERSION:
        raise TouchlineError(f"a team message is not of version {VERSION}", "version")
    return topic + end, _check_report(protocol.unpack(rest[1:], "a team message", 16), "a team message")
