"""What `touchline trials` and `touchline compare` share: their options, their files and their report."""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click

from touchline.runtime.errors import TouchlineError
from touchline.tools.cli.options import json_option, library_option, print_json, workers_option
from touchline.tools.experiments.behaviours import Behaviour
from touchline.tools.experiments.reports import print_results, progress_bars, require_no_errors
from touchline.tools.experiments.results import Comparison, Results
from touchline.tools.experiments.running import compare, record, run_trials
from touchline.tools.experiments.scenario import Scenario
from touchline.tools.experiments.workers import MAX_TRIALS, quieten

_OPTIONS = (
    click.option("--trials", default=40, type=click.IntRange(1, MAX_TRIALS), help="How many seeds to play."),
    click.option("--seed", default=0, help="The first trial's seed. The others count up from it."),
    click.option("--rough", is_flag=True, help="Play in the rough world, whatever the scenario says."),
    click.option(
        "--out",
        default="touchline-trials",
        type=click.Path(file_okay=False, path_type=Path),
        help="The folder for the picture and the recordings.",
    ),
    click.option(
        "--csv",
        type=click.Path(dir_okay=False, path_type=Path),
        help="The file with a row for each trial.  [default: in the --out folder]",
    ),
    click.option("--worst", default=2, type=click.IntRange(0, 100), help="How many of the worst to record."),
    workers_option,
    library_option,
    json_option,
)


def trial_options(function: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_OPTIONS):
        function = option(function)
    return function


def _figures(results: Results) -> dict[str, Any]:
    return {
        "behaviour": results.name,
        "trials": len(results.trials),
        "goals": results.goals,
        "goal_rate": results.goal_rate._asdict(),
        "seconds": results.seconds._asdict(),
        "outcomes": results.outcomes,
        "errors": [{"seed": trial.seed, "error": trial.error} for trial in results.errors],
    }


def _report(result: Results | Comparison) -> tuple[list[Results], dict[str, Any], list[str]]:
    """Each behaviour's results, the figures for programs, and the lines for people."""
    if isinstance(result, Results):
        return [result], _figures(result), []
    difference = {"seconds": result.seconds._asdict(), "goal_rate": result.goal_rate._asdict()}
    figures = {"a": _figures(result.a), "b": _figures(result.b), "difference": difference}
    return [result.a, result.b], figures | {"verdict": result.verdict}, [result.sentence]


def play_and_report(
    command: str,
    place: str,
    players: Sequence[str],
    trials: int,
    seed: int,
    rough: bool,
    out: Path,
    csv: Path | None,
    worst: int,
    workers: int | None,
    folder: Path,
    as_json: bool,
) -> None:
    """One of `players` is tried, and two are compared."""
    sys.path.append(str(Path.cwd()))  # for a user's own classes
    quieten()
    scenario = Scenario.of(place, folder)
    scenario = scenario.replace(rough=rough or scenario.rough)
    behaviours = [Behaviour.of(each, folder) for each in players]
    csv, picture = csv or out / f"{command}.csv", out / f"{command}.png"
    for each in (out, csv.parent):  # before the trials, which may take an hour
        each.mkdir(parents=True, exist_ok=True)
    recordings: list[Path] = []
    with progress_bars() as show:
        play: Any = run_trials if len(behaviours) == 1 else compare
        seeds = range(seed, seed + trials)
        result = play(scenario, *behaviours, seeds, workers=workers, progress=partial(show, "Playing trials"))
        result.to_csv(csv)
        conditions, figures, lines = _report(result)
        chosen = [
            (behaviour._replace(name=results.name), trial.seed)
            for behaviour, results in zip(behaviours, conditions, strict=True)
            for trial in results.worst(worst)
            if trial.error is None or "behaviour failed" in trial.error  # else it may have killed its process
        ]
        for done, (behaviour, each_seed) in enumerate(chosen, 1):
            try:
                recordings += record(scenario, behaviour, each_seed, out / "recordings")
            except TouchlineError as error:
                lines.append(str(error))
            show("Recording the worst", done, len(chosen))
    from touchline.tools.experiments.pictures import draw_paths  # matplotlib is slow to load

    title = f"Simulated trials: {place}{', in the rough world' * scenario.rough}"
    draw_paths(picture, "\n".join([title, *lines[:1]]), [conditions])
    if as_json:
        print_json(
            figures | {"csv": str(csv), "picture": str(picture), "recordings": list(map(str, recordings))}
        )
    else:
        lines.append(f"See {csv} and {picture}.")
        if recordings:
            lines.append(f"To watch the worst: touchline coach --sim --recordings {out / 'recordings'}")
        print_results(title, conditions, *lines)
    require_no_errors(conditions)
