"""What `touchline pair` and `touchline deploy` have in common."""

from collections.abc import Callable
from pathlib import Path

import click

from touchline.runtime.link.protocol import DEFAULT_PORT
from touchline.tools.cli.options import print_json
from touchline.tools.deployment.fleet import Fleet, Report

robots_argument = click.argument("robots", nargs=-1, required=True, metavar="[NAME=]USER@HOST...")
port_option = click.option(
    "--port", default=DEFAULT_PORT, type=click.IntRange(1024, 65535), help="Where the robots take commands."
)
ssh_config_option = click.option(
    "--ssh-config",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="An SSH configuration file in place of your usual one.",
)


def finish(fleet: Fleet, as_json: bool, describe: Callable[[str, Report], str]) -> None:
    """Print what became of each robot, and fail if any did."""
    if as_json:
        print_json({"robots": fleet.reports})
    for name, report in fleet.reports.items():
        if "error" in report:
            click.echo(f"{name}: FAILED: {report['error']}", err=True)
        elif not as_json:
            click.echo(f"{name}: {describe(name, report)}")
    if any("error" in report for report in fleet.reports.values()):
        raise click.exceptions.Exit(1)
