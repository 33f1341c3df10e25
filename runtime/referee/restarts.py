"""What the packets do not say about a kick-off or a free kick, and the robot must see for itself."""

from math import dist, hypot, inf
from typing import Annotated, NamedTuple

from touchline.runtime.data.state import Stateful
from touchline.runtime.geometry import Point, Pose
from touchline.runtime.referee.packets import PLAYERS
from touchline.runtime.world import Game, GameState, World

KICK_OFF, PENALTY_KICK = "kick-off", "penalty kick"
INDIRECT = KICK_OFF, "throw-in", "indirect free kick"  # in the Humanoid Soccer League
ONE_TOUCH = "throw-in", "goal kick", "corner kick"  # there, whose taker may not touch the ball twice running

LOOK_PERIOD = 0.1  # s
LONGEST_LAG = 17.0  # s of packets that say Set after the whistle: 15, and some for lost ones
OWN_KICK_OFF_TIME = 30.0  # s of play after which an untouched ball no longer makes it a kick-off
JUST_SEEN = 0.2  # s
AT_REST = 1.0  # s for which a ball must have lain, for its next move to be a new touch
MOVED, MOVED_GROWTH = 0.2, 0.12  # m, and share of the ball's distance
STRAYS = 3  # looks that may misplace a resting ball
ON_THE_SPOT = 0.5  # m
AT_MY_FEET, AT_ITS_FEET = 0.3, 0.5  # m
JUST_KICKED = 3.0  # s from the ball at the feet until the packets tell that a free kick was taken


class Rest(NamedTuple):
    """Where the ball lies, on the field."""

    point: Point
    error: float
    since: float
    seen: float
    rolled: bool = False  # it has been seen to roll since
    by_teammate: bool = False  # one stood at it
    strays: int = 0  # looks in a row that found it elsewhere


class Restart(NamedTuple):
    """The latest kick-off, free kick or penalty kick, and the touches since."""

    kind: str = "none"
    kicking: str = "nobody"
    touched: bool = False
    by_me: bool = False
    by_other: bool = False
    by_teammate: bool = False
    left_circle: bool = False


