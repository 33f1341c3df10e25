"""Seeded trials in the simulator, on every core, and their statistics."""

import os
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from math import sqrt
from statistics import fmean, stdev
from typing import NamedTuple, TypeVar

from touchline.runtime.automata.behaviour import TaughtBehaviour
from touchline.runtime.bridge import Motion
from touchline.runtime.control.loop import Runtime
from touchline.runtime.geometry import Point
from touchline.tools.simulator import Outcome, Truth
from touchline.tools.simulator.challenge import score
from touchline.tools.simulator.truth import Leg

SEEDS_PER_RUN = 1_000_000  # trials count up from a run's first seed, and lessons down from it

Job = TypeVar("Job")
# Called with what is under way, how much of it is done, and how much there is.
Progress = Callable[[str, int, int], None]


class Trial(NamedTuple):
    outcome: Outcome
    seconds: float  # a failure counts as the time limit
    path: list[Leg]
    blockers: list[Point]
    trails: Mapping[str, Sequence[Point]] = {}  # where each robot of a team walked, by its name
    work: Mapping[str, int] = {}  # for each automaton, the ticks in which it moved the robot or its head


class Summary(NamedTuple):
    trials: int
    goals: int
    mean: float  # s
    margin: float | None  # s to each side: the mean's 95% interval


class DemoReport(NamedTuple):
    """What each demo's `demonstrate(trials, seed, out, progress)` returns."""

    title: str
    reading: str  # what the figures show and what they do not, for people
    rows: list[dict[str, list[Trial]]]  # named conditions, laid out as in the picture
    figures: dict[str, object]  # for programs


def play_out(runtime: Runtime, truth: Truth) -> Trial:
    runtime.supervisor.go()
    work: Counter[str] = Counter()
    while truth.outcome is None:
        runtime.tick()
        motion, skill = runtime.agent.motion, runtime.supervisor.running
        if isinstance(skill, TaughtBehaviour) and motion != Motion(driver=motion.driver):
            work.update(name for name, _ in skill.program.root.active())
        runtime.wait()
    return Trial(truth.outcome, score(truth), truth.path, truth.blockers, work=work)


def run_trials(play: Callable[[Job], Trial], jobs: Sequence[Job], progress: Progress) -> list[Trial]:
    trials = []
    with ProcessPoolExecutor(min(len(jobs), os.cpu_count() or 1)) as pool:
        try:
            for trial in pool.map(play, jobs):
                trials.append(trial)
                progress("Playing trials", len(trials), len(jobs))
        finally:
            pool.shutdown(cancel_futures=True)
    return trials


def margin_of(values: Sequence[float]) -> float:
    """Half the width of the mean's 95% interval, by the normal approximation."""
    return 1.96 * stdev(values) / sqrt(len(values))


def summarise(trials: Sequence[Trial]) -> Summary:
    seconds = [trial.seconds for trial in trials]
    margin = margin_of(seconds) if len(seconds) > 1 else None
    return Summary(
        len(trials), sum(trial.outcome is Outcome.GOAL for trial in trials), fmean(seconds), margin
    )
