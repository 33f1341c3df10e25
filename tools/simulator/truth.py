"""What is really on the field, with the ball's physics and the rules. Control code never reads it."""

from enum import StrEnum
from math import atan2, cos, dist, hypot, sin, sqrt
from typing import NamedTuple

from touchline.runtime.geometry import Point, Pose
from touchline.tools.simulator import field
from touchline.tools.simulator.bodies import BODY_RADIUS, FEET_RADIUS

ROLLING_DECELERATION = 0.4  # m/s², so a 5 m shot leaves the foot at 2 m/s
POST_RESTITUTION = 0.5
ROLL_STEP = 0.01  # m between checks for contact
RETURN_DELAY = 3.0  # s until a ball that left the field is back at its start


class Outcome(StrEnum):
    GOAL = "goal"
    OWN_GOAL = "own goal"
    OUT = "out"
    TIMEOUT = "timeout"


class Leg(NamedTuple):
    """A straight stretch of the ball's path."""

    cause: str  # a kick's name, "push", or "return" when it was put back
    start: Point
    end: Point
    player: int | None = None  # who kicked or pushed it, as a place in `Truth.robots`


def pushed_clear(point: Point, centre: Point, radius: float) -> Point:
    """The nearest point on a circle's edge."""
    bearing = atan2(point[1] - centre[1], point[0] - centre[0])
    return centre[0] + radius * cos(bearing), centre[1] + radius * sin(bearing)


def outcome_at(ball: Point) -> Outcome | None:
    """What it means that the ball is here; None while it is in play."""
    (x, y), wholly_over = ball, field.LINE_WIDTH / 2 + field.BALL_RADIUS
    if abs(x) <= field.HALF_LENGTH + wholly_over and abs(y) <= field.HALF_WIDTH + wholly_over:
        return None
    return Outcome.OUT if abs(y) > field.POST_Y else Outcome.GOAL if x > 0 else Outcome.OWN_GOAL


class Truth:
    """Assign to `robot`, `robots` or `blockers`, or call `place_ball`, to set a scene."""

    def __init__(self, blockers: list[Point]) -> None:
        self.robots: list[Pose] = [field.ROBOT_START]
        self.ball: Point = field.BALL_START
        self.blockers = blockers
        self.time = 0.0  # s since the start
        self.outcome: Outcome | None = None  # the first one; play goes on after it
        self.outcome_time = field.TIME_LIMIT
        self.touches = 0  # how often touching a blocker has returned the ball
        self.path: list[Leg] = []  # until the outcome
        self.ball_speed = 0.0
        self._ball_heading = 0.0
        self._return_time: float | None = None

    @property
    def robot(self) -> Pose:
        """The first, which is usually the only one."""
        return self.robots[0]

    @robot.setter
    def robot(self, pose: Pose) -> None:
        self.robots[0] = pose

    @property
    def score(self) -> float:
        """Seconds to the goal. A failure counts as the time limit."""
        return self.outcome_time if self.outcome is Outcome.GOAL else field.TIME_LIMIT

    def place_ball(self, point: Point) -> None:
        self.ball, self.ball_speed, self._return_time = point, 0.0, None

    def kick_ball(self, cause: str, heading: float, length: float, player: int = 0) -> None:
        if self._return_time is None:
            self._ball_heading, self.ball_speed = heading, sqrt(2 * ROLLING_DECELERATION * max(length, 0.0))
            self._start_leg(cause, player)

    def move_robot(self, pose: Pose, player: int = 0) -> None:
        """Blockers, posts and other robots are solid, and the feet push the ball."""
        place = pose.x, pose.y
        for other in self.others(player):
            if dist(place, other) < BODY_RADIUS + field.BLOCKER_RADIUS:
                place = pushed_clear(place, other, BODY_RADIUS + field.BLOCKER_RADIUS)
        for blocker in self.blockers:
            if dist(place, blocker) < BODY_RADIUS + field.BLOCKER_RADIUS:
                place = pushed_clear(place, blocker, BODY_RADIUS + field.BLOCKER_RADIUS)
                self._touch_blocker()
        for post in field.POSTS:
            if dist(place, post) < BODY_RADIUS + field.POST_RADIUS:
                place = pushed_clear(place, post, BODY_RADIUS + field.POST_RADIUS)
        self.robots[player] = Pose(place[0], place[1], pose.heading)
        if self._return_time is None and dist(place, self.ball) < FEET_RADIUS + field.BALL_RADIUS:
            if not self.path or (self.path[-1].cause, self.path[-1].player) != ("push", player):
                self._start_leg("push", player)
            self.ball_speed = 0.0
            self._move_ball(pushed_clear(self.ball, place, FEET_RADIUS + field.BALL_RADIUS))

    def others(self, player: int) -> list[Point]:
        return [(x, y) for each, (x, y, _) in enumerate(self.robots) if each != player]

    def advance(self, seconds: float) -> None:
        self.time += seconds
        if self.ball_speed:
            self._roll(seconds)
        if self._return_time is not None and self.time >= self._return_time:
            self.place_ball(field.BALL_START)
        if self.time >= field.TIME_LIMIT:
            self._end(Outcome.TIMEOUT)

    def _roll(self, seconds: float) -> None:
        slower = max(0.0, self.ball_speed - ROLLING_DECELERATION * seconds)
        length = (self.ball_speed**2 - slower**2) / (2 * ROLLING_DECELERATION)
        steps = int(length / ROLL_STEP) + 1
        for _ in range(steps):
            x, y = self.ball
            heading = self._ball_heading
            self._move_ball((x + length / steps * cos(heading), y + length / steps * sin(heading)))
            if not self.ball_speed:
                return
            for robot in self.robots:
                self._bounce(robot[:2], FEET_RADIUS, restitution=0.0)
            if abs(x) > field.HALF_LENGTH - 0.2:
                for post in field.POSTS:
                    self._bounce(post, field.POST_RADIUS, POST_RESTITUTION)
        self.ball_speed = max(0.0, self.ball_speed - ROLLING_DECELERATION * seconds)

    def _bounce(self, centre: Point, radius: float, restitution: float) -> None:
        if dist(self.ball, centre) >= radius + field.BALL_RADIUS:
            return
        normal = atan2(self.ball[1] - centre[1], self.ball[0] - centre[0])
        outward, along = cos(self._ball_heading - normal), sin(self._ball_heading - normal)
        if outward < 0:
            self._ball_heading = normal + atan2(along, -restitution * outward)
            self.ball_speed *= hypot(along, restitution * outward)
            self._start_leg(self.path[-1].cause if self.path else "push", None)

    def _move_ball(self, point: Point) -> None:
        self.ball = point
        if self.path and self.outcome is None:
            self.path[-1] = self.path[-1]._replace(end=point)
        for blocker in self.blockers:
            if dist(point, blocker) < field.BLOCKER_RADIUS + field.BALL_RADIUS:
                self._touch_blocker()
                return
        if (outcome := outcome_at(point)) is not None:
            self._end(outcome)
            self.ball_speed, self._return_time = 0.0, self.time + RETURN_DELAY

    def _touch_blocker(self) -> None:
        if self.ball != field.BALL_START:
            self.touches += 1
            if self.outcome is None:
                self.path.append(Leg("return", self.ball, field.BALL_START))
        self.place_ball(field.BALL_START)

    def _start_leg(self, cause: str, player: int | None) -> None:
        if self.outcome is None:
            self.path.append(Leg(cause, self.ball, self.ball, player))

    def _end(self, outcome: Outcome) -> None:
        if self.outcome is None:
            self.outcome, self.outcome_time = outcome, min(self.time, field.TIME_LIMIT)
