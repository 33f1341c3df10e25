import click

from touchline.tools import describing
from touchline.tools.client import Client
from touchline.tools.fleet import Answer, Fleet, with_fleet
from touchline.tools.options import json_option


@click.command("go")
@json_option
@with_fleet
def command(fleet: Fleet, as_json: bool) -> None:
    """Let a robot's behaviour drive."""

    def go(robot: Client) -> Answer:
        robot.go()
        status = robot.status()
        return status, [describing.driver(status)]

    fleet.ask(go, as_json)
