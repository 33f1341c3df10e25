"""Playing the ball to a target, from the walk up to it to the kick."""

from math import dist

from touchline.runtime.bridge import Kick, Motion
from touchline.runtime.skills.kicking import KickBall, LineUp, choose_kick
from touchline.runtime.skills.skill import Skill, Status, Target, ball, spot
from touchline.runtime.skills.walking import Approach, GiveWay
from touchline.runtime.world import Place, World


class PlayTo(Skill):
    """Walk up, line up and kick once: with `kick`, or else with the one that rolls nearest to the target.

    It fails when the ball is lost or out of reach, or if the target was never known. If another robot keeps
    it from lining up, it first steps back, since pressing on would get one of them removed.
    """

    def __init__(self, target: Target, kick: Kick | None = None) -> None:
        self._target, self._kick = target, kick

    def enter(self, world: World) -> None:
        self._last: Target = lambda world: None  # a robot is out of sight while the head is at the ball
        self._begin(Approach(ball), world)

    def _aim(self, world: World) -> Place | None:
        if (place := self._target(world)) is not None:
            self._last = spot(world, place.point)
        return self._last(world)

    def _begin(self, skill: Skill, world: World) -> None:
        self._skill = skill
        skill.enter(world)

    def step(self, world: World, motion: Motion) -> Status:
        if (aim := self._aim(world)) is None:
            return Status.FAILED
        status = self._skill.step(world, motion)
        if isinstance(self._skill, GiveWay):
            return Status.FAILED if status is Status.DONE else status
        if isinstance(self._skill, LineUp) and self._skill.blocked:
            self._begin(GiveWay(), world)
            return Status.RUNNING
        if status is not Status.DONE or isinstance(self._skill, KickBall) or world.ball is None:
            return status
        if isinstance(self._skill, Approach):
            self._begin(LineUp(lambda world: self._last(world)), world)
        else:
            kick = self._kick or choose_kick(world.body, dist(world.ball.point, aim.point))
            self._begin(KickBall(kick), world)
        return Status.RUNNING


def inside_post(side: int, world: World) -> Place | None:
    """In the attacked goal, as near its left (1) or right (-1) post as a shot can be trusted to go."""
    goal, posts = world.goal, world.goal_posts
    if goal is None or len(posts) < 2:
        return None
    x, y = max(posts, key=lambda post: side * (goal.x * post[1] - goal.y * post[0]))
    return Place(goal.x + 0.6 * (x - goal.x), goal.y + 0.6 * (y - goal.y), goal.age)
