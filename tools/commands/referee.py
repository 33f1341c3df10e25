import signal
import sys

import click

from touchline.runtime.clock import RealClock
from touchline.runtime.errors import TouchlineError
from touchline.runtime.process.shutdown import SIGNALS
from touchline.tools.match import GameController, League
from touchline.tools.match.network import PORTS, Network
from touchline.tools.match.options import half_option, league_option
from touchline.tools.match.practice import Practice
from touchline.tools.teleop.terminal import run_in_terminal

_TEAM, _PORT = click.IntRange(0, 254), click.IntRange(1, 65535)


def _quit(*_: object) -> None:
    """On a signal, as from a closed terminal. A second one must not cut short the last packets."""
    for number in SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt


@click.command("referee")
@click.argument("a", type=_TEAM)
@click.argument("b", type=_TEAM, default=0)
@click.option(
    "--to",
    "addresses",
    required=True,
    multiple=True,
    metavar="ADDRESS",
    help="Your own network's broadcast address, or a robot's; repeat it for several.",
)
@league_option
@half_option
@click.option("--players", type=click.IntRange(1, 9), help="In a team.  [default: the league's]")
@click.option("--port", default=PORTS.port, type=_PORT, help="Where the robots listen.")
@click.option("--return-port", default=PORTS.return_port, type=_PORT, help="Where they answer.")
def command(
    a: int,
    b: int,
    addresses: tuple[str, ...],
    league: str,
    half: float,
    players: int | None,
    port: int,
    return_port: int,
) -> None:
    """Referee a practice game of real robots from the keyboard.

    A and B are the teams' numbers, as under [referee] in their settings. A kicks off, and first defends the
    goal on your left. Never run this on a competition's network.
    """
    controller = GameController(League.of(league, half), (a, b), players)
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise TouchlineError("the referee needs a terminal")
    with Network(controller, addresses, port, return_port) as network:
        practice = Practice(network, RealClock())
        try:
            for number in SIGNALS:
                signal.signal(number, _quit)
            run_in_terminal(practice)
        finally:
            practice.leave()
