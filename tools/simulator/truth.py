"""What is really on the field, and how it moves under any rules. Control code never reads it."""

from enum import StrEnum
from math import atan2, cos, dist, hypot, inf, sin, sqrt
from random import Random
from typing import NamedTuple

from touchline.ext.plane import within
from touchline.runtime.field import ENDS, Field
from touchline.runtime.geometry import Point, Pose
from touchline.tools.simulator.bodies import BLOCKER_RADIUS, BODY_RADIUS, FEET_RADIUS
from touchline.tools.simulator.rough import COLLISION_FALL_CHANCE, PUSH_LENGTH

ROLLING_DECELERATION = 0.4  # m/s², so a 5 m shot leaves the foot at 2 m/s
RESTITUTION = 0.5  # of posts, and in the rough world of robots too
PARTED = 0.05  # m between two robots, from which their next contact is a new collision
OUT_OF_REACH = 1.0  # m at which a robot meets no other, even if two more push it aside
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


class Touch(NamedTuple):
    """A robot's contact with the ball."""

    player: int  # a place in `Truth.robots`
    cause: str  # a kick's name, "push", or "rebound" when the ball ran into it
    time: float


def rolling_speed(length: float) -> float:
    """The speed from which the ball rolls this far."""
    return sqrt(2 * ROLLING_DECELERATION * max(length, 0.0))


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

    def ball_touched(self, truth: "Truth", touch: Touch) -> None:
        """By a robot. A push that goes on is told at each step."""

    def robots_collided(self, truth: "Truth", walker: int, other: int) -> None:
        """`walker` has run into `other`. Told once, until the two have parted."""

    def time_passed(self, truth: "Truth") -> None:
        """After each step of the physics."""


class Truth:
    """Moves robots and the ball. To set a scene, assign to `robots` or `blockers`, or call `place_ball`."""

    def __init__(self, field: Field, rules: Rules) -> None:
        self.field, self.rules = field, rules
        self.robots: list[Pose] = []
        self.blockers: list[Point] = []
        self.rough: Random | None = None  # in the rough world, what decides who falls in a collision
        self.toppled: set[int] = set()  # players who were knocked over, and have yet to notice
        self.last_touch: Touch | None = None  # since the ball was placed
        self.ball: Point = (0.0, 0.0)
        self.ball_speed = 0.0
        self.ball_held = False  # nothing moves it until it is placed
        self.time = 0.0  # s since the start
        self.outcome: Outcome | None = None  # the first that the rules gave; play goes on after it
        self.outcome_time = inf
        self.path: list[Leg] = []  # until the outcome
        self._ball_heading = 0.0
        self._contacts: set[frozenset[int]] = set()  # pairs of players; blockers count down from -1
        self._collisions: list[int] = []  # whom the moving robot has just run into
        self._posts, self._post_radius = field.posts(*ENDS), field.post_diameter / 2
        self._before_posts = (
            field.length / 2 - self._post_radius - BODY_RADIUS
        )  # no robot meets one up to this x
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
        self.last_touch = None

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
            self._ball_heading, self.ball_speed = heading, rolling_speed(length)
            self._start_leg(cause, player)
            self._touch(player, cause)

    def move_robot(self, pose: Pose, player: int = 0) -> None:
        """Blockers, posts and other robots are solid, and the feet push the ball."""
        before, place = self.robots[player][:2], (pose.x, pose.y)
        for other in within(self.robots, place, inf if self._contacts else OUT_OF_REACH):
            x, y, _ = self.robots[other]
            distance = dist(place, (x, y))
            is_news = other != player and (distance < BODY_RADIUS + BLOCKER_RADIUS or self._contacts)
            if is_news and self._meets(player, other, distance):
                place = pushed_clear(place, (x, y), BODY_RADIUS + BLOCKER_RADIUS)
        for index, blocker in enumerate(self.blockers):
            if self._meets(player, -1 - index, dist(place, blocker)):
                place = pushed_clear(place, blocker, BODY_RADIUS + BLOCKER_RADIUS)
                self.rules.blocker_touched(self)
        for post in self._posts if abs(place[0]) > self._before_posts else ():
            if dist(place, post) < BODY_RADIUS + self._post_radius:
                place = pushed_clear(place, post, BODY_RADIUS + self._post_radius)
        self.robots[player] = Pose(place[0], place[1], pose.heading)
        if not self.ball_held and dist(place, self.ball) < FEET_RADIUS + self._ball_radius:
            self._push(player, before, place)
        # Told last, since the rules may carry the robot away.
        while self._collisions:
            self.rules.robots_collided(self, player, self._collisions.pop())

    def _meets(self, player: int, other: int, distance: float) -> bool:
        """Whether two bodies this far apart touch. Notes each new collision, and who falls in it."""
        gap, pair = distance - (BODY_RADIUS + BLOCKER_RADIUS), frozenset((player, other))
        if gap > PARTED:
            self._contacts.discard(pair)
        elif gap < 0 and pair not in self._contacts:
            self._contacts.add(pair)
            if self.rough and self.rough.random() < COLLISION_FALL_CHANCE:
                self.toppled.add(player if other < 0 else self.rough.choice((player, other)))
            if other >= 0:
                self._collisions.append(other)
        return gap < 0

    def _push(self, player: int, before: Point, place: Point) -> None:
        if not self.rough:
            self.ball_speed = 0.0
        elif dist(place, self.ball) < dist(before, self.ball) and self.ball_speed < rolling_speed(
            PUSH_LENGTH
        ):
            self._ball_heading = atan2(self.ball[1] - place[1], self.ball[0] - place[0])
            self.ball_speed = rolling_speed(PUSH_LENGTH)
        else:
            return  # the ball has run into the robot, and rebounds
        if not self.path or (self.path[-1].cause, self.path[-1].player) != ("push", player):
            self._start_leg("push", player)
        self._touch(player, "push")
        self._move_ball(pushed_clear(self.ball, place, FEET_RADIUS + self._ball_radius))

    def _touch(self, player: int, cause: str) -> None:
        self.last_touch = Touch(player, cause, self.time)
        self.rules.ball_touched(self, self.last_touch)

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
        steps, restitution = int(length / ROLL_STEP) + 1, RESTITUTION if self.rough else 0.0
        for _ in range(steps):
            x, y = self.ball
            heading = self._ball_heading
            self._move_ball((x + length / steps * cos(heading), y + length / steps * sin(heading)))
            if not self.ball_speed:
                return
            for player, robot in enumerate(self.robots):
                if self._bounce(robot[:2], FEET_RADIUS, restitution):
                    self._touch(player, "rebound")
            for blocker in self.blockers:
                self._bounce(blocker, BLOCKER_RADIUS, restitution)
            if abs(x) > self.field.length / 2 - self._post_radius - self._ball_radius - ROLL_STEP:
                for post in self._posts:
                    self._bounce(post, self._post_radius, RESTITUTION)
        self.ball_speed = max(0.0, self.ball_speed - ROLLING_DECELERATION * seconds)

    def _bounce(self, centre: Point, radius: float, restitution: float) -> bool:
        if dist(self.ball, centre) >= radius + self._ball_radius:
            return False
        normal = atan2(self.ball[1] - centre[1], self.ball[0] - centre[0])
        outward, along = cos(self._ball_heading - normal), sin(self._ball_heading - normal)
        if outward < 0:
            self._ball_heading = normal + atan2(along, -restitution * outward)
            self.ball_speed *= hypot(along, restitution * outward)
            self._start_leg(self.path[-1].cause if self.path else "push", None)
        return outward < 0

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
