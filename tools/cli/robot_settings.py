"""The options that say which robot a command opens."""

from collections.abc import Callable
from pathlib import Path

import click

from touchline.runtime.settings import BRIDGES, Settings


def robot_options(function: Callable[..., None]) -> Callable[..., None]:
    config = click.option(
        "--config", type=click.Path(path_type=Path), help="A TOML settings file; options outrank it."
    )
    robot = click.option(
        "--robot",
        metavar="NAME",
        help=f"{', '.join(BRIDGES)}, or your own bridge as module:Class.  [default: {Settings().robot}]",
    )
    data_dir = click.option(
        "--data-dir",
        type=click.Path(path_type=Path),
        help=f"Where what is taught is kept.  [default: {Settings().data_dir}, or sim/ in it]",
    )
    return config(robot(data_dir(function)))
