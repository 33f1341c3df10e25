import sys
from pathlib import Path
from typing import Any

import click

from touchline.runtime.checkup import Person
from touchline.runtime.checkup.report import report_name, run_checkup
from touchline.runtime.process.launch import chosen_settings
from touchline.tools.cli.options import json_option
from touchline.tools.cli.robot_settings import robot_options


@click.command("checkup")
@robot_options
@click.option(
    "--report",
    type=click.Path(dir_okay=False, path_type=Path),
    help="A new file for the report.  [default: checkup-DATE-TIME.json]",
)
@json_option
def command(report: Path | None, as_json: bool, **options: Any) -> None:
    """Test a robot's senses, head, walk and kicks. It asks before it moves anything."""
    sys.exit(not run_checkup(chosen_settings(**options), Person(), as_json, report or report_name()))
