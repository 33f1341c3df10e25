import sys
from typing import Any

import click

from touchline.runtime.checkup.report import run_checkup
from touchline.runtime.process.launch import chosen_settings
from touchline.tools.cli.options import json_option
from touchline.tools.cli.robot_settings import robot_options


@click.command("doctor")
@robot_options
@json_option
def command(as_json: bool, **options: Any) -> None:
    """Check a robot without moving it, and name the cure for each failure."""
    sys.exit(not run_checkup(chosen_settings(**options), None, as_json))
