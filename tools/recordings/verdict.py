"""Compares what comes out of a replay with what the robot did."""

from math import isclose
from typing import Any, NamedTuple

from touchline.runtime.control.telemetry import TickOutcome
from touchline.runtime.corrections.decisions import DecisionReport
from touchline.tools.recordings.recording import Recording
from touchline.tools.recordings.replay import Replay
from touchline.tools.recordings.ticks import Tick

ROUNDING = 1e-6  # m/s or rad; another kind of processor rounds sines in another way


class _Rounded(float):
    """A feature's value, which equals any that differs from it only by rounding."""

    __hash__ = None  # type: ignore[assignment]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, float) and isclose(self, other, rel_tol=ROUNDING, abs_tol=ROUNDING)


class Difference(NamedTuple):
    tick: int
    what: str
    recorded: Any
    replayed: Any


class ReplayVerdict(NamedTuple):
    ticks: int
    decisions: int
    differing_ticks: int
    first_difference: Difference | None
    rounding: float  # the largest difference in a speed or angle, among the ticks that agree
    fresh: bool  # whether another version saved the robot's state, so that the replay started without it


def _situation(decision: DecisionReport) -> list[Any]:
    if "features" not in decision:
        return [decision["goal_slot"], *decision["slots"]]
    return [_Rounded(each) if type(each) is float else each for each in decision["features"].values()]


def _essence(decisions: list[DecisionReport]) -> list[tuple[Any, ...]]:
    return [
        (each["point"], each["choice"], each["source"], each["correction"], *_situation(each))
        for each in decisions
    ]


def _gap(recorded: TickOutcome, replayed: TickOutcome) -> float:
    if (recorded.look is None) != (replayed.look is None):
        return float("inf")
    first, second = ((*each.walk, *(each.look or ())) for each in (recorded, replayed))
    return 0.0 if first == second else max(abs(a - b) for a, b in zip(first, second, strict=True))


def _difference(
    tick: Tick, replayed: TickOutcome, decisions: list[DecisionReport], gap: float
) -> Difference | None:
    recorded = tick.outcome
    if (tick.decisions or decisions) and _essence(tick.decisions) != _essence(decisions):
        return Difference(tick.number, "decisions", _essence(tick.decisions), _essence(decisions))
    for name in ("driver", "activity", "kick", "foot", "posture"):
        if getattr(recorded, name) != getattr(replayed, name):
            return Difference(tick.number, name, getattr(recorded, name), getattr(replayed, name))
    if gap > ROUNDING:
        return Difference(
            tick.number, "walk and look", (recorded.walk, recorded.look), (replayed.walk, replayed.look)
        )
    return None


def verify(recording: Recording, trust: bool = False) -> ReplayVerdict:
    """Whether this touchline, given the recorded inputs, does in every tick what the robot did."""
    ticks = differing = 0
    first, rounding = None, 0.0
    with Replay(recording, trust) as replay, recording.reading():
        for tick in replay:
            ticks += 1
            outcome = replay.outcome
            gap = _gap(tick.outcome, outcome)
            if (difference := _difference(tick, outcome, replay.decisions, gap)) is None:
                rounding = max(rounding, gap)
            else:
                first, differing = first or difference, differing + 1
    return ReplayVerdict(ticks, len(recording.decisions), differing, first, rounding, replay.fresh)
