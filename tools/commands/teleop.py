import curses
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import click

from touchline.runtime.clock import RealClock
from touchline.runtime.errors import TouchlineError
from touchline.tools.client import Client
from touchline.tools.client.recipients import Recipients, with_recipients
from touchline.tools.client.team_trainer import TeamTrainer
from touchline.tools.library import Library
from touchline.tools.library.options import library_option
from touchline.tools.teleop.correcting import CorrectingPanel
from touchline.tools.teleop.driving import DrivingPanel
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
@click.option("--level", default=0, type=click.IntRange(0), help="For a subgroup's controller: its depth.")
@library_option
@with_recipients
def command(recipients: Recipients, wait: float, teach: str | None, level: int, folder: Path) -> None:
    """Watch, drive, correct and teach a robot from the terminal, or teach several. Space stops them."""
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise click.UsageError("teleop needs a terminal; over SSH, use ssh -t")
    if teach is None and len(recipients.names) > 1:
        raise click.UsageError("several robots can only be taught together: add --teach")
    with ExitStack() as resources:
        robots = [resources.enter_context(Client(name, recipients.timeout)) for name in recipients.names]
        if teach is None:
            clock, (robot,) = RealClock(), robots
            _run(Session(robots, [DrivingPanel(robot, clock), CorrectingPanel(robot, clock, wait)]), robots)
            return
        trainer = TeamTrainer(robots, resources.enter_context(Library(folder)), teach, level)
        _run(Session(robots, [TeachingPanel(trainer)], lambda: trainer.robot), robots)
        with suppress(TouchlineError):  # the link may be gone
            trainer.close()


def _run(session: Session, robots: list[Client]) -> None:
    for robot in robots:
        robot.timeout, robot.patient = min(robot.timeout, LINK_TIMEOUT), False
    try:
        run_in_terminal(session)
    except curses.error as error:
        raise click.ClickException(f"cannot use this terminal ({error}); check TERM") from error
