"""The hand-coded team, against which a taught one is measured."""

from touchline.runtime.bridge import Motion
from touchline.runtime.corrections import Corrections
from touchline.runtime.dribbling.dribbler import Dribbler
from touchline.runtime.skills import Skill, Status
from touchline.runtime.skills.positioning import GUARD_DISTANCE, Block
from touchline.runtime.world import World


class HandCodedTeam(Skill):
    """The GameController's goalkeeper stands between the ball and its goal. Every other player dribbles."""

    def __init__(self, corrections: Corrections) -> None:
        self._dribbler, self._keeper = Dribbler(corrections), Block(GUARD_DISTANCE)
        self._role: Skill = self._dribbler

    @property
    def state(self) -> str:
        return self._dribbler.state if self._role is self._dribbler else "keep goal"

    def enter(self, world: World) -> None:
        self._role = self._keeper if world.game.goalkeeper else self._dribbler
        self._role.enter(world)

    def step(self, world: World, motion: Motion) -> Status:
        if world.game.goalkeeper != (self._role is self._keeper):
            self.exit()
            self.enter(world)
        return self._role.step(world, motion)

    def exit(self) -> None:
        self._role.exit()
