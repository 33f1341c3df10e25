"""Spreads seeded trials or games over every core, or over any executor."""

import logging
import os
import pickle
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from contextlib import closing, suppress
from multiprocessing import parent_process
from numbers import Integral
from operator import index
from threading import Thread
from typing import Any, TypeVar

from touchline.runtime.data import schema
from touchline.runtime.errors import TouchlineError

MAX_TRIALS = 100_000

T = TypeVar("T")
Progress = Callable[[int, int], object]  # is told how many are done, and how many there are
Job = tuple[Any, ...]
Played = Generator[T | Exception, None, None]


def chosen_seeds(seeds: Iterable[int] | int) -> list[int]:
    """A number stands for that many, from 0."""
    given: Any = range(int(seeds)) if isinstance(seeds, Integral) else seeds
    chosen = [index(seed) for seed, _ in zip(given, range(MAX_TRIALS + 1), strict=False)]
    if not 1 <= len(chosen) <= MAX_TRIALS or len(set(chosen)) < len(chosen):
        raise TouchlineError(f"give 1 to {MAX_TRIALS:,} seeds, and none twice", "invalid")
    return chosen


def _play_here(play: Callable[..., T], job: Job) -> T | Exception:
    try:
        return play(*job)
    except Exception as error:
        return error


def quieten() -> None:
    """A simulated robot's falls are no news."""
    logging.getLogger("touchline").setLevel(logging.ERROR)


def _play_on(play: Callable[..., T], executor: Executor, jobs: Sequence[Job]) -> Played[T]:
    futures: list[Future[T]] = []
    try:
        with suppress(BrokenExecutor):
            futures += (executor.submit(play, *job) for job in jobs)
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


def _end_with_parent() -> None:
    """The workers of a program that is killed would wait for its next job for ever."""
    if parent := parent_process():
        parent.join()
        os._exit(1)


def _start_worker() -> None:
    quieten()
    Thread(target=_end_with_parent, daemon=True).start()


def _play_in_processes(play: Callable[..., T], jobs: Sequence[Job], workers: int) -> Played[T]:
    """A process that dies takes its pool with it, so the first lost trial is tried again alone."""
    done, alone = 0, False
    while done < len(jobs):
        with (
            ProcessPoolExecutor(1 if alone else workers, initializer=_start_worker) as pool,
            closing(_play_on(play, pool, jobs[done : done + 1 if alone else None])) as results,
        ):
            was_alone, alone = alone, False
            for result in results:
                if alone := isinstance(result, BrokenExecutor) and not was_alone:
                    break
                done += 1
                yield result


def play_all(
    play: Callable[..., T], jobs: Sequence[Job], executor: Executor | None, workers: int | None
) -> Played[T]:
    """The result of `play(*job)` for each job, in order, or the exception with which it was lost."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    workers = min(len(jobs), cores if workers is None else schema.integer(1, 1024)(workers, "workers"))
    if executor is not None:
        return _play_on(play, executor, jobs)
    if workers == 1:
        return (_play_here(play, job) for job in jobs)
    try:
        pickle.dumps((play, jobs[:2]))
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise TouchlineError(
            f"cannot send the trials to other processes ({error}): "
            "define that at the top of a module, or pass workers=1"
        ) from None
    return _play_in_processes(play, jobs, workers)
