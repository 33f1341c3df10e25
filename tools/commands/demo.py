from importlib import import_module
from pathlib import Path

import click

from touchline.tools.cli.options import json_option, print_json


@click.command("demo")
@click.argument(
    "name", type=click.Choice(["dribble", "soccer", "team"], case_sensitive=False), default="dribble"
)
@click.option("--trials", default=16, type=click.IntRange(1, 10_000), help="How many in each condition.")
@click.option("--seed", default=0, help="The same seed gives the same result.")
@click.option(
    "--out",
    default="touchline-demo",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for the table and the picture.",
)
@json_option
def command(name: str, trials: int, seed: int, out: Path, as_json: bool) -> None:
    """Let a scripted coach that never errs teach a simulated robot, and see how it then plays.

    \b
    dribble  corrections to the hand-coded dribbler, among three blockers
    soccer   a whole striker, as automata taught from primitives
    team     four roles and a controller for set plays, with and without lost messages
    """
    # Imported here, so that `touchline --help` does not wait for numpy and matplotlib.
    from touchline.tools.experiments.pictures import draw_paths
    from touchline.tools.experiments.reports import print_results, progress_bars, require_no_errors
    from touchline.tools.experiments.workers import quieten

    quieten()
    out.mkdir(parents=True, exist_ok=True)
    with progress_bars() as progress:
        report = import_module(f"touchline.tools.demos.{name}").demonstrate(trials, seed, out, progress)
    report.to_csv(out / f"{name}.csv")
    draw_paths(out / f"{name}.png", report.title, report.rows)
    if as_json:
        print_json(report.figures)
    else:
        lines = report.reading.splitlines()
        print_results(report.title, report.conditions, *lines, f"See {out / name}.png and .csv.")
    require_no_errors(report.conditions)
