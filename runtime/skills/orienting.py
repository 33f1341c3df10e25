"""Finding out which goal is which, on a field whose ends look alike."""

from math import pi

from touchline.runtime.bridge import Motion
from touchline.runtime.skills.head import look_at
from touchline.runtime.skills.looking import LookAround, Search
from touchline.runtime.skills.skill import Skill, Status, ball, known_pose
from touchline.runtime.skills.walking import LOOK_AHEAD, walk_towards
from touchline.runtime.world import Certainty, GameState, World

LOOKING_TIME = 9.0  # s in each direction: two sweeps of the head
HASTY_TIME = 4.0  # s likewise, in Ready, which does not wait for a robot that stands
QUARTERS = 4
CLEAR_OF_BALL = 1.5  # m


class FindSide(Skill):
    """Done once the side is known. It never touches the ball, and walks as little as it can.

    A robot with no pose looks around, a quarter turn at a time. One that cannot tell its pose from the mirror
    image watches the ball, which its teammates can then compare with theirs.
    """

    def __init__(self, needs_pose: bool = False) -> None:
        """With `needs_pose` it goes on until the robot has a location, which coloured goals do not need."""
        self._needs_pose = needs_pose
        self._look_around, self._search = LookAround(), Search(ball)

    def enter(self, world: World) -> None:
        self._started = world.now
        self._look_around.enter(world)
        self._search.enter(world)

    def step(self, world: World, motion: Motion) -> Status:
        if world.side_known and not (self._needs_pose and known_pose(world) is None):
            return Status.DONE
        if world.side in (Certainty.LOST, Certainty.KNOWN):
            self._look_for_the_field(world, motion)
        elif world.ball is not None:
            motion.look = look_at(world.senses.camera, world.ball.point)
        else:
            self._search.step(world, motion)
            motion.forward = motion.sideways = 0.0
        return Status.RUNNING

    def _look_for_the_field(self, world: World, motion: Motion) -> None:
        self._look_around.step(world, motion)
        looking = HASTY_TIME if world.game.state == GameState.READY else LOOKING_TIME
        rounds, seconds = divmod(world.now - self._started, looking + pi / 2 / world.body.max_turn)
        if seconds < looking:
            return
        near_ball = world.ball is not None and world.ball.distance < CLEAR_OF_BALL
        if rounds % (QUARTERS + 1) < QUARTERS or near_ball:
            motion.turn = world.body.max_turn
        else:  # this viewpoint is no use
            motion.look = 0.0, 0.6
            walk_towards(world, motion, (LOOK_AHEAD, 0.0))