class RestartWatch(Stateful):
    """Adds to each call whether play has begun, whose kick-off it is, and what the touches so far allow."""

    _restart: Annotated[Restart, "restart"] = Restart()
    _rest: Annotated[Rest | None, "rest"] = None
    _call: Annotated[Game, "call"] = Game()
    _game: Annotated[Game, "game"] = Game()
    _next_look: Annotated[float, "next look"] = -inf
    _began: Annotated[float | None, "began"] = None  # when the robot learnt that play is on
    _at_my_feet: Annotated[float, "at my feet"] = -inf
    _returning: Annotated[bool, "returning"] = False

    def update(self, world: World, call: Game) -> Game:
        if world.now < self._next_look and call == self._call:
            return self._game
        self._next_look = world.now + LOOK_PERIOD
        if call != self._call:
            self._hear(world.now, call)
            self._call = call
        if call.state == GameState.SET and self._began is not None and world.now - self._began > LONGEST_LAG:
            self._begin(self._restart.kind, call.kicking)  # there was no whistle
        if self._returning or not self._restart.by_teammate:
            self._look(world, call)
        self._game = self._judge(world.now, call)
        return self._game

    def _begin(self, kind: str, kicking: str) -> None:
        self._restart, self._rest, self._began = Restart(kind, kicking), None, None

    def _hear(self, now: float, call: Game) -> None:
        before, kind = self._call, PENALTY_KICK if call.phase == "shoot-out" else call.set_play
        self._returning = call.state != GameState.INITIAL and (self._returning or call.is_removed)
        if call.state != GameState.PLAYING:
            if call.state != before.state or call.kicking != before.kicking or call.penalty:
                self._begin(KICK_OFF if kind == "none" else kind, call.kicking)
            return
        if call.set_play == "none":
            ran_out = (before.secondary_seconds or 0) <= 1
            if before.set_play != "none" and not ran_out and not self._restart.touched:
                self._touch(by_me=now - self._at_my_feet < JUST_KICKED)
        elif (call.set_play, call.kicking) != self._restart[:2] or (
            before.state == GameState.PLAYING and before.set_play == "none"
        ):
            self._begin(call.set_play, call.kicking)
        elif call.stopped:
            self._begin(call.set_play, call.kicking)  # one free kick can follow another of its kind
        if self._began is None:
            self._began = now

    def _touch(self, by_me: bool = False, by_teammate: bool = False) -> None:
        restart, self._rest = self._restart, None
        by_teammate |= restart.kicking == "us" and not restart.touched
        self._restart = restart._replace(
            touched=True,
            by_me=restart.by_me or by_me,
            by_other=restart.by_other or not by_me,
            by_teammate=restart.by_teammate or (by_teammate and not by_me),
        )

    def _look(self, world: World, call: Game) -> None:
        ball, location, field = world.ball, world.location, world.field
        if location is None or call.penalty or call.stopped:
            return
        x, y, _ = pose = location.pose
        self._returning &= abs(x) > field.length / 2 or abs(y) > field.width / 2 - field.line_width
        if ball and ball.age < JUST_SEEN and call.state in (GameState.SET, GameState.PLAYING):
            self._follow_ball(world, call, pose, ball.point)

    def _follow_ball(self, world: World, call: Game, pose: Pose, seen: Point) -> None:
        now, rest, restart = world.now, self._rest, self._restart
        point, error = pose.to_outer(seen), MOVED + MOVED_GROWTH * hypot(*seen)
        rolls = any(world.ball_velocity or ())
        if rolls and rest is not None and now - rest.since < AT_REST:
            rest = None  # it has yet to come to rest
        if rest is not None and dist(point, rest.point) < max(error, rest.error):
            if hypot(*seen) < AT_MY_FEET:
                self._at_my_feet = now
            by_teammate = not call.humanoid and any(
                each.jersey in call.jerseys and dist(each.position, seen) < AT_ITS_FEET
                for each in world.robots
            )
            self._rest = rest._replace(seen=now, rolled=rolls, by_teammate=by_teammate, strays=0)
            return
        if rest is not None and rest.strays < STRAYS:
            self._rest = rest._replace(strays=rest.strays + 1, rolled=rest.rolled or rolls)
            return
        had_lain = rest is not None and rest.seen - rest.since >= AT_REST
        from_centre = hypot(*point) - world.field.circle_diameter / 2
        if call.state == GameState.SET and self._began is None:
            # A referee carries the ball to its spot, and a false ball does not roll from there.
            if rest and had_lain and (rolls or rest.rolled) and self._left_spot(world, rest.point, point):
                self._began = now
                self._touch()
        elif rest and had_lain and (call.set_play == "none" or restart.kind == PENALTY_KICK):
            self._touch(by_me=rest.seen - self._at_my_feet < AT_REST, by_teammate=rest.by_teammate)
        elif restart.kind == KICK_OFF and not restart.touched and hypot(*point) > ON_THE_SPOT + error:
            self._touch()  # it missed the kick
        if from_centre > 0 and self._restart.touched:
            self._restart = self._restart._replace(left_circle=True)
        self._rest = Rest(point, error, now, now)

    def _left_spot(self, world: World, before: Point, after: Point) -> bool:
        mark = world.field.length / 2 - world.field.cross_distance
        spot = mark if self._restart.kind == PENALTY_KICK else 0.0
        was, now = (hypot(abs(x) - spot, y) for x, y in (before, after))
        return was < ON_THE_SPOT and now > was + MOVED

    def _judge(self, now: float, call: Game) -> Game:
        restart, began = self._restart, self._began
        early = call.state == GameState.SET and began is not None
        ours, few = restart.kicking == "us", PLAYERS - len(call.penalised) < 3
        if restart.kind != KICK_OFF or restart.touched:
            kick_off = "none"
        elif began is None:
            kick_off = {"us": "ours", "them": "theirs"}.get(restart.kicking, "dropped ball")
        elif ours:
            kick_off = "ours" if now - began < OWN_KICK_OFF_TIME else "none"
        else:
            waits = restart.kicking == call.kicking == "them" and call.secondary_seconds
            kick_off = "theirs" if waits and now - began < LONGEST_LAG else "none"
        alone = ours and restart.by_me and not restart.by_other
        if restart.kind == PENALTY_KICK:
            counts = not alone
        elif restart.kind == "none" or (restart.kind == KICK_OFF and restart.kicking == "nobody"):
            counts = True
        elif not call.humanoid:
            counts = restart.by_teammate
        else:
            lone_start = restart.kind == KICK_OFF and few and restart.left_circle
            counts = not ours or restart.kind not in INDIRECT or restart.by_other or lone_start
        once = restart.kind == PENALTY_KICK or (call.humanoid and restart.kind in ONE_TOUCH and not few)
        taken = restart.kind == PENALTY_KICK and restart.touched and not call.stopped
        return call._replace(
            state=GameState.PLAYING if early else call.state,
            set_play="none" if taken else call.set_play,
            kick_off=kick_off,
            goal_counts=counts,
            may_touch=not (alone and once),
            returning=self._returning,
        )
