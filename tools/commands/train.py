from pathlib import Path

import click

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
    name = name or " ".join(file.stem.replace(".", " ").split())
    library.take_in([read_samples(file, name, library, parameters)], str(file.resolve()))
    model = library.learn(name, seed)
    affected = library.save(name, model)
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
        },
        *rule_lines(rules),
        *(f"warning: {finding}" for finding in findings),
        f"Saved '{name}', from {len(model.samples)} samples."
        + (f" It is used by {', '.join(affected)}." if affected else ""),
    )
