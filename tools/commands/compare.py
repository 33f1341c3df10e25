from typing import Any

import click

from touchline.tools.experiments.command_line import play_and_report, trial_options


@click.command("compare")
@click.argument("a")
@click.argument("b")
@click.option("--scenario", default="unseen", help="A TOML file, or a layout: 1, 2, 3, unseen or open.")
@trial_options
def command(a: str, b: str, scenario: str, **options: Any) -> None:
    """Let two behaviours play the same simulated trials, and say whether B is better than A.

    \b
    hand-coded         the paper's dribbler
    striker            a saved automaton of the library
    striker@old.json   one from an exported file, or from another library's folder
    corrections.json   the dribbler with a file of corrections
    keeper:Keeper      your own class
    keeper:Keeper+corrections.json
    """
    play_and_report("compare", scenario, [a, b], **options)
