"""The world model: all that skills and features may read."""

from collections.abc import Mapping
from typing import Annotated, Any

from touchline.ext.free_space import Obstacles
from touchline.ext.localisation import Localiser
from touchline.ext.plane import to_local
from touchline.ext.walk_delay import WalkDelay
from touchline.runtime.bridge import Body, Senses
from touchline.runtime.data.state import Stateful
from touchline.runtime.fan import Fan
from touchline.runtime.field import ATTACKED_END, ENDS, OTHER_GOAL, OWN_END, Field
from touchline.runtime.geometry import Point, Pose
from touchline.runtime.vision import Sight
from touchline.runtime.world.ball import BallMemory
from touchline.runtime.world.game import Game
from touchline.runtime.world.goal import GoalMemory
from touchline.runtime.world.location import Location
from touchline.runtime.world.place import Place

LOCATE_GOALS_EVERY = 0.25  # s
SURE = 0.8  # confidence from which the location places the goals
# For each colour that may be attacked: the end at which a post's colour hints.
_HINTS = {colour: {colour: ATTACKED_END, other: OWN_END} for colour, other in OTHER_GOAL.items()}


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
    _goal: Annotated[GoalMemory, "goal memory"]
    _own_goal: Annotated[GoalMemory, "own goal memory"]
    _locate_goals_at: Annotated[float, "locate goals at"]
    _located: Annotated[bool, "located"]  # whether the location places the goals
    senses: Senses
    sight: Sight | None  # of this tick's frame, if it had one

    def __init__(self, body: Body, attacked: str = "yellow", field: Field | None = None) -> None:
        self.body = body
        self.field = field or Field()
        self.game = Game()
        self.localiser = Localiser(self.field)
        self.attacked = attacked  # the colour of the opponents' goal
        self.obstacles = Obstacles()
        self.delay = WalkDelay(body.max_forward, body.max_sideways, body.max_turn)
        self.forget()

    def forget(self) -> None:
        """After a fall, odometry no longer tells where things were."""
        self.ball = self.goal = self.fan = None
        self._locate_goals_at = float("-inf")
        self._located = False
        self.obstacles.clear()
        self.localiser.forget()
        self._ball = BallMemory()
        self._goal, self._own_goal = GoalMemory(self.field.goal_width), GoalMemory(self.field.goal_width)

    def save(self) -> dict[str, Any]:
        return super().save() | {"busy": self.senses.busy}  # a coach may ask for a kick before the next tick

    def load(self, saved: Mapping[str, Any]) -> None:
        super().load(saved)
        self.senses = self.senses._replace(busy=saved["busy"])

    def attack(self, colour: str) -> None:
        """Play towards the goal of this colour. A change of ends turns the field's coordinates round."""
        if colour != self.attacked:
            self.attacked = colour
            self.forget()

    def update(self, now: float, senses: Senses, sight: Sight | None) -> None:
        odometry, hints = senses.odometry, _HINTS[self.attacked]
        self.obstacles.update(now, odometry, None if sight is None else sight.boundary)
        self.localiser.update(now, odometry, senses.camera, None if senses.fallen else sight, hints)
        self.delay.update(now, odometry, not (senses.busy or senses.fallen or senses.fault))
        self.now, self.senses, self.sight = now, senses, sight
        if sight is not None:
            self._ball.update(now, senses, sight.ball and sight.ball.position)
            if self._located:
                for post in sight.posts:
                    if post.colour in hints:
                        self._goal_at(hints[post.colour]).seen = now
            else:
                for colour, end in hints.items():
                    posts = [post for post in sight.posts if post.colour == colour]
                    self._goal_at(end).update(now, senses, posts)
        if now >= self._locate_goals_at:
            self._locate_goals()
        self.ball, self.goal = self._ball.place(now, odometry), self._goal.place(now, odometry)

    def soon(self, place: Place) -> Place:
        """Where a place will be once the walk has obeyed the orders so far. Steer by this."""
        return Place(*to_local(self.delay.ahead(), place), place.age)

    def _goal_at(self, end: int) -> GoalMemory:
        return self._goal if end == ATTACKED_END else self._own_goal

    def _locate_goals(self) -> None:
        """Places the goals from the location, if it is sure. Otherwise the posts in view must do."""
        self._locate_goals_at = self.now + LOCATE_GOALS_EVERY
        location, self._located = self.location, False
        if location is not None and location.confidence >= SURE:
            self._located = True
            for end in ENDS:
                self._goal_at(end).put(
                    self.senses.odometry, map(location.pose.to_local, self.field.posts(end))
                )

    @property
    def location(self) -> Location | None:
        """Where the robot is on the field, or None while it does not know."""
        estimate = self.localiser.estimate()
        return estimate and Location(Pose(*estimate[:3]), estimate[3])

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
