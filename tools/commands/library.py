import click

from touchline.tools.library.commands import inspecting, reshaping, sharing, training

PARTS = inspecting, reshaping, sharing, training


@click.group("library", commands=[each for part in PARTS for each in part.group.commands.values()])
def command() -> None:
    """Define, inspect and send automata. Teach them with `touchline teleop --teach` or `touchline train`."""
