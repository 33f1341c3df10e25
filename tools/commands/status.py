import click

from touchline.tools import describing
from touchline.tools.client import Client
from touchline.tools.options import json_option, print_result, with_robot


@click.command("status")
@json_option
@with_robot
def command(robot: Client, as_json: bool) -> None:
    """Show who drives a robot, what it sees, and its last decision."""
    status = robot.status()
    lines = describing.driver(status), *describing.readings(status), describing.decision(status["decision"])
    print_result(as_json, status, *lines)
