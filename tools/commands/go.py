import click

from touchline.tools import describing
from touchline.tools.client import Client
from touchline.tools.options import json_option, print_result, with_robot


@click.command("go")
@json_option
@with_robot
def command(robot: Client, as_json: bool) -> None:
    """Let a robot's behaviour drive."""
    robot.go()
    status = robot.status()
    print_result(as_json, status, describing.driver(status))
