"""Automata from their definition, through samples and learning, to a bundle for a robot."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from sqlite3 import Connection
from typing import Any, NamedTuple

from touchline.ext.automata import OWN_STATES
from touchline.runtime.assembly import make_repertoire
from touchline.runtime.automata.bundle import (
    SOLO,
    Automaton,
    FeatureSpec,
    Orders,
    check_automaton,
    check_orders,
    check_values,
    pack_bundle,
)
from touchline.runtime.automata.calls import Call, parse_call
from touchline.runtime.automata.linking import bottom_up, check_definition, nested
from touchline.runtime.automata.repertoire import Offer
from touchline.runtime.clock import SteppedClock
from touchline.runtime.corrections import Corrections
from touchline.runtime.data import schema
from touchline.runtime.data.store import Store
from touchline.runtime.errors import TouchlineError
from touchline.tools.learn import Model, Sample, learn_transitions
from touchline.tools.learn.checks import Flaw, check_model
from touchline.tools.learn.situations import shown_situations
from touchline.tools.library import tables
from touchline.tools.library.tables import Definition, Entry

DEFAULT_FOLDER = Path("~/.local/share/touchline/library")


class Taught(NamedTuple):
    """An automaton as a file holds it."""

    definition: Definition
    samples: list[Sample]
    saved: Automaton | None = None
    unsaved: bool = False


def built_in_offer() -> Offer:
    return make_repertoire(Corrections(SteppedClock())).offer


def as_automaton(definition: Definition, model: Model | None = None) -> Automaton:
    fields = {key: value for key, value in definition.items() if key != "one_shot"} | {"trees": {}}
    if model is not None:
        if model.features != definition["features"]:
            raise TouchlineError(f"the model has other features than '{definition['name']}'")
        fields["trees"] = model.trees
        fields |= {"shown": shown_situations(model)} if model.samples else {}
        fields |= {} if model.seed is None else {"seed": model.seed % 2**63}
    return check_automaton(fields, "the automaton")


class Library(AbstractContextManager["Library"]):
    """Every change is on the disk when its method returns."""

    def __init__(self, folder: Path | str = DEFAULT_FOLDER) -> None:
        self._store = Store(Path(folder).expanduser(), tables.LIBRARY)
        self.offer = built_in_offer()
        if (adopted := self._store.read(tables.offer)) is not None:
            self.offer = {
                "features": self.offer["features"] | adopted["features"],
                "skills": self.offer["skills"] | adopted["skills"],
                "targets": list(dict.fromkeys(self.offer["targets"] + adopted["targets"])),
            }

    def adopt(self, offer: Offer) -> None:
        """Remember a robot's own features, skills and targets, so that automata can be defined with them."""
        if offer != self.offer:
            self._store.write(partial(tables.put_offer, offered=offer))
            self.offer = offer

    def __exit__(self, *error: object) -> None:
        self._store.close()

    def change_mark(self) -> object:
        """Differs after any change, by this program or another. Quick however large the library is."""
        return self._store.read(lambda db: (db.total_changes, db.execute("PRAGMA data_version").fetchone()))

    def entries(self) -> dict[str, Entry]:
        return self._store.read(tables.entries)

    def entry(self, name: str) -> Entry:
        return self._store.read(partial(tables.entry, name=name))

    def define(
        self,
        name: str,
        features: Iterable[str],
        states: Iterable[str],
        parameters: Iterable[str] = (),
        one_shot: bool = False,
        orders: Orders | None = None,
    ) -> None:
        """Make an automaton, or change one in a way that its samples allow. Saved automata can be states.

        With `orders` it is a controller, and each of them is a state: {"attack": {"nearest": "striker"}}.
        """
        offered = self.offer["features"]
        calls = [parse_call(feature, "a feature") for feature in features]
        specs = [
            FeatureSpec(
                name=str(call), kind=offered[call.name]["kind"] if call.name in offered else "category"
            )
            for call in calls
        ]
        named = [str(parse_call(state, "a state")) for state in states]
        named = [state for state in orders or () if state not in (SOLO, *named)] + named
        definition = Definition(
            name=" ".join(name.split()),
            parameters=list(parameters),
            features=specs,
            states=["start", *(state for state in named if state != "start")],
            one_shot=one_shot,
        )
        saved = self._saved(self.entries())
        if orders or any("orders" in saved.get(parse_call(state).name, ()) for state in named):
            definition["orders"] = {
                state: {whom: str(parse_call(behaviour, "an order")) for whom, behaviour in order.items()}
                for state, order in check_orders(dict(orders or {}), "the orders").items()
            }
        check_definition(as_automaton(definition), saved, self.offer)
        self._store.write(partial(self._put_definition, definition=definition))

    def _put_definition(self, connection: Connection, definition: Definition) -> None:
        tables.put_definition(connection, definition)
        tables.require_fit(connection, definition)
        bottom_up({name: as_automaton(each.definition) for name, each in tables.entries(connection).items()})

    def samples(self, name: str, retired: bool = False) -> list[Sample]:
        return self._store.read(lambda db: tables.samples(db, tables.entry(db, name).definition, not retired))

    def record(self, name: str, state: str, values: Sequence[Any], to: str) -> list[Sample]:
        """Store what the coach did, with the stay sample that goes with it, as one step to undo."""
        entries = self.entries()
        definition = self.entry(name).definition
        for each in (state, to):
            schema.one_of(definition["states"])(each, f"a state of '{name}'")
        values = check_values(values, definition["features"], "the sample")
        new = []
        if to != "start" and parse_call(state).name not in ("done", "failed"):
            new.append(Sample(0, state, values, to))
        if to != state and not self._is_one_shot(to, definition, entries):
            features = definition["features"]
            cleared = [
                False if each["name"] in ("done", "failed") else value
                for each, value in zip(features, values, strict=True)
            ]
            new.append(Sample(0, to, cleared, to))

        def add(connection: Connection) -> list[int]:
            ids = tables.add_samples(connection, definition, new, "coach")
            tables.change(connection, name, ids, [])
            return ids

        return [sample._replace(id=given) for sample, given in zip(new, self._store.write(add), strict=True)]

    def _is_one_shot(self, state: str, owner: Definition | Automaton, entries: Mapping[str, Entry]) -> bool:
        name = parse_call(state).name
        if name in owner.get("orders", ()):
            return False
        if name in entries and name not in OWN_STATES:
            return entries[name].definition["one_shot"]
        return name in self.offer["skills"] and self.offer["skills"][name]["one_shot"]

    def retire(self, name: str, ids: Iterable[int]) -> None:
        self._store.write(partial(self._set_active, name=name, ids=ids, active=False))

    def restore(self, name: str, ids: Iterable[int]) -> None:
        self._store.write(partial(self._set_active, name=name, ids=ids, active=True))

    def _set_active(self, connection: Connection, name: str, ids: Iterable[int], active: bool) -> None:
        definition, wanted = tables.entry(connection, name).definition, sorted(set(ids))
        possible = {sample.id for sample in tables.samples(connection, definition, not active)}
        if wrong := [each for each in wanted if each not in possible]:
            kind = "retired" if active else "active"
            raise TouchlineError(f"'{name}' has no {kind} sample {wrong[0]}; nothing was changed")
        tables.change(connection, name, *((wanted, []) if active else ([], wanted)))
        tables.require_fit(connection, definition)

    def undo(self, name: str) -> list[int]:
        """Take back the latest recording, retiring, restoring or import. Returns the samples touched."""

        def undo(connection: Connection) -> list[int]:
            definition, ids = tables.entry(connection, name).definition, tables.undo(connection, name)
            tables.require_fit(connection, definition)
            return ids

        return self._store.write(undo)

    def take_in(self, automata: Sequence[Taught], source: str) -> None:
        """Whole or not at all. Samples that came from this source before give way to its present ones."""

        def take_in(connection: Connection) -> None:
            saves = {}
            for definition, samples, saved, unsaved in automata:
                name = definition["name"]
                if name in (known := tables.entries(connection)):
                    definition = _merged(known[name].definition, definition)
                earlier = tables.samples(connection, definition, source=source)
                if [each[1:] for each in earlier] != [each[1:] for each in samples]:
                    replaced = {each.id for each in earlier}
                    held = {
                        repr(each[1:])
                        for each in tables.samples(connection, definition)
                        if each.id not in replaced
                    }
                    new = [each for each in samples if repr(each[1:]) not in held]
                    tables.change(
                        connection,
                        name,
                        tables.add_samples(connection, definition, new, source),
                        sorted(replaced),
                    )
                self._put_definition(connection, definition)
                if saved is not None:
                    same = [each[1:] for each in tables.samples(connection, definition)] == [
                        each[1:] for each in samples
                    ]
                    saves[name] = saved, unsaved or not same
            # Children first, or each would count as retrained after its parent.
            for name in bottom_up({name: saved for name, (saved, _) in saves.items()}):
                tables.put_saved(connection, *saves[name])

        self._store.write(take_in)

    def learn(self, name: str, seed: int | None = None) -> Model:
        """A model of the present samples. Nothing is stored until `save`."""
        features = self.entry(name).definition["features"]
        return learn_transitions(features, map(Sample.fields, self.samples(name)), seed=seed)

    def model(self, name: str) -> Model:
        """The saved model, or a fresh one if the automaton has changed since."""
        _, saved, _, unsaved = self.entry(name)
        if saved is None or unsaved:
            return self.learn(name)
        return Model(saved["features"], saved["trees"], self.samples(name), saved.get("seed"))

    def save(self, name: str, model: Model | None = None) -> list[str]:
        """Make it usable as a state and ready to send. Returns the automata that this affects."""
        automaton = as_automaton(self.entry(name).definition, model or self.model(name))
        self._store.write(partial(tables.put_saved, automaton=automaton))
        saved = self._saved(self.entries())
        affected = [name]
        for each in bottom_up(saved):
            affected += [each] if nested(saved[each], affected) else []
        return affected[1:]

    @staticmethod
    def _saved(entries: Mapping[str, Entry]) -> dict[str, Automaton]:
        return {name: entry.saved for name, entry in entries.items() if entry.saved is not None}

    def family(self, name: str, versions: Mapping[str, Automaton] | None = None) -> list[str]:
        """An automaton's name, and then those of all that it uses: as defined now, or in these versions."""
        entries = self.entries()
        if name not in entries:
            raise schema.unknown("automaton", name, entries)
        names = [name]
        for each in names:
            automaton = (versions or {}).get(each) or as_automaton(entries[each].definition)
            names += [child for child in nested(automaton, entries) if child not in names]
        return names

    def hierarchy(self, name: str, draft: Automaton | None = None) -> list[Automaton]:
        """A saved automaton, or a draft in its place, after all the saved ones that it uses."""
        saved = self._saved(self.entries()) | ({name: draft} if draft else {})
        needed = self.family(name, saved)
        if missing := [each for each in needed if each not in saved]:
            raise TouchlineError(f"'{missing[0]}' has not been saved yet")
        return [saved[each] for each in bottom_up({each: saved[each] for each in needed})]

    def bundle(self, root: str, draft: Model | None = None) -> bytes:
        """`root` names an automaton with its targets, such as "go to(ball)"."""
        call: Call = parse_call(root, "the root")
        automaton = None if draft is None else as_automaton(self.entry(call.name).definition, draft)
        return pack_bundle(str(call), self.hierarchy(call.name, automaton))

    def check(self, name: str) -> list[Flaw]:
        """Look over an automaton and all that it uses, as they would be sent."""
        entries, findings = self.entries(), []
        draft = None if self.entry(name).saved else as_automaton(entries[name].definition, self.learn(name))
        for automaton in self.hierarchy(name, draft):
            own, states = automaton["name"], automaton["states"]
            _, saved, revision, unsaved = entries[own]
            if unsaved:
                findings.append(
                    Flaw(own, "unsaved", "it has changes that are not saved, and would not be sent")
                )
            samples = [] if saved and unsaved else self.samples(own)
            model = Model(automaton["features"], automaton["trees"], samples)
            findings += check_model(
                own, model, states, [each for each in states if self._is_one_shot(each, automaton, entries)]
            )
            for child in nested(automaton, entries) if saved else ():
                if entries[child].revision > revision:
                    advice = f"'{child}' was retrained after it; try it again, then save it"
                    findings.append(Flaw(own, "retrained child", advice))
        return findings


def _merged(old: Definition, new: Definition) -> Definition:
    """The new definition, keeping the states that samples from elsewhere may need."""
    merged = new | {"states": list(dict.fromkeys(new["states"] + old["states"]))}
    if "orders" in old:
        merged["orders"] = old["orders"] | new.get("orders", {})
    return merged
