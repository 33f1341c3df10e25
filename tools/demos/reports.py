"""A demo's progress and results, on the terminal and in a folder."""

import csv
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import rich.progress
from rich.console import Console
from rich.table import Column, Table

from touchline.tools.demos.pictures import draw_paths
from touchline.tools.demos.trials import Progress, Trial, summarise


@contextmanager
def progress_bars() -> Iterator[Progress]:
    with rich.progress.Progress(console=Console(stderr=True)) as bars:
        tasks: dict[str, rich.progress.TaskID] = {}

        def show(stage: str, done: int, total: int) -> None:
            if stage not in tasks:
                tasks[stage] = bars.add_task(stage)
            bars.update(tasks[stage], completed=done, total=total)

        yield show


def write_report(stem: Path, title: str, rows: Sequence[Mapping[str, Sequence[Trial]]]) -> Table:
    """Write STEM.csv and STEM.png, and return the table for the terminal."""
    numbers = (Column(name, justify="right") for name in ("goals", "failures", "mean time (95% interval)"))
    table = Table("", *numbers, title=title, caption=f"A failure counts as 180 s. See {stem}.png and .csv.")
    with stem.with_suffix(".csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["condition", "goals", "failures", "mean_s", "interval_s"])
        for column in zip(*(panels.items() for panels in rows), strict=True):
            for name, trials in column:
                count, goals, mean, margin = summarise(trials)
                writer.writerow([name, goals, count - goals, round(mean, 1), margin and round(margin, 1)])
                interval = "" if margin is None else f" ± {margin:4.1f}"
                table.add_row(name, str(goals), str(count - goals), f"{mean:.1f}{interval} s")
    draw_paths(stem.with_suffix(".png"), title, rows)
    return table
