"""Keeps `world.game` up to date, from the GameController's packets and the chest button."""

import logging
from math import inf
from typing import Annotated, NamedTuple, TypedDict

from touchline.runtime.data.state import Stateful
from touchline.runtime.errors import TouchlineError
from touchline.runtime.field import OTHER_GOAL
from touchline.runtime.geometry import Pose
from touchline.runtime.referee.channel import Channel
from touchline.runtime.referee.ends import Ends, EndsFile
from touchline.runtime.referee.packets import PLAYERS, Ruling, read_control, write_return
from touchline.runtime.referee.restarts import RestartWatch
from touchline.runtime.referee.settings import RefereeSettings
from touchline.runtime.world import Game, GameState, World
from touchline.runtime.world.placement import Placement, placement_in

log = logging.getLogger(__name__)

SILENCE = 3.0  # s, or six packets, after which a GameController counts as gone
RETURN_PERIOD = 1.0  # s; the GameController wants 0.5 to 2
LOG_PERIOD = 10.0  # s between log lines about unusable packets
PACKETS_PER_TICK = 8  # so that a flood cannot delay a tick
BUTTON_PENALTY = "by the button"
FREEDOM = {GameState.SET: 1, GameState.READY: 2, GameState.PLAYING: 3}  # the other states allow nothing


class RefereeReport(TypedDict):
    team: int
    player: int
    controller: str | None
    problem: str | None


class Newcomer(NamedTuple):
    """A GameController that spoke while the obeyed one was silent."""

    address: str
    call: Ruling
    heard: float


def _stricter(game: Game, other: Game) -> Game:
    """The first game, with whatever the other forbids as well."""
    if game.penalty is None:
        game = game._replace(penalty=other.penalty, penalty_seconds=other.penalty_seconds)
    state = min(game.state, other.state, key=lambda each: FREEDOM.get(each, 0))
    return game._replace(state=state, stopped=game.stopped or other.stopped)


