"""Episodes, trials and comparisons."""

from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path
from random import Random

from touchline.runtime.corrections import MatchSettings
from touchline.runtime.field import Field
from touchline.tools.bench import inputs
from touchline.tools.bench.processes import command
from touchline.tools.bench.timing import Case
from touchline.tools.experiments import Comparison, Episode, Results, Robot, Scenario, run_trials
from touchline.tools.files.corrections import write_corrections


def cases(folder: Path) -> Iterator[Case]:
    seeds, four = count(), [Robot(side=side) for side in ("ours", "theirs") for _ in range(4)]
    match = Scenario(field=Field.named("hsl-small"), rough=True, robots=four, seconds=10)
    for what, scenario in (("1 robot", Scenario(layout="unseen")), ("8 robots, rough", match)):
        yield Case("reset", "python", what, partial(next, map(Episode(scenario).reset, seeds)))
    yield Case("a trial", "python", "unseen layouts", partial(run_trials, "unseen", seeds=4, workers=1), 4)
    yield Case("a trial", "python", "8 robots, 10 s", partial(run_trials, match, seeds=1))
    for size in (1, 8):
        trials = partial(command, "trials", "unseen", "--trials", size, "--out", folder, "--worst", 0)
        yield Case("a trial", "command", f"{size} on every core", trials, size)
    for size in (1, 4):
        options = "--trials", size, "--out", folder, "--worst", 0
        run = partial(command, "compare", "hand-coded", f"{_corrections(folder)}", *options)
        yield Case("compare, for each seed", "command", f"{size} on every core", run, size)
    yield from _summing_up(folder)


def _corrections(folder: Path) -> Path:
    write_corrections(path := folder / "corrections.json", inputs.random_corrections(63), MatchSettings())
    return path


def _summing_up(folder: Path) -> Iterator[Case]:
    played, random = run_trials("unseen", seeds=1), Random(0)

    def results(size: int) -> Results:
        trials = [
            played.trials[0]._replace(seed=seed, seconds=random.uniform(20, 90)) for seed in range(size)
        ]
        return Results(played.name, played.scenario, trials)

    def sum_up(a: Results, b: Results) -> str:
        (comparison := Comparison(a, b)).to_csv(folder / "trials.csv")
        return comparison.sentence

    for size in (40, 4_000):
        yield Case(
            "verdict and CSV", "python", f"{size:,} seeds", partial(sum_up, results(size), results(size))
        )
