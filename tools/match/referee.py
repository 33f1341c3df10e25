"""The automatic referee: it watches the simulated field, works the GameController, and moves what it must."""

from math import dist, inf
from typing import NamedTuple

from touchline.runtime.errors import TouchlineError
from touchline.runtime.geometry import Point, Pose, clamp
from touchline.runtime.world.game import SERVED_IN_PLACE
from touchline.tools.match import places
from touchline.tools.match.board import INSTANT, KICK_OFF, NO_SET_PLAY, PENALTY_KICK, SENT_OFF, whole_seconds
from touchline.tools.match.controller import FINISHED, INITIAL, PLAYING, READY, SET, GameController
from touchline.tools.match.offences import ILLEGAL_POSITION, Lookout, Robots, end_of
from touchline.tools.match.restart import GOAL, Exit, Restart, Who
from touchline.tools.simulator import Outcome, Rules, Touch, Truth
from touchline.tools.simulator.bodies import FEET_RADIUS
from touchline.tools.simulator.truth import outcome_at, pushed_clear

LOOK_PERIOD = 0.1  # s between two looks at the robots; the ball is followed at every step
INITIAL_TIME, SET_TIME, STOP_TIME, FINISHED_TIME = 3.0, 5.0, 4.0, 2.0  # s
SHORTEST_READY, ALL_STILL = 15.0, 5.0  # s; Set comes early once no robot has walked for a while
CARRYING = 3.0  # s from a penalty until the robot stands at the touchline
RUNNING_OUT = 10.0  # s for which a rolling ball keeps the half open
CLEARLY_MOVED = 0.1  # m
AT_THE_BALL, NEAR_THE_BALL = 0.65, 1.15  # m to a robot's middle
STUCK_DUEL, STUCK_ALONE, STUCK_FAR = 10.0, 30.0, 30.0  # s
IN_HAND = 0.0, 50.0  # where no camera sees the ball, while the referee holds it


class Event(NamedTuple):
    """One line of a match's timeline."""

    time: float  # s since the simulation began
    half: int  # 1 or 2
    clock: int  # s left of it
    kind: str  # docs/matches.md lists them
    team: int | None  # 0 or 1: whom it is for, or whose robot it is about
    player: int | None
    text: str
    place: Point  # of that robot, or else of the ball


