"""Progress and results on the terminal."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import rich.progress
from rich.console import Console
from rich.table import Column, Table

from touchline.runtime.errors import TouchlineError, printable
from touchline.tools.experiments.results import Results

MOST_ERRORS_SHOWN = 10

# Called with what is under way, how much of it is done, and how much there is.
Stages = Callable[[str, int, int], None]


@contextmanager
def progress_bars() -> Iterator[Stages]:
    # No thread redraws them: a worker that was forked meanwhile would find the console locked for ever.
    with rich.progress.Progress(console=Console(stderr=True), auto_refresh=False) as bars:
        tasks: dict[str, rich.progress.TaskID] = {}

        def show(stage: str, done: int, total: int) -> None:
            if stage not in tasks:
                tasks[stage] = bars.add_task(stage)
            bars.update(tasks[stage], completed=done, total=total, refresh=True)

        yield show


def print_results(title: str, conditions: Iterable[Results], *lines: str) -> None:
    headings = "goals", "goal rate", "mean time"
    table = Table(Column(overflow="fold"), *(Column(each, justify="right") for each in headings), "failures")
    table.title = printable(title)
    for results in conditions:
        rate, mean = results.goal_rate, results.seconds
        table.add_row(
            printable(results.name),
            f"{results.goals}/{len(results.trials)}",
            f"{rate.low:.0%} to {rate.high:.0%}",
            f"{mean.value:.1f}{'' if mean.margin is None else f' ± {mean.margin:4.1f}'} s",
            ", ".join(
                f"{count} {name}" for name, count in sorted(results.outcomes.items()) if name != "goal"
            ),
        )
        table.caption = f"95% intervals. A failure counts as {results.scenario.seconds:g} s."
    console = Console(markup=False, emoji=False, highlight=False)
    console.print(table)
    for line in lines:
        console.print(printable(line), soft_wrap=True)


def require_no_errors(conditions: Iterable[Results]) -> None:
    """Name the trials that raised, with their seeds."""
    lines = [
        printable(f"{results.name}, seed {trial.seed}: {trial.error}")
        for results in conditions
        for trial in results.errors
    ]
    if lines:
        shown = lines[:MOST_ERRORS_SHOWN] + ["..."] * (len(lines) > MOST_ERRORS_SHOWN)
        raise TouchlineError(
            "\n".join([f"{len(lines)} of the trials raised, and count as failures:", *shown])
        )
