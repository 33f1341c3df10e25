"""The dribbling challenge: where things start, and its rules.

Places are in metres on the default field, and are stretched with the length and width of any other.
"""

from random import Random

from touchline.runtime.field import DEFAULT_FIELD, Field
from touchline.runtime.geometry import Point, Pose
from touchline.tools.simulator.truth import Outcome, Rules, Truth, outcome_at

BALL_START: Point = (-1.5, 0.0)
ROBOT_START = Pose(-2.4, 0.0, 0.0)
TIME_LIMIT = 180.0  # s
RETURN_DELAY = 3.0  # s until a ball that left the field is back at its start

FIXED_LAYOUTS: dict[str, list[Point]] = {
    "1": [(0.0, 0.6), (0.0, -0.6), (1.2, 1.0)],
    "2": [(0.0, 0.0), (0.2, -0.9), (1.6, 1.1)],
    "3": [(0.0, 0.0), (1.2, 0.8), (1.2, -0.8)],
    "open": [],
}
LAYOUTS = ("1", "2", "3", "unseen", "open")


def stretched(point: Point, field: Field) -> Point:
    return point[0] * (field.length / DEFAULT_FIELD.length), point[1] * (field.width / DEFAULT_FIELD.width)


def robot_start(field: Field) -> Pose:
    return Pose(*stretched(ROBOT_START[:2], field))


def set_up(field: Field, layout: str, random: Random) -> Truth:
    """A field that is ready for one attempt."""
    if layout == "unseen":
        blockers = [(random.uniform(-0.5, 2.0), random.uniform(-1.3, 1.3)) for _ in range(3)]
    else:
        blockers = FIXED_LAYOUTS[layout]
    truth = Truth(field, Challenge())
    truth.ball, truth.blockers = stretched(BALL_START, field), [stretched(each, field) for each in blockers]
    return truth


def score(truth: Truth) -> float:
    """Seconds to the goal. A failure counts as the time limit."""
    return truth.outcome_time if truth.outcome is Outcome.GOAL else TIME_LIMIT


class Challenge(Rules):
    """The ball returns to its start when a blocker is touched, and soon after it has left the field."""

    def __init__(self) -> None:
        self._return_time = 0.0

    def blocker_touched(self, truth: Truth) -> None:
        truth.return_ball(stretched(BALL_START, truth.field))

    def ball_moved(self, truth: Truth) -> None:
        if (outcome := outcome_at(truth.ball, truth.field)) is not None:
            truth.end(outcome, min(truth.time, TIME_LIMIT))
            truth.hold_ball()
            self._return_time = truth.time + RETURN_DELAY

    def time_passed(self, truth: Truth) -> None:
        if truth.ball_held and truth.time >= self._return_time:
            truth.place_ball(stretched(BALL_START, truth.field))
        if truth.time >= TIME_LIMIT:
            truth.end(Outcome.TIMEOUT, TIME_LIMIT)
