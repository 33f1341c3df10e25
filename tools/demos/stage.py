"""A simulated robot with a real store and link, whose time stands still while a scripted coach talks."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any, TypeVar

from touchline.runtime.assembly import open_runtime
from touchline.runtime.clock import SteppedClock
from touchline.runtime.geometry import Point, Pose
from touchline.runtime.settings import Settings
from touchline.runtime.skills.head import look_at
from touchline.runtime.world.ball import SIGHTINGS_NEEDED
from touchline.tools.client import Client
from touchline.tools.simulator import SimulatedRobot, field

T = TypeVar("T")


class Stage(ExitStack):
    def __init__(self, data_dir: Path, **robot_options: Any) -> None:
        super().__init__()
        clock = SteppedClock()
        self.robot = SimulatedRobot(clock, **robot_options)
        settings = Settings(listen="tcp://127.0.0.1:*", data_dir=data_dir)
        self.runtime = self.enter_context(open_runtime(settings, clock, self.robot))
        assert self.runtime.link is not None
        self.client = self.enter_context(Client(self.runtime.link.endpoint, timeout=30.0))
        self._coach = self.enter_context(ThreadPoolExecutor(1, "coach"))
        self.tick()

    def tick(self) -> None:
        self.runtime.tick()
        self.runtime.wait()

    def set_scene(self, pose: Pose, ball: Point, ball_known: bool = True, goal_known: bool = True) -> None:
        """Carry the robot and the ball to their places, and hold its head towards what it should know of.

        The robot only finds out by looking. No time passes for the link.
        """
        robot, world = self.robot, self.runtime.world
        robot.put(pose)
        robot.truth.place_ball(ball)
        world.forget()
        goal = pose.to_local((field.HALF_LENGTH, 0.0))
        for point in [goal] * goal_known + [pose.to_local(ball)] * ball_known:
            for _ in range(SIGHTINGS_NEEDED):
                senses = robot.held_towards(look_at(world.senses.camera, point))
                world.update(world.now, senses, self.runtime.vision.see(senses.frame, senses.camera))

    def talk(self, conversation: Callable[[Client], T]) -> T:
        """Serve the link until the coach has finished, ticking only when it waits for a tick."""
        result = self._coach.submit(conversation, self.client)
        try:
            while not result.done():
                self.runtime.serve(0.001)
                if self.runtime.link and self.runtime.link.watched:
                    self.tick()
        except KeyboardInterrupt:
            self.client.timeout = 0.0  # nobody will answer any more
            raise
        return result.result()
