import click

from touchline.tools.cli.options import json_option
from touchline.tools.client import Client, describing
from touchline.tools.client.recipients import Answer, Recipients, with_recipients


@click.command("stop")
@json_option
@with_recipients
def command(recipients: Recipients, as_json: bool) -> None:
    """Stop a robot, whoever drives. It stands until it is told to go."""

    def stop(robot: Client) -> Answer:
        robot.stop()
        status = robot.status()
        return status, [describing.driver(status)]

    recipients.ask(stop, as_json)
