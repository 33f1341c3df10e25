"""The world model: all that skills and features may read."""

from collections.abc import Iterable, Mapping
from math import dist, hypot
from typing import Annotated, Any, get_args

from touchline.ext.free_space import Obstacles
from touchline.ext.localisation import Localiser
from touchline.ext.plane import to_local, to_outer
from touchline.ext.tracking import RobotMemory
from touchline.ext.walk_delay import WalkDelay
from touchline.runtime.bridge import Body, Senses
from touchline.runtime.data.state import Stateful
from touchline.runtime.data.tuples import maker
from touchline.runtime.fan import Fan
from touchline.runtime.field import ATTACKED_END, ENDS, OTHER_GOAL, OWN_END, Field
from touchline.runtime.geometry import Point, Pose
from touchline.runtime.vision import Sight
from touchline.runtime.vision.sight import Jersey, Robot
from touchline.runtime.world.ball import BallMemory
from touchline.runtime.world.game import Game
from touchline.runtime.world.goal import GoalMemory
from touchline.runtime.world.location import Location
from touchline.runtime.world.place import OtherRobot, Place
from touchline.runtime.world.placement import Placement
from touchline.runtime.world.side import Certainty, Side

LOCATE_GOALS_EVERY = 0.25  # s
SURE = 0.8  # confidence from which the location places the goals
TOLD_ERROR = 0.02  # m and rad: the standard deviation of a pose that a bridge reports
SAME_POST = 0.25  # share of its distance by which a white post may miss a goal's, and still show that goal
OFF_FIELD, OFF_FIELD_GROWTH = 0.4, 0.08  # m beyond the lines, and share of a ball's distance
AT_BALL, BARE = 0.15, (None, "white", "gray")  # m; what shows no jersey
# For each colour that may be attacked: the end at which a post's colour hints.
_HINTS = {colour: {colour: ATTACKED_END, other: OWN_END} for colour, other in OTHER_GOAL.items()}
_location, _pose, _place, _other_robot = maker(Location), maker(Pose), maker(Place), maker(OtherRobot)


