"""Watches the robots of a simulated match, and names those that break a rule."""

from collections.abc import Iterator, Mapping
from math import dist, hypot

from touchline.runtime.geometry import Pose, wrap_angle
from touchline.runtime.world import GameState
from touchline.tools.match import places
from touchline.tools.match.board import KICK_OFF, NO_SET_PLAY, PENALTY_KICK, Board
from touchline.tools.match.leagues import League
from touchline.tools.match.restart import Restart, Who
from touchline.tools.simulator import SimulatedRobot
from touchline.tools.simulator.bodies import BLOCKER_RADIUS, BODY_RADIUS, FEET_RADIUS
from touchline.tools.simulator.truth import PARTED

SETTLING = 2.5  # s that robots get to hear a call and come to rest
MOVED, TURNED = 0.1, 0.3  # m and rad that count as motion in Set or in a stop
CLEARING = 10.0  # s that opponents get to leave a free kick; longer while they walk away from it
CLEAR = 0.1  # m outside a free kick's distance, from which coming back is an offence at once
PRESSING = 0.02  # m/s towards another robot
LONGEST_PRESS = 5.0  # s
LONGEST_FALL = 20.0  # s, which is time for two attempts to get up
MOST_IN_GOAL_AREA = 3
ILLEGAL_POSITION = "illegal position"

Robots = Mapping[Who, SimulatedRobot]
Offences = Iterator[tuple[Who, str]]


def end_of(board: Board, team: int) -> int:
    """The sign of the x of the goal that the team defends."""
    return -1 if team == board.left else 1


def _ahead(robot: SimulatedRobot) -> tuple[float, float]:
    """Where its walk leads in a second."""
    return robot.pose.to_outer(robot.velocity[:2])


def _closing(robot: SimulatedRobot, other: SimulatedRobot) -> float:
    """Its own speed towards the other."""
    (forward, sideways, _), (x, y) = robot.velocity, robot.pose.to_local(other.pose[:2])
    return (forward * x + sideways * y) / (hypot(x, y) or 1.0)


