from pathlib import Path

import click

from touchline.runtime.link.keys import Keys
from touchline.tools.cli.options import json_option
from touchline.tools.client.connection import key_folder
from touchline.tools.deployment import installing
from touchline.tools.deployment.fleet import Fleet, Report
from touchline.tools.deployment.options import finish, port_option, robots_argument, ssh_config_option
from touchline.tools.deployment.packing import Release, RobotBundle, require_own_numbers
from touchline.tools.deployment.targets import open_targets


@click.command("deploy")
@robots_argument
@click.option("--bundle", "folder", type=click.Path(path_type=Path), help="A folder from `touchline bundle`.")
@click.option(
    "--config", metavar="FILE", help="The settings. {name} in the path stands for each robot's name."
)
@click.option(
    "--with",
    "extras",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    help="A file or folder to put beside the settings, such as a module of yours. May be repeated.",
)
@click.option("--roll-back", is_flag=True, help="Go back to the release before, in place of sending one.")
@click.option(
    "--timeout",
    default=60.0,
    type=click.FloatRange(1, 3600),
    metavar="SECONDS",
    help="How long a robot has to prove healthy.",
)
@port_option
@ssh_config_option
@json_option
def command(
    robots: tuple[str, ...],
    folder: Path | None,
    config: str | None,
    extras: tuple[Path, ...],
    roll_back: bool,
    timeout: float,
    port: int,
    ssh_config: Path | None,
    as_json: bool,
) -> None:
    """Install a robot bundle, settings and keys on robots over SSH, and run it as a service.

    A robot that is running sits down first. One that does not come up healthy returns to its earlier
    release. What a robot was taught is kept.
    """
    if any([folder, config, extras]) if roll_back else not (folder and config):
        raise click.UsageError("give --bundle and --config, or --roll-back alone")
    with open_targets(robots, port, ssh_config) as targets:
        if not all(target.ssh for target in targets):
            raise click.UsageError("name each robot as USER@HOST; the bundle goes after --bundle")
        releases = {}
        if folder and config:
            bundle = RobotBundle(folder)
            for name, *_ in targets:
                releases[name] = Release(bundle, Path(config.replace("{name}", name)), extras, port)
            require_own_numbers(releases)
        click.echo("Pairing...", err=True)
        fleet = Fleet(targets)
        fleet.each(installing.require_ordinary_user)
        fleet.pair(Keys.make(key_folder()))
        if releases:
            click.echo("Sending...", err=True)
            fleet.each(lambda target: installing.send(target, releases[target.name]))
        click.echo("Switching and checking...", err=True)
        fleet.each(
            lambda target: installing.switch(
                target, "previous" if roll_back else releases[target.name].name, timeout
            )
        )
    finish(fleet, as_json, _describe)


def _describe(name: str, report: Report) -> str:
    line = f"release {report['release']} is healthy and waits for go; use --connect {name}"
    if command := report.get("to_start_at_boot"):
        lost = "start at boot" if report["service"] == "init" else "outlast your login or start at boot"
        line += f"\n  It will NOT {lost} until you run this on it, once, as root: {command}"
    return line