class Referee(Stateful):
    """Obeys the GameController. It starts in Initial, so a robot that restarts in a penalty stays put."""

    _called: Annotated[Game, "called"] = Game(GameState.INITIAL)  # by the obeyed GameController or the button
    _held: Annotated[Game | None, "held"] = None  # the same, with all that newcomers have forbidden since
    _ends: Annotated[Ends, "ends"]
    _restarts: Annotated[RestartWatch, "restarts"]
    _button_penalty: Annotated[bool, "button penalty"] = False
    _removed: Annotated[bool, "removed"] = False
    controller: Annotated[str, "controller"] = ""
    _placement: Annotated[Placement | None, "placement"] = None
    _replaced: Annotated[list[str], "replaced"]
    _newcomer: Annotated[Newcomer | None, "newcomer"] = None
    _problem: Annotated[str, "problem"] = ""
    heard: Annotated[float, "heard"] = -inf  # the obeyed GameController's last packet
    _answered: Annotated[float, "answered"] = -inf
    _troubled: Annotated[float, "troubled"] = -inf
    _logged: Annotated[float, "logged"] = -inf

    def __init__(
        self,
        settings: RefereeSettings,
        player: int,
        attacked: str,
        channel: Channel,
        file: EndsFile | None = None,
    ) -> None:
        """`attacked` is the colour of the opponents' goal in the first half."""
        if player > PLAYERS:
            raise TouchlineError(f"a GameController knows players 1 to {PLAYERS}, not {player}", "invalid")
        self._settings, self._player, self._attacked, self.channel = settings, player, attacked, channel
        self._file, self._ends = file, file.read() if file else Ends()
        self._restarts = RestartWatch()
        self._replaced = []  # GameControllers that the button gave up, earliest first

    def update(self, world: World) -> None:
        """Reads packets and answers, once a tick. A silent GameController's last call stays in force."""
        try:
            for _ in range(PACKETS_PER_TICK):
                if (received := self.channel.receive()) is None:
                    break
                self._take(*received, world.now)
        except OSError as error:
            self._note(f"cannot hear the GameController: {error.strerror}", world.now)
        self._publish(world)
        if self._is_live(world.now) and world.now - self._answered >= RETURN_PERIOD:
            self._answer(world)

    def press_button(self, world: World) -> None:
        """One press penalises, and the next one releases.

        While the GameController is silent, releasing accepts a newcomer, or with none starts play.
        """
        if self._is_live(world.now):
            self._button_penalty = not self._button_penalty
        elif world.game.penalty is None:
            self._button_penalty = True
        elif (newcomer := self._live_newcomer(world.now)) is not None:
            log.warning("obeying the GameController at %s, in place of %s", newcomer.address, self.controller)
            self._button_penalty = False
            self._replaced.append(self.controller)
            self._obey(*newcomer)
        else:
            self._button_penalty, self._held = False, None
            self._called = self._called._replace(
                state=GameState.PLAYING, penalty=None, penalty_seconds=0, stopped=False, set_play="none"
            )
        self._publish(world)

    def report(self, now: float) -> RefereeReport:
        return {
            "team": self._settings.team,
            "player": self._player,
            "controller": self.controller if self._is_live(now) else None,
            "problem": self._problem if now - self._troubled < SILENCE else None,
        }

    @property
    def is_in_match(self) -> bool:
        """Whether a match is known to be under way, if only from before a restart."""
        return self._ends.first_half_side is not None

    def _is_live(self, now: float) -> bool:
        return now - self.heard < SILENCE

    def _live_newcomer(self, now: float) -> Newcomer | None:
        return self._newcomer if self._newcomer and now - self._newcomer.heard < SILENCE else None

    def _take(self, packet: bytes, sender: str, now: float) -> None:
        try:
            call = read_control(packet, self._settings.team, self._player)
        except TouchlineError as error:
            self._note(f"ignoring {sender}, which {error}", now)
            return
        obeyed = self._settings.controller or self.controller or sender
        if sender in self._replaced:
            del self._replaced[self._replaced.index(sender) :]
            self._obey(sender, call, now)
        elif sender == obeyed:
            self._obey(sender, call, now)
        elif self._settings.controller or self._is_live(now):
            self._note(f"ignoring the GameController at {sender}, in favour of {obeyed}", now)
        else:
            self._hear_newcomer(Newcomer(sender, call, now), now)

    def _obey(self, sender: str, call: Ruling, now: float) -> None:
        if sender == self.controller and self._called.penalty is not None and call.game.penalty is None:
            self._button_penalty = False  # the referees pressed it as well as calling the penalty
        self._called, self.controller, self.heard = call.game, sender, now
        self._held = self._newcomer = None
        self._ends = self._ends.after(*call)
        if self._file is not None:
            self._file.save(self._ends)
        changed = self._ends.changed(call.game, self._settings.first_half_side)
        if changed != call.game.ends_changed:  # now, and not in every tick
            self._called = call.game._replace(ends_changed=changed)
        if changed is None and call.game.phase != "timeout":  # after which a half may go on
            advice = 'set first_half_side under [referee] to the side that we defended, "left" or "right"'
            self._note(f"the robot missed the halves, so it cannot tell the goals apart: {advice}", now)

    def _hear_newcomer(self, newcomer: Newcomer, now: float) -> None:
        """Lets a newcomer forbid, but neither allow nor change anything else: it may be another field's."""
        self._held = _stricter(self._held or self._called, newcomer.call.game)
        earlier = self._live_newcomer(now)
        self._newcomer = earlier if earlier and earlier.address != newcomer.address else newcomer
        self._note(
            f"{self.controller} is silent, and the GameController at {self._newcomer.address} may only hold "
            "the robot. To obey it, penalise and release the robot with the chest button",
            now,
        )

    def _publish(self, world: World) -> None:
        game = self._held or self._called
        if self._button_penalty and game.penalty is None:
            game = game._replace(penalty=BUTTON_PENALTY)
        changed = self._ends.changed(game, self._settings.first_half_side)
        if changed != game.ends_changed:
            game = game._replace(ends_changed=changed)
        if changed is not None:
            world.attack(OTHER_GOAL[self._attacked] if changed else self._attacked)
        game = self._restarts.update(world, game)
        if game is not world.game:
            self._note_placement(world, game)
            world.game = game

    def _note_placement(self, world: World, game: Game) -> None:
        """Tells the world when people have put the robot somewhere."""
        self._removed |= world.game.is_removed  # one penalty can turn into another
        released = self._removed and game.penalty is None
        self._removed &= not released
        if not world.field.symmetric:
            if released:
                world.forget()  # it has been carried to the touchline
            return
        unheard = not self.controller and game.state == GameState.INITIAL and game.penalty is None
        before, due = self._placement, Placement.TOUCHLINE if unheard else placement_in(game)
        self._placement = due
        if due != before and due and due.is_certain:
            world.placed(due)
        elif before and before.is_certain and (released or (due != before and before is Placement.OWN_HALF)):
            world.placed(before)  # only now is it surely standing there
        elif released:
            world.placed(Placement.RE_ENTRY)
        elif due != before and due:
            world.placed(due)

    def _answer(self, world: World) -> None:
        self._answered, location = world.now, world.location
        pose = Pose() if location is None else location.pose
        packet = write_return(self._settings.team, self._player, world.senses.fallen, pose, world.ball)
        try:
            self.channel.send(packet, self.controller)
        except OSError as error:
            self._note(f"cannot answer the GameController: {error.strerror}", world.now)

    def _note(self, problem: str, now: float) -> None:
        if problem != self._problem and now - self._logged >= LOG_PERIOD:
            log.warning("%s", problem)
            self._logged = now
        self._problem, self._troubled = problem, now
