"""The commands that make an automaton and change what it is made of."""

from collections.abc import Callable, Iterable
from typing import Any

import click

from touchline.runtime.automata.calls import Call
from touchline.runtime.errors import TouchlineError, printable
from touchline.tools.cli.options import json_option, print_result, with_robot
from touchline.tools.client import Client
from touchline.tools.library import Library
from touchline.tools.library.definitions import parse_title
from touchline.tools.library.options import name_argument, with_library

group = click.Group()


@group.command("offer")
@with_robot
@with_library
@json_option
def offer(robot: Client, library: Library, as_json: bool) -> None:
    """List a robot's features, skills and targets, and remember them for defining automata."""
    offered = robot.offer()
    library.adopt(offered)

    def written(name: str, targets: int) -> str:
        return str(Call(name, tuple("XYZABCDE"[:targets])))

    features = [
        f"  {written(name, each['targets']):26}{each['kind']:12}{each['unit']}"
        for name, each in offered["features"].items()
    ]
    skills = [
        f"  {written(name, each['targets']):26}{'one-shot' * each['one_shot']}"
        for name, each in offered["skills"].items()
    ]
    lines = ["features", *features, "skills", *skills, f"targets: {', '.join(offered['targets'])}"]
    print_result(as_json, offered, *(printable(line.rstrip()) for line in lines))


@group.command("define")
@click.argument("name")
@click.option("--feature", "-f", "features", multiple=True, help="Such as 'distance(X)'. Repeat for each.")
@click.option("--state", "-s", "states", multiple=True, help="Such as 'walk forward'. Repeat for each.")
@click.option(
    "--order",
    "-o",
    "orders",
    type=(str, str, str),
    multiple=True,
    metavar="STATE MEMBER BEHAVIOUR",
    help="Makes it a controller: in STATE, this member (or 'nearest', or 'all' others) does BEHAVIOUR.",
)
@click.option("--one-shot", is_flag=True, help="Picking it as a state records no stay sample.")
@with_library
@json_option
def define(
    library: Library, name: str, orders: Iterable[tuple[str, str, str]], as_json: bool, **options: Any
) -> None:
    """Make or change an automaton. NAME has its parameters in brackets: 'go to(X)'."""
    call = parse_title(name)
    if not orders and not options["states"]:
        raise click.UsageError("give at least one --state or --order")
    by_state: dict[str, dict[str, str]] = {}
    for state, member, behaviour in orders:
        if by_state.setdefault(state, {}).setdefault(member, behaviour) != behaviour:
            raise click.UsageError(f"'{member}' has two orders in '{state}'")
    notes = library.define(call.name, parameters=call.targets, orders=by_state, **options)
    print_result(
        as_json, {**library.entry(call.name).definition, "notes": notes}, f"Defined '{call}'.", *notes
    )


@group.command("rename")
@name_argument
@click.argument("new_name")
@with_library
@json_option
def rename(library: Library, name: str, new_name: str, as_json: bool) -> None:
    """Rename an automaton. Its samples and the automata that use it follow."""
    new_name, parameters, _ = parse_title(new_name, "the new name")
    if parameters and list(parameters) != library.definition(name)["parameters"]:
        raise TouchlineError(f"'{name}' keeps its parameters when it is renamed; leave out the brackets")
    library.rename(name, new_name)
    print_result(as_json, {"name": new_name}, f"Renamed '{name}' to '{new_name}'.")


@group.command("delete")
@name_argument
@with_library
@json_option
def delete(library: Library, name: str, as_json: bool) -> None:
    """Delete an automaton that no other uses. Its samples are kept, for `undo` or `restore`."""
    library.delete(name)
    print_result(as_json, {"name": name}, f"Deleted '{name}'. `touchline library restore` brings it back.")


def _add_reshaping(title: str, method: Callable[..., list[str] | None], summary: str, *parts: str) -> None:
    def reshape(library: Library, name: str, as_json: bool, **arguments: str) -> None:
        notes = method(library, name, **arguments) or []
        result = {**library.entry(name).definition, "notes": notes}
        print_result(as_json, result, *notes, f"Changed '{name}'. Save it to retrain it.")

    function = with_library(json_option(reshape))
    for part in reversed(parts):
        function = click.argument(part)(function)
    group.command(title, help=summary)(name_argument(function))


_add_reshaping("add-feature", Library.add_feature, "Add a feature. Older samples have it missing.", "feature")
_add_reshaping(
    "remove-feature", Library.remove_feature, "Remove a feature. Samples keep their values.", "feature"
)
_add_reshaping("add-state", Library.add_state, "Add a state.", "state")
_add_reshaping("remove-state", Library.remove_state, "Remove a state, and retire its samples.", "state")
_add_reshaping(
    "replace-state",
    Library.replace_state,
    "Rename or replace a state. Its samples follow.",
    "state",
    "new_state",
)


@group.command("undo")
@name_argument
@with_library
@json_option
def undo(library: Library, name: str, as_json: bool) -> None:
    """Take back the latest change to an automaton or its samples."""
    with library.together():
        step, ids = library.latest_change(name), library.undo(name)
    assert step is not None
    advice = (
        f" Save '{name}' to retrain it." if name in library.names() and library.entry(name).unsaved else ""
    )
    touched = f", which touched {len(ids)} sample{'s' * (len(ids) > 1)}" if ids else ""
    print_result(
        as_json, {"ids": ids, "change": step.what}, f"Undid the latest '{step.what}'{touched}.{advice}"
    )
