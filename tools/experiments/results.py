"""What trials gave, alone and in pairs."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import ceil
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from touchline.runtime.bridge import Kick
from touchline.runtime.data.files import write_whole
from touchline.runtime.data.schema import without_numpy
from touchline.runtime.geometry import Point
from touchline.tools.experiments.scenario import Scenario
from touchline.tools.experiments.statistics import Estimate, change_in_share, mean_of, share_of
from touchline.tools.simulator import Outcome
from touchline.tools.simulator.truth import Leg

if TYPE_CHECKING:
    import pandas

ERROR = "error"  # the outcome of a trial that raised
COLUMNS = (
    "behaviour",
    "seed",
    "outcome",
    "seconds",
    "played",
    "kicks",
    "returns",
    "ball_x",
    "ball_y",
    "error",
)
FEWEST_PAIRS = 10  # times are too far from a normal spread to trust an interval from fewer

Row = dict[str, Any]


class Trial(NamedTuple):
    seed: int
    outcome: str  # an `Outcome`, or ERROR
    seconds: float  # to the goal; anything else counts as the scenario's time limit
    played: float | None = None  # s until it ended
    ball: Point | None = None  # where it started
    path: Sequence[Leg] = ()  # of the ball
    blockers: Sequence[Point] = ()
    trails: Mapping[str, Sequence[Point]] = {}  # where each robot was each second, by its name
    measures: Mapping[str, Any] = {}  # what the script returned
    error: str | None = None

    @property
    def scored(self) -> bool:
        return self.outcome == Outcome.GOAL

    @property
    def kicks(self) -> list[Leg]:
        return [leg for leg in self.path if leg.cause in list(Kick) and leg.player is not None]


def _cell(value: Any) -> Any:
    value = without_numpy(value)
    if isinstance(value, float):
        return round(value, 6)
    if value is None or isinstance(value, int):
        return value
    text = str(value)
    # A spreadsheet would take these for a formula.
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) or text[:1] in ("\t", "\r") else text


def write_csv(path: Path | str, rows: Sequence[Row]) -> None:
    """Whole or not at all."""
    columns, text = list(dict.fromkeys(key for row in rows for key in row)), io.StringIO()
    lines: Iterable[Iterable[Any]] = (columns, *(map(row.get, columns) for row in rows))
    csv.writer(text).writerows(map(_cell, line) for line in lines)
    write_whole(Path(path), text.getvalue())


class _Table:
    def rows(self) -> list[Row]:
        """One for each trial."""
        raise NotImplementedError

    def to_csv(self, path: Path | str) -> None:
        write_csv(path, self.rows())

    def to_pandas(self) -> "pandas.DataFrame":
        import pandas  # an extra

        return pandas.DataFrame(self.rows())


@dataclass(frozen=True)
class Results(_Table):
    """One behaviour's trials, in the order of their seeds. A trial that raised counts as a failure."""

    name: str
    scenario: Scenario
    trials: Sequence[Trial]

    def __repr__(self) -> str:
        return f"<{self.name}: {self.goals} goals in {len(self.trials)} trials, {self.seconds.value:.1f} s>"

    @property
    def goals(self) -> int:
        return sum(trial.scored for trial in self.trials)

    @property
    def goal_rate(self) -> Estimate:
        return share_of(self.goals, len(self.trials))

    @property
    def seconds(self) -> Estimate:
        return mean_of([trial.seconds for trial in self.trials])

    @property
    def outcomes(self) -> Counter[str]:
        return Counter(trial.outcome for trial in self.trials)

    @property
    def errors(self) -> list[Trial]:
        return [trial for trial in self.trials if trial.error is not None]

    def worst(self, count: int) -> list[Trial]:
        """Those that raised, then the other failures, then the slowest."""
        ranked = sorted(self.trials, key=lambda trial: (trial.error is None, trial.scored, -trial.seconds))
        return ranked[:count]

    def rows(self) -> list[Row]:
        rows = []
        for trial in self.trials:
            returns = sum(leg.cause == "return" for leg in trial.path)
            play = (len(trial.kicks), returns, *trial.ball) if trial.ball else (None,) * 4
            cells = (self.name, trial.seed, trial.outcome, trial.seconds, trial.played, *play, trial.error)
            rows.append(dict(zip(COLUMNS, cells, strict=True)) | dict(trial.measures))
        return rows


@dataclass(frozen=True)
class Comparison(_Table):
    """Two behaviours on the same seeds. Differences are B's less A's, seed by seed."""

    a: Results
    b: Results

    def __repr__(self) -> str:
        return f"<{self.sentence}>"

    @property
    def pairs(self) -> list[tuple[Trial, Trial]]:
        return list(zip(self.a.trials, self.b.trials, strict=True))

    @property
    def seconds(self) -> Estimate:
        return mean_of([b.seconds - a.seconds for a, b in self.pairs])

    @property
    def goal_rate(self) -> Estimate:
        changes = Counter(b.scored - a.scored for a, b in self.pairs)
        return change_in_share(changes[1], changes[-1], changes.total())

    @property
    def verdict(self) -> str:
        """Of B: "faster", "slower", "no difference" or "cannot tell yet"."""
        pairs, change = self.pairs, self.seconds
        if all(a.error is None and a._replace(measures=b.measures) == b for a, b in pairs):
            return "no difference"
        if len(pairs) < FEWEST_PAIRS or not change.excludes_zero:
            return "cannot tell yet"
        return "faster" if change.value < 0 else "slower"

    @property
    def sentence(self) -> str:
        """The verdict with its figures, for people."""
        count, change, verdict = len(self.pairs), self.seconds, self.verdict
        if verdict == "no difference":
            return f"No difference: they played alike on {_every(count)}."
        if not self.a.goals + self.b.goals:
            return "Cannot tell yet: neither scored."
        if count < FEWEST_PAIRS or change.margin is None:
            return f"Cannot tell yet: that takes at least {FEWEST_PAIRS} trials of each."
        if verdict == "cannot tell yet":
            figure = f"{self.b.name} takes {change.value:+.1f} ± {change.margin:.1f} s against {self.a.name}"
            return f"Cannot tell yet: {figure}.{_advice(count, change.value, change.margin)}"
        figure = f"{abs(change.value):.1f} ± {change.margin:.1f} s a trial"
        return f"{self.b.name} is {verdict} than {self.a.name}, by {figure}.{self._caveat()}"

    def _caveat(self) -> str:
        goals = self.goal_rate
        if goals.excludes_zero and (goals.value < 0) == (self.seconds.value < 0):
            return f" But it scores {'less' if goals.value < 0 else 'more'} often."
        return ""

    def rows(self) -> list[Row]:
        return self.a.rows() + self.b.rows()


def _every(count: int) -> str:
    return "the one seed" if count == 1 else f"all {count} seeds"


def _advice(count: int, change: float, margin: float) -> str:
    if abs(change) <= margin / 10:
        return ""
    # Twice the trials at which the interval would just exclude zero give four chances in five.
    needed = ceil(2 * count * (margin / change) ** 2 / 10) * 10
    return f" A difference of that size would take about {needed} trials to show."
