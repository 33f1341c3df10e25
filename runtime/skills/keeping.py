"""A keeper that stands side-on to the ball, since a robot walks much faster than it sidesteps."""

from functools import partial
from math import atan2, cos, sin

from touchline.runtime.bridge import Motion
from touchline.runtime.skills.positioning import (
    Lookout,
    StandAt,
    before_the_goal,
    in_the_path,
    watch_ball,
)
from touchline.runtime.skills.skill import Skill, Status
from touchline.runtime.world import Place, World

SIDE_ON = 1.25  # rad between its heading and the ball, which its head can still turn to
COMING_OUT = 0.9  # m from the middle of the goal
HURRY = 10.0  # 1/s; a shot is over before a gentle step would count


def _side_on(lookout: Lookout, world: World) -> Place | None:
    """What to face, so as to have the ball over the nearer shoulder."""
    ball, place = world.ball, before_the_goal(world, COMING_OUT)
    faced = lookout(world)
    if ball is None or place is None:
        return faced
    bearing = atan2(ball.y - place.y, ball.x - place.x)
    heading = bearing - SIDE_ON if bearing > 0 else bearing + SIDE_ON
    return Place(place.x + cos(heading), place.y + sin(heading))


class KeepSideways(Skill):
    """Stand between the ball and the own goal, and walk forwards or back into a shot's path. Never ends."""

    def enter(self, world: World) -> None:
        place = partial(before_the_goal, distance=COMING_OUT)
        self._lookout = Lookout(world.now)
        self._stand = StandAt(place, partial(_side_on, self._lookout))
        self._stand.enter(world)

    def step(self, world: World, motion: Motion) -> Status:
        if self._lookout.awaits_shot(world, motion):
            return Status.RUNNING
        path = in_the_path(world)
        if path is None or path.distance > world.field.goal_width / 2:
            return self._stand.step(world, motion)
        soon = world.soon(path)
        motion.forward, motion.sideways = HURRY * soon.x, HURRY * soon.y
        watch_ball(world, motion)
        return Status.RUNNING
