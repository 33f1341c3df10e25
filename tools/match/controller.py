"""A GameController: what its operator can enter, and what the robots are then told."""

from collections.abc import Sequence
from copy import deepcopy

from touchline.runtime.data import schema
from touchline.runtime.errors import TouchlineError
from touchline.runtime.referee.packets import PLAYERS
from touchline.runtime.world import GameState
from touchline.runtime.world.game import SERVED_IN_PLACE
from touchline.tools.match.board import (
    BREAK,
    EXTRA_TIME,
    INSTANT,
    KICK_OFF,
    KICK_OFF_TIME,
    NO_SET_PLAY,
    NORMAL,
    PENALTIES,
    PENALTY_KICK,
    SENT_OFF,
    SET_PLAYS,
    SHOOT_OUT,
    SUBSTITUTE,
    Board,
    Player,
    Side,
    line_up,
)
from touchline.tools.match.leagues import League

PACKET_PERIOD = 0.5  # s
REMOVAL, SURCHARGE, SHORT_PENALTY = 45.0, 10.0, 15.0  # s
TIMEOUT_TIME = 300.0  # s
KITS = ("blue", "yellow"), ("red", "black")  # each team's field players and goalkeeper
FREE_KICKS = [name for name in SET_PLAYS if name not in (NO_SET_PLAY, PENALTY_KICK)]
OFFENCES = [name for name in PENALTIES if name != SUBSTITUTE]
INITIAL, READY, SET, PLAYING, FINISHED = (
    GameState(name) for name in ("initial", "ready", "set", "playing", "finished")
)