class AutomaticReferee(Rules):
    """Runs a whole game as time passes in `truth`. Team 0 attacks positive x in the first half."""

    def __init__(self, controller: GameController, robots: Robots) -> None:
        self.controller, self.robots = controller, robots
        self.truth = next(iter(robots.values())).truth
        self.events: list[Event] = []
        self.done = False
        self._league, self._board, self._field = controller.league, controller.board, self.truth.field
        self._lookout = Lookout(self._league)
        self._who = {robot.index: who for who, robot in robots.items()}
        self._carried: dict[Who, float] = {}  # when each will stand at the touchline
        self._overran: set[int] = set()
        self.restart = Restart(self._league, KICK_OFF, 0, (0.0, 0.0))
        self._called: tuple[object, ...] = ()
        self._time = self._next_look = self._called_at = self._walked_at = self.truth.time
        self._ball_was, self._ball_moved_at, self._duel_since, self._near_at = self.truth.ball, 0.0, 0.0, 0.0
        self.truth.rules = self
        self._line_up()

    def note(self, kind: str, text: str, team: int | None = None, player: int | None = None) -> None:
        board, truth = self._board, self.truth
        place = truth.ball if team is None or player is None else self.robots[team, player].pose[:2]
        half, clock = 1 if board.first_half else 2, whole_seconds(board.clock)
        self.events.append(Event(truth.time, half, clock, kind, team, player, text, place))

    def playing(self, team: int | None = None) -> Robots:
        """The robots that have no penalty, of one team or of both."""
        sides = self._board.sides
        return {
            who: robot
            for who, robot in self.robots.items()
            if team in (None, who[0]) and sides[who[0]].players[who[1] - 1].penalty is None
        }

    def objection(self, team: int) -> str | None:
        """Why a goal for this team would not count now."""
        return self.restart.objection(team, len(self.playing(team)))

    def penalise(self, who: Who, offence: str) -> None:
        self.controller.penalise(*who, offence)
        self.note("penalty", offence, *who)
        robot = self.robots[who]
        if offence not in SERVED_IN_PLACE:
            robot.put(robot.pose)
            robot.carried_off, self._carried[who] = True, self.truth.time + CARRYING
            if not self._league.humanoid:
                self._start_serving(who)
        if offence == "pushing" and self._is_open_play():
            self._award_foul(who)

    def move_ball(self, spot: Point) -> None:
        """For a person who meddles. A kick that is awaited is then taken from there."""
        if self.truth.ball == IN_HAND:
            raise TouchlineError("the referee holds the ball until Set")
        self.restart.spot = spot
        self._put_ball(spot)

    def move_robot(self, who: Who, pose: Pose) -> None:
        """For a person who meddles. It is not the robot's own motion, and ends no penalty."""
        robot = self.robots[who]
        removed = robot.carried_off
        robot.put(pose)
        robot.carried_off = removed
        self._lookout.forget_places()

    def abandon(self) -> None:
        """End the game where it is."""
        if not self.done:
            self.note("half", "abandoned")
            self.done = True

    def time_passed(self, truth: Truth) -> None:
        self.controller.advance(truth.time - self._time)
        self._time = truth.time
        if truth.time < self._next_look - INSTANT or self.done:
            return
        self._next_look = truth.time + LOOK_PERIOD
        self._follow_calls()
        self._serve_penalties()
        board, since = self._board, truth.time - self._called_at
        if board.is_under_way:
            for who, offence in list(
                self._lookout.offences(board, self.restart, self.playing(), truth.time, since)
            ):
                if self.controller.player(*who).penalty is None:
                    self.penalise(who, offence)
        self._follow_calls()
        self._move_on(truth.time - self._called_at + INSTANT)
        self._follow_calls()

    def ball_touched(self, truth: Truth, touch: Touch) -> None:
        who, restart = self._who[touch.player], self.restart
        if self._board.set_play != NO_SET_PLAY and restart.team not in (None, who[0]) and not restart.touches:
            if who in self.playing():  # it had to keep away, so the kick is taken again
                self.penalise(who, ILLEGAL_POSITION)
            self._put_ball(restart.spot)
            return
        restart.touched(who, touch.time, truth.ball, touch.cause != "rebound")
        if self._is_open_play() and restart.is_double_touch(len(self.playing(who[0]))):
            self.note("double touch", f"touched the ball twice after the {restart.kind}", *who)
            self._award("indirect free kick", 1 - who[0])

    def ball_moved(self, truth: Truth) -> None:
        board, restart = self._board, self.restart
        if board.state != PLAYING or truth.ball_held:
            return
        if (
            board.set_play != NO_SET_PLAY
            and restart.touches
            and dist(truth.ball, restart.spot) > CLEARLY_MOVED
        ):
            self.controller.ball_free()
        if (outcome := outcome_at(truth.ball, self._field)) is None:
            return
        (x, y), field = truth.ball, self._field
        where = Exit.GOAL if outcome is not Outcome.OUT else Exit.GOAL_LINE
        if abs(y) - field.width / 2 > abs(x) - field.length / 2:
            where = Exit.TOUCHLINE
        defender = board.left if x < 0 else 1 - board.left
        kind, team, objection = restart.verdict(where, defender, len(self.playing(1 - defender)))
        if objection is not None:
            self.note("no goal", objection, 1 - defender)
        self._score(team) if kind == GOAL else self._award(kind, team)

    def robots_collided(self, truth: Truth, walker: int, other: int) -> None:
        who, board = self._who[walker], self._board
        if board.is_under_way and self._lookout.collided(
            board, self.playing(), who, self._who[other], truth.time
        ):
            self.penalise(who, "pushing")

    def _is_open_play(self) -> bool:
        board = self._board
        return board.state == PLAYING and board.set_play == NO_SET_PLAY and not board.stopped

    def _score(self, team: int) -> None:
        striker = self.restart.striker
        self.controller.goal(team)
        score = ":".join(str(side.score) for side in self._board.sides)
        if striker is not None and striker[0] != team:
            self.note("own goal", score, *striker)
        else:
            self.note("goal", score, team, striker and striker[1])
        self._follow_calls()

    def _award_foul(self, offender: Who) -> None:
        team, place = offender[0], self.robots[offender].pose[:2]
        if dist(place, self.truth.ball) > self._league.foul_reach:
            return
        if places.in_penalty_area(self._field, end_of(self._board, team), place) > 0:
            self.controller.penalty_kick(1 - team)
            self.note("restart", PENALTY_KICK, 1 - team)
            self._follow_calls()
        else:
            self._award("direct free kick", 1 - team)

    def _award(self, kind: str, team: int) -> None:
        field, goal = self._field, -end_of(self._board, team)
        x, y = places.restart_spot(field, kind, self.truth.ball)
        if kind == "indirect free kick" and places.in_penalty_area(field, goal, (x, y)) > 0:
            x = goal * (field.length / 2 - field.area_depth)
        self.controller.free_kick(kind, team)
        self.restart = Restart(self._league, kind, team, (x, y))
        self._put_ball((x, y))
        self.note("restart", kind, team)
        self._called = ()  # also when one free kick follows another of the same kind
        self._follow_calls()

    def _put_ball(self, spot: Point) -> None:
        """On its spot, from which any robot is moved back. It cannot be played unless the game is on."""
        truth, reach = self.truth, FEET_RADIUS + self._field.ball_radius + 0.02
        if truth.ball == IN_HAND or spot == IN_HAND:
            truth.place_ball(spot)
        else:
            truth.return_ball(spot)
        if self._board.stopped or self._board.state != PLAYING:
            truth.hold_ball()
        if self._board.state == PLAYING:
            for index, pose in enumerate(truth.robots):
                if dist(pose[:2], spot) < reach:
                    truth.robots[index] = Pose(*pushed_clear(pose[:2], spot, reach), pose.heading)

    def _follow_calls(self) -> None:
        """Do on the field what a change on the GameController asks for, whoever entered it."""
        board, truth = self._board, self.truth
        called = board.state, board.stopped, board.set_play, board.kicking
        if called == self._called:
            return
        before, self._called = self._called, called
        self._called_at = self._ball_moved_at = self._duel_since = self._near_at = truth.time
        self._lookout.forget_places()
        if board.state == SET:
            self._prepare_kick()
        elif board.state != PLAYING:
            self._put_ball(IN_HAND)
        elif board.stopped:
            truth.hold_ball()
        elif truth.ball_held and before:
            self._put_ball(truth.ball)

    def _prepare_kick(self) -> None:
        board, spot = self._board, (0.0, 0.0)
        if board.set_play == PENALTY_KICK and board.kicking is not None:
            defenders = 1 - board.kicking
            goal, keeper = end_of(board, defenders), (defenders, board.sides[defenders].goalkeeper)
            spot, robot = places.penalty_mark(self._field, goal), self.playing().get(keeper)
            if robot is not None and not places.is_on_goal_line(self._field, goal, robot.pose):
                y = clamp(robot.pose.y, self._field.goal_width / 2 - places.ON_THE_LINE)
                robot.put(Pose(goal * self._field.length / 2, y, robot.pose.heading))
        self.restart = Restart(self._league, board.set_play, board.kicking, spot)
        self._put_ball(spot)

    def _line_up(self) -> None:
        board = self._board
        for (team, number), robot in self.robots.items():
            if self.controller.player(team, number).penalty is None:
                robot.put(places.start_pose(self._field, end_of(board, team), number, board.team_size))
        self._carried.clear()
        self._lookout.returning.clear()
        self._follow_calls()

    def _start_serving(self, who: Who) -> None:
        if (player := self.controller.player(*who)).left is None and player.penalty not in (None, SENT_OFF):
            self.controller.placed(*who)

    def _serve_penalties(self) -> None:
        for who, robot in self.robots.items():
            if not robot.carried_off:
                continue
            if self._carried.get(who, inf) <= self.truth.time:
                del self._carried[who]
                end, others = end_of(self._board, who[0]), self.truth.others(robot.index)
                robot.put(places.re_entry_pose(self._field, end, self._league.re_entry, robot.pose.y, others))
                robot.carried_off = True
                self._start_serving(who)
            elif who not in self._carried and self.controller.player(*who).left == 0:
                self.controller.release(*who)
                robot.carried_off = False
                self._lookout.returning.add(who)
                self.note("return", "may come back", *who)
        for team, side in enumerate(self._board.sides):
            if side.overran and team not in self._overran:
                self._overran.add(team)
                large = side.largest_message > self._league.message_bytes
                sent = f"a message of {side.largest_message} bytes" if large else "one message too many"
                self.note("messages", f"sent {sent}, and its score stays zero", team)

    def _move_on(self, since: float) -> None:
        """Make the call that is due, `since` seconds after the last."""
        board, controller, truth = self._board, self.controller, self.truth
        if (
            board.is_under_way
            and board.clock < INSTANT
            and (not truth.ball_speed or board.clock < -RUNNING_OUT)
        ):
            controller.finish()
            self.note("half", "half-time" if board.first_half else "full time")
        elif board.state == INITIAL and since >= INITIAL_TIME:
            controller.ready()
        elif board.state == READY:
            if any(any(robot.velocity) or robot.fallen for robot in self.playing().values()):
                self._walked_at = truth.time
            heard = since - self._league.goal_lag * board.begun
            if heard >= SHORTEST_READY and truth.time - self._walked_at >= ALL_STILL:
                controller.set()
        elif board.state == SET and since >= SET_TIME:
            kind, team = board.set_play, board.kicking
            controller.whistle()
            self.note("whistle", "dropped ball" if team is None else kind, team)
        elif board.state == FINISHED and since >= FINISHED_TIME:
            self.done = not board.first_half
            if not self.done:
                controller.next_half()
                self._line_up()
        elif board.stopped and since >= STOP_TIME:
            controller.resume()
        elif self._is_open_play():
            self._watch_for_stuck()

    def _watch_for_stuck(self) -> None:
        ball, now = self.truth.ball, self.truth.time
        distances = {who: dist(robot.pose[:2], ball) for who, robot in self.playing().items()}
        teams = {who[0] for who, distance in distances.items() if distance < AT_THE_BALL}
        if dist(ball, self._ball_was) > CLEARLY_MOVED or not teams:
            self._ball_was, self._ball_moved_at, self._duel_since = ball, now, now
        if len(teams) < 2:
            self._duel_since = now
        if min(distances.values(), default=inf) < NEAR_THE_BALL:
            self._near_at = now
        if now - self._duel_since >= STUCK_DUEL or now - self._ball_moved_at >= STUCK_ALONE:
            self._ball_moved_at = self._duel_since = now
            self.penalise(min(distances, key=distances.__getitem__), "local game stuck")
        elif now - self._near_at >= STUCK_FAR:
            self.note("stuck", "no robot has come near the ball")
            self.controller.dropped_ball()
