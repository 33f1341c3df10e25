import curses
import sys

import click

from touchline.runtime.clock import RealClock
from touchline.tools.client import Client
from touchline.tools.options import with_robot
from touchline.tools.teleop.correcting import CorrectingPanel
from touchline.tools.teleop.driving import DrivingPanel
from touchline.tools.teleop.session import Session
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
@with_robot
def command(robot: Client, wait: float) -> None:
    """Watch, drive and correct a robot from the terminal. Space stops it."""
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise click.UsageError("teleop needs a terminal; over SSH, use ssh -t")
    clock = RealClock()
    session = Session(robot, [DrivingPanel(robot, clock), CorrectingPanel(robot, clock, wait)])
    robot.timeout = min(robot.timeout, LINK_TIMEOUT)
    try:
        run_in_terminal(session)
    except curses.error as error:
        raise click.ClickException(f"cannot use this terminal ({error}); check TERM") from error
