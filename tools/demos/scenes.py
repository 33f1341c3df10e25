"""Drills on the simulated field."""

from collections.abc import Callable
from math import atan2

from touchline.runtime.field import DEFAULT_FIELD
from touchline.runtime.geometry import Point, Pose
from touchline.tools.demos.coach import Drill
from touchline.tools.demos.stage import Stage

HIDDEN: Point = (-30.0, 30.0)


class Scenes:
    """Sets the simulated field up for drills, as a coach would carry the robot and the ball about."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage

    def __call__(
        self,
        distance: float | None,
        bearing: float = 0.0,
        *,
        aim: float = 0.0,
        at: Point = (0.5, 0.0),
        goal_known: bool = True,
        ball_known: bool = True,
        seconds: float = 20.0,
        events: dict[float, Callable[[], None]] | None = None,
    ) -> Drill:
        """The ball lies `at`, at this distance and bearing from the robot, with the goal off by `aim`."""
        heading = atan2(-at[1], DEFAULT_FIELD.length / 2 - at[0]) - aim
        pose = Pose(*Pose(*at, heading + bearing).to_outer((-(distance or 1.0), 0.0)), heading)

        def prepare() -> None:
            self._stage.set_scene(pose, HIDDEN if distance is None else at, ball_known, goal_known)

        return Drill(prepare, seconds, events or {})

    def losing(self, distance: float, bearing: float = 0.0, aim: float = 0.0, after: float = 0.2) -> Drill:
        """A drill in which the ball is taken away."""
        return self(distance, bearing, aim=aim, seconds=after + 0.5, events={after: self.hide_ball})

    def hide_ball(self) -> None:
        """The robot forgets it at once, which spares the drill the seconds until it would."""
        self._stage.robot.truth.place_ball(HIDDEN)
        self._stage.runtime.world.forget()

    def knock_over(self) -> None:
        self._stage.robot.knock_over()
