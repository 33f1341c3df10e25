"""Training offline: an automaton's definition and samples from one JSON or CSV file."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from touchline.runtime.automata.bundle import FeatureSpec, check_features
from touchline.runtime.automata.calls import parse_call
from touchline.runtime.data import schema
from touchline.runtime.errors import TouchlineError
from touchline.tools.files.documents import read_json
from touchline.tools.learn.samples import Sample, clean_samples
from touchline.tools.library.cells import read_values
from touchline.tools.library.definitions import Definition, Taught, as_automaton
from touchline.tools.library.library import Library
from touchline.tools.library.spreadsheets import read_spreadsheet


class Spelling:
    """Gives names that differ only in letter case and spacing one spelling: the known one, or the first."""

    def __init__(self, names: Sequence[str], targets: Iterable[str]) -> None:
        self._exact = set(names)  # an automaton may differ from a skill only in its letter case
        self._names = {name.casefold(): name for name in reversed(names)}
        self._targets = {target.casefold(): target for target in targets}
        self.parameters: dict[str, None] = {}

    def __call__(self, text: object) -> str:
        call = parse_call(str(text) if type(text) is int else text)
        targets = tuple(
            self._targets.setdefault(each.casefold(), each.upper() if len(each) == 1 else each)
            for each in call.targets
        )
        self.parameters |= dict.fromkeys(each for each in targets if len(each) == 1)
        if (name := call.name) not in self._exact:
            name = self._names.setdefault(name.casefold(), name)
        return str(call._replace(name=name, targets=targets))


def _read_json(path: Path) -> tuple[Any, Any]:
    document = read_json(path)
    if not isinstance(document, dict) or not document.keys() >= {"features", "samples"}:
        raise TouchlineError(f"{path} must hold a table with 'features' and 'samples'", "invalid")
    features = schema.list_of(schema.table, 1000)(document["features"], f"{path}: features")
    specs = [{"name": each.get("name"), "kind": str(each.get("kind")).lower()} for each in features]
    return specs, schema.list_of(schema.anything, 2**31)(document["samples"], f"{path}: samples")


def read_samples(path: Path, name: str, library: Library, parameters: Sequence[str] = ()) -> Taught:
    """Without `parameters`, the targets of one letter are the parameters, in alphabetical order."""
    offer, entries = library.offer, library.entries()
    if path.suffix.lower() == ".json":
        features, records = _read_json(path)
    else:
        features, records = read_spreadsheet(path, offer)
    targets = [*offer["targets"], *parameters]
    spell_feature, spell_state = (
        Spelling(list(offer["features"]), targets),
        Spelling([*offer["skills"], *entries], targets),
    )
    try:
        specs = [
            FeatureSpec(name=spell_feature(each["name"]), kind=each["kind"])
            for each in check_features(features, "features")
        ]
        spell = lru_cache(maxsize=None, typed=True)(spell_state)
        samples = [
            Sample(number, spell(state), values, spell(to))
            for number, state, values, to in clean_samples(records, specs)
        ]
        if path.suffix.lower() == ".json":
            read_values(samples, specs, offer)
        if not samples:
            raise TouchlineError("it holds no samples")
        before = entries[name].definition if name in entries else None
        found = sorted(spell_feature.parameters | spell_state.parameters)
        definition = Definition(
            name=name,
            parameters=list(parameters or (before and before["parameters"]) or found),
            features=specs,
            states=list(
                dict.fromkeys(["start", *(each for sample in samples for each in (sample.state, sample.to))])
            ),
            one_shot=bool(before and before["one_shot"]),
        )
        as_automaton(definition)
    except TouchlineError as error:
        raise TouchlineError(f"{path}: {error}", error.code) from None
    return Taught(definition, samples)
