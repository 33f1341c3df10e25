import click

from touchline.tools.cli.options import json_option
from touchline.tools.client import Client, describing
from touchline.tools.client.recipients import Answer, Recipients, with_recipients


@click.command("status")
@json_option
@with_recipients
def command(recipients: Recipients, as_json: bool) -> None:
    """Show who drives a robot, what it sees, and its last decision."""

    def show(robot: Client) -> Answer:
        status = robot.status()
        return status, describing.everything(status)

    recipients.ask(show, as_json)
