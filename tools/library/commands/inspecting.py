"""The commands that show automata, their rules and their samples."""

import json
from collections.abc import Iterable
from contextlib import suppress

import click

from touchline.runtime.automata.calls import Call, parse_call
from touchline.runtime.data import schema
from touchline.runtime.errors import printable
from touchline.tools.cli.options import json_option, print_result
from touchline.tools.learn import Sample
from touchline.tools.learn.rules import all_rules, value_in_words, why
from touchline.tools.library import Library
from touchline.tools.library.exchange import describe_automaton
from touchline.tools.library.options import name_argument, rule_lines, with_library

group = click.Group()


@group.command("list")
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


@group.command("show")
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


@group.command("why")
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


@group.command("samples")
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


@group.command("check")
@name_argument
@with_library
@json_option
def check(library: Library, name: str, as_json: bool) -> None:
    """Look for unreachable states, dead ends, flips and changed children. Exits with 1 if it finds any."""
    findings = library.check(name)
    lines = [printable(str(finding)) for finding in findings] or ["Nothing found."]
    print_result(as_json, {"findings": [finding._asdict() for finding in findings]}, *lines)
    raise click.exceptions.Exit(bool(findings))
