"""The world model: all that skills and features may read."""

from collections.abc import Mapping
from typing import Annotated, Any

from touchline.ext.free_space import Obstacles
from touchline.ext.localisation import Localiser
from touchline.runtime.bridge import Body, Senses
from touchline.runtime.data.state import Stateful
from touchline.runtime.fan import Fan
from touchline.runtime.geometry import Point, Pose
from touchline.runtime.vision import Post, Sight
from touchline.runtime.world.ball import BallMemory
from touchline.runtime.world.field import Field
from touchline.runtime.world.game import Game
from touchline.runtime.world.goal import GoalMemory
from touchline.runtime.world.location import Location
from touchline.runtime.world.place import Place

LOCATE_GOALS_EVERY = 0.5  # s
SURE = 0.8  # confidence from which the location places the goals


class World(Stateful):
    """Places are in the robot's frame of this tick, and None when unknown."""

    now: Annotated[float, "now"]
    ball: Annotated[Place | None, "ball"]
    goal: Annotated[Place | None, "goal"]
    fan: Annotated[Fan | None, "fan"]  # of the latest sweep, from where the robot stood then
    game: Annotated[Game, "game"]
    attacked: Annotated[str, "attacked"]
    localiser: Annotated[Localiser, "localiser"]
    obstacles: Annotated[Obstacles, "obstacles"]
    _ball: Annotated[BallMemory, "ball memory"]
    _goal: Annotated[GoalMemory, "goal memory"]
    _own_goal: Annotated[GoalMemory, "own goal memory"]
    _locate_goals_at: Annotated[float, "locate goals at"]
    senses: Senses
    sight: Sight | None  # of this tick's frame, if it had one

    def __init__(self, body: Body, attacked: str = "yellow", field: Field | None = None) -> None:
        self.body = body
        self.field = field or Field()
        self.game = Game()
        self.localiser = Localiser(self.field)
        self.attacked = attacked  # the colour of the opponents' goal
        self.obstacles = Obstacles()
        self.forget()

    def forget(self) -> None:
        """After a fall, odometry no longer tells where things were."""
        self.ball = self.goal = self.fan = None
        self._locate_goals_at = float("-inf")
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
        odometry = senses.odometry
        self.obstacles.update(now, odometry, None if sight is None else sight.boundary)
        self.localiser.update(now, odometry, senses.camera, None if senses.fallen else sight, self.attacked)
        self.now, self.senses, self.sight = now, senses, sight
        if sight is not None:
            self._ball.update(now, senses, sight.ball and sight.ball.position)
            theirs: list[Post] = []
            ours: list[Post] = []
            for post in sight.posts:
                (theirs if post.colour == self.attacked else ours).append(post)
            self._goal.update(now, senses, theirs)
            self._own_goal.update(now, senses, ours)
        if now >= self._locate_goals_at:
            self._locate_goals()
        self.ball, self.goal = self._ball.place(now, odometry), self._goal.place(now, odometry)

    def _locate_goals(self) -> None:
        """Close up, one frame shows one post, which is no guide to the goal's middle."""
        self._locate_goals_at = self.now + LOCATE_GOALS_EVERY
        if (location := self.location) is not None and location.confidence >= SURE:
            x, y = self.field.length / 2, self.field.goal_width / 2
            for memory, end in ((self._goal, x), (self._own_goal, -x)):
                posts = [location.pose.to_local((end, side)) for side in (y, -y)]
                memory.expect(self.now, self.senses.odometry, posts)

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
