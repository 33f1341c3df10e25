"""Simulated matches: play, the automatic referee, the report, and watching one."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path
from random import Random

from touchline.tools.bench.processes import command, console_of
from touchline.tools.bench.timing import Case
from touchline.tools.experiments.workers import quieten
from touchline.tools.match import LEAGUES, Event, Match, MatchResult
from touchline.tools.match.leagues import LONGEST_HALF
from touchline.tools.match.referee import LOOK_PERIOD
from touchline.tools.match.report import write_report
from touchline.tools.match.results import Half
from touchline.tools.simulator.truth import Leg


def _kicked_off(players: int) -> Match:
    match = Match(
        "hand-coded",
        "hand-coded",
        league=LEAGUES["hsl-small"]._replace(ready=1, half=LONGEST_HALF),
        players=players,
    )
    while match.controller.board.state != "playing":
        match.tick()
    return match


def _playing(match: Match) -> Iterator[Case]:
    what = f"{len(match.robots) // 2} a side"

    def a_second() -> None:
        for _ in range(30):
            match.tick()

    def look() -> None:
        match.truth.time += LOOK_PERIOD
        match.referee.time_passed(match.truth)

    yield Case("a robot's tick in play", "python", what, a_second, 30 * len(match.robots))
    yield Case("a look by the referee", "python", what, look, before=match.tick)


def _lasting(result: MatchResult, seconds: int) -> MatchResult:
    """With as many places, kicks and events as a game of this length has."""
    random = Random(0)

    def places(count: int) -> list[tuple[float, float]]:
        return [(random.uniform(-4, 4), random.uniform(-3, 3)) for _ in range(count)]

    legs = [Leg("dribble", start, end, 0) for start, end in pairwise(places(seconds // 4))]
    half = Half(legs, {(team, n): places(seconds // 2) for team in (0, 1) for n in range(1, 5)})
    events = [
        Event(time, 1, 0, ("restart", "goal", "penalty")[time % 3], time % 2, 1, "", places(1)[0])
        for time in range(0, seconds, 7)
    ]
    return result._replace(events=events, halves=[half, half], seconds=seconds)


def cases(folder: Path) -> Iterator[Case]:
    quieten()
    for players in (1, 7):
        with _kicked_off(players) as match:
            yield from _playing(match)
    for seconds in (60, 1_200):
        write = partial(write_report, folder, _lasting(match.result(), seconds))
        yield Case("write the report", "python", f"{seconds:,} s of play", write)
    for players, half in ((1, 1), (2, 20)):
        options = "--players", players, "--half", half, "--out", folder
        play = partial(command, "match", "hand-coded", "hand-coded", *options)
        yield Case("play, record and report", "command", f"{players} a side, {2 * half} s", play)
    for players in (1, 4):
        with console_of(folder, "--match", "hand-coded", "hand-coded", "--players", players) as console:
            what, name = f"{players} a side", console.robot
            yield console.case("the timeline", what, "timeline")
            yield console.case("place a robot", what, "place_robot", name=name, x=-2, y=1, heading=0)
