"""What the commands that use the library share."""

import functools
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click

from touchline.runtime.errors import printable
from touchline.tools.cli.options import library_option
from touchline.tools.learn.rules import Rule
from touchline.tools.library.definitions import parse_title
from touchline.tools.library.library import Library

name_argument = click.argument(
    "name", callback=lambda context, parameter, text: text and parse_title(text).name
)


def with_library(function: Callable[..., None]) -> Callable[..., None]:
    """Adds --library, and passes the open library as `library`."""

    @library_option
    @functools.wraps(function)
    def opened(*arguments: Any, folder: Path, **options: Any) -> None:
        with Library(folder) as library:
            function(*arguments, library=library, **options)

    return opened


def rule_lines(rules: Iterable[Rule]) -> list[str]:
    def samples(rule: Rule) -> str:
        ids = [str(sample.id) for sample in rule.samples]
        return f"samples {', '.join(ids[:8])}{', ...' * (len(ids) > 8)}" if ids else "no sample shows this"

    return [printable(f"{rule}  [{samples(rule)}]") for rule in rules]
