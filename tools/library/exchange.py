"""Automata with their samples in files that import again: one JSON file, or a folder. See docs/library.md."""

from pathlib import Path
from typing import Any, NamedTuple, cast

from touchline.runtime.automata.bundle import check_automaton, require_distinct
from touchline.runtime.data import schema
from touchline.runtime.errors import TouchlineError
from touchline.tools.files.documents import read_json, write_json
from touchline.tools.learn import Model, Sample, learn_transitions
from touchline.tools.learn.rules import all_rules
from touchline.tools.learn.samples import MAX_SAMPLES, clean_samples
from touchline.tools.library import folders, lines
from touchline.tools.library.definitions import Definition, Taught, same_shape
from touchline.tools.library.history import History
from touchline.tools.library.library import Library

MAX_AUTOMATA = 100_000  # in one file


class Imported(NamedTuple):
    names: list[str]  # as the library now has them, without deleted automata
    notes: list[str]  # what it changed besides adding


def describe_automaton(library: Library, name: str) -> dict[str, Any]:
    definition, saved, unsaved, _ = library.entry(name)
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


def _saved_rules(library: Library, history: History) -> list[str]:
    if history.get("deleted") or history.get("saved") is None:
        return []
    _, saved, unsaved, _ = library.entry(name := history.get("name"))
    assert saved is not None
    model = Model(saved["features"], saved["trees"], [] if unsaved else library.samples(name))
    return list(map(str, all_rules(model)))


def export_automata(library: Library, names: list[str] | None, path: Path) -> None:
    """These automata, or all, as a .json file; any other path is a folder."""
    with library.together(writing=False):
        if not (histories := library.histories(names)):
            raise TouchlineError(f"the library is empty, so {path} was left as it is")
        if path.suffix.lower() != ".json":
            folders.write_folder(path, histories)
            return
        automata = [
            {
                "name": history.get("name"),
                "key": history.key,
                "rules": _saved_rules(library, history),
                "samples": lines.sample_records(history),
                "facts": lines.fact_records(history),
            }
            for history in histories
        ]
    write_json(path, {"format": lines.FORMAT, "version": lines.VERSION, "automata": automata}, depth=4)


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
    """An automaton in format 1."""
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
    unsaved = not same_shape(definition, saved)
    if fields.get("learned", True) and not unsaved:
        learned = learn_transitions(saved["features"], map(Sample.fields, samples), seed=saved.get("seed"))
        unsaved = learned.trees != saved["trees"]
    return Taught(definition, samples, saved, unsaved)


_records = schema.list_of(schema.anything, 2**31)
_check_parts = schema.record(
    {"name": schema.name, "key": lines.check_key, "samples": _records, "facts": _records},
    {"rules": schema.anything},
)


def _check_history(value: Any, where: str) -> History:
    fields = _check_parts(value, where)
    history = History(fields["key"])
    for part, read in (("facts", lines.read_fact), ("samples", lines.read_sample)):
        for place, record in enumerate(fields[part]):
            read(history, record, f"{where}.{part}[{place}]")
    lines.require_name(history, where)
    if fields["name"] != history.get("name"):
        raise TouchlineError(f"{where}.name was edited; use `touchline library rename` instead", "invalid")
    return history


def _read_document(path: Path) -> list[Any]:
    document = read_json(path)
    schema.check_format(document, lines.FORMAT, lines.VERSION, str(path))
    automata = schema.list_of(_check_taught if document["version"] == 1 else _check_history, MAX_AUTOMATA)
    check = schema.record({"format": schema.anything, "version": schema.anything, "automata": automata})
    return list(check(document, str(path))["automata"])


def import_file(library: Library, path: Path) -> Imported:
    """From a .json file, a folder, or one file of a folder. A bad one changes nothing."""
    automata: list[Any]
    if path.is_dir():
        automata = folders.read_folder(path)
    else:
        automata = (
            [folders.read_file(path)] if path.suffix.lower() == folders.SUFFIX else _read_document(path)
        )
    if automata and isinstance(automata[0], Taught):
        names = [each.definition["name"] for each in automata]
        require_distinct(names, str(path))
        return Imported(names, library.take_in(automata))
    with library.together():
        notes, known = library.merge(automata), library.names_by_key()
    return Imported(
        [known[key] for key in dict.fromkeys(each.key for each in automata) if key in known], notes
    )


def import_automata(library: Library, path: Path) -> list[str]:
    """Returns their names."""
    return import_file(library, path).names
