"""A case, and how it is timed."""

from collections.abc import Callable
from resource import RUSAGE_CHILDREN, getrusage
from statistics import median
from time import perf_counter, process_time
from timeit import Timer
from typing import NamedTuple

BATCH = 0.002  # s; calls that are quicker are timed in batches
SLOW = 0.5  # s; a run that takes longer is not repeated just to reach three


class Case(NamedTuple):
    feature: str
    interface: str  # "python", "command", "link", "console" or "socket"
    input: str
    run: Callable[[], object]
    operations: int = 1  # in one run
    late_ticks: Callable[[], int] | None = None  # counts those of the robot that serves it
    before: Callable[[], object] | None = None  # each run; neither this nor the next is timed
    after: Callable[[], object] | None = None


class Timing(NamedTuple):
    feature: str
    interface: str
    input: str
    seconds: float  # the median for one operation
    processor_seconds: float  # the same, of this process and of commands; a robot's or console's is not in it
    late_ticks: int | None


def _processor_time() -> float:
    return process_time() + sum(getrusage(RUSAGE_CHILDREN)[:2])


def _run(case: Case, calls: int) -> tuple[float, float]:
    """The time and the processor time of one call."""
    timer = Timer(case.run, "import gc; gc.enable()")
    if case.before:
        case.before()
    started = _processor_time()
    times = timer.timeit(calls) / calls, (_processor_time() - started) / calls
    if case.after:
        case.after()
    return times


def measure(case: Case, seconds: float) -> Timing:
    """Times a case: once to warm up, and then for this long. With 0 seconds, the first run is all."""
    late_before = case.late_ticks() if case.late_ticks else 0
    first = _run(case, 1)
    calls = 1 if case.before or case.after else max(1, int(BATCH / max(first[0], 1e-7)))
    runs: list[tuple[float, float]] = []
    end, least = perf_counter() + seconds, 1 if first[0] > SLOW else 3
    while seconds and (len(runs) < least or perf_counter() < end):
        runs.append(_run(case, calls))
    wall, processor = (median(each) / case.operations for each in zip(*runs or [first], strict=True))
    late = case.late_ticks() - late_before if case.late_ticks else None
    return Timing(case.feature, case.interface, case.input, wall, processor, late)
