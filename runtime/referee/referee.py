"""Keeps `world.game` up to date, from the GameController's packets and the chest button."""

import logging
import socket
from collections.abc import Callable
from math import inf
from typing import TypedDict

from touchline.runtime.errors import TouchlineError
from touchline.runtime.geometry import Pose
from touchline.runtime.referee.packets import PLAYERS, read_control, write_return
from touchline.runtime.referee.settings import RefereeSettings
from touchline.runtime.world import Game, GameState, World
from touchline.runtime.world.field import OTHER_GOAL

log = logging.getLogger(__name__)

SILENCE = 3.0  # s, or six packets, after which a GameController counts as gone
RETURN_PERIOD = 1.0  # s; the GameController wants 0.5 to 2
LOG_PERIOD = 10.0  # s between log lines about unusable packets
PACKETS_PER_TICK = 8  # so that a flood cannot delay a tick
PACKET_BYTES = 512  # longer than any version's packet, so that a cut one still has the wrong length
BUTTON_PENALTY = "by the button"


class RefereeReport(TypedDict):
    team: int
    player: int
    controller: str | None
    problem: str | None


class Referee:
    """It starts in Initial, so a robot that restarts during its penalty does not walk off."""

    def __init__(self, settings: RefereeSettings, player: int, attacked: str, simulated: bool) -> None:
        """`attacked` is the colour of the opponents' goal in the first half."""
        if player > PLAYERS:
            raise TouchlineError(f"a GameController knows players 1 to {PLAYERS}, not {player}", "invalid")
        self._settings, self._player, self._attacked = settings, player, attacked
        self._called = Game(GameState.INITIAL)  # leaving aside the button's penalty
        self._button_penalty = False
        self._controller = self._problem = ""
        self._heard = self._answered = self._troubled = self._logged = -inf
        self.on_packet: Callable[[bytes, str], None] | None = None
        self._listen(settings, simulated)

    def _listen(self, settings: RefereeSettings, simulated: bool) -> None:
        # Only a socket bound to every network hears broadcasts.
        host = settings.listen or ("127.0.0.1" if simulated else "0.0.0.0")
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)  # others may listen to them too
        self._socket.setblocking(False)
        try:
            self._socket.bind((host, settings.port))
        except OSError as error:
            self.close()
            where = f"{host}:{settings.port}"
            raise TouchlineError(f"cannot listen for the referee on {where}: {error.strerror}") from error
        self.address: tuple[str, int] = self._socket.getsockname()

    def fileno(self) -> int:
        return self._socket.fileno()

    def close(self) -> None:
        self._socket.close()

    def update(self, world: World) -> None:
        """Once a tick. A silent GameController's last call stays in force."""
        try:
            for _ in range(PACKETS_PER_TICK):
                packet, sender = self._receive()
                if self.on_packet is not None:
                    self.on_packet(packet, sender)
                self._take(packet, sender, world.now)
        except BlockingIOError:
            pass
        except OSError as error:
            self._note(f"cannot hear the GameController: {error.strerror}", world.now)
        self._publish(world)
        if self._is_live(world.now) and world.now - self._answered >= RETURN_PERIOD:
            self._answer(world)

    def _receive(self) -> tuple[bytes, str]:
        """A packet and its sender. Raises BlockingIOError if none is waiting."""
        packet, (sender, _port) = self._socket.recvfrom(PACKET_BYTES)
        return packet, sender

    def press_button(self, world: World) -> None:
        """One press penalises, and the next one releases. With no GameController, that starts play."""
        if self._is_live(world.now):
            self._button_penalty = not self._button_penalty
        elif world.game.penalty is None:
            self._button_penalty = True
        else:
            self._button_penalty = False
            self._called = self._called._replace(
                state=GameState.PLAYING, penalty=None, penalty_seconds=0, stopped=False, set_play="none"
            )
        self._publish(world)

    def report(self, now: float) -> RefereeReport:
        return {
            "team": self._settings.team,
            "player": self._player,
            "controller": self._controller if self._is_live(now) else None,
            "problem": self._problem if now - self._troubled < SILENCE else None,
        }

    def _is_live(self, now: float) -> bool:
        return now - self._heard < SILENCE

    def _take(self, packet: bytes, sender: str, now: float) -> None:
        try:
            called = read_control(packet, self._settings.team, self._player)
        except TouchlineError as error:
            self._note(f"ignoring {sender}, which {error}", now)
            return
        obeyed = self._settings.controller or (self._controller if self._is_live(now) else sender)
        if sender != obeyed:
            self._note(f"ignoring the GameController at {sender}, in favour of {obeyed}", now)
            return
        if self._called.penalty is not None and called.penalty is None:
            self._button_penalty = False  # the referees pressed it as well as calling the penalty
        self._called, self._controller, self._heard = called, sender, now

    def _publish(self, world: World) -> None:
        game = self._called
        if self._button_penalty and game.penalty is None:
            game = game._replace(penalty=BUTTON_PENALTY)
        if world.game.penalty is not None and game.penalty is None:
            world.forget()  # it has been carried to the touchline
        world.attack(self._attacked if game.first_half else OTHER_GOAL[self._attacked])
        world.game = game

    def _answer(self, world: World) -> None:
        self._answered, location = world.now, world.location
        pose = Pose() if location is None else location.pose
        packet = write_return(self._settings.team, self._player, world.senses.fallen, pose, world.ball)
        try:
            self._socket.sendto(packet, (self._controller, self._settings.return_port))
        except OSError as error:
            self._note(f"cannot answer the GameController: {error.strerror}", world.now)

    def _note(self, problem: str, now: float) -> None:
        if problem != self._problem and now - self._logged >= LOG_PERIOD:
            log.warning("%s", problem)
            self._logged = now
        self._problem, self._troubled = problem, now
