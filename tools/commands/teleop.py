import curses
import sys
from contextlib import closing
from functools import partial
from pathlib import Path

import click

from touchline.tools.cli.options import library_option
from touchline.tools.client import Client
from touchline.tools.client.recipients import Recipients, with_recipients
from touchline.tools.coaching.remote import LINK_TIMEOUT, follow
from touchline.tools.coaching.session import Session
from touchline.tools.teleop.correcting import CorrectingPanel
from touchline.tools.teleop.driving import DrivingPanel
from touchline.tools.teleop.screen import Screen
from touchline.tools.teleop.teaching import TeachingPanel
from touchline.tools.teleop.terminal import FRAME_MS, run_in_terminal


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
    connects = {
        name: partial(Client, name, min(recipients.timeout, LINK_TIMEOUT)) for name in recipients.names
    }
    with follow(connects, FRAME_MS / 1000) as robots, closing(Session(robots, folder, wait)) as session:
        for robot in robots.values():
            robot.await_link(recipients.timeout)
        if teach is None:
            screen = Screen(session, DrivingPanel, CorrectingPanel)
        else:
            screen = Screen(session, partial(TeachingPanel, root=teach, level=level))
        try:
            run_in_terminal(screen)
        except curses.error as error:
            raise click.ClickException(f"cannot use this terminal ({error}); check TERM") from error
    if missed := [name for name, robot in robots.items() if robot.missed_a_stop]:
        raise click.ClickException(f"the stop did not reach {', '.join(missed)}, which may still be playing")
