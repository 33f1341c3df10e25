"""A team's players, and the tree of groups that they stand in."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, TypeAlias

from touchline.runtime.data import schema
from touchline.runtime.errors import TouchlineError
from touchline.runtime.link.endpoints import check_address, host_of

MAX_PLAYERS = 255
MAX_MEMBERS = 20  # of one group; each hears all the others
MAX_LEVELS = 32
ALL, NEAREST = "all", "nearest"  # whom an order can name, besides a member
LINKS = LEAGUE, ZEROMQ = "league", "zeromq"

# A group gives each of its members a name. A member is a player's number, or a group.
Formation: TypeAlias = Mapping[str, "int | Formation"]


class TeamSettings(NamedTuple):
    players: Mapping[int, str]  # where each one publishes over ZeroMQ
    formation: Formation
    link: str | None = None  # one of LINKS; None: the league's under a referee, and otherwise ZeroMQ
    broadcast: str | None = None  # where the league's messages go; None: the GameController's network
    port: int | None = None  # None: the league's for the team


def players_in(member: int | Formation) -> Iterator[tuple[tuple[str, ...], int]]:
    """Each player, with the names that lead down to it."""
    if isinstance(member, int):
        yield (), member
    else:
        for name, each in member.items():
            yield from (((name, *path), player) for path, player in players_in(each))


def _check_group(value: Any, where: str, level: int) -> Formation:
    if level > MAX_LEVELS:
        raise TouchlineError(f"the formation is nested more than {MAX_LEVELS} deep", "limit")
    if not 1 <= len(schema.table(value, where)) <= MAX_MEMBERS:
        raise TouchlineError(f"{where} must have 1 to {MAX_MEMBERS} members, not {len(value)}", "invalid")
    group: dict[str, int | Formation] = {}
    for name, member in value.items():
        if schema.name(name, f"a name in {where}") in (ALL, NEAREST):
            raise TouchlineError(
                f"'{name}' has a meaning in orders; call {where}.{name} otherwise", "invalid"
            )
        if isinstance(member, dict):
            group[name] = _check_group(member, f"{where}.{name}", level + 1)
        else:
            group[name] = schema.integer(1, MAX_PLAYERS)(member, f"{where}.{name}")
    return group


def _check_players(value: Any, where: str) -> dict[int, str]:
    players: dict[int, str] = {}
    for key, endpoint in schema.table(value, where).items():
        number = int(key) if key.isdecimal() and len(key) < 9 else key
        schema.integer(1, MAX_PLAYERS)(number, f"a player's number in {where}")
        host_of(schema.text()(endpoint, f"{where}.{key}"))
        if number in players or endpoint in players.values():
            raise TouchlineError(f"{where}.{key} repeats another's number or address", "invalid")
        players[number] = endpoint
    return players


_check_fields = schema.record(
    {},
    {
        "players": _check_players,
        "formation": schema.table,
        "link": schema.one_of(LINKS),
        "broadcast": check_address,
        "port": schema.integer(1, 65535),
    },
)


def check_team(value: Any, where: str) -> TeamSettings:
    fields = _check_fields(value, where)
    players = fields.pop("players", {})
    if not players and "formation" not in fields:
        raise TouchlineError(f"{where} needs a formation, or the players' addresses", "invalid")
    flat = {f"player {number}": number for number in players}
    formation = _check_group(fields.pop("formation", flat), f"{where}.formation", 1)
    placed = [player for _, player in players_in(formation)]
    for player in sorted({*placed, *players}):
        if players and player not in players:
            raise TouchlineError(f"{where}.players gives no address for player {player}", "invalid")
        if placed.count(player) != 1:
            raise TouchlineError(f"player {player} must have one place in {where}.formation", "invalid")
    return TeamSettings(players, formation, **fields)
