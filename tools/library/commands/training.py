"""The commands that choose the samples to learn from, and learn."""

import click

from touchline.tools.cli.options import json_option, print_result
from touchline.tools.library import Library
from touchline.tools.library.options import name_argument, with_library

group = click.Group()


@group.command("retire")
@name_argument
@click.argument("ids", type=int, nargs=-1, required=True)
@with_library
@json_option
def retire(library: Library, name: str, ids: tuple[int, ...], as_json: bool) -> None:
    """Stop learning from these samples. They are kept."""
    library.retire(name, ids)
    print_result(as_json, {"ids": ids}, f"Retired. Save '{name}' to retrain it.")


@group.command("restore")
@name_argument
@click.argument("ids", type=int, nargs=-1)
@with_library
@json_option
def restore(library: Library, name: str, ids: tuple[int, ...], as_json: bool) -> None:
    """Bring back retired or undone samples, or without IDS a deleted automaton."""
    if not ids:
        if name in library.names() and name not in library.names(deleted=True):
            raise click.UsageError("give the ids of the samples to restore")
        library.undelete(name)
        print_result(as_json, {"name": name}, f"Restored '{name}'.")
        return
    library.restore(name, ids)
    print_result(as_json, {"ids": ids}, f"Restored. Save '{name}' to retrain it.")


@group.command("save")
@name_argument
@with_library
@json_option
def save(library: Library, name: str, as_json: bool) -> None:
    """Learn from the present samples, and make the result usable as a state and ready to send."""
    affected = library.save(name)
    print_result(
        as_json,
        {"affected": affected},
        f"Saved '{name}'.",
        *(f"It is used by '{each}'." for each in affected),
    )
