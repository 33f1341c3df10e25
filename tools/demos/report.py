"""What the demos share: their seeds, and the report that each one's `demonstrate` returns."""

from pathlib import Path
from typing import NamedTuple

from touchline.tools.experiments import Results
from touchline.tools.experiments.results import write_csv

SEEDS_PER_RUN = 1_000_000  # trials count up from a run's first seed, and lessons down from it
TEACHING, PLAYING = "The scripted coach is teaching", "Playing trials"


def trial_seeds(seed: int, trials: int) -> range:
    return range(seed * SEEDS_PER_RUN, seed * SEEDS_PER_RUN + trials)


class DemoReport(NamedTuple):
    title: str
    reading: str  # what the figures show and what they do not, for people
    rows: list[list[Results]]  # conditions, laid out as in the picture
    figures: dict[str, object]  # for programs

    @property
    def conditions(self) -> list[Results]:
        return [results for column in zip(*self.rows, strict=True) for results in column]

    def to_csv(self, path: Path) -> None:
        """A row for each condition."""
        rows = [
            {
                "condition": results.name,
                "goals": results.goals,
                "failures": len(results.trials) - results.goals,
                "mean_s": round(results.seconds.value, 1),
                "interval_s": results.seconds.margin and round(results.seconds.margin, 1),
            }
            for results in self.conditions
        ]
        write_csv(path, rows)
