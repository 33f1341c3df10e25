"""Drills at random places, set up as a person could: by carrying things about, and with the head keys."""

from collections.abc import Callable, Mapping
from math import atan2, dist, hypot, pi
from random import Random

from touchline.runtime.clock import PERIOD
from touchline.runtime.control.telemetry import StatusReport
from touchline.runtime.field import DEFAULT_FIELD
from touchline.runtime.geometry import Point, Pose
from touchline.runtime.skills.head import FAR_PITCH
from touchline.tools.demos.coach import Drill
from touchline.tools.demos.scenes import HIDDEN
from touchline.tools.demos.stage import Stage

Range = tuple[float, float]

GOAL: Point = (DEFAULT_FIELD.length / 2, 0.0)
EYE_HEIGHT = 0.45  # m, by eye
LONGEST_LOOK = 9.0  # s for which the coach waits for the robot to notice something
ROUGHLY = 0.2  # share of its distance by which a thing on the console's map may be off


class RandomScenes:
    """Each drill draws new places whenever it is prepared. The robot learns of them only by looking."""

    def __init__(self, stage: Stage, random: Random) -> None:
        self._stage, self._random = stage, random

    def __call__(
        self,
        distance: Range | None,
        bearing: Range = (-0.3, 0.3),
        *,
        aim: Range | None = None,
        x: Range = (-1.0, 1.0),
        shown: bool = True,
        seconds: float = 20.0,
        events: Mapping[float, Callable[[], None]] = {},
    ) -> Drill:
        """Without `distance` there is no ball. The robot is shown the goal only if there is an `aim`."""

        def prepare() -> None:
            uniform = self._random.uniform
            ball = uniform(*x), uniform(-0.7, 0.7)
            heading = atan2(-ball[1], GOAL[0] - ball[0]) - uniform(*aim or (-pi, pi))
            behind = Pose(*ball, heading + uniform(*bearing)).to_outer((-uniform(*distance or (1, 1)), 0.0))
            self.carry(Pose(*behind, heading), ball if distance else None, shown, goal=aim is not None)

        return Drill(prepare, seconds, events)

    def losing(self, distance: Range, bearing: Range = (-0.3, 0.3), aim: Range | None = None) -> Drill:
        """The ball is picked up, and the robot takes its own time to miss it."""
        events = {self._random.uniform(0.2, 2.0): self.hide_ball}
        return self(distance, bearing, aim=aim, seconds=12, events=events)

    def carry(self, pose: Pose, ball: Point | None, shown: bool = True, goal: bool = False) -> None:
        stage = self._stage
        remembered = stage.client.status()["ball"]
        stage.robot.put(pose)
        self.hide_ball()
        if remembered is not None:
            self.look_until((remembered[0], remembered[1]), lambda status: status["ball"] is None)
        if goal:
            self._show("goal", pose.to_local(GOAL))
        if ball is not None:
            stage.robot.truth.place_ball(ball)
            if shown:
                self._show("ball", pose.to_local(ball))

    def _show(self, what: str, place: Point) -> None:
        def is_on_the_map(status: StatusReport) -> bool:
            known = status["ball"] if what == "ball" else status["goal"]
            return known is not None and dist(known, place) < ROUGHLY * hypot(*place)

        self.look_until(place, is_on_the_map)

    def look_until(self, place: Point, enough: Callable[[StatusReport], bool]) -> StatusReport:
        """Turn the robot's head to a place in its own frame."""
        robot = self._stage.client
        look = atan2(place[1], place[0]), max(FAR_PITCH, atan2(EYE_HEIGHT, hypot(*place)) - 0.15)
        due = robot.status()["tick"] + LONGEST_LOOK / PERIOD
        while True:
            robot.drive(look=look)
            if enough(status := robot.watch()) or status["tick"] > due:
                return status

    def hide_ball(self) -> None:
        self._stage.robot.truth.place_ball(HIDDEN)

    def knock_over(self) -> None:
        self._stage.robot.knock_over()
