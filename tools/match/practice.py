"""The referee for real robots: a person's keys say what happened, and it makes the calls that follow."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from functools import partial
from math import ceil, inf
from time import sleep

from touchline.runtime.clock import Clock
from touchline.runtime.errors import TouchlineError
from touchline.tools.match.board import INSTANT, NO_SET_PLAY, PENALTY_KICK, SUBSTITUTE, whole_seconds
from touchline.tools.match.controller import FINISHED, INITIAL, PLAYING, READY, SET, GameController
from touchline.tools.match.match import SIDES
from touchline.tools.match.network import Network
from touchline.tools.match.report import clock_text
from touchline.tools.match.restart import GOAL, Exit, Restart
from touchline.tools.teleop.screen import Page

LONGEST_STEP = 0.1  # s
MOST_UNDONE = 50
FAREWELLS = 5  # packets that stop the robots at the end, since some may be lost
OFFENCE_KEYS = {
    "p": "pushing",
    "l": "leaving the field",
    "i": "illegal position",
    "s": "local game stuck",
    "n": "incapable",
    "u": "pick-up",
}
HELP = (
    "SPACE stop play   Enter next call   z undo   h end the half   Esc quit",
    "a b, 1-9 choose a robot   k it played the ball   r it is placed / released",
    "Ball: Left Right in that goal   [ ] over that goal line   o over a touchline",
    "      x nobody goes to it",
    "Robot: p pushes   f fouls at the ball   y fouls in its penalty area",
    "       i illegal position   l leaves   m moves   s stuck   n incapable",
    "       u picked up   t its team's timeout",
)


class Practice:
    """Keys in and pages out. Time passes in `step`."""

    def __init__(self, network: Network, clock: Clock) -> None:
        self._network, self._clock, self._time = network, clock, clock.now()
        self._team, self._number, self._said = 0, 1, "Press Enter for Ready."
        self._restart = Restart(self._game.league, NO_SET_PLAY, None, (0.0, 0.0))
        self._earlier: list[tuple[GameController, Restart]] = []
        self._calls: dict[str, Callable[[], str]] = {
            "enter": self._next_call,
            "k": self._touch,
            "o": partial(self._ball_out, Exit.TOUCHLINE, True),
            "[": partial(self._ball_out, Exit.GOAL_LINE, True),
            "]": partial(self._ball_out, Exit.GOAL_LINE, False),
            "left": partial(self._ball_out, Exit.GOAL, True),
            "right": partial(self._ball_out, Exit.GOAL, False),
            "f": partial(self._foul, "direct free kick"),
            "y": partial(self._foul, PENALTY_KICK),
            "m": self._motion,
            "r": self._place,
            "x": self._drop_ball,
            "h": partial(self._enter, GameController.finish, "The half is over."),
            "t": lambda: self._enter(lambda game: game.timeout(self._team), "Timeout."),
            **{key: partial(self._penalise, offence) for key, offence in OFFENCE_KEYS.items()},
        }

    @property
    def _game(self) -> GameController:
        return self._network.controller

    def step(self, keys: Sequence[str]) -> Page:
        now = self._clock.now()
        self._pass(now - self._time)
        self._time = now
        if " " in keys:  # it cancels whatever else was typed, and is sent at once
            self._game.stop()
            self._network.send(self._game.next_packet())
            self._said, keys = "Play is stopped. Enter resumes it.", ()
        for key in keys:
            self._press(key)
        self._network.exchange(now)
        return self._page()

    def leave(self) -> None:
        """Stop the robots, which would otherwise go on under the last call."""
        self._game.stop()
        for _ in range(FAREWELLS):
            self._network.send(self._game.next_packet())
            sleep(0.05)

    def _pass(self, seconds: float) -> None:
        game, steps = self._game, ceil(seconds / LONGEST_STEP)
        for _ in range(steps):
            game.advance(seconds / steps)
        if game.board.is_under_way and game.board.clock < INSTANT:
            game.finish()
            self._said = "The half is over."
        for team, side in enumerate(game.board.sides):
            for number, player in enumerate(side.players, 1):
                if player.left == 0:
                    game.release(team, number)

    def _press(self, key: str) -> None:
        if key in ("a", "b"):
            self._team = "ab".index(key)
        elif key in list("123456789"):
            self._number = int(key)
        elif key == "z":
            self._undo()
        elif key in self._calls:
            before = deepcopy(self._game), deepcopy(self._restart)
            try:
                self._said = self._calls[key]()
                self._earlier = [*self._earlier[1 - MOST_UNDONE :], before]
            except TouchlineError as error:
                self._network.controller, self._restart = before
                self._said = f"Not done: {error}."

    def _undo(self) -> None:
        """The clocks go back too. Messages stay counted, and robots that were stopped stay so."""
        if not self._earlier:
            self._said = "There is nothing to undo."
            return
        present = self._game
        self._network.controller, self._restart = self._earlier.pop()
        self._game.keep_messages_of(present)
        if present.board.stopped:
            self._game.stop()
        self._said = "Undone."

    def _enter(self, call: Callable[[GameController], None], text: str) -> str:
        call(self._game)
        return text

    def _next_call(self) -> str:
        game, board = self._game, self._game.board
        if board.stopped:
            return self._enter(GameController.resume, "Play resumes.")
        if board.state == SET:
            self._restart = Restart(game.league, board.set_play, board.kicking, (0.0, 0.0))
            return self._enter(GameController.whistle, "Blow the whistle.")
        if board.state == PLAYING:
            return self._enter(GameController.ball_free, "The ball is free.")
        call, text = {
            INITIAL: (GameController.ready, "Ready."),
            READY: (GameController.set, "Set. Place the ball."),
            FINISHED: (GameController.next_half, "Change ends, and stand the robots at their touchlines."),
        }[board.state]
        return self._enter(call, text)

    def _playing(self, team: int) -> int:
        return sum(player.penalty is None for player in self._game.board.sides[team].players)

    def _require_play(self) -> None:
        if self._game.board.state != PLAYING or self._game.board.stopped:
            raise TouchlineError("the ball is not in play")

    def _touch(self) -> str:
        self._require_play()
        restart, team = self._restart, self._team
        # A person does not say where; any touch after the first is taken to be outside the centre circle.
        restart.touched((team, self._number), self._time, (inf if restart.touches else 0.0, 0.0), played=True)
        if self._game.board.set_play != NO_SET_PLAY:
            self._game.ball_free()
        elif restart.is_double_touch(self._playing(team)):
            return f"Double touch. {self._award('indirect free kick', 1 - team)}"
        return f"{SIDES[team]}{self._number} played the ball."

    def _ball_out(self, where: Exit, on_the_left: bool) -> str:
        self._require_play()
        restart, left = self._restart, self._game.board.left
        defender = left if on_the_left else 1 - left
        if restart.last is None:  # no touches were entered, so nothing speaks against a goal
            restart = Restart(
                restart.league, NO_SET_PLAY, None, restart.spot, last=(self._team, self._number)
            )
        kind, team, objection = restart.verdict(where, defender, self._playing(1 - defender))
        if kind == GOAL:
            self._game.goal(team)
            return f"Goal for {SIDES[team]}."
        return f"{f'No goal: {objection}. ' if objection else ''}{self._award(kind, team)}"

    def _drop_ball(self) -> str:
        self._require_play()  # its Ready would end a stop
        return self._enter(GameController.dropped_ball, "Dropped ball.")

    def _award(self, kind: str, team: int) -> str:
        game = self._game
        if kind == PENALTY_KICK:
            game.penalty_kick(team)
        else:
            game.free_kick(kind, team)
        self._restart = Restart(game.league, kind, team, (0.0, 0.0))
        return f"{kind.capitalize()} for {SIDES[team]}.{' Place the ball, then Enter.' * game.board.stopped}"

    def _penalise(self, offence: str) -> str:
        self._game.penalise(self._team, self._number, offence)
        waits = self._game.player(self._team, self._number).left is None
        return f"{SIDES[self._team]}{self._number}: {offence}.{' Press r at the touchline.' * waits}"

    def _foul(self, kind: str) -> str:
        self._require_play()
        self._penalise("pushing")
        return self._award(kind, 1 - self._team)

    def _motion(self) -> str:
        if not self._game.board.stopped and self._game.board.state != SET:
            raise TouchlineError("motion is an offence only in Set or in a stop")
        return self._penalise("motion in stop" if self._game.board.stopped else "motion in set")

    def _place(self) -> str:
        who = self._team, self._number
        if self._game.player(*who).left is None:
            return self._enter(lambda game: game.placed(*who), "Its time runs.")
        return self._enter(lambda game: game.release(*who), "It is released early.")

    def _page(self) -> Page:
        game, board = self._game, self._game.board
        state = "timeout" if board.in_timeout else f"{board.state}{', stopped' * board.stopped}"
        banner = f"{state.upper()}   A {board.sides[0].score}:{board.sides[1].score} B   "
        banner += f"half {2 - board.first_half}, {clock_text(whole_seconds(board.clock))}"
        if board.set_play != NO_SET_PLAY and board.kicking is not None:
            banner += f"   {board.set_play} for {SIDES[board.kicking]}"
        if board.secondary is not None:
            banner += f"   {whole_seconds(board.secondary)} s"
        lag = f"The packets still say {game.shown.state}." if game.shown is not board else ""
        lines = [
            *self._team_lines(0),
            *self._team_lines(1),
            self._network.problem or lag,
            self._said,
            "",
            *HELP,
        ]
        return Page("behaviour" if board.state == PLAYING and not board.stopped else "coach", banner, lines)

    def _team_lines(self, team: int) -> list[str]:
        board, strangers = self._game.board, self._network.strangers[team]
        side, players = board.sides[team], []
        for number, player in enumerate(side.players, 1):
            if player.penalty != SUBSTITUTE:
                heard = "heard" if self._network.hears((team, number), self._time) else "silent"
                left = "" if player.left is None else f" {whole_seconds(player.left)} s"
                mark = ">" * ((team, number) == (self._team, self._number))
                players.append(f"{mark}{number} {player.penalty or heard}{left}")
        return [
            f"{SIDES[team]}: team {side.number}, {'left' if team == board.left else 'right'} goal. "
            f"{side.messages} messages, up to {side.largest_message} bytes{': SCORE ZEROED' * side.overran}",
            "   " + "   ".join(players),
            f"   {strangers} messages from strangers, which the real one would count" * bool(strangers),
        ]
