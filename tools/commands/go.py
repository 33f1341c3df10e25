import click

from touchline.tools.cli.options import json_option
from touchline.tools.client import Client
from touchline.tools.client.recipients import Recipients, with_recipients


@click.command("go")
@json_option
@with_recipients
def command(recipients: Recipients, as_json: bool) -> None:
    """Let a robot's behaviour drive."""

    recipients.order(Client.go, as_json)
