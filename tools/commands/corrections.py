import json
from pathlib import Path
from typing import Any

import click

from touchline.runtime.corrections import AnyCorrection, FeatureCorrection, State
from touchline.runtime.corrections.correction import fields_of
from touchline.runtime.errors import printable
from touchline.tools.cli.options import json_option, print_result, with_robot
from touchline.tools.client import Client, describing
from touchline.tools.client.adapting import adapt_corrections
from touchline.tools.files.corrections import export_corrections, import_corrections


@click.group("corrections")
def command() -> None:
    """List, undo, disable, adapt, export and import a robot's corrections."""


def _situation(correction: AnyCorrection) -> str:
    if isinstance(correction, FeatureCorrection):
        return describing.features(correction.features)
    slots = " ".join("  ?" if slot is None else f"{slot:.1f}" for slot in correction.slots)
    return f"goal {correction.goal_slot:>2}, free {slots}"


@command.command("list")
@click.option("--all", "everything", is_flag=True, help="Include undone corrections.")
@json_option
@with_robot
def list_(robot: Client, everything: bool, as_json: bool) -> None:
    """Show the corrections, and how often each has fired since the robot started."""
    corrections, fired = robot.corrections()
    shown = [each for each in corrections if everything or each.state != State.UNDONE]
    points, row = robot.decision_points(), "{:>6}  {:<9} {:<10} {:<11} {:>5}  {}".format
    lines = [row("id", "state", "point", "choice", "fired", "situation (free metres: slot 0, right, to 14)")]
    records = [{**fields_of(each), "fired": fired[each.id]} for each in shown]
    for each, record in zip(shown, records, strict=True):
        choice = describing.choice(each.point, each.choice, points.choices)
        lines.append(row(each.id, each.state, each.point, choice, fired[each.id], _situation(each)))
        if reason := points.misfit(each):
            record["misfit"] = reason
            lines.append(printable(f"{'':8}never fires: {reason}"))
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
@click.option("--any-features", is_flag=True, help="Also keep those that do not fit their point's features.")
@json_option
@with_robot
def import_(robot: Client, file: Path, any_settings: bool, any_features: bool, as_json: bool) -> None:
    """Add the corrections of a JSON file, except those that the robot already has."""
    ids, known = import_corrections(robot, file, any_settings, any_features)
    summary = f"Imported {len(ids)} corrections; {known} were already there."
    print_result(as_json, {"ids": ids, "already_there": known}, summary)


def _value(text: str) -> Any:
    """A number, a truth value or a missing one, as in JSON or Python, and anything else as text."""
    try:
        return json.loads({"True": "true", "False": "false", "None": "null"}.get(text, text))
    except ValueError:
        return text


@command.command()
@click.argument("point")
@click.option("--rename", nargs=2, multiple=True, metavar="OLD NEW", help="A feature with a new name.")
@click.option("--add", nargs=2, multiple=True, metavar="NAME VALUE", help="A new one, as it was back then.")
@click.option("--drop", multiple=True, metavar="NAME", help="One that no longer matters.")
@json_option
@with_robot
def adapt(robot: Client, point: str, rename: Any, add: Any, drop: tuple[str, ...], as_json: bool) -> None:
    """Copy the corrections that POINT was given with other features, so that they fire again."""
    ids = adapt_corrections(robot, point, dict(rename), {name: _value(text) for name, text in add}, drop)
    _report(as_json, "Made the copies", ids)
