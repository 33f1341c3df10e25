"""Commands that are given to one robot or to a whole team."""

import functools
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import click

from touchline.runtime.errors import TouchlineError
from touchline.tools.client import Client
from touchline.tools.describing import printable
from touchline.tools.options import connect_options, print_result

Answer = tuple[object, Sequence[str]]  # for programs, and for people


class Fleet(NamedTuple):
    names: Sequence[str]
    timeout: float

    def ask(self, action: Callable[[Client], Answer], as_json: bool) -> None:
        """All at once, so that a robot that is away holds up no other. Prints what each answers."""

        def ask(name: str) -> Answer:
            with Client(name, self.timeout) as robot:
                return action(robot)

        if len(self.names) == 1:
            result, lines = ask(self.names[0])
            print_result(as_json, result, *lines)
            return
        with ThreadPoolExecutor(len(self.names)) as pool:
            futures = {name: pool.submit(ask, name) for name in self.names}
        answers: dict[str, Answer] = {}
        for name, future in futures.items():
            try:
                answers[name] = future.result()
            except TouchlineError as error:
                answers[name] = {"error": str(error)}, [printable(f"FAILED: {error}")]
        print_result(
            as_json,
            {"robots": {name: result for name, (result, _) in answers.items()}},
            *(f"{name}: {line}" for name, (_, lines) in answers.items() for line in lines),
        )
        if any(future.exception() for future in futures.values()):
            raise click.exceptions.Exit(1)


def with_fleet(function: Callable[..., None]) -> Callable[..., None]:
    """Adds --connect, which may be repeated, and passes the robots as the first argument."""

    @connect_options(several=True)
    @functools.wraps(function)
    def named(connect: Sequence[str], timeout: float, **options: Any) -> None:
        function(Fleet(list(dict.fromkeys(connect)), timeout), **options)

    return named
