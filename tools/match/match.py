"""One match under way: two teams of real runtimes on a simulated field, and a referee."""

import operator
import time
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from touchline.runtime.bridge import Driver
from touchline.runtime.clock import Clock, SteppedClock
from touchline.runtime.control.loop import Runtime
from touchline.runtime.data import schema
from touchline.runtime.geometry import Point
from touchline.runtime.referee import RefereeSettings
from touchline.runtime.team.formation import TeamSettings, players_in
from touchline.tools.experiments.cast import SETTINGS, Cast, failure_of
from touchline.tools.match.controller import PLAYING, GameController
from touchline.tools.match.leagues import HSL_SMALL, League
from touchline.tools.match.referee import AutomaticReferee
from touchline.tools.match.restart import Who
from touchline.tools.match.results import Half, MatchResult, TeamResult
from touchline.tools.match.teams import Team, TeamLike
from touchline.tools.simulator import Air, SimulatedRobot
from touchline.tools.simulator.air import SimulatedRadio

MOST_PLAYERS = 7
SIDES = "A", "B"
ATTACKED = "yellow", "blue"  # in the first half
ADDRESS = "simulated"  # the GameController's
TICKS_A_SECOND = 30
PICTURES_A_SECOND = 0.5  # in a recording, besides those of decisions; they make up most of its size


class SimulatedChannel:
    """Brings a robot the GameController's packets, through the same kind of air as its team's messages."""

    def __init__(self, radio: SimulatedRadio) -> None:
        self._radio = radio
        radio.listen(b"", ())

    def receive(self) -> tuple[bytes, str] | None:
        packet = self._radio.receive()
        return None if packet is None else (packet, ADDRESS)

    def send(self, packet: bytes, controller: str) -> None:
        """The referee sees the field itself, and needs no answer."""


class Match(Cast):
    """A game in the rough world, from Initial to Finished. Time passes only in `tick` and `finish`.

    Team A is 0, and team B is 1. A kicks off, and attacks positive x in the first half. `robots`, `names` and
    `players` (the runtimes) are by team and number, such as `(0, 1)` for A's goalkeeper.
    With `data_dir` each robot has a real store there, and a link with a client in `clients`; then close the
    match, or use `with`.
    """

    def __init__(
        self,
        a: TeamLike,
        b: TeamLike,
        seed: int = 0,
        *,
        league: League | str = HSL_SMALL,
        half: float | None = None,
        players: int | None = None,
        data_dir: Path | None = None,
        recorded: bool = False,
    ) -> None:
        super().__init__(data_dir, recorded)
        self.league, self.seed = League.of(league, half), operator.index(seed)
        self.teams = Team.of(a), Team.of(b)
        count = self.league.players if players is None else players
        self.controller = GameController(
            self.league, players=schema.integer(1, MOST_PLAYERS)(count, "a team's players")
        )
        self.airs = Air.rough(3 * self.seed), Air.rough(3 * self.seed + 1)  # each team's radio
        self._referees_air = Air.rough(3 * self.seed + 2)
        self._announcer = self._referees_air.radio(-1, SteppedClock())
        self.robots: dict[Who, SimulatedRobot] = {}
        self.players: dict[Who, Runtime] = {}
        self.names: dict[Who, str] = {}
        self._reasons: dict[Who, str | None] = {}
        self._trails: list[dict[Who, list[Point]]] = [{}, {}]
        self._first_half_legs, self._processor_seconds = 0, 0.0
        try:
            for team in (0, 1):
                self._join_team(team, count)
            self.referee = AutomaticReferee(self.controller, self.robots)
            self.truth = self.referee.truth
            self.go()
        except BaseException:
            self.close()
            raise

    def _join_team(self, index: int, count: int) -> None:
        team, side, air = self.teams[index], self.controller.board.sides[index], self.airs[index]
        formation = team.formation_of(count)
        air.on_send = lambda data: self.controller.message(index, len(data))
        for path, number in sorted(players_in(formation), key=operator.itemgetter(1)):
            who = index, number
            settings = SETTINGS._replace(
                player=number,
                team=TeamSettings({}, formation) if count > 1 else None,
                referee=RefereeSettings(side.number),
                attacked=ATTACKED[index],
                field=self.league.field,
                extensions=team.extensions,
                recording=SETTINGS.recording._replace(pictures_per_second=PICTURES_A_SECOND),
            )
            self.names[who] = f"{SIDES[index]}{number}" + f" {path[-1]}" * (path[-1] != f"player {number}")
            jersey = side.keeper_colour if number == side.goalkeeper else side.colour
            self.players[who] = self.join(
                self.names[who],
                settings,
                team.behaviour(number, count),
                partial(self._make_robot, who, jersey),
                air if count > 1 else None,
                lambda clock: SimulatedChannel(self._referees_air.radio(len(self.runtimes), clock)),
            )

    def _make_robot(self, who: Who, jersey: str, clock: Clock) -> SimulatedRobot:
        self.robots[who] = SimulatedRobot(
            clock,
            body=self.league.body,
            layout="open",
            seed=self.seed,
            field=self.league.field,
            beside=next(iter(self.robots.values()), None),
            jersey=jersey,
            rough=True,
            attacked=ATTACKED[who[0]],
        )
        return self.robots[who]

    @property
    def done(self) -> bool:
        return self.referee.done

    def tick(self) -> None:
        """One thirtieth of a second."""
        started = time.thread_time()
        if (packet := self.controller.due_packet()) is not None:
            self._announcer.send(packet)
        for robot in self.robots.values():  # rendering all frames in a row keeps the processor's caches warm
            robot.sense_early()
        super().tick()
        if self.runtimes[0].ticks % TICKS_A_SECOND == 0:
            self._take_notes()
        self._processor_seconds += time.thread_time() - started

    def _take_notes(self) -> None:
        board = self.controller.board
        if board.first_half:
            self._first_half_legs = len(self.truth.path)
        if board.state == PLAYING:
            for who, robot in self.referee.playing().items():
                self._trails[not board.first_half].setdefault(who, []).append(robot.pose[:2])
        for who, runtime in self.players.items():
            failure, supervisor = failure_of(runtime), runtime.supervisor
            is_stopped = supervisor.driver is Driver.SAFETY and not supervisor.hazard
            if (
                reason := failure or (supervisor.reason if is_stopped else None)
            ) and reason != self._reasons.get(who):
                self.referee.note("error" if failure else "stopped", reason, *who)
                self._reasons[who] = reason

    def finish(self) -> MatchResult:
        """Play to the end, and give the result."""
        while not self.done:
            self.tick()
        return self.result()

    def result(self) -> MatchResult:
        """So far."""
        path, split = self.truth.path, self._first_half_legs
        halves: Sequence[Half] = Half(path[:split], self._trails[0]), Half(path[split:], self._trails[1])
        teams, events = (self._team_result(0), self._team_result(1)), list(self.referee.events)
        return MatchResult(
            self.league, self.seed, teams, events, halves, self.truth.time, self._processor_seconds
        )

    def _team_result(self, team: int) -> TeamResult:
        side = self.controller.board.sides[team]
        own = [event for event in self.referee.events if event.team == team]
        offences = Counter(event.text for event in own if event.kind == "penalty")
        return TeamResult(
            self.teams[team].name,
            side.score,
            side.messages,
            side.largest_message,
            offences.total(),
            sum(event.kind == "own goal" for event in own),
            side.overran,
            dict(offences),
        )