class Lookout:
    def __init__(self, league: League) -> None:
        self._league, self._field = league, league.field
        self.returning: set[Who] = set()  # from a removal, and not yet on the field
        self._resting: dict[Who, Pose] = {}  # where each came to rest, in Set or in a stop
        self._cleared: set[Who] = set()  # who has been clear of the free kick
        self._fallen: dict[Who, float] = {}  # since when
        self._pressing: dict[tuple[Who, Who], float] = {}  # since when, for opponents in contact
        self._in_goal_area: dict[Who, None] = {}  # in order of arrival

    def forget_places(self) -> None:
        """At each call that stops or restarts play."""
        self._resting.clear()
        self._cleared.clear()

    def offences(self, board: Board, restart: Restart, robots: Robots, now: float, since: float) -> Offences:
        """`robots` are those with no penalty, and `since` is the seconds since the last such call."""
        for who, robot in robots.items():
            if places.is_off_carpet(self._field, robot.pose):
                yield who, "leaving the field"
            if who in self.returning and not places.is_off_field(self._field, 0, robot.pose):
                self.returning.remove(who)
            if not robot.fallen or board.stopped:
                self._fallen.pop(who, None)
            elif now - self._fallen.setdefault(who, now) > LONGEST_FALL:
                del self._fallen[who]
                yield who, "incapable"
        if self._pressing:
            yield from self._long_presses(board, robots, now)
        if (board.stopped or board.state == GameState.SET) and since >= SETTLING:
            yield from self._motions(board, robots)
        if (
            board.stopped
            or board.state == GameState.READY
            or (board.state == GameState.SET and since < SETTLING)
        ):
            return
        misplaced = [*self._crowding(board, robots), *self._misplaced(board, restart, robots, since)]
        yield from ((who, ILLEGAL_POSITION) for who in misplaced)

    def collided(self, board: Board, robots: Robots, walker: Who, other: Who, now: float) -> bool:
        """Notes a new contact, and says whether the walker has pushed an opponent over."""
        if walker[0] == other[0] or walker not in robots or other not in robots:
            return False
        self._pressing[walker, other] = self._pressing[other, walker] = now
        toppled = robots[other].index in robots[other].truth.toppled
        return toppled and self._presses(board, robots, walker, other)

    def _presses(self, board: Board, robots: Robots, who: Who, other: Who) -> bool:
        """Whether it walks into the other, at more than twice the speed at which that one walks into it."""
        team, number = who
        exempt = not self._league.humanoid and number == board.sides[team].goalkeeper
        if exempt and places.in_penalty_area(self._field, end_of(board, team), robots[who].pose) > 0:
            return False
        speed = _closing(robots[who], robots[other])
        return speed > PRESSING and speed > 2 * _closing(robots[other], robots[who])

    def _long_presses(self, board: Board, robots: Robots, now: float) -> Offences:
        reach = BODY_RADIUS + BLOCKER_RADIUS + PARTED
        for (who, other), began in list(self._pressing.items()):
            if (
                not {who, other} <= robots.keys()
                or dist(robots[who].pose[:2], robots[other].pose[:2]) > reach
            ):
                del self._pressing[who, other]
            elif not self._presses(board, robots, who, other):
                self._pressing[who, other] = now
            elif now - began > LONGEST_PRESS:
                yield who, "pushing"

    def _motions(self, board: Board, robots: Robots) -> Offences:
        for who, robot in robots.items():
            pose, rest = robot.pose, self._resting.setdefault(who, robot.pose)
            if dist(pose[:2], rest[:2]) > MOVED or abs(wrap_angle(pose.heading - rest.heading)) > TURNED:
                yield who, "motion in stop" if board.stopped else "motion in set"

    def _crowding(self, board: Board, robots: Robots) -> list[Who]:
        inside = [
            who
            for who in [*self._in_goal_area, *robots]
            if who in robots and places.in_goal_area(self._field, end_of(board, who[0]), robots[who].pose) > 0
        ]
        self._in_goal_area = dict.fromkeys(inside)
        teams = ([who for who in self._in_goal_area if who[0] == team] for team in (0, 1))
        return [who for arrivals in teams for who in arrivals[MOST_IN_GOAL_AREA:]]

    def _misplaced(self, board: Board, restart: Restart, robots: Robots, since: float) -> Iterator[Who]:
        if board.set_play == NO_SET_PLAY:
            return
        poses = {who: robot.pose for who, robot in robots.items() if who not in self.returning}
        if board.state == GameState.SET:
            for who, pose in poses.items():
                on_spot = dist(pose[:2], restart.spot) < FEET_RADIUS + self._field.ball_radius
                if on_spot or places.is_off_field(self._field, end_of(board, who[0]), pose):
                    yield who
        takers = [who for who in poses if who[0] == restart.team]
        takers.sort(key=lambda who: dist(poses[who][:2], restart.spot))
        if board.set_play == KICK_OFF:
            across = [who for who in takers if end_of(board, who[0]) * poses[who].x < 0]
            for who, pose in poses.items():
                end = end_of(board, who[0])
                if places.kick_off_depth(self._field, end, pose, who in takers, who in across[:1]) > 0:
                    yield who
        elif board.set_play == PENALTY_KICK:
            goal = 1 if restart.spot[0] > 0 else -1
            for who, pose in poses.items():
                keeps = who[0] != restart.team and who[1] == board.sides[who[0]].goalkeeper
                if who in takers[:1] or (keeps and places.is_on_goal_line(self._field, goal, pose)):
                    continue
                if places.penalty_kick_depth(self._field, goal, pose, self._league.humanoid) > 0:
                    yield who
        else:
            yield from (
                who
                for who in poses
                if who not in takers and self._encroaches(board, restart, who, robots, since)
            )

    def _encroaches(self, board: Board, restart: Restart, who: Who, robots: Robots, since: float) -> bool:
        field, end, robot = self._field, end_of(board, who[0]), robots[who]
        clear_area = self._league.humanoid and places.in_penalty_area(field, -end, restart.spot) > 0
        depth, soon = (
            places.free_kick_depth(field, end, place, restart.spot, clear_area)
            for place in (robot.pose, _ahead(robot))
        )
        if depth < -CLEAR and since >= SETTLING:
            self._cleared.add(who)
        lingers = since > CLEARING and soon > depth - PRESSING and not robot.fallen
        return depth > 0 and (lingers or who in self._cleared)