class GameController:
    """Teams are 0 and 1. Team 0 kicks off, and first defends the left goal.

    `board` is the game as it is. After a whistle the packets lag behind it, and are made from `shown`.
    A call that the game's state does not allow raises, and changes nothing.
    """

    def __init__(self, league: League, numbers: Sequence[int] = (1, 2), players: int | None = None) -> None:
        first, second = schema.list_of(schema.integer(0, 254), 2, 2)(list(numbers), "the teams' numbers")
        if first == second:
            raise TouchlineError(f"both teams have the number {first}", "invalid")
        size = schema.integer(1, PLAYERS)(league.players if players is None else players, "a team's players")
        home = Side(first, *KITS[0], league.messages, line_up(size))
        away = Side(second, *KITS[1], league.messages, line_up(size))
        self.league, self.board = league, Board((home, away), size, league.half)
        self.shown, self._lag = self.board, 0.0
        self._counter, self._until_packet = 0, 0.0

    def advance(self, seconds: float) -> None:
        """Let a fraction of a second pass."""
        for board in self._boards():
            board.advance(seconds, self.league.half)
        self._lag -= seconds
        self._until_packet -= seconds
        if self._lag < INSTANT:
            self.shown = self.board

    def due_packet(self) -> bytes | None:
        """The next packet, if it is time for one."""
        if self._until_packet > INSTANT:
            return None
        self._until_packet = max(self._until_packet + PACKET_PERIOD, PACKET_PERIOD / 2)
        return self.next_packet()

    def next_packet(self) -> bytes:
        self._counter += 1
        return self.shown.packet(self._counter - 1)

    def _boards(self) -> tuple[Board, ...]:
        return (self.board,) if self.shown is self.board else (self.board, self.shown)

    def _require(self, what: str, *states: GameState, shoot_out: bool | None = False) -> Board:
        """The board, for a call that ends any lag. `shoot_out` is None if the call fits every phase."""
        board = self.board
        if shoot_out not in (None, board.phase == SHOOT_OUT):
            raise TouchlineError(f"{what} is {'only' if shoot_out else 'not'} for a shoot-out")
        if board.state not in states:
            raise TouchlineError(f"{what} needs the state {' or '.join(states)}, and it is {board.state}")
        self.shown = board
        return board

    def _start_lag(self, seconds: float) -> None:
        if seconds:
            self.shown, self._lag = deepcopy(self.board), seconds

    def _call_ready(self, set_play: str, team: int | None, seconds: float) -> None:
        board = self.board
        board.state, board.set_play, board.kicking, board.secondary = READY, set_play, team, seconds
        board.in_timeout, board.stopped, board.clock_at_ready = False, False, board.clock

    def ready(self) -> None:
        """Begin a half, or go on after a timeout."""
        self._call_ready(KICK_OFF, self._require("Ready", INITIAL).kicking, self.league.ready)

    def set(self) -> None:
        """End Ready before its time."""
        board = self._require("Set", READY)
        board.state, board.secondary = SET, None

    def whistle(self) -> None:
        board = self._require("the whistle", SET, shoot_out=None)
        self._start_lag(self.league.whistle_lag)
        board.state, board.begun = PLAYING, board.phase != SHOOT_OUT
        if board.kicking is None:
            board.free_ball()
        elif board.phase != SHOOT_OUT:
            board.secondary = KICK_OFF_TIME if board.set_play == KICK_OFF else self.league.penalty_kick

    def ball_free(self) -> None:
        if self.board.state != PLAYING or self.board.set_play == NO_SET_PLAY:
            raise TouchlineError("no kick-off or free kick is being taken")
        self.board.free_ball()

    def goal(self, team: int) -> None:
        board = self._require("a goal", PLAYING, shoot_out=None)
        side = board.sides[team]
        if board.phase == SHOOT_OUT:
            if team != board.kicking:
                raise TouchlineError("in a shoot-out only the team that shoots can score")
            side.scored_shots |= 1 << side.shots - 1
            board.state = FINISHED
        else:
            self._start_lag(self.league.goal_lag)
            self._call_ready(KICK_OFF, 1 - team, self.league.ready)
        side.score += not side.overran

    def free_kick(self, kind: str, team: int) -> None:
        """In the Humanoid Soccer League it begins stopped, until `resume`."""
        kind = schema.one_of(FREE_KICKS)(kind, "a free kick")
        board = self._require("a free kick", PLAYING)
        board.set_play, board.kicking, board.secondary = kind, team, self.league.free_kick
        board.stopped = self.league.humanoid

    def penalty_kick(self, team: int) -> None:
        self._require("a penalty kick", PLAYING)
        self._call_ready(PENALTY_KICK, team, self.league.penalty_ready)

    def dropped_ball(self) -> None:
        self._require("a dropped ball", PLAYING)
        self._call_ready(KICK_OFF, None, self.league.ready)

    def stop(self) -> None:
        for board in self._boards():
            board.stopped = True

    def resume(self) -> None:
        for board in self._boards():
            board.stopped = False

    def timeout(self, team: int) -> None:
        board = self._require("a timeout", INITIAL, READY, SET)
        if board.state != INITIAL:
            board.clock = board.clock_at_ready
        board.state, board.in_timeout, board.secondary = INITIAL, True, TIMEOUT_TIME
        board.set_play, board.kicking = NO_SET_PLAY, 1 - team
        self._end_penalties()

    def finish(self) -> None:
        """End the half, or a shot that has not scored."""
        board = self._require("Finished", READY, SET, PLAYING, shoot_out=None)
        board.state, board.stopped = FINISHED, False
        if board.phase != SHOOT_OUT:
            board.free_ball()
            board.secondary = BREAK if board.first_half and board.phase == NORMAL else None
            self._end_penalties()

    def _end_penalties(self) -> None:
        for side in self.board.sides:
            for player in side.players:
                if player.penalty not in (SUBSTITUTE, SENT_OFF):
                    player.free()

    def next_half(self) -> None:
        """Change ends, for the second half, or after that for extra time."""
        board, league = self._require("another half", FINISHED), self.league
        if board.first_half:
            board.begin_half(league.half if board.phase == NORMAL else league.extra_half, first=False)
        elif board.phase == NORMAL:
            board.phase = EXTRA_TIME
            board.begin_half(league.extra_half, first=True)
            for side in board.sides:
                side.budget += 0 if side.overran else league.extra_messages
        else:
            raise TouchlineError("only a shoot-out can follow extra time")

    def shoot_out(self, on_the_left: bool) -> None:
        """Team 0 shoots first, at the operator's left or right goal."""
        board = self._require("starting a shoot-out", FINISHED)
        board.phase, board.state, board.first_half, board.begun = SHOOT_OUT, INITIAL, False, False
        board.kicking, board.left, board.clock, board.secondary = 0, int(on_the_left), 0.0, None
        self._bench_all()

    def next_shot(self) -> None:
        """Set, for the first shot or for the other team's. Then `select` who shoots and who keeps."""
        board = self._require("a shot", INITIAL, FINISHED, shoot_out=True)
        team = int(bool(board.kicking))
        if board.state == FINISHED:
            team, board.left = 1 - team, 1 - board.left
        board.state, board.kicking, board.clock = SET, team, self.league.penalty_kick
        board.sides[team].shots += 1
        self._bench_all()

    def _bench_all(self) -> None:
        for side in self.board.sides:
            side.goalkeeper = 0
            for player in side.players:
                player.penalty, player.left = SENT_OFF if player.penalty == SENT_OFF else SUBSTITUTE, None

    def select(self, team: int, number: int) -> None:
        """Name the team's one robot for this shot."""
        chosen = self.player(team, number)
        board = self._require("selecting a player", SET, shoot_out=True)
        for player in board.sides[team].players:
            player.penalty = None if player is chosen else SUBSTITUTE
        board.sides[team].goalkeeper = 0 if team == board.kicking else number

    def player(self, team: int, number: int) -> Player:
        return self.board.sides[team].players[schema.integer(1, PLAYERS)(number, "a player's number") - 1]

    def penalise(self, team: int, number: int, offence: str) -> None:
        """A removal's clock waits for `placed`."""
        offence, league = schema.one_of(OFFENCES)(offence, "a penalty"), self.league
        before, is_card = self.player(team, number).penalty, offence in ("cautioned", SENT_OFF)
        if before in (SUBSTITUTE, SENT_OFF) or (before and not is_card):
            raise TouchlineError(f"player {number} is already out of play: {before}")
        in_set = not league.humanoid and offence == "illegal position" and self.board.state == SET
        short = in_set or offence in SERVED_IN_PLACE
        for board in self._boards():
            side = board.sides[team]
            player = side.players[number - 1]
            surcharge = 0 if offence in league.flat else SURCHARGE * side.offences
            player.penalty, player.due = offence, SHORT_PENALTY if short else REMOVAL + surcharge
            player.left = player.due if offence in SERVED_IN_PLACE else None
            side.offences += offence in league.counted and not short
            player.cautions += offence == "cautioned"
            if player.cautions == 2:
                player.penalty, player.cautions = SENT_OFF, 0

    def placed(self, team: int, number: int) -> None:
        """Start a removed player's clock: it stands at the touchline."""
        if self.player(team, number).penalty in (None, SUBSTITUTE, SENT_OFF):
            raise TouchlineError(f"player {number} has no penalty to serve")
        for board in self._boards():
            player = board.sides[team].players[number - 1]
            player.left = player.due

    def release(self, team: int, number: int) -> None:
        if (penalty := self.player(team, number).penalty) in (SUBSTITUTE, SENT_OFF):
            raise TouchlineError(f"player {number} cannot be released: {penalty}")
        for board in self._boards():
            board.sides[team].players[number - 1].free()

    def substitute(self, team: int, leaving: int, joining: int) -> None:
        """The one who joins is penalised as picked up."""
        out, fresh = self.player(team, leaving), self.player(team, joining)
        if out.penalty in (SUBSTITUTE, SENT_OFF) or fresh.penalty != SUBSTITUTE:
            raise TouchlineError(f"player {leaving} must be playing, and player {joining} a substitute")
        for board in self._boards():
            side = board.sides[team]
            out, fresh = side.players[leaving - 1], side.players[joining - 1]
            fresh.penalty, fresh.due = (out.penalty, out.due) if out.penalty else ("pick-up", REMOVAL)
            out.penalty, out.left = SUBSTITUTE, None
            side.goalkeeper = joining if side.goalkeeper == leaving else side.goalkeeper

    def keep_messages_of(self, later: "GameController") -> None:
        """For an earlier copy that takes over again: no message can be unsent."""
        for board in self._boards():
            for side, counted in zip(board.sides, later.board.sides, strict=True):
                side.budget = max(0, side.budget - (counted.messages - side.messages))
                side.messages, side.largest_message = counted.messages, counted.largest_message
                side.overran, side.score = counted.overran, 0 if counted.overran else side.score

    def message(self, team: int, size: int) -> None:
        """Count one team message of this many bytes."""
        if not self.board.is_under_way or self.board.phase == SHOOT_OUT:
            return
        for board in self._boards():
            side = board.sides[team]
            side.messages, side.largest_message = side.messages + 1, max(side.largest_message, size)
            if size > self.league.message_bytes or not side.budget:
                side.overran, side.score = True, 0
            else:
                side.budget -= 1
