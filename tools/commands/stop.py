import click

from touchline.tools import describing
from touchline.tools.client import Client
from touchline.tools.fleet import Answer, Fleet, with_fleet
from touchline.tools.options import json_option


@click.command("stop")
@json_option
@with_fleet
def command(fleet: Fleet, as_json: bool) -> None:
    """Stop a robot, whoever drives. It stands until it is told to go."""

    def stop(robot: Client) -> Answer:
        robot.stop()
        status = robot.status()
        return status, [describing.driver(status)]

    fleet.ask(stop, as_json)
