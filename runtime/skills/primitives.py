"""Skills that do one simple thing and decide nothing, for automata to be taught from."""

from typing import Annotated

from touchline.runtime.bridge import Motion, Posture
from touchline.runtime.data.state import Stateful
from touchline.runtime.skills.head import GLANCE_TIME, has_arrived, look_at
from touchline.runtime.skills.skill import Skill, Status, Target
from touchline.runtime.world import World


class Gaze(Stateful):
    """Where the head was last sent. It carries on there while the legs walk."""

    look: Annotated[tuple[float, float] | None, "look"]

    def __init__(self) -> None:
        self.look = None


class Walk(Skill):
    """The speeds are shares of the body's top speeds."""

    blind = True

    def __init__(self, gaze: Gaze, forward: float, sideways: float, turn: float) -> None:
        self._gaze, self._forward, self._sideways, self._turn = gaze, forward, sideways, turn

    def step(self, world: World, motion: Motion) -> Status:
        body = world.body
        motion.forward = self._forward * body.max_forward
        motion.sideways = self._sideways * body.max_sideways
        motion.turn = self._turn * body.max_turn
        motion.look = self._gaze.look
        return Status.RUNNING


class Look(Skill):
    """Done once the head is there, or has had the time to be."""

    def __init__(self, gaze: Gaze, look: tuple[float, float]) -> None:
        self._gaze, self._look = gaze, look

    def enter(self, world: World) -> None:
        self._give_up = world.now + 2 * GLANCE_TIME

    def step(self, world: World, motion: Motion) -> Status:
        motion.look = self._gaze.look = self._look
        arrived = has_arrived(world.senses.camera, self._look) or world.now > self._give_up
        return Status.DONE if arrived else Status.RUNNING


class LookAt(Skill):
    def __init__(self, gaze: Gaze, target: Target) -> None:
        self._gaze, self._target = gaze, target

    def step(self, world: World, motion: Motion) -> Status:
        if (place := self._target(world)) is None:
            return Status.FAILED
        motion.look = self._gaze.look = look_at(world.senses.camera, place.point)
        return Status.RUNNING


class StandUp(Skill):
    def step(self, world: World, motion: Motion) -> Status:
        motion.posture = Posture.GET_UP
        return Status.RUNNING if world.senses.fallen or world.senses.busy else Status.DONE
