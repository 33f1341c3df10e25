"""Seeded trials on every core, or on any executor, and recordings of chosen ones."""

import logging
import os
import pickle
import re
import shutil
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from contextlib import closing, suppress
from numbers import Integral
from operator import index
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from touchline.runtime.data import schema
from touchline.runtime.errors import TouchlineError, describe, locate
from touchline.runtime.recording.folder import folder_in, recordings_in
from touchline.tools.experiments.behaviours import HAND_CODED, Behaviour, BehaviourLike
from touchline.tools.experiments.episode import Episode
from touchline.tools.experiments.results import COLUMNS, ERROR, Comparison, Results, Trial
from touchline.tools.experiments.scenario import OURS, Scenario, ScenarioLike

MAX_TRIALS = 100_000

# Plays as much of an episode as it likes, and may return further columns for the trial's row.
Script = Callable[[Episode], Mapping[str, Any] | None]
Progress = Callable[[int, int], object]  # is told how many trials are done, and how many there are
Job = tuple[Scenario, Behaviour, int, Script | None]
Played = Generator[Trial | Exception, None, None]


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


def quieten() -> None:
    """A simulated robot's falls are no news."""
    logging.getLogger("touchline").setLevel(logging.ERROR)


def _play_on(executor: Executor, jobs: Sequence[Job]) -> Played:
    """In order. An exception stands for a trial that the executor lost."""
    futures: list[Future[Trial]] = []
    try:
        with suppress(BrokenExecutor):
            futures += (executor.submit(_play, *job) for job in jobs)
        for future in futures:
            try:
                yield future.result()
            except Exception as error:
                yield error
        yield from [BrokenExecutor("the executor has broken down")] * (len(jobs) - len(futures))
    finally:
        for future in futures:
            if not future.done():
                future.cancel()


def _play_in_processes(jobs: Sequence[Job], workers: int) -> Played:
    """A process that dies takes its pool with it, so the first lost trial is tried again alone."""
    done, alone = 0, False
    while done < len(jobs):
        with (
            ProcessPoolExecutor(1 if alone else workers, initializer=quieten) as pool,
            closing(_play_on(pool, jobs[done : done + 1 if alone else None])) as results,
        ):
            was_alone, alone = alone, False
            for result in results:
                if alone := isinstance(result, BrokenExecutor) and not was_alone:
                    break
                done += 1
                yield result


def _play_all(jobs: Sequence[Job], executor: Executor | None, workers: int | None) -> Played:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    workers = min(len(jobs), cores if workers is None else schema.integer(1, 1024)(workers, "workers"))
    if executor is not None:
        return _play_on(executor, jobs)
    if workers == 1:
        return (_play(*job) for job in jobs)
    try:
        pickle.dumps(jobs[:2])
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise TouchlineError(
            f"cannot send the trials to other processes ({error}): "
            "define that at the top of a module, or pass workers=1"
        ) from None
    return _play_in_processes(jobs, workers)


def _run(
    scenario: Scenario,
    behaviours: Sequence[Behaviour],
    seeds: Iterable[int] | int,
    script: Script | None,
    executor: Executor | None,
    workers: int | None,
    progress: Progress | None,
) -> list[Results]:
    given: Any = range(int(seeds)) if isinstance(seeds, Integral) else seeds
    chosen = [index(seed) for seed, _ in zip(given, range(MAX_TRIALS + 1), strict=False)]
    if not 1 <= len(chosen) <= MAX_TRIALS or len(set(chosen)) < len(chosen):
        raise TouchlineError(f"give 1 to {MAX_TRIALS:,} seeds, and none twice", "invalid")
    on_trial = any(robot.side == OURS and robot.behaviour is None for robot in scenario.robots)
    for behaviour in behaviours:
        if not on_trial and behaviour != Behaviour():
            raise TouchlineError(
                f"no robot would play '{behaviour.name}': all of ours in scenario.robots have their own"
            )
        Episode(scenario.replace(arrange=None), behaviour, chosen[0])  # what every trial would say, at once
    jobs = [(scenario, behaviour, seed, script) for seed in chosen for behaviour in behaviours]
    trials = []
    with closing(_play_all(jobs, executor, workers)) as played:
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
    return _run(Scenario.of(scenario), [Behaviour.of(behaviour)], seeds, script, executor, workers, progress)[
        0
    ]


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
    if a.name == b.name:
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
    behaviour, paths = Behaviour.of(behaviour), []
    label = re.sub(r"\W+", "-", behaviour.name)[-60:].strip("-")
    with TemporaryDirectory(prefix="touchline-") as scratch:
        trial = _play(Scenario.of(scenario), behaviour, seed, script, data_dir=Path(scratch), recorded=True)
        Path(folder).mkdir(parents=True, exist_ok=True)
        for robot in sorted(Path(scratch).iterdir()):
            for name in list(recordings_in(folder_in(robot)))[:1]:  # any later one is of standing still
                paths.append(Path(folder, f"{label}-seed-{seed}-{robot.name.replace(' ', '-')}.rec"))
                shutil.move(folder_in(robot) / name, paths[-1])
    if not paths:
        raise TouchlineError(f"seed {seed} left no recording: {trial.error or 'no robot played'}")
    return paths
