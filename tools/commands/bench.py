from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from touchline.runtime.data import schema
from touchline.tools.bench.timing import Timing, measure
from touchline.tools.cli.options import json_option, print_json

SUBJECTS = (
    *("vision", "world", "corrections", "training", "library", "automata", "link", "console", "replay"),
    *("simulator", "experiments", "team", "match"),
)


def _line(timing: Timing) -> str:
    scale, unit = (1e6, "us") if timing.seconds < 1e-3 else (1e3, "ms")
    late = "" if timing.late_ticks is None else f"{timing.late_ticks:6} late ticks"
    case = f"{timing.feature:28}{timing.interface:9}{timing.input:24}"
    return f"  {case}{timing.seconds * scale:8.1f} {unit}{timing.processor_seconds * scale:8.1f} CPU{late}"


@click.command("bench")
@click.argument("subjects", nargs=-1)
@click.option(
    "--seconds",
    default=0.3,
    type=click.FloatRange(0, 60),
    help="How long to time each case. It gives the median; with 0, one cold run.",
)
@click.option(
    "--only",
    "words",
    multiple=True,
    metavar="TEXT",
    help="Only cases whose line has this, such as 'console'. Repeat it to narrow.",
)
@json_option
def command(subjects: tuple[str, ...], seconds: float, words: tuple[str, ...], as_json: bool) -> None:
    """Time every feature on this computer, through each interface, on small and large inputs.

    SUBJECTS are any of vision, world, corrections, training, library, automata, link, console, replay,
    simulator, experiments, team and match. All of them take about three minutes.
    CPU is the processor time here and in commands, without that of a robot or console that answers.
    """
    results: dict[str, list[object]] = {}
    for subject in [schema.one_of(SUBJECTS)(each.lower(), "a subject") for each in subjects] or SUBJECTS:
        click.echo(subject, err=as_json)
        with TemporaryDirectory(prefix="touchline-") as folder:
            for case in import_module(f"touchline.tools.bench.suites.{subject}").cases(Path(folder)):
                if not all(word.lower() in " ".join(case[:3]).lower() for word in words):
                    continue
                timing = measure(case, seconds)
                results.setdefault(subject, []).append(timing._asdict())
                click.echo(_line(timing), err=as_json)
    if not results:
        raise click.UsageError("no case has what --only asks for")
    if as_json:
        print_json(results)
