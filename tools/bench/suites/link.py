"""A robot's plainest commands."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from touchline.tools.bench.processes import command, on_link, running_robot
from touchline.tools.bench.timing import Case


def cases(folder: Path) -> Iterator[Case]:
    yield Case("start up", "command", "--version", partial(command, "--version"))
    yield Case("start up", "command", "--help", partial(command, "--help"))
    with running_robot(folder) as robot:
        robot.go()
        for _ in range(10):
            robot.watch()
        yield Case("status", "command", "", partial(command, "status", "--connect", robot.endpoint))
        yield on_link(robot, "status", "", robot.status)
        robot.take_over()
        yield on_link(robot, "drive", "", partial(robot.drive, turn=0.1))
