import click

from touchline.tools.cli.options import json_option
from touchline.tools.client import Client
from touchline.tools.client.recipients import Recipients, with_recipients


@click.command("stop")
@json_option
@with_recipients
def command(recipients: Recipients, as_json: bool) -> None:
    """Stop a robot, whoever drives. It stands until it is told to go."""

    recipients.order(Client.stop, as_json)
