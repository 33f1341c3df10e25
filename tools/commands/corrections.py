from pathlib import Path

import click

from touchline.runtime.corrections import State
from touchline.tools.cli.options import json_option, print_result, with_robot
from touchline.tools.client import Client
from touchline.tools.files.corrections import export_corrections, import_corrections


@click.group("corrections")
def command() -> None:
    """List, undo, disable, export and import a robot's corrections."""


@command.command("list")
@click.option("--all", "everything", is_flag=True, help="Include undone corrections.")
@json_option
@with_robot
def list_(robot: Client, everything: bool, as_json: bool) -> None:
    """Show the corrections, and how often each has fired since the robot started."""
    corrections, fired = robot.corrections()
    shown = [each for each in corrections if everything or each.state != State.UNDONE]
    row = "{:>6}  {:<9} {:<10} {:<8} {:>5}  {:>4}  {}".format
    lines = [row("id", "state", "point", "choice", "fired", "goal", "free metres, slot 0 (right) to 14")]
    for each in shown:
        slots = " ".join("  ?" if slot is None else f"{slot:.1f}" for slot in each.slots)
        lines.append(row(each.id, each.state, each.point, each.choice, fired[each.id], each.goal_slot, slots))
    records = [{**each._asdict(), "fired": fired[each.id]} for each in shown]
    print_result(as_json, {"corrections": records}, *(lines if shown else ["No corrections."]))


def _report(as_json: bool, verb: str, ids: list[int]) -> None:
    named = ", ".join(map(str, ids)) if 0 < len(ids) <= 20 else f"{len(ids)} corrections"
    print_result(as_json, {"ids": ids}, f"{verb} {named}.")


def _chosen(ids: tuple[int, ...], everything: bool) -> tuple[int, ...] | None:
    if bool(ids) == everything:
        raise click.UsageError("give either ids or --all")
    return ids or None


@command.command()
@json_option
@with_robot
def undo(robot: Client, as_json: bool) -> None:
    """Take back the latest correction, import, disabling or enabling."""
    _report(as_json, "Undid the latest change, to", robot.undo())


@command.command()
@click.argument("ids", nargs=-1, type=int)
@click.option("--all", "everything", is_flag=True, help="Every correction: the controller decides alone.")
@json_option
@with_robot
def disable(robot: Client, ids: tuple[int, ...], everything: bool, as_json: bool) -> None:
    """Switch corrections off. They stay stored."""
    _report(as_json, "Disabled", robot.disable(_chosen(ids, everything)))


@command.command()
@click.argument("ids", nargs=-1, type=int)
@click.option("--all", "everything", is_flag=True, help="Every disabled correction.")
@json_option
@with_robot
def enable(robot: Client, ids: tuple[int, ...], everything: bool, as_json: bool) -> None:
    """Switch disabled or undone corrections on again."""
    _report(as_json, "Enabled", robot.enable(_chosen(ids, everything)))


@command.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@json_option
@with_robot
def export(robot: Client, file: Path, as_json: bool) -> None:
    """Write the corrections to a JSON file."""
    count = export_corrections(robot, file)
    print_result(as_json, {"exported": count}, f"Wrote {count} corrections to {file}.")


@command.command("import")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--any-settings", is_flag=True, help="Accept a file taught with other match settings.")
@json_option
@with_robot
def import_(robot: Client, file: Path, any_settings: bool, as_json: bool) -> None:
    """Add the corrections of a JSON file, except those that the robot already has."""
    ids, known = import_corrections(robot, file, any_settings)
    summary = f"Imported {len(ids)} corrections; {known} were already there."
    print_result(as_json, {"ids": ids, "already_there": known}, summary)
