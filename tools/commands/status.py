import click

from touchline.tools import describing
from touchline.tools.client import Client
from touchline.tools.fleet import Answer, Fleet, with_fleet
from touchline.tools.options import json_option


@click.command("status")
@json_option
@with_fleet
def command(fleet: Fleet, as_json: bool) -> None:
    """Show who drives a robot, what it sees, and its last decision."""

    def show(robot: Client) -> Answer:
        status = robot.status()
        lines = (
            describing.driver(status),
            *describing.readings(status),
            describing.decision(status["decision"]),
        )
        return status, lines

    fleet.ask(show, as_json)
