"""A simulated robot in the console's own process, where the coach can reach the ball."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from queue import SimpleQueue
from threading import Event, Thread
from typing import Any

from touchline.runtime.assembly import open_bridge, open_runtime
from touchline.runtime.clock import RealClock
from touchline.runtime.geometry import Pose
from touchline.runtime.settings import Settings
from touchline.tools.simulator import SimulatedRobot

NAME = "simulated"


class Simulation:
    def __init__(self, robot: SimulatedRobot, endpoint: str) -> None:
        self.endpoints = {NAME: endpoint}
        self._robot, self._truth = robot, robot.truth
        self._start = robot.truth.robot, robot.truth.ball, list(robot.truth.blockers)
        self._jobs: SimpleQueue[Callable[[], None]] = SimpleQueue()

    def scene(self) -> dict[str, Any]:
        truth = self._truth
        return {"ball": truth.ball, "blockers": list(truth.blockers), "robots": {NAME: truth.robot}}

    def place_ball(self, x: float, y: float) -> None:
        self._jobs.put(lambda: self._truth.place_ball((x, y)))

    def place_blocker(self, number: int, x: float, y: float) -> None:
        self._jobs.put(lambda: self._truth.blockers.__setitem__(number, (x, y)))

    def place_robot(self, name: str, pose: Pose) -> None:
        self._jobs.put(lambda: self._robot.put(pose))

    def reset(self) -> None:
        pose, ball, blockers = self._start
        self.place_robot(NAME, pose)
        self.place_ball(*ball)
        for number, blocker in enumerate(blockers):
            self.place_blocker(number, *blocker)

    def between_ticks(self) -> None:
        while not self._jobs.empty():
            self._jobs.get()()


@contextmanager
def simulate(settings: Settings) -> Iterator[Simulation]:
    clock, ended = RealClock(), Event()
    with closing(open_bridge(settings, clock)) as robot, open_runtime(settings, clock, robot) as runtime:
        assert isinstance(robot, SimulatedRobot) and runtime.link is not None
        simulation = Simulation(robot, runtime.link.endpoint)

        def play() -> None:
            while not ended.is_set():
                simulation.between_ticks()
                runtime.tick()
                runtime.wait()

        thread = Thread(target=play)
        thread.start()
        try:
            yield simulation
        finally:
            ended.set()
            thread.join()
