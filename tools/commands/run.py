from typing import Any

import click

from touchline.runtime.clock import RealClock, SteppedClock
from touchline.runtime.link.protocol import DEFAULT_ENDPOINT
from touchline.runtime.loop import Runtime
from touchline.runtime.service import serve
from touchline.tools.options import json_option, print_result
from touchline.tools.robot_settings import chosen_settings, robot_options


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

    def announce(runtime: Runtime) -> None:
        endpoint = runtime.link and runtime.link.endpoint
        print_result(
            as_json,
            {"listen": endpoint, "robot": settings.robot, "data_dir": str(settings.data_dir)},
            f"Listening on {endpoint}. Use `touchline teleop` or `touchline go` to start playing.",
        )

    serve(settings, SteppedClock() if flat_out else RealClock(), announce)
