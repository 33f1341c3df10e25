"""Options and output that several commands share."""

import json

import click

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


def print_json(result: object) -> None:
    click.echo(json.dumps(result, allow_nan=False))
