"""The GameController's packets, as its RoboCupGameControlData.h lays them out."""

from collections.abc import Mapping
from itertools import compress
from struct import Struct
from typing import NamedTuple, get_args

from touchline.runtime.errors import TouchlineError
from touchline.runtime.geometry import Pose
from touchline.runtime.vision.sight import Jersey
from touchline.runtime.world import Game, GameState, Place

CONTROL_MAGIC, RETURN_MAGIC, RETURN_VERSION = b"RGme", b"RGrt", 4
PLAYERS = 20
NO_TEAM = 255
_HEAD = Struct("<8x6B2h")  # after the magic, version, counter, players per team and competition
_TEAM = Struct("<5B3xH")  # number, two colours, goalkeeper, score, message budget; the players follow
_RETURN = Struct("<4s4B6f")


class Dialect(NamedTuple):
    player_size: int  # bytes, of which the first two are the penalty and its seconds
    has_stop: bool  # what byte 8 is; otherwise it is the kind of competition
    states: Mapping[int, GameState]
    set_plays: Mapping[int, str]
    penalties: Mapping[int, str]


def _codes(names: str, first: int = 0) -> dict[int, str]:
    return dict(enumerate(names.split(", "), first))


_PHASES = _codes("normal, shoot-out, extra time, timeout")
_COLOURS = dict(enumerate(get_args(Jersey)))
_STATES = {code: GameState(name) for code, name in _codes("initial, ready, set, playing, finished").items()}
_HUMANOID_SET_PLAYS = _codes(
    "none, direct free kick, indirect free kick, penalty kick, throw-in, goal kick, corner kick"
)
DIALECTS = {
    18: Dialect(
        2,
        False,
        _STATES | {5: GameState.STANDBY},
        _codes("none, goal kick, pushing free kick, corner kick, kick-in, penalty kick"),
        _codes(
            "illegal ball contact, pushing, motion in set, inactive, illegal position, leaving the field, "
            "pick-up, local game stuck, illegal position in set, stance, motion in standby",
            first=1,
        )
        | {14: "substitute", 15: "manual"},
    ),
    19: Dialect(
        4,
        True,
        _STATES,
        _HUMANOID_SET_PLAYS,
        _codes(
            "illegal position, motion in set, local game stuck, incapable, pick-up, ball holding, "
            "leaving the field, playing with arms, pushing, sent off, substitute",
            first=1,
        ),
    ),
    20: Dialect(
        3,
        True,
        _STATES,
        _HUMANOID_SET_PLAYS,
        _codes(
            "illegal position, motion in set, motion in stop, local game stuck, incapable, pick-up, "
            "ball holding, leaving the field, playing with arms, pushing, cautioned, sent off, substitute",
            first=1,
        ),
    ),
}
# All that a game's phase and set play can be.
PHASES = (*_PHASES.values(), "unknown")
SET_PLAYS = (
    *dict.fromkeys(name for each in DIALECTS.values() for name in each.set_plays.values()),
    "unknown",
)


class Ruling(NamedTuple):
    """What one packet tells one robot."""

    game: Game
    opponent: int
    side: str  # of the goal that we defend, as the operator sees it


def read_control(packet: bytes, team: int, player: int) -> Ruling:
    """What a packet tells this robot. If it tells nothing, the error completes "the sender ..."."""
    if len(packet) < 5 or not packet.startswith(CONTROL_MAGIC):
        raise TouchlineError("sends something other than GameController packets")
    if (dialect := DIALECTS.get(packet[4])) is None:
        known = f"{min(DIALECTS)} to {max(DIALECTS)}"
        raise TouchlineError(f"speaks GameController version {packet[4]}, and touchline only {known}")
    team_size = _TEAM.size + PLAYERS * dialect.player_size
    if len(packet) != (size := _HEAD.size + 2 * team_size):
        raise TouchlineError(f"sends version {packet[4]} packets that are not {size} bytes long")
    ours, theirs = _HEAD.size, _HEAD.size + team_size
    if team not in (packet[ours], packet[theirs]):
        raise TouchlineError(f"referees teams {packet[ours]} and {packet[theirs]}, not team {team}")
    side = "left"  # the first team's
    if packet[ours] != team:
        ours, theirs, side = theirs, ours, "right"
    stopped, phase, state, set_play, first_half, kicking, seconds, secondary = _HEAD.unpack_from(packet)
    _, colour, keeper_colour, goalkeeper, score, budget = _TEAM.unpack_from(packet, ours)
    record = ours + _TEAM.size + (player - 1) * dialect.player_size
    penalty, penalty_seconds = packet[record : record + 2]
    penalties = packet[ours + _TEAM.size : ours + team_size : dialect.player_size]
    game = Game(
        state=dialect.states.get(state, GameState.UNKNOWN),
        penalty=dialect.penalties.get(penalty, f"code {penalty}") if penalty else None,
        penalty_seconds=penalty_seconds,
        stopped=dialect.has_stop and bool(stopped),
        phase=_PHASES.get(phase, "unknown"),
        set_play=dialect.set_plays.get(set_play, "unknown"),
        kicking="nobody" if kicking == NO_TEAM else "us" if kicking == team else "them",
        first_half=bool(first_half),
        score=(score, _TEAM.unpack_from(packet, theirs)[4]),
        seconds_left=seconds,
        secondary_seconds=secondary,
        goalkeeper=goalkeeper == player,
        message_budget=budget,
        penalised=tuple(compress(range(1, PLAYERS + 1), penalties)),
        humanoid=dialect.has_stop,
        jerseys=(_COLOURS.get(colour, "unknown"), _COLOURS.get(keeper_colour, "unknown")),
        field_players=tuple(n for n, code in enumerate(penalties, 1) if not code and n != goalkeeper),
    )
    return Ruling(game, packet[theirs], side)


def write_return(team: int, player: int, fallen: bool, pose: Pose, ball: Place | None) -> bytes:
    """The robot's answer. Lengths go in millimetres, and an age of -1 says that there is no ball."""
    x, y, age = ball or Place(0.0, 0.0, -1.0)
    measures = 1000 * pose.x, 1000 * pose.y, pose.heading, age, 1000 * x, 1000 * y
    return _RETURN.pack(RETURN_MAGIC, RETURN_VERSION, player, team, bool(fallen), *measures)
