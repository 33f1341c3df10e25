import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import click

from touchline.runtime.errors import TouchlineError
from touchline.tools.cli.options import json_option, library_option, print_result, workers_option
from touchline.tools.experiments.reports import progress_bars
from touchline.tools.experiments.workers import quieten
from touchline.tools.match import GamesLost, Match, Team, play_live, play_match, play_matches, report
from touchline.tools.match.match import MOST_PLAYERS, TICKS_A_SECOND
from touchline.tools.match.options import half_option, league_option
from touchline.tools.match.results import MatchResult

_NAMES = "Its players' names with commas between, the goalkeeper first.  [default: those that it uses]"


@click.command("match")
@click.argument("a")
@click.argument("b")
@league_option
@half_option
@click.option("--players", type=click.IntRange(1, MOST_PLAYERS), help="In a team.  [default: the league's]")
@click.option("--games", default=1, type=click.IntRange(1, 1000), help="How many seeds to play.")
@click.option("--seed", default=0, help="The first game's seed. The others count up from it.")
@click.option("--a-names", help=_NAMES)
@click.option("--b-names", help=_NAMES)
@click.option("--extension", "extensions", multiple=True, help="A module:function with features and skills.")
@click.option(
    "--out",
    default="touchline-match",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for the reports, the pictures and the recordings.",
)
@click.option(
    "--record/--no-record", default=None, help="Keep every robot's recording.  [default: of a single game]"
)
@click.option(
    "--live", is_flag=True, help="Play one game in real time, with robots that a console can reach."
)
@workers_option
@library_option
@json_option
def command(
    a: str,
    b: str,
    games: int,
    seed: int,
    a_names: str | None,
    b_names: str | None,
    extensions: tuple[str, ...],
    out: Path,
    record: bool | None,
    live: bool,
    workers: int | None,
    folder: Path,
    as_json: bool,
    **options: Any,
) -> None:
    """Let two teams play a simulated match, under an automatic referee.

    A and B are behaviours as for `touchline compare`, which all of a team's robots play, or controllers of
    the library. A kicks off.
    """
    record = games == 1 if record is None else record
    if live and (games > 1 or not record):
        raise click.UsageError("--live plays one game, and records it")
    sys.path.append(str(Path.cwd()))  # for a user's own classes
    quieten()
    teams = [
        Team.of(given, folder, formation=_listed(names), extensions=extensions)
        for given, names in ((a, a_names), (b, b_names))
    ]
    Match(teams[0], teams[1], **options).close()  # what every game would say, at once
    out.mkdir(parents=True, exist_ok=True)
    options["recordings"], faults = out / "recordings" if record else None, []
    if live:
        results = [play_match(teams[0], teams[1], seed, script=_play_live, **options)]
    else:
        with progress_bars() as show:
            if games == 1:
                options["script"], progress = partial(_play_showing, partial(show, "Playing")), None
            else:
                progress = partial(show, "Playing games")
            try:
                seeds = range(seed, seed + games)
                results = play_matches(
                    teams[0], teams[1], seeds, workers=workers, progress=progress, **options
                )
            except GamesLost as error:
                results, faults = error.results, [str(error)]
    _print(results, out, as_json)
    faults += [f"seed {each.seed}: {report.event_line(error)}" for each in results for error in each.errors]
    if faults:
        raise TouchlineError("\n".join(faults))


def _listed(names: str | None) -> list[str] | None:
    return None if names is None else [name.strip() for name in names.split(",") if name.strip()]


def _play_showing(show: Callable[[int, int], None], match: Match) -> None:
    board, half = match.controller.board, round(match.league.half)
    while not match.done:
        for _ in range(TICKS_A_SECOND):
            if not match.done:
                match.tick()
        show(round(half * (2 - board.first_half) - max(board.clock, 0)), 2 * half)


def _play_live(match: Match) -> None:
    """Ctrl-C ends the game early, with its report."""
    with play_live(match) as live, suppress(KeyboardInterrupt):
        robots = " ".join(f"--connect {name.split()[0]}={at}" for name, at in live.endpoints.items())
        click.echo(f"To watch: touchline coach {robots}", err=True)
        told, over = 0, False
        while not over:
            over = live.over.wait(0.5)
            for event in match.referee.events[told:]:
                click.echo(report.event_line(event), err=True)
                told += 1
    if live.error:
        raise live.error
    match.referee.abandon()


def _print(results: list[MatchResult], out: Path, as_json: bool) -> None:
    games, lines = [], []
    for result in results:
        text, picture = report.write_report(out, result)
        games.append(result.figures() | {"report": str(text), "picture": str(picture)})
        lines += [*(report.timeline(result) if len(results) == 1 else ()), *report.summary(result)]
    if len(results) > 1:
        lines.append(report.totals(results))
    lines.append(f"See the reports and pictures in {out}.")
    if any(result.recordings for result in results):
        lines.append(f"To watch a robot: touchline coach --sim --recordings {out / 'recordings'}")
    print_result(as_json, {"games": games}, *lines)
