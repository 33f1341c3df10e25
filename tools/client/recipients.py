"""Commands that are given to one robot or to a whole team."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import click

from touchline.runtime.errors import TouchlineError, printable
from touchline.tools.cli.options import connect_options, print_result
from touchline.tools.client import Client, describing
from touchline.tools.client.parallel import at_once

Answer = tuple[object, Sequence[str]]  # for programs, and for people


def _failure(error: TouchlineError) -> Answer:
    return {"error": str(error)}, [printable(f"FAILED: {error}")]


class Recipients(NamedTuple):
    """The robots that a command line names."""

    names: Sequence[str]
    timeout: float

    def ask(self, action: Callable[[Client], Answer], as_json: bool) -> None:
        """Ask all at once, and print what each answers."""

        def ask(name: str) -> Answer:
            with Client(name, self.timeout) as robot:
                return action(robot)

        if len(self.names) == 1:
            result, lines = ask(self.names[0])
            print_result(as_json, result, *lines)
            return
        outcomes = at_once(ask, self.names)
        answers = {
            name: _failure(each) if isinstance(each, TouchlineError) else each
            for name, each in zip(self.names, outcomes, strict=True)
        }
        print_result(
            as_json,
            {"robots": {name: result for name, (result, _) in answers.items()}},
            *(f"{name}: {line}" for name, (_, lines) in answers.items() for line in lines),
        )
        if any(isinstance(each, TouchlineError) for each in outcomes):
            raise click.exceptions.Exit(1)

    def order(self, command: Callable[[Client], None], as_json: bool) -> None:
        """Give all a command, and print who then drives each."""

        def carry_out(robot: Client) -> Answer:
            command(robot)
            status = robot.status()
            return status, [describing.driver(status)]

        self.ask(carry_out, as_json)


def with_recipients(function: Callable[..., None]) -> Callable[..., None]:
    """Adds --connect, which may be repeated, and passes the robots as the first argument."""

    @connect_options(several=True)
    @functools.wraps(function)
    def named(connect: Sequence[str], timeout: float, **options: Any) -> None:
        function(Recipients(list(dict.fromkeys(connect)), timeout), **options)

    return named
