from typing import Any

import click

from touchline.runtime.clock import RealClock, SteppedClock
from touchline.runtime.link.protocol import DEFAULT_ENDPOINT
from touchline.runtime.process.launch import chosen_settings, launch
from touchline.tools.cli.options import json_option
from touchline.tools.cli.robot_settings import robot_options


@click.command("run")
@robot_options
@click.option("--listen", metavar="ENDPOINT", help=f"Where coaches connect.  [default: {DEFAULT_ENDPOINT}]")
@click.option("--behaviour", metavar="MODULE:CLASS", help="Your own controller in place of the dribbler.")
@click.option("--flat-out", is_flag=True, help="Run the simulated robot as fast as possible.")
@json_option
def command(flat_out: bool, as_json: bool, **options: Any) -> None:
    """Run a robot until Ctrl-C. It stands still until it is told to go."""
    settings = chosen_settings(**options)
    if flat_out and settings.robot != "sim":
        raise click.UsageError("only the simulated robot can run flat out")
    launch(settings, SteppedClock() if flat_out else RealClock(), as_json)
