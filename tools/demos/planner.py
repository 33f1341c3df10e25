"""What the scripted dribbling coach knows: the expected time to a goal, by value iteration on the true field.

It stands in for a person who sees the whole field. The robot never gets more than the coach's choices.
"""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from touchline.runtime.bridge import Body, Kick
from touchline.runtime.field import DEFAULT_FIELD
from touchline.runtime.geometry import Point
from touchline.tools.simulator import challenge
from touchline.tools.simulator.bodies import BLOCKER_RADIUS, KICKS

Array = NDArray[np.float64]

CELL = 0.125  # m
HEADINGS = np.radians(np.arange(-100, 101, 10))  # of the dribbles that are planned with
STOP_TIME = 7.0  # s to scan, settle and kick
FAILURE_TIME = 160.0  # s: what is usually left of the time limit
CIRCLING_SPEED = 0.26  # rad/s
AIM_SPREAD = 0.025  # rad that lining up adds to a kick's own spread
# The robot walks where the ball rolled, and is wider.
CLEARANCE = {Kick.SHOT: BLOCKER_RADIUS + DEFAULT_FIELD.ball_radius, Kick.DRIBBLE: BLOCKER_RADIUS + 0.12}
HALF_LENGTH, HALF_WIDTH = DEFAULT_FIELD.length / 2, DEFAULT_FIELD.width / 2
GOAL_OPENING = (DEFAULT_FIELD.goal_width - DEFAULT_FIELD.post_diameter) / 2  # to each side
GOAL_LINE = HALF_LENGTH + DEFAULT_FIELD.line_width / 2 + DEFAULT_FIELD.ball_radius
SWEEPS = 12
# A ball that touches a blocker is back at its start, but the robot first follows it most of the way.
STOPS_SHORT = 0.6  # m
TURNING_BACK = 20.0  # s to turn round, twice


def _quantiles(count: int) -> Array:
    return np.array([NormalDist().inv_cdf((index + 0.5) / count) for index in range(count)])


class Planner:
    def __init__(self, body: Body, blockers: Sequence[Point]) -> None:
        self._speed, self._blockers = body.max_forward, blockers
        columns = np.arange(-HALF_LENGTH, HALF_LENGTH + CELL / 2, CELL)
        rows = np.arange(-HALF_WIDTH, HALF_WIDTH + CELL / 2, CELL)
        self._shape = len(columns), len(rows)
        x, y = (grid.reshape(-1, 1) for grid in np.meshgrid(columns, rows, indexing="ij"))
        to_goal = np.arctan2(-y, HALF_LENGTH - x)
        options = [
            (self._outcomes(x, y, to_goal, Kick.SHOT, 15, 5), 0.0),
            (self._outcomes(x, y, HEADINGS + 0 * x, Kick.DRIBBLE, 5, 3), np.abs(HEADINGS - to_goal)),
        ]
        self._values: Array = np.zeros(x.size + 1)  # the last one stands for the end of the trial
        for _ in range(SWEEPS):
            times = [self._expected(*outcomes) + turn / CIRCLING_SPEED for outcomes, turn in options]
            self._values[:-1] = np.hstack(times).min(axis=1)

    def seconds(self, ball: Point, facing: float, kick: Kick, headings: Sequence[float]) -> list[float]:
        """The expected time to a goal after a kick in each of these directions, and good play after it."""
        outcomes = self._outcomes(
            np.array([[ball[0]]]), np.array([[ball[1]]]), np.array([headings]), kick, 41, 9
        )
        turns = np.abs(np.angle(np.exp(1j * (np.array(headings) - facing))))
        return list((self._expected(*outcomes)[0] + turns / CIRCLING_SPEED).tolist())

    def _expected(self, seconds: Array, cells: NDArray[np.intp]) -> Array:
        expected: Array = seconds + self._values[cells].mean(axis=(-2, -1))
        return expected

    def _outcomes(
        self, x: Array, y: Array, headings: Array, kick: Kick, angles: int, lengths: int
    ) -> tuple[Array, NDArray[np.intp]]:
        """For each place and heading: the mean seconds spent, and the cells where the ball may end."""
        spread = KICKS[kick]
        x, y = x[..., None, None], y[..., None, None]
        aims = (
            headings[..., None, None]
            + np.hypot(spread.angle_spread, AIM_SPREAD) * _quantiles(angles)[:, None]
        )
        length = spread.length * (1 + spread.length_spread * _quantiles(lengths))
        cosine, sine = np.cos(aims), np.sin(aims)
        end_x, end_y = x + length * cosine, y + length * sine
        touched_at = np.full(end_x.shape, np.inf)  # m along the kick
        for blocker_x, blocker_y in self._blockers:
            along = np.clip((blocker_x - x) * cosine + (blocker_y - y) * sine, 0, length)
            gap = np.hypot(x + along * cosine - blocker_x, y + along * sine - blocker_y)
            touched_at = np.where(gap < CLEARANCE[kick], np.minimum(along, touched_at), touched_at)
        touched = np.isfinite(touched_at)
        crossing = y + (GOAL_LINE - x) * np.tan(aims)
        scored = ~touched & (end_x > GOAL_LINE) & (np.abs(crossing) < GOAL_OPENING)
        out = ~touched & ~scored & ((np.abs(end_x) > GOAL_LINE) | (np.abs(end_y) > HALF_WIDTH))
        start_x, start_y = challenge.BALL_START
        end_x, end_y = np.where(touched, start_x, end_x), np.where(touched, start_y, end_y)
        walk = np.where(touched, np.maximum(touched_at - STOPS_SHORT, 0), length)
        back = np.hypot(x + walk * cosine - end_x, y + walk * sine - end_y)
        walking = (walk + back) / self._speed + TURNING_BACK * touched
        seconds = STOP_TIME + np.where(scored, 0.0, np.where(out, FAILURE_TIME, walking))
        column, row = np.rint((end_x + HALF_LENGTH) / CELL), np.rint((end_y + HALF_WIDTH) / CELL)
        cells = np.ravel_multi_index((column.astype(np.intp), row.astype(np.intp)), self._shape, mode="clip")
        return seconds.mean(axis=(-2, -1)), np.where(scored | out, -1, cells)
