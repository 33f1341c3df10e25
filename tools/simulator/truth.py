"""What is really on the field, and how it moves under any rules. Control code never reads it."""

from enum import StrEnum
from math import atan2, cos, dist, hypot, inf, sin, sqrt
from typing import NamedTuple

from touchline.runtime.field import ENDS, Field
from touchline.runtime.geometry import Point, Pose
from touchline.tools.simulator.bodies import BLOCKER_RADIUS, BODY_RADIUS, FEET_RADIUS

ROLLING_DECELERATION = 0.4  # m/s², so a 5 m shot leaves the foot at 2 m/s
POST_RESTITUTION = 0.5
ROLL_STEP = 0.01  # m between checks for contact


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


def outcome_at(ball: Point, field: Field) -> Outcome | None:
    """What it means that the ball is here, to those who attack positive x; None while it is on the field."""
    (x, y), wholly_over = ball, field.line_width / 2 + field.ball_radius
    if abs(x) <= field.length / 2 + wholly_over and abs(y) <= field.width / 2 + wholly_over:
        return None
    return Outcome.OUT if abs(y) > field.goal_width / 2 else Outcome.GOAL if x > 0 else Outcome.OWN_GOAL


class Rules:
    """Hears what happens on the field, and may move things or end the trial. These let play go on."""

    def ball_moved(self, truth: "Truth") -> None:
        """By a push, or by at most `ROLL_STEP`."""

    def blocker_touched(self, truth: "Truth") -> None:
        """By a robot or by the ball."""

    def time_passed(self, truth: "Truth") -> None:
        """After each step of the physics."""


class Truth:
    """Moves robots and the ball. To set a scene, assign to `robots` or `blockers`, or call `place_ball`."""

    def __init__(self, field: Field, rules: Rules) -> None:
        self.field, self.rules = field, rules
        self.robots: list[Pose] = []
        self.blockers: list[Point] = []
        self.ball: Point = (0.0, 0.0)
        self.ball_speed = 0.0
        self.ball_held = False  # nothing moves it until it is placed
        self.time = 0.0  # s since the start
        self.outcome: Outcome | None = None  # the first that the rules gave; play goes on after it
        self.outcome_time = inf
        self.path: list[Leg] = []  # until the outcome
        self._ball_heading = 0.0
        self._posts, self._post_radius = field.posts(*ENDS), field.post_diameter / 2
        self._ball_radius = field.ball_radius

    @property
    def robot(self) -> Pose:
        """The first, which is usually the only one."""
        return self.robots[0]

    @robot.setter
    def robot(self, pose: Pose) -> None:
        self.robots[0] = pose

    def place_ball(self, point: Point) -> None:
        self.ball, self.ball_speed, self.ball_held = point, 0.0, False

    def return_ball(self, point: Point) -> None:
        """Place the ball, as a leg of its path."""
        if self.ball != point and self.outcome is None:
            self.path.append(Leg("return", self.ball, point))
        self.place_ball(point)

    def hold_ball(self) -> None:
        self.ball_speed, self.ball_held = 0.0, True

    def end(self, outcome: Outcome, time: float) -> None:
        if self.outcome is None:
            self.outcome, self.outcome_time = outcome, time

    def kick_ball(self, cause: str, heading: float, length: float, player: int = 0) -> None:
        if not self.ball_held:
            self._ball_heading, self.ball_speed = heading, sqrt(2 * ROLLING_DECELERATION * max(length, 0.0))
            self._start_leg(cause, player)

    def move_robot(self, pose: Pose, player: int = 0) -> None:
        """Blockers, posts and other robots are solid, and the feet push the ball."""
        place = pose.x, pose.y
        for other in self.others(player):
            if dist(place, other) < BODY_RADIUS + BLOCKER_RADIUS:
                place = pushed_clear(place, other, BODY_RADIUS + BLOCKER_RADIUS)
        for blocker in self.blockers:
            if dist(place, blocker) < BODY_RADIUS + BLOCKER_RADIUS:
                place = pushed_clear(place, blocker, BODY_RADIUS + BLOCKER_RADIUS)
                self.rules.blocker_touched(self)
        for post in self._posts:
            if dist(place, post) < BODY_RADIUS + self._post_radius:
                place = pushed_clear(place, post, BODY_RADIUS + self._post_radius)
        self.robots[player] = Pose(place[0], place[1], pose.heading)
        if not self.ball_held and dist(place, self.ball) < FEET_RADIUS + self._ball_radius:
            if not self.path or (self.path[-1].cause, self.path[-1].player) != ("push", player):
                self._start_leg("push", player)
            self.ball_speed = 0.0
            self._move_ball(pushed_clear(self.ball, place, FEET_RADIUS + self._ball_radius))

    def others(self, player: int) -> list[Point]:
        return [(x, y) for each, (x, y, _) in enumerate(self.robots) if each != player]

    def advance(self, seconds: float) -> None:
        self.time += seconds
        if self.ball_speed:
            self._roll(seconds)
        self.rules.time_passed(self)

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
            for blocker in self.blockers:
                self._bounce(blocker, BLOCKER_RADIUS, restitution=0.0)
            if abs(x) > self.field.length / 2 - self._post_radius - self._ball_radius - ROLL_STEP:
                for post in self._posts:
                    self._bounce(post, self._post_radius, POST_RESTITUTION)
        self.ball_speed = max(0.0, self.ball_speed - ROLLING_DECELERATION * seconds)

    def _bounce(self, centre: Point, radius: float, restitution: float) -> None:
        if dist(self.ball, centre) >= radius + self._ball_radius:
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
        if any(dist(point, blocker) < BLOCKER_RADIUS + self._ball_radius for blocker in self.blockers):
            self.rules.blocker_touched(self)
        self.rules.ball_moved(self)

    def _start_leg(self, cause: str, player: int | None) -> None:
        if self.outcome is None:
            self.path.append(Leg(cause, self.ball, self.ball, player))
