"""A keeper that is corrected on the ball's place and speed: touchline run --behaviour diving_keeper:Keeper"""

from math import hypot

from touchline.runtime.bridge import Motion
from touchline.runtime.corrections import Corrections, Decision
from touchline.runtime.skills import Skill, Status
from touchline.runtime.skills.head import look_at
from touchline.runtime.world import World

NEAR = 1.2  # m ahead, where it decides about a ball that rolls towards it
SIDESTEPS = {"left": 1, "right": -1, "stay": 0}


class Keeper(Skill):
    """Decides once for each shot. It stays put until a coach teaches it better; a sidestep is its dive."""

    def __init__(self, corrections: Corrections) -> None:
        # Each number is how far a correction reaches in that feature, here in m and m/s.
        features = {"ball y": 0.2, "ball speed": 0.5}
        self._dive = corrections.point("dive", ("left", "right", "stay"), features=features)

    def enter(self, world: World) -> None:
        self._decision: Decision | None = None

    def step(self, world: World, motion: Motion) -> Status:
        ball, velocity = world.ball, world.ball_velocity
        motion.look = look_at(world.senses.camera, ball.point if ball else (NEAR, 0.0))
        if ball is None or velocity is None or velocity[0] >= 0:  # no shot is under way
            if self._decision is not None and self._decision.settled:
                self._decision = None
        elif self._decision is None and ball.x < NEAR:
            situation = {"ball y": ball.y, "ball speed": hypot(*velocity)}
            self._decision = self._dive.decide(situation, proposal="stay")
        if self._decision is not None and self._decision.settled:
            motion.sideways = 0.05 * SIDESTEPS[str(self._decision.choice)]
        return Status.RUNNING
