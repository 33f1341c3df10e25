import click

from touchline.tools.cli.options import json_option
from touchline.tools.client import Client, describing
from touchline.tools.client.recipients import Answer, Recipients, with_recipients


@click.command("go")
@json_option
@with_recipients
def command(recipients: Recipients, as_json: bool) -> None:
    """Let a robot's behaviour drive."""

    def go(robot: Client) -> Answer:
        robot.go()
        status = robot.status()
        return status, [describing.driver(status)]

    recipients.ask(go, as_json)
