from pathlib import Path

import click
from rich.console import Console
from rich.progress import Progress

from touchline.runtime.corrections import Choice
from touchline.runtime.data import schema
from touchline.runtime.errors import TouchlineError, printable
from touchline.tools.cli.options import json_option, print_result, with_robot
from touchline.tools.client import Client, describing
from touchline.tools.recordings import Recording, fetch

FILE = click.Path(dir_okay=False, path_type=Path)


@click.group("recordings")
def command() -> None:
    """Fetch what a robot has recorded, look into it, and learn from it."""


@command.command("list")
@json_option
@with_robot
def list_(robot: Client, as_json: bool) -> None:
    """Show the recordings on a robot, oldest first."""
    sizes, problem = robot.recordings(), robot.status()["recording_problem"]
    lines = [f"{name}  {size / 1e6:7.1f} MB" for name, size in sizes.items()] or ["No recordings."]
    if problem is not None:
        lines.append(f"It is not recording: {problem}")
    print_result(as_json, {"recordings": sizes, "problem": problem}, *map(printable, lines))


@command.command("fetch")
@click.argument("names", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Every recording.")
@click.option(
    "--out", default="recordings", type=click.Path(file_okay=False, path_type=Path), help="A folder."
)
@json_option
@with_robot
def fetch_(robot: Client, names: tuple[str, ...], everything: bool, out: Path, as_json: bool) -> None:
    """Copy recordings to this computer, by default the newest. An interrupted copy is resumed."""
    paths = []
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("Fetching")
        for name in (robot.recordings() if everything else names) or [None]:
            path = fetch(
                robot, out, name, lambda done, total: progress.update(task, completed=done, total=total)
            )
            paths.append(str(path))
    print_result(as_json, {"files": paths}, *paths)


@command.command()
@click.argument("file", type=FILE)
@click.option("--tick", type=int, help="Show the robot's status at this tick.")
@json_option
def show(file: Path, tick: int | None, as_json: bool) -> None:
    """List what the robot did and decided in a recording."""
    recording = Recording(file)
    with recording.reading():
        if tick is not None:
            status = recording.at(tick).status
            print_result(as_json, status, *describing.everything(status))
            return
        rows = [(each.tick, f"{each.driver}: {each.activity or 'standing'}") for each in recording.stretches]
        rows += [(each["tick"], f"  {describing.decision(each)}") for each in recording.decisions]
        rows.sort(key=lambda row: row[0])
        lines = [printable(f"{tick:>8} {recording.seconds(tick):7.1f}  {text}") for tick, text in rows]
    stretches = [each._asdict() for each in recording.stretches]
    result = {"seconds": recording.duration, "stretches": stretches, "decisions": recording.decisions}
    print_result(as_json, result, "    tick seconds", *lines)


@command.command()
@click.argument("file", type=FILE)
@click.argument("out", type=FILE, required=False)
@json_option
def export(file: Path, out: Path | None, as_json: bool) -> None:
    """Convert a recording to MCAP, by default beside it."""
    from touchline.tools.recordings.mcap_export import export_mcap

    recording, out = Recording(file), out or file.with_suffix(".mcap")
    if out.suffix == ".rec" or (out.exists() and out.samefile(file)):
        raise TouchlineError(f"{out} is a recording's name; give one that ends in .mcap")
    export_mcap(recording, out)
    print_result(as_json, {"file": str(out)}, f"Wrote {recording.duration:.0f} s to {out}.")


@command.command()
@click.argument("file", type=FILE)
@click.argument("tick", type=int)
@click.argument("choice")
@click.option("--point", help="The decision point, if not that of the latest decision.")
@json_option
@with_robot
def correct(robot: Client, file: Path, tick: int, choice: str, point: str | None, as_json: bool) -> None:
    """Tell a robot what the decision at TICK of a recording should have been."""
    recording = Recording(file)
    point = recording.correction(tick, 0, point).point
    offered: dict[str, Choice] = {str(each): each for each in robot.decision_points().choices.get(point, ())}
    if offered and choice not in offered:
        raise schema.unknown(f"choice for '{point}':", choice, offered)
    ids = robot.import_corrections([recording.correction(tick, offered.get(choice, choice), point)])
    print_result(
        as_json, {"ids": ids}, f"Stored correction {ids[0]}." if ids else "The robot already has it."
    )
