"""A case, and how it is timed."""

from collections.abc import Callable
from statistics import median
from time import perf_counter
from timeit import Timer
from typing import NamedTuple

BATCH = 0.002  # s; calls that are quicker are timed in batches


class Case(NamedTuple):
    feature: str
    interface: str  # "python", "command", "link" or "console"
    input: str
    run: Callable[[], object]
    operations: int = 1  # in one run
    late_ticks: Callable[[], int] | None = None  # counts those of the robot that serves it
    tidy: Callable[[], object] = lambda: None  # between runs, and not timed


class Timing(NamedTuple):
    feature: str
    interface: str
    input: str
    seconds: float  # the median for one operation
    late_ticks: int | None


def measure(case: Case, seconds: float) -> Timing:
    """Times a case: once to warm up, and then for this long, but at least three times."""
    timer = Timer(case.run, "import gc; gc.enable()")
    late_before = case.late_ticks() if case.late_ticks else 0
    calls = max(1, int(BATCH / max(timer.timeit(1), 1e-7)))
    times: list[float] = []
    end = perf_counter() + seconds
    while len(times) < 3 or perf_counter() < end:
        case.tidy()
        times.append(timer.timeit(calls) / calls / case.operations)
    late = case.late_ticks() - late_before if case.late_ticks else None
    return Timing(case.feature, case.interface, case.input, median(times), late)
