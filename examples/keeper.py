"""A controller with a decision that a coach can correct: touchline run --behaviour keeper:Keeper"""

from touchline.runtime.bridge import Motion
from touchline.runtime.corrections import Corrections, Decision
from touchline.runtime.skills import Scan, Skill, Status
from touchline.runtime.world import World


class Keeper(Skill):
    """Looks at the free space once, and then holds its ground or advances."""

    def __init__(self, corrections: Corrections) -> None:
        self._stance = corrections.point("stance", choices=("hold", "advance"))
        self._scan = Scan()

    def enter(self, world: World) -> None:
        self._decision: Decision | None = None
        self._scan.enter(world)

    def step(self, world: World, motion: Motion) -> Status:
        if self._decision is None:
            status = self._scan.step(world, motion)
            if status is not Status.DONE or world.fan is None:
                return status
            self._decision = self._stance.decide(world.fan, proposal="hold")
        if self._decision.settled and self._decision.choice == "advance":
            motion.forward = 0.1
        return Status.RUNNING
