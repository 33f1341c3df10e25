from typing import Any

import click

from touchline.tools.experiments.behaviours import HAND_CODED
from touchline.tools.experiments.command_line import play_and_report, trial_options


@click.command("trials")
@click.argument("scenario")
@click.option("--behaviour", default=HAND_CODED, help="What our robots play, as in `touchline compare`.")
@trial_options
def command(scenario: str, behaviour: str, **options: Any) -> None:
    """Play a scenario many times in the simulator, and count goals and times.

    SCENARIO is a TOML file, or a layout of the dribbling challenge: 1, 2, 3, unseen or open.
    Exits with 1 if a trial raised; the others are kept.
    """
    play_and_report("trials", scenario, [behaviour], **options)
