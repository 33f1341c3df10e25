"""Automata with their samples as readable JSON that imports again. See docs/automata.md."""

from pathlib import Path
from typing import Any, cast

from touchline.runtime.automata.bundle import MAX_AUTOMATA, check_automaton, require_distinct
from touchline.runtime.data import schema
from touchline.tools.files.documents import read_json, write_json
from touchline.tools.learn import Sample, learn_transitions
from touchline.tools.learn.rules import all_rules
from touchline.tools.learn.samples import MAX_SAMPLES, clean_samples
from touchline.tools.library.library import Library, Taught
from touchline.tools.library.tables import Definition

FORMAT, VERSION = "touchline-library", 1


def describe_automaton(library: Library, name: str) -> dict[str, Any]:
    definition, saved, _, unsaved = library.entry(name)
    model = library.model(name)
    return {
        **definition,
        "rules": [
            {"rule": str(rule), "samples": [each.id for each in rule.samples]} for rule in all_rules(model)
        ],
        "samples": [sample.fields() for sample in model.samples],
        # Whether the trees should be what the samples give, and were not handed in.
        "learned": unsaved or library.learn(name, model.seed).trees == model.trees,
        "saved": saved,
    }


def export_automata(library: Library, names: list[str], path: Path) -> None:
    automata = [describe_automaton(library, name) for name in names]
    write_json(path, {"format": FORMAT, "version": VERSION, "automata": automata})


_check_fields = schema.record(
    dict.fromkeys(("name", "parameters", "features", "states"), schema.anything),
    {
        "one_shot": schema.boolean,
        "orders": schema.anything,
        "rules": schema.anything,
        "samples": schema.list_of(schema.table, MAX_SAMPLES),
        "learned": schema.boolean,
        "saved": schema.or_none(check_automaton),
    },
)


def _check_taught(value: Any, where: str) -> Taught:
    fields = _check_fields(value, where)
    shape = {
        key: fields[key] for key in ("name", "parameters", "features", "states", "orders") if key in fields
    }
    check_automaton(shape | {"trees": {}}, where)
    definition = cast(Definition, shape | {"one_shot": fields.get("one_shot", False)})
    samples, saved = clean_samples(fields.get("samples", ()), definition["features"]), fields.get("saved")
    for sample in samples:
        for state in (sample.state, sample.to):
            schema.one_of(definition["states"])(state, f"a state in the samples of '{definition['name']}'")
    if saved is None:
        return Taught(definition, samples)
    schema.one_of([definition["name"]])(saved["name"], f"{where}.saved.name")
    unsaved = any(saved.get(key) != shape[key] for key in shape)
    if fields.get("learned", True) and not unsaved:
        learned = learn_transitions(saved["features"], map(Sample.fields, samples), seed=saved.get("seed"))
        unsaved = learned.trees != saved["trees"]
    return Taught(definition, samples, saved, unsaved)


_check_file = schema.record(
    {
        "format": schema.anything,
        "version": schema.anything,
        "automata": schema.list_of(_check_taught, MAX_AUTOMATA),
    }
)


def import_automata(library: Library, path: Path) -> list[str]:
    """Returns their names. A bad file changes nothing."""
    document = read_json(path)
    schema.check_format(document, FORMAT, VERSION, str(path))
    automata: list[Taught] = _check_file(document, str(path))["automata"]
    names = [each.definition["name"] for each in automata]
    require_distinct(names, str(path))
    library.take_in(automata, str(path.resolve()))
    return names
