"""The commands that take automata to files and robots, and back."""

from pathlib import Path

import click

from touchline.runtime.automata.calls import parse_call
from touchline.runtime.automata.table import checksum
from touchline.runtime.errors import TouchlineError, printable
from touchline.tools.cli.options import json_option, print_result
from touchline.tools.client import Client
from touchline.tools.client.recipients import Answer, Recipients, with_recipients
from touchline.tools.library import Library
from touchline.tools.library.exchange import export_automata, import_file
from touchline.tools.library.options import with_library

DIAGRAMS = (".dot", ".gv", ".svg", ".png", ".pdf")
group = click.Group()


@group.command("export")
@click.argument("file", type=click.Path(path_type=Path))
@click.argument("name", required=False)
@click.option("--alone", is_flag=True, help="Leave out the automata that NAME uses.")
@with_library
@json_option
def export(library: Library, file: Path, name: str | None, alone: bool, as_json: bool) -> None:
    """Write NAME's hierarchy, or the whole library, to a folder for git, a .json file or a diagram.

    A diagram ends in .dot, .svg, .png or .pdf.
    """
    chosen = None if name is None else library.family(parse_call(name).name)[: 1 if alone else None]
    names, suffix = chosen or library.names(), "" if file.is_dir() else file.suffix.lower()
    if suffix not in ("", ".json", *DIAGRAMS):
        raise click.UsageError(f"give a folder, or a file that ends in .json, {', '.join(DIAGRAMS)}")
    if suffix not in DIAGRAMS:
        export_automata(library, chosen, file)
    elif names:
        from touchline.tools.library.diagrams import write_diagram  # Graphviz is slow to import

        write_diagram(library, names, file)
    else:
        raise TouchlineError(f"the library is empty, so {file} was left as it is")
    print_result(as_json, {"automata": names}, f"Wrote {len(names)} automata to {file}.")


@group.command("import")
@click.argument("file", type=click.Path(path_type=Path))
@with_library
@json_option
def import_(library: Library, file: Path, as_json: bool) -> None:
    """Merge an exported file or folder into the library: its samples, retirements and other changes."""
    names, notes = import_file(library, file)
    unsaved = [name for name in names if library.entry(name).unsaved]
    print_result(
        as_json,
        {"automata": names, "unsaved": unsaved, "notes": notes},
        f"Imported {len(names)} automata.",
        *notes,
        *(
            f"The samples of '{name}' are not those of its saved trees; save it to retrain it."
            for name in unsaved
        ),
    )


@group.command("send")
@click.argument("root")
@click.option("--as-saved", is_flag=True, help="Send it even though some changes are not saved.")
@with_recipients
@with_library
@json_option
def send(recipients: Recipients, library: Library, root: str, as_saved: bool, as_json: bool) -> None:
    """Check ROOT, such as 'go to(ball)', and make it the behaviour of a robot or a team."""
    findings = library.check(parse_call(root).name)
    if not as_saved and (unsaved := [finding.automaton for finding in findings if finding.kind == "unsaved"]):
        raise TouchlineError(f"'{unsaved[0]}' has unsaved changes: save it, or pass --as-saved")
    bundle = library.bundle(root)
    for finding in findings:
        click.echo(printable(f"warning: {finding}"), err=True)

    def install(robot: Client) -> Answer:
        try:
            version = robot.install(bundle)
        except TouchlineError as error:
            if error.code == "timeout":
                raise
            raise TouchlineError(f"{error}; it still has {_holding(robot)}", error.code) from None
        result = {
            "version": version,
            "checksum": checksum(bundle),
            "findings": [each._asdict() for each in findings],
        }
        return result, [f"The robot has {_holding(robot)}."]

    recipients.ask(install, as_json)


def _holding(robot: Client) -> str:
    if (bundle := robot.status()["bundle"]) is None:
        return "its hand-coded behaviour"
    return printable(f"'{bundle['root']}' as version {bundle['version']} ({bundle['checksum']})")


@group.command("rollback")
@click.option("--to", "version", type=click.IntRange(0), help="Any version; 0 is the hand-coded behaviour.")
@with_recipients
@json_option
def rollback(recipients: Recipients, version: int | None, as_json: bool) -> None:
    """Put a robot or a team back on the bundle that it had before."""
    recipients.ask(
        lambda robot: ({"version": robot.roll_back(version)}, [f"The robot has {_holding(robot)}."]), as_json
    )
