"""What a skill is, and the targets that it can be pointed at."""

from collections.abc import Callable
from enum import Enum
from operator import attrgetter

from touchline.runtime.bridge import Motion
from touchline.runtime.geometry import Point, Pose
from touchline.runtime.world import Place, World
from touchline.runtime.world.location import LOCATED
from touchline.runtime.world.model import SURE

Target = Callable[[World], Place | None]

ball: Target = attrgetter("ball")
goal: Target = attrgetter("goal")
own_goal: Target = attrgetter("own_goal")


def spot(world: World, point: Point) -> Target:
    """A fixed spot on the ground, given as the robot sees it now."""
    fixed = world.senses.odometry.to_outer(point)
    return lambda world: Place(*world.senses.odometry.to_local(fixed))


def sure_pose(world: World) -> Pose | None:
    """Where the robot is on the field, if it is sure of that."""
    location = world.location
    return location.pose if location is not None and location.confidence >= SURE else None


def known_pose(world: World) -> Pose | None:
    """The same, if nothing speaks against it."""
    location = world.location
    return location.pose if location is not None and location.confidence >= LOCATED else None


def on_field(point: Point, world: World) -> Place | None:
    """A point of the field, from the robot. With the point given, this is a target."""
    pose = known_pose(world)
    return pose and Place(*pose.to_local(point))


class Status(Enum):
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"


class Skill:
    """Entered, stepped once a tick, and exited. It may be entered again afterwards. None of it may block."""

    # It walks without heeding anything, so an automaton with no rule for the situation keeps it on the spot.
    blind = False

    def enter(self, world: World) -> None:
        """Start afresh."""

    def step(self, world: World, motion: Motion) -> Status:
        """Fill in `motion`, which arrives as standing still."""
        raise NotImplementedError

    def exit(self) -> None:
        """Called whenever it stops running: finished, overruled or stopped."""
