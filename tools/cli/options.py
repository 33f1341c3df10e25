"""Options and output that several commands share."""

import functools
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from touchline.tools.files.folders import DEFAULT_LIBRARY

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
library_option = click.option(
    "--library",
    "folder",
    default=DEFAULT_LIBRARY,
    envvar="TOUCHLINE_LIBRARY",
    show_envvar=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder that keeps automata and their samples.",
)
workers_option = click.option(
    "--workers", type=click.IntRange(1, 1024), help="How many processes.  [default: one a core]"
)


def print_json(result: object) -> None:
    try:
        text = json.dumps(result, allow_nan=False)
    except ValueError:  # JSON has no NaN or infinity, which a broken sensor may report; they become null
        text = json.dumps(json.loads(json.dumps(result), parse_constant=lambda name: None))
    click.echo(text)


def print_result(as_json: bool, result: object, *lines: str) -> None:
    """Print `result` for programs, or `lines` for people."""
    if as_json:
        print_json(result)
    else:
        click.echo("\n".join(lines))


def connect_options(several: bool = False) -> Callable[[Callable[..., None]], Callable[..., None]]:
    from touchline.runtime.link.protocol import DEFAULT_ENDPOINT

    connect = click.option(
        "--connect",
        default=[DEFAULT_ENDPOINT] if several else DEFAULT_ENDPOINT,
        multiple=several,
        envvar="TOUCHLINE_CONNECT",
        show_envvar=True,
        metavar="ROBOT",
        help="A paired robot's name, or the endpoint where it listens." + " Repeat for a team." * several,
    )
    timeout = click.option(
        "--timeout",
        default=5.0,
        type=click.FloatRange(0.01, 3600),
        metavar="SECONDS",
        help="How long to wait for an answer.",
    )
    return lambda function: connect(timeout(function))


def with_robot(function: Callable[..., None]) -> Callable[..., None]:
    """Adds the options that name a robot, and passes a connected client as the first argument."""
    from touchline.tools.client import Client

    @connect_options()
    @functools.wraps(function)
    def connected(connect: str, timeout: float, **options: Any) -> None:
        with Client(connect, timeout) as robot:
            function(robot, **options)

    return connected
