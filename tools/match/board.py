"""The scoreboard: all that a GameController knows of a game, its clocks, and its packet."""

from dataclasses import dataclass, field
from math import ceil
from struct import Struct

from touchline.runtime.referee.packets import CONTROL_MAGIC, DIALECTS, NO_TEAM, PHASES, PLAYERS
from touchline.runtime.world import GameState
from touchline.runtime.world.game import SERVED_IN_PLACE

VERSION = 20
INSTANT = 1e-6  # s; a clock with less than this has run out, whatever the rounding
NORMAL, SHOOT_OUT, EXTRA_TIME, TIMEOUT = PHASES[:4]
KICK_OFF, NO_SET_PLAY, PENALTY_KICK = "kick-off", "none", "penalty kick"
SUBSTITUTE, SENT_OFF = "substitute", "sent off"
COLOURS = ("blue", "red", "yellow", "black", "white", "green", "orange", "purple", "brown", "gray")
KICK_OFF_TIME = 10.0  # s after the whistle, from which the ball is free
BREAK = 600.0  # s between the halves; the ends change half-way through

_HEAD, _TEAM = Struct("<4s10B2h"), Struct("<6B2H")
STATES, SET_PLAYS, PENALTIES = (
    {name: code for code, name in codes.items()}
    for codes in (DIALECTS[VERSION].states, DIALECTS[VERSION].set_plays, DIALECTS[VERSION].penalties)
)


def whole_seconds(seconds: float, most: int = 32767) -> int:
    return max(-most, min(most, ceil(seconds - INSTANT)))


@dataclass
class Player:
    penalty: str | None = None
    due: float = 0.0  # s that the penalty takes
    left: float | None = None  # s of it; None until its clock is started
    cautions: int = 0

    def free(self) -> None:
        self.penalty, self.left = None, None


@dataclass
class Side:
    """One team."""

    number: int
    colour: str
    keeper_colour: str
    budget: int  # messages
    players: list[Player]  # from number 1
    goalkeeper: int = 1  # 0 for none
    score: int = 0
    offences: int = 0  # those that lengthen later removals
    messages: int = 0  # that counted
    largest_message: int = 0
    overran: bool = False  # it sent a message too many or too large, and scores no more
    shots: int = 0
    scored_shots: int = 0  # a bit for each

    def packed(self) -> bytes:
        colours = COLOURS.index(self.colour), COLOURS.index(self.keeper_colour)
        shots = self.shots % 256, self.scored_shots % 65536
        head = _TEAM.pack(self.number, *colours, self.goalkeeper, self.score % 256, *shots, self.budget)
        return head + b"".join(
            bytes((PENALTIES.get(each.penalty or "", 0), whole_seconds(each.left or 0, 255), each.cautions))
            for each in self.players
        )


def line_up(count: int) -> list[Player]:
    return [Player(None if place < count else SUBSTITUTE) for place in range(PLAYERS)]


@dataclass
class Board:
    """Teams are 0 and 1, their places in `sides`."""

    sides: tuple[Side, Side]
    team_size: int
    clock: float  # s left of the half; it runs on below zero
    secondary: float | None = None  # s left of Ready, a set play or a break
    state: GameState = GameState.INITIAL
    phase: str = NORMAL
    in_timeout: bool = False
    first_half: bool = True
    set_play: str = NO_SET_PLAY
    kicking: int | None = 0
    left: int = 0  # who defends the operator's left goal
    stopped: bool = False
    begun: bool = False  # the half's first whistle has gone
    clock_at_ready: float = field(default=0.0, repr=False)  # to which a timeout turns the clock back

    def packet(self, counter: int) -> bytes:
        head = _HEAD.pack(
            CONTROL_MAGIC,
            VERSION,
            counter % 256,
            self.team_size,
            0,  # the small division
            self.stopped,
            PHASES.index(TIMEOUT if self.in_timeout else self.phase),
            STATES[self.state],
            SET_PLAYS.get(self.set_play, 0),  # a kick-off has no code
            self.first_half,
            NO_TEAM if self.kicking is None else self.sides[self.kicking].number,
            whole_seconds(self.clock),
            whole_seconds(self.secondary or 0),
        )
        return head + self.sides[self.left].packed() + self.sides[1 - self.left].packed()

    @property
    def is_under_way(self) -> bool:
        return self.state in (GameState.READY, GameState.SET, GameState.PLAYING)

    def free_ball(self) -> None:
        self.set_play, self.kicking, self.secondary = NO_SET_PLAY, None, None

    def begin_half(self, seconds: float, first: bool) -> None:
        self.state, self.first_half, self.clock, self.begun = GameState.INITIAL, first, seconds, False
        self.left, self.kicking = 1 - self.left, 0 if first else 1

    def advance(self, seconds: float, half: float) -> None:
        """Let a moment pass. `half` is the length of the second half, which the break's clock begins."""
        if self.state == GameState.PLAYING or (self.is_under_way and self.begun):
            self.clock -= seconds
        if self.stopped:
            return
        if self.state in (GameState.READY, GameState.PLAYING):
            for side in self.sides:
                for player in side.players:
                    if player.left:
                        player.left = player.left - seconds if player.left - seconds > INSTANT else 0.0
                        if not player.left and player.penalty in SERVED_IN_PLACE:
                            player.free()
        if self.secondary is None:
            return
        self.secondary -= seconds
        if self.state == GameState.FINISHED and self.secondary < BREAK / 2 + INSTANT:
            self.begin_half(half, first=False)
        elif self.secondary < INSTANT and self.state == GameState.READY:
            self.state, self.secondary = GameState.SET, None
        elif self.secondary < INSTANT and self.state == GameState.PLAYING:
            self.free_ball()
