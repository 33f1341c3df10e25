from pathlib import Path

import click

from touchline.runtime.automata.calls import plain_name
from touchline.runtime.data import schema
from touchline.tools.cli.options import json_option, print_result
from touchline.tools.learn.rules import all_rules
from touchline.tools.library import Library
from touchline.tools.library.options import rule_lines, with_library
from touchline.tools.library.sample_files import read_samples


@click.command("train")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--name", help="The automaton's name.  [default: the file's]")
@click.option("--parameter", "parameters", multiple=True, help="In order.  [default: targets of one letter]")
@click.option(
    "--seed", type=int, help="Where samples disagree, draw among them instead of taking the majority."
)
@with_library
@json_option
def command(
    library: Library,
    file: Path,
    name: str | None,
    parameters: tuple[str, ...],
    seed: int | None,
    as_json: bool,
) -> None:
    """Learn an automaton from a JSON or CSV file of samples, and save it in the library."""
    name = plain_name(name) if name else library.present_name(plain_name(file.stem.replace(".", " ")))
    schema.name(name, "the automaton's name, which --name can give,")
    notes = library.train(read_samples(file, name, library, parameters), file, seed)
    model, affected = library.model(name), library.users(name)
    rules, findings = all_rules(model), library.check(name)
    print_result(
        as_json,
        {
            "name": name,
            "samples": len(model.samples),
            "features": model.features,
            "trees": model.trees,
            "rules": list(map(str, rules)),
            "findings": [finding._asdict() for finding in findings],
            "affected": affected,
            "notes": notes,
        },
        *rule_lines(rules),
        *(f"warning: {finding}" for finding in findings),
        *notes,
        f"Saved '{name}', from {len(model.samples)} samples."
        + (f" It is used by {', '.join(affected)}." if affected else ""),
    )
