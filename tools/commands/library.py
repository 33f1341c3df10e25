import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from touchline.runtime.automata.calls import Call, parse_call
from touchline.runtime.automata.table import checksum
from touchline.runtime.data import schema
from touchline.runtime.errors import TouchlineError, printable
from touchline.tools.cli.options import json_option, print_result, with_robot
from touchline.tools.client import Client
from touchline.tools.client.recipients import Answer, Recipients, with_recipients
from touchline.tools.learn import Sample
from touchline.tools.learn.rules import all_rules, value_in_words, why
from touchline.tools.library import Library
from touchline.tools.library.exchange import describe_automaton, export_automata, import_file
from touchline.tools.library.options import rule_lines, with_library

name_argument = click.argument(
    "name", callback=lambda context, parameter, text: text and parse_call(text).name
)
DIAGRAMS = (".dot", ".gv", ".svg", ".png", ".pdf")
ids_argument = click.argument("ids", type=int, nargs=-1, required=True)


@click.group("library")
def command() -> None:
    """Define, inspect and send automata. Teach them with `touchline teleop --teach` or `touchline train`."""


@command.command("offer")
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


@command.command("define")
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
    call = parse_call(name, "the name")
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


@command.command("rename")
@name_argument
@click.argument("new_name")
@with_library
@json_option
def rename(library: Library, name: str, new_name: str, as_json: bool) -> None:
    """Rename an automaton. Its samples and the automata that use it follow."""
    new_name = parse_call(new_name, "the new name").name
    library.rename(name, new_name)
    print_result(as_json, {"name": new_name}, f"Renamed '{name}' to '{new_name}'.")


@command.command("delete")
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
    command.command(title, help=summary)(name_argument(function))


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


@command.command("list")
@click.option("--deleted", is_flag=True, help="List the deleted ones.")
@with_library
@json_option
def list_automata(library: Library, deleted: bool, as_json: bool) -> None:
    """List the automata."""
    if deleted:
        names = library.names(deleted=True)
        print_result(as_json, {"automata": [{"name": each} for each in names]}, *names or ["There are none."])
        return
    rows, lines = [], []
    for name, (definition, _, unsaved, samples) in library.entries().items():
        parameters = definition["parameters"]
        rows.append({"name": name, "parameters": parameters, "samples": samples, "unsaved": unsaved})
        lines.append(f"{Call(name, tuple(parameters))!s:30}{samples:5} samples{'  unsaved' * unsaved}")
    print_result(as_json, {"automata": rows}, *lines or ["The library is empty."])


@command.command("show")
@name_argument
@with_library
@json_option
def show(library: Library, name: str, as_json: bool) -> None:
    """Print an automaton's rules in words."""
    lines = rule_lines(all_rules(library.model(name))) or ["It has no samples yet."]
    print_result(as_json, describe_automaton(library, name), *lines)


def _sample_lines(library: Library, name: str, samples: Iterable[Sample]) -> list[str]:
    names = [feature["name"] for feature in library.entry(name).definition["features"]]
    return [
        printable(f"{id:6}  {state} -> {to}: ")
        + printable(
            ", ".join(f"{each} = {value_in_words(value)}" for each, value in zip(names, values, strict=True))
        )
        for id, state, values, to in samples
    ]


@command.command("why")
@name_argument
@click.argument("state")
@click.argument("to", required=False)
@click.option(
    "--value", "-v", "given", multiple=True, metavar="FEATURE=VALUE", help="Ask about one situation."
)
@with_library
@json_option
def explain(
    library: Library, name: str, state: str, to: str | None, given: tuple[str, ...], as_json: bool
) -> None:
    """Print the rules that lead from STATE (to TO), and the samples behind them."""
    model, states = library.model(name), library.entry(name).definition["states"]
    state = schema.one_of(states)(str(parse_call(state)), "STATE")
    to = to and schema.one_of(states)(str(parse_call(to)), "TO")
    if given:
        values: dict[str, object] = {feature["name"]: None for feature in model.features}
        for text, _, value in (each.partition("=") for each in given):
            feature = schema.one_of(values)(str(parse_call(text)), "a feature")
            values[feature] = None if value.strip() == "missing" else value.strip()
            with suppress(ValueError):
                values[feature] = json.loads(value.lower())
        rules = [why(model, state, list(values.values()))]
    else:
        rules = [rule for rule in all_rules(model) if rule.state == state and to in (None, *rule.ends)]
    lines = [
        line for rule in rules for line in rule_lines([rule]) + _sample_lines(library, name, rule.samples)
    ]
    print_result(as_json, {"rules": [rule.fields() for rule in rules]}, *lines or ["No sample shows that."])


@command.command("samples")
@name_argument
@click.option("--retired", is_flag=True, help="List the retired and undone ones.")
@with_library
@json_option
def list_samples(library: Library, name: str, retired: bool, as_json: bool) -> None:
    """List an automaton's samples."""
    samples, identities = library.samples(name, retired), library.identities(name)
    document = {
        "features": library.entry(name).definition["features"],
        "samples": [each.fields() | {"identity": identities[each.id]} for each in samples],
    }
    print_result(as_json, document, *_sample_lines(library, name, samples) or ["There are none."])


@command.command("retire")
@name_argument
@ids_argument
@with_library
@json_option
def retire(library: Library, name: str, ids: tuple[int, ...], as_json: bool) -> None:
    """Stop learning from these samples. They are kept."""
    library.retire(name, ids)
    print_result(as_json, {"ids": ids}, f"Retired. Save '{name}' to retrain it.")


@command.command("restore")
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


@command.command("undo")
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


@command.command("save")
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


@command.command("check")
@name_argument
@with_library
@json_option
def check(library: Library, name: str, as_json: bool) -> None:
    """Look for unreachable states, dead ends, flips and changed children. Exits with 1 if it finds any."""
    findings = library.check(name)
    lines = [printable(str(finding)) for finding in findings] or ["Nothing found."]
    print_result(as_json, {"findings": [finding._asdict() for finding in findings]}, *lines)
    raise click.exceptions.Exit(bool(findings))


@command.command("export")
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


@command.command("import")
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


@command.command("send")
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


@command.command("rollback")
@click.option("--to", "version", type=click.IntRange(0), help="Any version; 0 is the hand-coded behaviour.")
@with_recipients
@json_option
def rollback(recipients: Recipients, version: int | None, as_json: bool) -> None:
    """Put a robot or a team back on the bundle that it had before."""
    recipients.ask(
        lambda robot: ({"version": robot.roll_back(version)}, [f"The robot has {_holding(robot)}."]), as_json
    )
