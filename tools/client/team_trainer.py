"""Teaching one automaton with several robots as clients at once."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from touchline.runtime.automata.lesson import Mode
from touchline.runtime.automata.offer import Value
from touchline.runtime.control.telemetry import StatusReport
from touchline.runtime.errors import TouchlineError
from touchline.tools.client.robot import Client
from touchline.tools.client.trainer import RENEW_AFTER, Recorded, Trainer, open_lesson
from touchline.tools.library import Library


class TeamTrainer(Trainer):
    """A trainer for several robots, which all get each new model and try it together.

    Samples come from `robot`, which `focus` changes. For a controller, give every robot of one group, and
    as `level` how far below the whole team that group stands. The focus then follows the robot that runs it.
    """

    def __init__(self, robots: Sequence[Client], library: Library, root: str, level: int = 0) -> None:
        self.robots, self._level = list(robots), level
        super().__init__(robots[0], library, root)
        self.is_controller = "orders" in self.definition

    def take_over(self) -> None:
        for robot in self.robots:
            with _naming(robot):
                robot.take_over()
        self.seen = self.robot.status()

    def focus(self, robot: Client) -> None:
        self.robot, self.seen = robot, robot.status()
        self._renewed, self._answer = -RENEW_AFTER, None

    def keep_up(self, status: StatusReport) -> None:
        super().keep_up(status)
        if self.lesson["leads"] is False and status["tick"] <= self._renewed:
            for robot in self.robots:
                if (lesson := robot.status()["lesson"]) and lesson["leads"]:
                    self.focus(robot)
                    return

    def _store(self, state: str, values: Sequence[Value], to: str) -> Recorded:
        if self.lesson["leads"] is False:
            raise TouchlineError("the robots have yet to agree on which runs the controller; wait a second")
        return super()._store(state, values, to)

    def _direct(self, mode: Mode | None, state: str | None = None, **how: Any) -> None:
        super()._direct(mode, state, **how)
        if not self.is_controller:
            mode, state = None if mode is Mode.SHOW else mode, None  # a pick is for one robot
        for robot in self.robots:
            if robot is not self.robot:
                with _naming(robot):
                    answer = robot.move("lesson", mode=mode, state=state, **how)
                self._trying |= answer["mode"] == Mode.TRY

    def _open(self, bundle: bytes | None, **how: Any) -> bool:
        kept = {}
        for robot in self.robots:
            with _naming(robot):
                kept[robot] = open_lesson(robot, bundle, level=self._level, **how)
        return kept[self.robot]


@contextmanager
def _naming(robot: Client) -> Iterator[None]:
    try:
        yield
    except TouchlineError as error:
        if robot.endpoint in str(error):
            raise
        raise TouchlineError(f"{robot.endpoint}: {error}", error.code) from None
