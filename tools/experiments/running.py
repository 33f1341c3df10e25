"""Seeded trials on every core, or on any executor, and recordings of chosen ones."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from touchline.runtime.errors import TouchlineError, describe, locate
from touchline.tools.experiments.behaviours import HAND_CODED, Behaviour, BehaviourLike
from touchline.tools.experiments.cast import collect_recordings
from touchline.tools.experiments.episode import Episode
from touchline.tools.experiments.results import COLUMNS, ERROR, Comparison, Results, Trial
from touchline.tools.experiments.scenario import OURS, Scenario, ScenarioLike
from touchline.tools.experiments.workers import Progress, chosen_seeds, play_all

# Plays as much of an episode as it likes, and may return further columns for the trial's row.
Script = Callable[[Episode], Mapping[str, Any] | None]


def _file_label(behaviour: Behaviour) -> str:
    return re.sub(r"\W+", "-", behaviour.name)[-60:].strip("-")


def _failed(scenario: Scenario, seed: int, cause: str) -> Trial:
    return Trial(seed, ERROR, scenario.seconds, error=cause)


def _play(
    scenario: Scenario, behaviour: Behaviour, seed: int, script: Script | None, **options: Any
) -> Trial:
    try:
        with Episode(scenario, behaviour, seed, **options) as episode:
            measures = dict((script and script(episode)) or {})
            if taken := [name for name in measures if name in COLUMNS]:
                raise TouchlineError(f"the script returned '{taken[0]}', which is a column already")
            return episode.finish()._replace(measures=measures)
    except (Exception, SystemExit) as error:
        cause = describe(error) if isinstance(error, TouchlineError) else locate(error)
        return _failed(scenario, seed, cause)


def _run(
    scenario: Scenario,
    behaviours: Sequence[Behaviour],
    seeds: Iterable[int] | int,
    script: Script | None,
    executor: Executor | None,
    workers: int | None,
    progress: Progress | None,
) -> list[Results]:
    chosen = chosen_seeds(seeds)
    on_trial = any(robot.side == OURS and robot.behaviour is None for robot in scenario.robots)
    for behaviour in behaviours:
        if not on_trial and behaviour != Behaviour():
            raise TouchlineError(
                f"no robot would play '{behaviour.name}': all of ours in scenario.robots have their own"
            )
        Episode(scenario.replace(arrange=None), behaviour, chosen[0])  # what every trial would say, at once
    jobs = [(scenario, behaviour, seed, script) for seed in chosen for behaviour in behaviours]
    trials = []
    with closing(play_all(_play, jobs, executor, workers)) as played:
        for (_, _, seed, _), result in zip(jobs, played, strict=True):
            trials.append(result if isinstance(result, Trial) else _failed(scenario, seed, describe(result)))
            if progress is not None:
                progress(len(trials), len(jobs))
    return [
        Results(each.name, scenario, trials[place :: len(behaviours)])
        for place, each in enumerate(behaviours)
    ]


def run_trials(
    scenario: ScenarioLike,
    behaviour: BehaviourLike = HAND_CODED,
    seeds: Iterable[int] | int = 20,
    *,
    script: Script | None = None,
    executor: Executor | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Results:
    """Play a trial for each seed; a number stands for that many, from 0. The result depends on nothing else.

    They run on `executor`, or else in `workers` processes: by default one a core, and with 1 this process.
    """
    behaviours = [Behaviour.of(behaviour)]
    return _run(Scenario.of(scenario), behaviours, seeds, script, executor, workers, progress)[0]


def compare(
    scenario: ScenarioLike,
    a: BehaviourLike,
    b: BehaviourLike,
    seeds: Iterable[int] | int = 20,
    *,
    script: Script | None = None,
    executor: Executor | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """As `run_trials`, for two behaviours that play the same seeds."""
    a, b = Behaviour.of(a), Behaviour.of(b)
    if _file_label(a).casefold() == _file_label(b).casefold():  # or their recordings would collide
        a, b = a._replace(name=f"{a.name} (A)"), b._replace(name=f"{b.name} (B)")
    return Comparison(*_run(Scenario.of(scenario), [a, b], seeds, script, executor, workers, progress))


def record(
    scenario: ScenarioLike,
    behaviour: BehaviourLike,
    seed: int,
    folder: Path | str,
    *,
    script: Script | None = None,
) -> list[Path]:
    """Play one trial again, and leave each robot's recording of it in `folder`."""
    behaviour = Behaviour.of(behaviour)
    label = f"{_file_label(behaviour)}-seed-{seed}"
    with TemporaryDirectory(prefix="touchline-") as scratch:
        trial = _play(Scenario.of(scenario), behaviour, seed, script, data_dir=Path(scratch), recorded=True)
        Path(folder).mkdir(parents=True, exist_ok=True)
        # Any later one is of standing still.
        paths = collect_recordings(Path(scratch), Path(folder), label, most=1)
    if not paths:
        raise TouchlineError(f"seed {seed} left no recording: {trial.error or 'no robot played'}")
    return paths
