from pathlib import Path

import click

from touchline.runtime.link.keys import Keys, Role
from touchline.tools.cli.options import json_option
from touchline.tools.client.connection import key_folder
from touchline.tools.deployment import pairing
from touchline.tools.deployment.fleet import Fleet, Report
from touchline.tools.deployment.options import finish, port_option, robots_argument, ssh_config_option
from touchline.tools.deployment.targets import DATA_DIR, open_targets


@click.command("pair")
@robots_argument
@port_option
@click.option("--data-dir", default=DATA_DIR, metavar="DIR", help="The robots' data folder, from their home.")
@click.option("--revoke", metavar="NAME", help="Remove this coach's or teammate's key instead.")
@ssh_config_option
@json_option
def command(
    robots: tuple[str, ...],
    port: int,
    data_dir: str,
    revoke: str | None,
    ssh_config: Path | None,
    as_json: bool,
) -> None:
    """Make keys, and pair robots with this computer and with one another.

    `touchline deploy` does this too. A robot is reached over SSH; ./FOLDER names the data folder of a
    runtime on this computer.
    """
    with open_targets(robots, port, ssh_config, data_dir.removeprefix("~/")) as targets:
        fleet = Fleet(targets)
        if revoke is None:
            fleet.pair(Keys.make(key_folder()))
        else:
            fleet.revoke(revoke, key_folder())
        fleet.each(lambda target: {"coaches": pairing.paired(target, Role.COACH)})

    def describe(name: str, report: Report) -> str:
        outcome = f"paired; use --connect {name}" if revoke is None else "revoked"
        return f"{outcome}. Coaches: {', '.join(report['coaches']) or 'none'}"

    finish(fleet, as_json, describe)
