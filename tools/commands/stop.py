import click

from touchline.tools import describing
from touchline.tools.client import Client
from touchline.tools.options import json_option, print_result, with_robot


@click.command("stop")
@json_option
@with_robot
def command(robot: Client, as_json: bool) -> None:
    """Stop a robot, whoever drives. It stands until it is told to go."""
    robot.stop()
    status = robot.status()
    print_result(as_json, status, describing.driver(status))
