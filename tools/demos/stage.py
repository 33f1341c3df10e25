"""A simulated field on which a scripted coach sets scenes, and teaches through the real link."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from touchline.runtime.clock import Clock
from touchline.runtime.geometry import Point, Pose
from touchline.runtime.skills.head import look_at
from touchline.runtime.team.formation import Formation
from touchline.runtime.world.ball import SIGHTINGS_NEEDED
from touchline.tools.client import Client
from touchline.tools.experiments.cast import SETTINGS, Cast
from touchline.tools.simulator import SimulatedRobot
from touchline.tools.simulator.air import Air

T = TypeVar("T")


class Stage(Cast):
    """One simulated field. `robot`, `runtime` and `client` are those of the first player."""

    def __init__(
        self, data_dir: Path, formation: Formation | None = None, air: Air | None = None, **robot_options: Any
    ) -> None:
        super().__init__()
        self.robots: list[SimulatedRobot] = []
        self.stride = 1  # ticks that pass whenever the coach waits for one

        def join(clock: Clock) -> SimulatedRobot:
            self.robots.append(SimulatedRobot(clock, beside=next(iter(self.robots), None), **robot_options))
            return self.robots[-1]

        if formation is None:
            self.add(SETTINGS._replace(data_dir=data_dir), join)
        else:
            self.add_team(data_dir, formation, join, air or Air())
        self.robot, self.runtime, self.client = self.robots[0], self.runtimes[0], self.clients[0]
        self.tick()

    def tick(self) -> None:
        """The links take part only in the last tick of a stride, so no order can race the others."""
        links = [runtime.link for runtime in self.runtimes]
        try:
            for runtime in self.runtimes:
                runtime.link = None
            for _ in range(self.stride - 1):
                super().tick()
        finally:
            for runtime, link in zip(self.runtimes, links, strict=True):
                runtime.link = link
        super().tick()

    def set_scene(self, pose: Pose, ball: Point, ball_known: bool = True, goal_known: bool = True) -> None:
        """Carry the robot and the ball to their places, and hold its head towards what it should know of.

        The robot only finds out by looking. No time passes for the link.
        """
        robot, world = self.robot, self.runtime.world
        robot.put(pose)
        robot.truth.place_ball(ball)
        world.put(pose)
        goal = pose.to_local((world.field.length / 2, 0.0))
        for point in [goal] * goal_known + [pose.to_local(ball)] * ball_known:
            for _ in range(SIGHTINGS_NEEDED):
                senses = robot.held_towards(look_at(world.senses.camera, point))
                world.update(world.now, senses, self.runtime.agent.vision.see(senses.frame, senses.camera))

    def talk(self, conversation: Callable[[Client], T]) -> T:
        return self.serve(lambda: conversation(self.client))
