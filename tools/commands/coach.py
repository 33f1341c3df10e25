import asyncio
import signal
import webbrowser
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from threading import Thread

import click
from click.core import ParameterSource

from touchline.runtime.data import schema
from touchline.runtime.data.files import expanded
from touchline.runtime.field import FIELDS
from touchline.runtime.link.protocol import DEFAULT_ENDPOINT
from touchline.runtime.process.launch import chosen_settings
from touchline.tools.cli.options import json_option, library_option, print_result
from touchline.tools.client import Client
from touchline.tools.coaching.remote import LINK_TIMEOUT
from touchline.tools.console.matches import SimulatedMatch, simulate_match
from touchline.tools.console.server import open_console
from touchline.tools.console.simulation import Simulation, simulate
from touchline.tools.console.tabs import Setup
from touchline.tools.match import Team
from touchline.tools.match.leagues import LONGEST_HALF
from touchline.tools.match.match import MOST_PLAYERS
from touchline.tools.simulator import LAYOUTS
from touchline.tools.simulator.bodies import MODELS

MAX_ROBOTS = 20
SIMULATOR_FOLDER = Path("~/.local/share/touchline/simulator")


@click.command("coach")
@click.option(
    "--connect",
    multiple=True,
    envvar="TOUCHLINE_CONNECT",
    show_envvar=True,
    metavar="[NAME=]ENDPOINT",
    help=f"Where a robot listens; repeat it for a team.  [default: {DEFAULT_ENDPOINT}]",
)
@click.option("--sim", is_flag=True, help="Start a simulated robot, and coach that.")
@click.option("--team", is_flag=True, help="With --sim: four robots, or the formation of the settings file.")
@click.option("--match", nargs=2, metavar="A B", help="Watch a simulated match, as of `touchline match`.")
@click.option("--half", type=click.FloatRange(1, LONGEST_HALF), help="With --match: the seconds in a half.")
@click.option("--players", type=click.IntRange(1, MOST_PLAYERS), help="With --match: how many in a team.")
@click.option("--seed", type=int, help="With --match: which game.")
@click.option("--layout", type=click.Choice(LAYOUTS), help="With --sim: where the blockers stand.")
@click.option("--body", type=click.Choice(list(MODELS)), help="With --sim: the kind of robot.")
@click.option("--field", type=click.Choice(list(FIELDS), False), help="With --sim: the field, by name.")
@click.option("--config", type=click.Path(path_type=Path), help="With --sim: the robot's settings file.")
@click.option(
    "--data-dir",
    type=click.Path(path_type=Path),
    help=f"Where simulated robots keep what they are taught.  [default: {SIMULATOR_FOLDER}]",
)
@library_option
@click.option(
    "--recordings",
    default="recordings",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder that recordings are fetched into and opened from.",
)
@click.option("--trust", is_flag=True, help="Let a replay import the behaviour and extensions that it names.")
@click.option(
    "--wait",
    default=5.0,
    type=click.FloatRange(0.1, 600),
    metavar="SECONDS",
    help="How long a robot holds each decision, while you have it wait for you.",
)
@click.option(
    "--port", default=5760, type=click.IntRange(0, 65535), help="On 127.0.0.1; 0 takes any free one."
)
@click.option("--open/--no-open", "show", default=True, help="Open the page in your browser.")
@json_option
def command(
    connect: tuple[str, ...],
    sim: bool,
    team: bool,
    match: tuple[str, str] | None,
    half: float | None,
    players: int | None,
    seed: int | None,
    layout: str | None,
    body: str | None,
    field: str | None,
    config: Path | None,
    data_dir: Path | None,
    folder: Path,
    recordings: Path,
    trust: bool,
    wait: float,
    port: int,
    show: bool,
    as_json: bool,
) -> None:
    """Watch, drive, correct and teach robots in the browser, until Ctrl-C."""
    if not sim and (team or layout or body or field or config or (data_dir and not match)):
        raise click.UsageError("--team, --layout, --body, --field, --config and --data-dir need --sim")
    if not match and (half, players, seed) != (None, None, None):
        raise click.UsageError("--half, --players and --seed need --match")
    connects = click.get_current_context().get_parameter_source("connect") is ParameterSource.COMMANDLINE
    ways = [way for way, given in (("--sim", sim), ("--match", match), ("--connect", connects)) if given]
    if len(ways) > 1:
        raise click.UsageError(f"give {ways[0]} or {ways[1]}, not both")
    with ExitStack() as resources:
        simulation: Simulation | SimulatedMatch | None = None
        notes = []
        if match:
            a, b = (Team.of(each, folder) for each in match)
            places = expanded(data_dir or SIMULATOR_FOLDER), expanded(recordings)
            simulation, kept = resources.enter_context(
                simulate_match(a, b, *places, half=half, players=players, seed=seed or 0)
            )
            notes.append(f"What its robots are taught stays in {kept}")
        if sim:
            # Never the folder, the port or the keys of a real robot's settings.
            settings = chosen_settings(
                config, robot="sim", listen="tcp://127.0.0.1:*", data_dir=data_dir or SIMULATOR_FOLDER
            )
            options = {name: value for name, value in (("layout", layout), ("body", body)) if value}
            settings = settings._replace(keys=None, robot_options={**settings.robot_options, **options})
            if field:
                settings = settings._replace(field=FIELDS[field])
            simulation = resources.enter_context(simulate(settings, team))
        endpoints = simulation.endpoints if simulation else _named(connect or (DEFAULT_ENDPOINT,))
        robots = {name: partial(Client, endpoint, LINK_TIMEOUT) for name, endpoint in endpoints.items()}

        def announce(address: str) -> None:
            lines = [f"The console is at {address}", *notes]
            if simulation:  # its ports are new at each start
                lines += [f"For other commands, {name} is --connect {at}" for name, at in endpoints.items()]
            print_result(as_json, {"address": address, "robots": endpoints}, *lines)
            if show:
                Thread(target=webbrowser.open, args=[address], daemon=True).start()

        asyncio.run(_serve(Setup(robots, folder, recordings, trust, wait, simulation), port, announce))


def _named(given: tuple[str, ...]) -> dict[str, str]:
    endpoints: dict[str, str] = {}
    for each in schema.list_of(schema.text(), MAX_ROBOTS)(given, "--connect"):
        front, separator, address = each.partition("://")
        name, _, transport = front.rpartition("=")
        if (name := name.strip() or address or each) in endpoints:
            raise click.UsageError(f"two robots are called {name}")
        endpoints[name] = transport.strip() + separator + address
    return endpoints


async def _serve(setup: Setup, port: int, announce: Callable[[str], None]) -> None:
    ended = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, ended.set)
    async with open_console(setup, port) as address:
        announce(address)
        await ended.wait()
