import sys
from pathlib import Path
from typing import Any

import click

from touchline.runtime.clock import RealClock, SteppedClock
from touchline.runtime.link.protocol import DEFAULT_ENDPOINT
from touchline.runtime.loop import Runtime
from touchline.runtime.service import serve
from touchline.runtime.settings import Settings, read_settings
from touchline.tools.options import json_option, print_result


@click.command("run")
@click.option("--config", type=click.Path(path_type=Path), help="A TOML settings file; options outrank it.")
@click.option("--robot", metavar="NAME", help="sim, or your own bridge as module:Class.  [default: sim]")
@click.option("--listen", metavar="ENDPOINT", help=f"Where coaches connect.  [default: {DEFAULT_ENDPOINT}]")
@click.option(
    "--data-dir",
    type=click.Path(path_type=Path),
    help=f"Where what is taught is kept.  [default: {Settings().data_dir}]",
)
@click.option("--behaviour", metavar="MODULE:CLASS", help="Your own controller in place of the dribbler.")
@click.option("--flat-out", is_flag=True, help="Run the simulated robot as fast as possible.")
@json_option
def command(config: Path | None, flat_out: bool, as_json: bool, **options: Any) -> None:
    """Run a robot until Ctrl-C. It stands still until it is told to go."""
    settings = Settings() if config is None else read_settings(config)
    settings = settings._replace(**{name: value for name, value in options.items() if value is not None})
    if flat_out and settings.robot != "sim":
        raise click.UsageError("only the simulated robot can run flat out")
    sys.path.append(str(Path.cwd()))  # for a user's own bridge or behaviour

    def announce(runtime: Runtime) -> None:
        endpoint = runtime.link and runtime.link.endpoint
        print_result(
            as_json,
            {"listen": endpoint, "robot": settings.robot, "data_dir": str(settings.data_dir)},
            f"Listening on {endpoint}. Use `touchline teleop` or `touchline go` to start playing.",
        )

    serve(settings, SteppedClock() if flat_out else RealClock(), announce)
