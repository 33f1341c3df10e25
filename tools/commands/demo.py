from importlib import import_module
from pathlib import Path
from typing import Any

import click

from touchline.tools.cli.options import json_option, print_json, print_result

# The demo that each option belongs to.
ONLY_FOR = {"coach": "soccer", "without": "soccer", "teach_on": "dribble", "half": "match"}


@click.command("demo")
@click.argument(
    "name", type=click.Choice(["dribble", "soccer", "team", "match"], case_sensitive=False), default="dribble"
)
@click.option(
    "--trials", type=click.IntRange(1, 10_000), help="How many in each condition: 16, or one game of a match."
)
@click.option("--seed", default=0, help="The same seed gives the same result.")
@click.option(
    "--out",
    default="touchline-demo",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for the table and the picture.",
)
@click.option(
    "--coach",
    type=click.Choice(["fallible", "exact"], case_sensitive=False),
    help="For soccer: one that is late and slips, which is the default, or one that never errs.",
)
@click.option(
    "--without",
    multiple=True,
    type=click.Choice(["strip", "slips", "gaps", "thresholds"], case_sensitive=False),
    help="An aid that the fallible coach may not use.",
)
@click.option(
    "--teach-on",
    type=click.Choice(["layouts", "random"], case_sensitive=False),
    help="For dribble: the three fixed layouts, which is the default, or random ones that are never played.",
)
@click.option("--half", type=click.IntRange(1, 3600), help="For match: the seconds of a half, if not 600.")
@json_option
def command(name: str, trials: int | None, seed: int, out: Path, as_json: bool, **choices: Any) -> None:
    """Let a scripted coach teach a simulated robot, and see how it then plays.

    \b
    dribble  corrections to the hand-coded dribbler, among three blockers
    soccer   a whole striker, as automata taught from primitives
    team     four roles and a controller for set plays, with and without lost messages
    match    a team of four, which then plays whole games against the hand-coded one
    """
    # Imported here, so that `touchline --help` does not wait for numpy and matplotlib.
    from touchline.tools.experiments.pictures import draw_paths
    from touchline.tools.experiments.reports import print_results, progress_bars, require_no_errors
    from touchline.tools.experiments.workers import quieten

    chosen = {option: value for option, value in choices.items() if value}
    for option in chosen:
        if name != ONLY_FOR[option]:
            raise click.UsageError(f"--{option.replace('_', '-')} is only for 'demo {ONLY_FOR[option]}'")
    if chosen.get("coach") == "exact" and "without" in chosen:
        raise click.UsageError("the exact coach uses no aids, so --without does not go with it")
    quieten()
    out.mkdir(parents=True, exist_ok=True)
    with progress_bars() as progress:
        demo = import_module(f"touchline.tools.demos.{name}")
        report = demo.demonstrate(trials or (1 if name == "match" else 16), seed, out, progress, **chosen)
    if name == "match":
        print_result(as_json, report.figures, *report.lines)
        report.require_no_errors()
        return
    report.to_csv(out / f"{name}.csv")
    draw_paths(out / f"{name}.png", report.title, report.rows)
    if as_json:
        print_json(report.figures)
    else:
        lines = report.reading.splitlines()
        print_results(report.title, report.conditions, *lines, f"See {out / name}.png and .csv.")
    require_no_errors(report.conditions)
