import curses
import sys
from contextlib import suppress
from pathlib import Path

import click

from touchline.runtime.clock import RealClock
from touchline.runtime.errors import TouchlineError
from touchline.tools.client import Client
from touchline.tools.client.trainer import Trainer
from touchline.tools.library import Library
from touchline.tools.library.options import library_option
from touchline.tools.options import with_robot
from touchline.tools.teleop.correcting import CorrectingPanel
from touchline.tools.teleop.driving import DrivingPanel
from touchline.tools.teleop.panel import Panel
from touchline.tools.teleop.session import Session
from touchline.tools.teleop.teaching import TeachingPanel
from touchline.tools.teleop.terminal import run_in_terminal

LINK_TIMEOUT = 1.0  # s; no key waits longer than this for a robot that is gone


@click.command("teleop")
@click.option(
    "--wait",
    default=5.0,
    type=click.FloatRange(0, 600),
    metavar="SECONDS",
    help="How long the robot holds each decision for you; 0 leaves its play undisturbed.",
)
@click.option("--teach", metavar="AUTOMATON", help="Teach this one, with its targets bound: 'go to(ball)'.")
@library_option
@with_robot
def command(robot: Client, wait: float, teach: str | None, folder: Path) -> None:
    """Watch, drive, correct and teach a robot from the terminal. Space stops it."""
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise click.UsageError("teleop needs a terminal; over SSH, use ssh -t")
    if teach is None:
        clock = RealClock()
        _run(robot, [DrivingPanel(robot, clock), CorrectingPanel(robot, clock, wait)])
    else:
        with Library(folder) as library:
            trainer = Trainer(robot, library, teach)
            _run(robot, [TeachingPanel(trainer)])
            with suppress(TouchlineError):  # the link may be gone
                trainer.close()


def _run(robot: Client, panels: list[Panel]) -> None:
    session = Session(robot, panels)
    robot.timeout = min(robot.timeout, LINK_TIMEOUT)
    try:
        run_in_terminal(session)
    except curses.error as error:
        raise click.ClickException(f"cannot use this terminal ({error}); check TERM") from error