class World(Stateful):
    """What the robot believes. Places are in the robot's frame of this tick, and None when unknown."""

    now: Annotated[float, "now"]
    ball: Annotated[Place | None, "ball"]
    goal: Annotated[Place | None, "goal"]
    fan: Annotated[Fan | None, "fan"]  # of the latest sweep, from where the robot stood then
    game: Annotated[Game, "game"]
    attacked: Annotated[str, "attacked"]
    localiser: Annotated[Localiser, "localiser"]
    obstacles: Annotated[Obstacles, "obstacles"]
    delay: Annotated[WalkDelay, "walk delay"]
    _ball: Annotated[BallMemory, "ball memory"]
    _robots: Annotated[RobotMemory, "robot memory"]
    _side: Annotated[Side | None, "side"]  # on a symmetric field
    _goal: Annotated[GoalMemory, "goal memory"]
    _own_goal: Annotated[GoalMemory, "own goal memory"]
    _locate_goals_at: Annotated[float, "locate goals at"]
    _located: Annotated[bool, "located"]  # whether the location places the goals
    senses: Senses
    sight: Sight | None  # of this tick's frame, if it had one

    def __init__(self, body: Body, attacked: str = "yellow", field: Field | None = None) -> None:
        self.body = body
        self.field = field or Field()
        self._patterned = self.field.ball_look == "patterned"
        self._posts = {end: self.field.posts(end) for end in ENDS}
        self.game = Game()
        self.localiser = Localiser(self.field)
        self.attacked = attacked  # the colour of the opponents' goal
        self.obstacles = Obstacles()
        self.delay = WalkDelay(body.max_forward, body.max_sideways, body.max_turn)
        self._side = Side(self.field, self.localiser) if self.field.symmetric else None
        self.forget()
        self.placed(Placement.OWN_HALF)

    def forget(self) -> None:
        """After a fall, odometry no longer tells where things were. The robot has not gone far."""
        self.ball = self.goal = self.fan = None
        self._locate_goals_at = float("-inf")
        self._located = False
        self.obstacles.clear()
        self.localiser.forget()
        if self._side:
            self._side.interrupted()
        self._ball = BallMemory(self._patterned)
        self._robots = RobotMemory(get_args(Jersey))
        self._goal, self._own_goal = GoalMemory(self.field.goal_width), GoalMemory(self.field.goal_width)

    def placed(self, placement: Placement) -> None:
        """The robot stands where the rules have it put. That matters only on a symmetric field."""
        if self._side:
            if placement is not Placement.KICK_OFF:  # to which it has usually walked
                self.forget()
            self._side.placed(placement)

    def put(self, pose: Pose) -> None:
        """The robot was carried to this pose. Only on a symmetric field is it told so: elsewhere it looks."""
        self.forget()
        if self._side:
            self._side.told(pose)

    def save(self) -> dict[str, Any]:
        return super().save() | {"busy": self.senses.busy}  # a coach may ask for a kick before the next tick

    def load(self, saved: Mapping[str, Any]) -> None:
        super().load(saved)
        self.senses = self.senses._replace(busy=saved["busy"])

    def attack(self, colour: str) -> None:
        """Play towards the goal of this colour. A change of ends turns the field's coordinates round."""
        if colour != self.attacked:
            self.attacked = colour
            if self._side:
                self._side.ends_changed()
            self.forget()

    def update(self, now: float, senses: Senses, sight: Sight | None, pose: Pose | None = None) -> None:
        """Take in one tick. `pose` is where the bridge says that the robot is, and outranks the localiser."""
        odometry, hints = senses.odometry, {} if self._side else _HINTS[self.attacked]
        self.obstacles.update(now, odometry, None if sight is None else sight.boundary)
        self.delay.update(now, odometry, not (senses.busy or senses.fallen or senses.fault))
        upright_sight, white_ball = None if senses.fallen else sight, self.ball if self._patterned else None
        if self._side and upright_sight and upright_sight.posts:
            upright_sight = self._without_false_posts(now, odometry, upright_sight, self._side)
        relocated = self.localiser.update(now, odometry, senses.camera, upright_sight, hints, white_ball)
        if pose is not None:
            if self._side:
                self._side.told(pose)
            self.localiser.place(pose, TOLD_ERROR, TOLD_ERROR)
            self._locate_goals_at, relocated = now, False
        self.now, self.senses, self.sight = now, senses, sight
        if sight is not None:
            self._ball.update(now, senses, self._plausible(sight.ball and sight.ball.position))
            self._robots.update(now, senses, sight.robots and self._besides_ball(sight.robots))
            if self._side:
                for post in sight.posts:
                    if position := post.position:
                        point, reach = to_outer(odometry, position), SAME_POST * hypot(*position)
                        self._goal.notice(now, point, reach)
                        self._own_goal.notice(now, point, reach)
            elif self._located:
                for post in sight.posts:
                    if post.colour in hints:
                        self._goal_at(hints[post.colour]).seen = now
            else:
                for colour, end in hints.items():
                    posts = [post for post in sight.posts if post.colour == colour]
                    self._goal_at(end).update(now, senses, posts)
        if now >= self._locate_goals_at or relocated:
            if self._side:
                self._side.update(now, relocated)
            self._locate_goals()
        self.ball, self.goal = self._ball.place(now, odometry), self._goal.place(now, odometry)

    def _without_false_posts(self, now: float, odometry: Pose, sight: Sight, side: Side) -> Sight:
        """A white robot looks like a post, and a few of them make a wrong pose near a goal fit best."""
        if not (robots := self._robots.recall(now, odometry)):
            return sight
        posts = [
            post
            for post in sight.posts
            if (point := post.position) and side.may_be_post(now, point, odometry, robots)
        ]
        return sight._replace(posts=tuple(posts))

    def _besides_ball(self, robots: Iterable[Robot]) -> list[Robot]:
        """A white ball that a frame misses looks like a robot's feet, if a post or a line is behind it."""
        ball = self.ball if self._patterned else None
        return [
            robot
            for robot in robots
            if not (
                ball
                and robot.position
                and robot.jersey in BARE
                and dist(robot.position, ball.point) < AT_BALL
            )
        ]

    def soon(self, place: Place) -> Place:
        """Where a place will be once the walk has obeyed the orders so far. Steer by this."""
        return _place((*to_local(self.delay.ahead(), place), place.age))

    def _goal_at(self, end: int) -> GoalMemory:
        return self._goal if end == ATTACKED_END else self._own_goal

    def _plausible(self, ball: Point | None) -> Point | None:
        """None for a patterned ball that lies well outside the field, where much is black and white."""
        if ball is None or not (self._patterned and (estimate := self.localiser.estimate())):
            return ball
        if estimate[3] < SURE:
            return ball
        x, y = to_outer(estimate[:3], ball)  # either way round
        beyond = max(abs(x) - self.field.length / 2, abs(y) - self.field.width / 2)
        return ball if beyond < OFF_FIELD + OFF_FIELD_GROWTH * hypot(*ball) else None

    def hear_balls(self, sightings: Iterable[tuple[float, ...]]) -> None:
        """Take in each teammate's ball, as x and y on the field, age and distance. It may be a generator."""
        if self._side and self.now >= self._side.next_hearing:
            self._side.hear(self.now, self.ball, sightings)
            self._locate_goals()
            self.goal = self._goal.place(self.now, self.senses.odometry)

    def _locate_goals(self) -> None:
        """Places the goals from the location, if it is sure. Otherwise coloured posts in view must do."""
        self._locate_goals_at = self.now + LOCATE_GOALS_EVERY
        location, self._located = self.location, False
        if location is not None and (self.side_known if self._side else location.confidence >= SURE):
            self._located = True
            for end, posts in self._posts.items():
                self._goal_at(end).put(
                    self.senses.odometry, [to_local(location.pose, post) for post in posts]
                )
        elif self._side:
            for end in ENDS:
                self._goal_at(end).put(self.senses.odometry, ())

    @property
    def side(self) -> Certainty:
        """Whether the robot knows which goal is which. Coloured goals always tell."""
        return self._side.certainty if self._side else Certainty.KNOWN

    @property
    def side_known(self) -> bool:
        return self.side is Certainty.KNOWN

    @property
    def location(self) -> Location | None:
        """Where the robot is on the field, or None while it does not know."""
        estimate = self.localiser.estimate()
        if estimate is None:
            return None
        x, y, heading, confidence = estimate
        if self._side and self._side.certainty is not Certainty.KNOWN:
            disputed = self._side.certainty is Certainty.DISPUTED
            return Location(Pose(x, y, heading), confidence / 2) if disputed else None
        return _location((_pose(estimate[:3]), confidence))

    @property
    def ball_velocity(self) -> Point | None:
        """Over the ground in m/s, forward and leftward. Zero unless the ball is seen to roll."""
        return self.ball and self._ball.velocity(self.now, self.senses.odometry)

    @property
    def robots(self) -> list[OtherRobot]:
        """The other robots that were seen lately, nearest first."""
        return list(map(_other_robot, self._robots.recall(self.now, self.senses.odometry)))

    @property
    def last_ball(self) -> Point | None:
        """Where the ball was last seen, however long ago."""
        track = self._ball.track
        return None if track is None else self.senses.odometry.to_local(track.point)

    @property
    def goal_posts(self) -> list[Point]:
        return self._goal.posts(self.senses.odometry)

    @property
    def own_goal(self) -> Place | None:
        return self._own_goal.place(self.now, self.senses.odometry)
