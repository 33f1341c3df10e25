from pathlib import Path
from tempfile import TemporaryDirectory

import click

from touchline.runtime.data import schema
from touchline.tools.bench.timing import Timing, measure
from touchline.tools.cli.options import json_option, print_json


def _line(timing: Timing) -> str:
    scale, unit = (1e6, "us") if timing.seconds < 1e-3 else (1e3, "ms")
    late = "" if timing.late_ticks is None else f"{timing.late_ticks:6} late ticks"
    case = f"{timing.feature:26}{timing.interface:9}{timing.input:18}"
    return f"  {case}{timing.seconds * scale:8.1f} {unit}{late}"


@click.command("bench")
@click.argument("subjects", nargs=-1)
@click.option(
    "--seconds",
    default=0.3,
    type=click.FloatRange(0, 60),
    help="How long to time each case. It gives the median.",
)
@json_option
def command(subjects: tuple[str, ...], seconds: float, as_json: bool) -> None:
    """Time every feature on this computer, through each interface, on small and large inputs.

    SUBJECTS are any of vision, corrections, training, library, automata, link, console, replay, simulator
    and experiments.
    """
    from touchline.tools.bench.suites import SUITES

    results: dict[str, list[object]] = {}
    for subject in [schema.one_of(SUITES)(each.lower(), "a subject") for each in subjects] or SUITES:
        click.echo(subject, err=as_json)
        with TemporaryDirectory(prefix="touchline-") as folder:
            for case in SUITES[subject](Path(folder)):
                timing = measure(case, seconds)
                results.setdefault(subject, []).append(timing._asdict())
                click.echo(_line(timing), err=as_json)
    if as_json:
        print_json(results)
