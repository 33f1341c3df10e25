"""A target, a feature and a skill of your own. In robot.toml: extensions = ["backing_away:extend"]"""

from touchline.runtime.automata import Repertoire
from touchline.runtime.bridge import Motion
from touchline.runtime.skills import Skill, Status, Target
from touchline.runtime.world import Place, World


class BackAway(Skill):
    def __init__(self, target: Target) -> None:  # one argument for each target
        self._target = target

    def step(self, world: World, motion: Motion) -> Status:
        if (place := self._target(world)) is None:
            return Status.FAILED
        if place.distance > 1:
            return Status.DONE
        motion.forward = -0.05 if place.x > 0 else 0.05
        return Status.RUNNING


def extend(repertoire: Repertoire) -> None:
    repertoire.skill("back away from")(BackAway)  # one_shot=True for something like a kick

    @repertoire.target("starting point")
    def starting_point(world: World) -> Place:
        return Place(*world.senses.odometry.to_local((0, 0)))

    @repertoire.feature("behind", kind="category", values=[False, True])
    def behind(world: World, place: Place) -> bool:
        return place.x < 0
