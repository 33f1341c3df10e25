"""Automata from their definition, through samples and learning, to a bundle for a robot."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from touchline.runtime.automata.bundle import (
    SOLO,
    Automaton,
    FeatureSpec,
    Orders,
    check_orders,
    check_values,
    pack_bundle,
)
from touchline.runtime.automata.calls import parse_call, plain_name
from touchline.runtime.automata.linking import bottom_up, check_definition, nested, reserved_names
from touchline.runtime.automata.offer import CATEGORY, Offer
from touchline.runtime.data import schema
from touchline.runtime.data.store import Store
from touchline.runtime.errors import TouchlineError
from touchline.tools.files.folders import DEFAULT_LIBRARY
from touchline.tools.learn import Model, Sample
from touchline.tools.learn.checks import Flaw
from touchline.tools.learn.guards import ENDINGS
from touchline.tools.learn.samples import require_room
from touchline.tools.library.checking import check_family, is_one_shot, require_sendable
from touchline.tools.library.definitions import Definition, Entry, Taught, as_automaton
from touchline.tools.library.editing import IMPORT, TRAIN, Edit, children, parents
from touchline.tools.library.formats import LIBRARY
from touchline.tools.library.history import History
from touchline.tools.library.offers import known_offer
from touchline.tools.library.rows import add_rows, follow_file
from touchline.tools.library.samples import BY_HAND, Content, StoredSample, unique
from touchline.tools.library.tables import Step, Tables

if TYPE_CHECKING:
    from touchline.tools.learn.tree_learner import Learner


class Library(AbstractContextManager["Library"]):
    """Every change is on the disk when its method returns, and a refused one leaves all as it was.

    Changes that can have effects which were not asked for by name return those as sentences.
    """

    def __init__(self, folder: Path | str = DEFAULT_LIBRARY) -> None:
        self._store = Store(Path(folder).expanduser(), LIBRARY)

    def __exit__(self, *error: object) -> None:
        self._store.close()

    @contextmanager
    def _tables(self, writing: bool = False) -> Iterator[Tables]:
        with self._store.transaction(writing) as connection:
            yield Tables(connection)

    @contextmanager
    def _edit(self, what: str | None) -> Iterator[Edit]:
        with self._tables(writing=True) as tables:
            edit = Edit(tables, what, lambda: reserved_names(self.offer))
            yield edit
            edit.finish()

    def together(self, writing: bool = True) -> AbstractContextManager[object]:
        """All calls within see one state of the library, and an error that leaves it takes them all back."""
        return self._tables(writing)

    @cached_property
    def offer(self) -> Offer:
        with self._tables() as tables:
            return known_offer(tables.setting("offer"))

    def adopt(self, offer: Offer) -> None:
        """Remember a robot's own features, skills and targets, so that automata can be defined with them."""
        if offer != self.offer:
            with self._tables(writing=True) as tables:
                tables.put_setting("offer", offer)
            self.offer = offer

    # Reading

    def change_mark(self) -> object:
        """Differs after any change, by this program or another. Quick however large the library is."""
        return self._store.read(lambda db: (db.total_changes, db.execute("PRAGMA data_version").fetchone()))

    def names(self, deleted: bool = False) -> list[str]:
        with self._tables() as tables:
            return list(tables.names(deleted).values())

    def names_by_key(self) -> dict[str, str]:
        with self._tables() as tables:
            return tables.names()

    def entries(self) -> dict[str, Entry]:
        with self._tables() as tables:
            return {name: tables.entry(key) for key, name in tables.names().items()}

    def entry(self, name: str) -> Entry:
        with self._tables() as tables:
            return tables.entry(tables.key(name))

    def samples(self, name: str, retired: bool = False) -> list[Sample]:
        with self._tables() as tables:
            return tables.samples(tables.key(name), not retired)

    def identities(self, name: str) -> dict[int, str]:
        """For each sample's id, the identity that it has in every library."""
        with self._tables() as tables:
            return {number: identity for identity, number in tables.ids(tables.key(name)).items()}

    def histories(self, names: Iterable[str] | None = None) -> list[History]:
        """What `merge` takes: of these automata, or of all, the deleted ones too."""
        with self._tables() as tables:
            keys = [*tables.names(), *tables.names(deleted=True)] if names is None else map(tables.key, names)
            return [tables.history(key).shared() for key in keys]

    def latest_change(self, name: str) -> Step | None:
        """What `undo` would take back."""
        with self._tables() as tables:
            return tables.latest_step(tables.key(name, or_deleted=True))

    # Definitions

    def define(
        self,
        name: str,
        features: Iterable[str],
        states: Iterable[str],
        parameters: Iterable[str] = (),
        one_shot: bool = False,
        orders: Orders | None = None,
    ) -> list[str]:
        """Make an automaton, or change one in a way that its samples allow. Saved automata can be states.

        With `orders` it is a controller, and each of them is a state: {"attack": {"nearest": "striker"}}.
        """
        orders = check_orders(dict(orders or {}), "the orders")
        named = [str(parse_call(state, "a state")) for state in states]
        named = [state for state in orders if state not in (SOLO, *named)] + named
        definition = Definition(
            name=schema.name(plain_name(name), "an automaton's name"),
            parameters=list(map(plain_name, parameters)),
            features=list(map(self._feature, features)),
            states=["start", *(state for state in named if state != "start")],
            one_shot=one_shot,
        )
        with self._edit("define") as edit:
            if orders or any("orders" in each for each in self._saved_children(definition).values()):
                definition["orders"] = {
                    state: {whom: str(parse_call(behaviour, "an order")) for whom, behaviour in order.items()}
                    for state, order in orders.items()
                }
            self._require_runnable(definition)
            history = edit.open_or_make(definition["name"])
            edit.define(history, definition)
            if needed := [
                each for each in edit.definition(history)["states"] if each not in definition["states"]
            ]:
                raise TouchlineError(
                    f"samples of '{name}' need the state '{needed[0]}'. Retire them, or use "
                    "`touchline library replace-state` or `remove-state`"
                )
        return edit.notes

    def _feature(self, text: str) -> FeatureSpec:
        call, offered = parse_call(text, "a feature"), self.offer["features"]
        return FeatureSpec(
            name=str(call), kind=offered[call.name]["kind"] if call.name in offered else CATEGORY
        )

    def _saved_children(self, definition: Definition) -> dict[str, Automaton]:
        with self._tables() as tables:
            found = {name: tables.entry(key).saved for name, key in children(tables, definition).items()}
        return {name: saved for name, saved in found.items() if saved}

    def _require_runnable(self, definition: Definition) -> None:
        automaton = as_automaton(definition)
        try:
            check_definition(automaton, self._saved_children(definition), self.offer)
        except TouchlineError:
            # Again with all automata, which takes longer, so that the error can suggest one of them.
            saved = {name: entry.saved for name, entry in self.entries().items() if entry.saved}
            check_definition(automaton, saved, self.offer)
            raise

    def _require_parts(self, definition: Definition, states: list[str], features: list[FeatureSpec]) -> None:
        """Check only what is new, so that an automaton with two mistakes can be mended one at a time."""
        parts = definition.copy()
        parts["states"], parts["features"] = list(dict.fromkeys(["start", *states])), features
        self._require_runnable(parts)

    def rename(self, name: str, new_name: str) -> None:
        """Its samples and its parents follow, and nothing needs saving again."""
        with self._tables(writing=True) as tables:
            key = tables.key(name)
            with self._edit(None) as edit:  # a parent that is older than its child has only the name of it
                for parent in tables.mentioning(key):
                    edit.open_key(parent).respell(edit.stored)
            with self._edit("rename") as edit:
                edit.name(edit.open_key(key), plain_name(new_name))

    def delete(self, name: str) -> None:
        """Hide an automaton that no other uses. `undo` or `undelete` brings it back with its samples."""
        with self._edit("delete") as edit:
            edit.open(name).put("deleted", True)

    def undelete(self, name: str) -> None:
        with self._edit("restore") as edit:
            if not (keys := edit.tables.keys(plain_name(name), deleted=True)):
                raise schema.unknown("deleted automaton", name, self.names(deleted=True))
            edit.open_key(keys[0]).put("deleted", None)

    def add_feature(self, name: str, feature: str) -> None:
        """It is missing in the samples that were recorded without it."""
        with self._edit("add-feature") as edit:
            definition, spec = edit.definition(history := edit.open(name)), self._feature(feature)
            self._require_parts(definition, [], [spec])
            definition["features"].append(spec)
            edit.define(history, definition)

    def remove_feature(self, name: str, feature: str) -> None:
        """Samples keep their values of it, which count again if it is added again."""
        with self._edit("remove-feature") as edit:
            definition = edit.definition(history := edit.open(name))
            names = [each["name"] for each in definition["features"]]
            del definition["features"][names.index(_among(feature, names, f"feature of '{name}':"))]
            edit.define(history, definition)

    def add_state(self, name: str, state: str) -> None:
        with self._edit("add-state") as edit:
            definition = edit.definition(history := edit.open(name))
            definition["states"].append(str(parse_call(state, "a state")))
            self._require_parts(definition, definition["states"][-1:], [])
            edit.define(history, definition)

    def remove_state(self, name: str, state: str) -> list[str]:
        """Retires the samples that lead from it or to it."""
        with self._edit("remove-state") as edit:
            definition = edit.definition(history := edit.open(name))
            state, keys = _state_keys(edit, history, state)
            for identity, sample in history.active().items():
                if sample.content.state in keys or sample.content.to in keys:
                    history.samples[identity] = sample.retired_for([BY_HAND])
            definition["states"].remove(state)
            if all(parse_call(each).name != parse_call(state).name for each in definition["states"]):
                definition.get("orders", {}).pop(parse_call(state).name, None)
            edit.define(history, definition)
        return edit.notes

    def replace_state(self, name: str, state: str, new_state: str) -> None:
        """Its samples follow. If the automaton already has the new state, the two become one.

        A state in which a controller gives orders keeps them under its new name.
        """
        with self._edit("replace-state") as edit:
            definition = edit.definition(history := edit.open(name))
            state, keys = _state_keys(edit, history, state)
            old, new, orders = (
                parse_call(state),
                parse_call(new_state, "a state"),
                definition.get("orders", {}),
            )
            if str(new) == "start":
                raise TouchlineError("no state can become 'start'")
            if old.name in orders and new.name not in orders:
                orders[new.name] = orders[old.name]
                if sum(parse_call(each).name == old.name for each in definition["states"]) == 1:
                    del orders[old.name]
                edit.define(history, definition)
            self._require_parts(definition, [str(new)], [])
            behaviour = str(new) if new.name in orders else edit.stored(str(new))
            for key in keys:
                history.put(f"state:{key}", {"is": behaviour, "kept": True})

    # Samples

    def record(
        self, name: str, state: str, values: Sequence[Any] | Mapping[str, Any], to: str, stay: bool = True
    ) -> list[Sample]:
        """Store what the coach did, with the `stay` sample that goes with it, as one step to undo.

        `values` are in the order of the features, or by their names; those left out are then missing.
        """
        with self._tables(writing=True) as tables:
            history, needed, _, size = tables.summary(key := tables.key(name))
            definition, keys = (
                history.definition(needed, tables.shown),
                history.keys_by_state(needed, tables.shown),
            )
            state, to = (_among(each, definition["states"], f"state of '{name}':") for each in (state, to))
            names = [feature["name"] for feature in definition["features"]]
            given = list(map(values.get, names)) if isinstance(values, Mapping) else values
            seen, first = check_values(given, definition["features"], "the sample"), tables.next_order(key)
            new = []
            if (to != "start" or not stay) and parse_call(state).name not in ENDINGS:
                new.append(Sample(first, state, seen, to))
            if stay and to != state and not is_one_shot(tables, self.offer, to, definition):
                cleared = [
                    False if each in ENDINGS else value for each, value in zip(names, seen, strict=True)
                ]
                new.append(Sample(first + len(new), to, cleared, to))
            require_room(size + len(new))
            stored = {}
            for each in new:
                content = Content.of(keys[each.state], zip(names, each.values, strict=True), keys[each.to])
                stored[content.identity(unique())] = StoredSample(content, each.id)
            if stored:
                tables.append(key, needed, stored)
                tables.add_step(key, Step("record", {}, dict.fromkeys(stored)))
            return new

    def retire(self, name: str, ids: Iterable[int]) -> None:
        self._set_active(name, ids, active=False)

    def restore(self, name: str, ids: Iterable[int]) -> None:
        self._set_active(name, ids, active=True)

    def _set_active(self, name: str, ids: Iterable[int], active: bool) -> None:
        with self._edit("restore" if active else "retire") as edit:
            samples, identities = edit.open(name).samples, self.identities(name)
            for each in sorted(set(ids)):
                if each not in identities or (sample := samples[identities[each]]).active == active:
                    kind = "retired" if active else "active"
                    raise TouchlineError(f"'{name}' has no {kind} sample {each}; nothing was changed")
                samples[identities[each]] = sample.retired_for([] if active else [BY_HAND])

    def undo(self, name: str, only_samples: bool = False) -> list[int]:
        """Take back the latest change to an automaton, other than a save. Returns the samples touched.

        With `only_samples`, as in a lesson, a change that did more than add or retire samples is refused.
        """
        with self._edit(None) as edit:
            key = edit.tables.key(name, or_deleted=True)
            step, touched = edit.undo(key)
            if only_samples and step.facts:
                raise TouchlineError(
                    f"'{name}' has nothing to undo here; `touchline library undo` takes back its {step.what}"
                )
            return sorted(map(edit.tables.ids(key).__getitem__, touched))

    # Files

    def train(self, taught: Taught, path: Path, seed: int | None = None) -> list[str]:
        """Follow the sample file that `taught` was read from, learn and save, as one step to undo."""
        with self._edit(TRAIN) as edit:
            history = edit.open_or_make(name := taught.definition["name"])
            follow_file(edit, history, taught, path.resolve(), self.offer)
            edit.write(history)
            self._save(edit, history, self.learn(name, seed))
        return edit.notes

    def merge(self, histories: Iterable[History]) -> list[str]:
        """Take in what another library knows. It is one step to undo for each automaton that it changes."""
        with self._edit(IMPORT) as edit:
            edit.merge(histories)
        return edit.notes

    def take_in(self, automata: Sequence[Taught]) -> list[str]:
        """As `merge`, for automata whose samples have no identity. It only adds."""
        with self._edit(IMPORT) as edit:
            histories = {
                each.definition["name"]: edit.open_or_make(each.definition["name"]) for each in automata
            }
            by_name = {each.definition["name"]: each for each in automata}
            # Children first, or each would count as retrained after its parent.
            for name in bottom_up({name: each.saved or each.definition for name, each in by_name.items()}):
                history, (_, _, saved, unsaved) = histories[name], by_name[name]
                rows = add_rows(edit, history, by_name[name])
                current = not unsaved and set(rows) == history.active().keys()
                if saved is not None and (current or history.get("saved") is None):
                    edit.save(history, saved, current)
        return edit.notes

    # Learning and sending

    @cached_property
    def _learner(self) -> "Learner":
        from touchline.tools.learn.tree_learner import Learner  # numpy is slow to import

        return Learner()

    def learn(self, name: str, seed: int | None = None) -> Model:
        """A model of the present samples. Nothing is stored until `save`."""
        with self._tables() as tables:
            key = tables.key(name)
            features, samples = tables.summary(key).history.features(), tables.samples(key)
        return self._learner.learn(features, samples, seed)

    def model(self, name: str) -> Model:
        """The saved model, or a fresh one if the automaton has changed since."""
        with self._tables():
            _, saved, unsaved, _ = self.entry(name)
            if saved is not None and not unsaved:
                return Model(saved["features"], saved["trees"], self.samples(name), saved.get("seed"))
        return self.learn(name)

    def save(self, name: str, model: Model | None = None) -> list[str]:
        """Make it usable as a state and ready to send. Returns the automata that this affects."""
        with self._edit(None) as edit:
            self._save(edit, edit.open(name), model or self.model(name))
        return self.users(name)

    def _save(self, edit: Edit, history: History, model: Model) -> None:
        automaton = as_automaton(edit.definition(history), model)
        name = automaton["name"]
        require_sendable(name, self._saved_family(name, automaton, whole=False))
        edit.save(history, automaton)

    def users(self, name: str) -> list[str]:
        """The saved automata that run this one, directly or through others, each after those that it uses."""
        with self._tables() as tables:
            names, found = [plain_name(name)], {}
            for each in names:
                for parent in parents(tables, tables.key(each), each):
                    if parent not in names and (saved := self.entry(parent).saved) and nested(saved, [each]):
                        names.append(parent)
                        found[parent] = saved
            return bottom_up(found)

    def family(self, name: str) -> list[str]:
        """An automaton's name, and then those of all that it uses, as it is defined or as it is saved."""
        with self._tables() as tables:
            names = [plain_name(name)]
            for each in names:
                definition, saved, *_ = self.entry(each)
                used = children(tables, definition) | (children(tables, saved) if saved else {})
                names += [child for child in used if child not in names]
            return names

    def _saved_family(self, name: str, draft: Automaton | None, whole: bool = True) -> dict[str, Automaton]:
        with self._tables() as tables:
            names, found = [plain_name(name)], {}
            for each in names:
                if automaton := draft if draft and each == names[0] else self.entry(each).saved:
                    found[each] = automaton
                    names += [child for child in children(tables, automaton) if child not in names]
                elif whole:
                    raise TouchlineError(f"'{each}' has not been saved yet")
            return found

    def hierarchy(self, name: str, draft: Automaton | None = None) -> list[Automaton]:
        """A saved automaton, or a draft in its place, after all the saved ones that it uses."""
        family = self._saved_family(name, draft)
        return [family[each] for each in bottom_up(family)]

    def bundle(self, root: str, draft: Model | None = None) -> bytes:
        """`root` names an automaton with its targets, such as "go to(ball)"."""
        call = parse_call(root, "the root")
        automaton = None if draft is None else as_automaton(self.entry(call.name).definition, draft)
        return pack_bundle(str(call), self.hierarchy(call.name, automaton))

    def check(self, name: str) -> list[Flaw]:
        """Look over an automaton and all that it uses, as they would be sent."""
        with self._tables() as tables:
            definition, saved, *_ = self.entry(name)
            draft = None if saved else as_automaton(definition, self.learn(name))
            family = self._saved_family(name, draft, whole=False)
            flaws = check_family(tables, self.offer, definition["name"], family)
            return sorted(flaws, key=lambda flaw: flaw.kind == "untaught")


def _among(text: str, known: Sequence[str], what: str) -> str:
    if text not in known and (text := str(parse_call(text))) not in known:
        raise schema.unknown(what, text, known)
    return text


def _state_keys(edit: Edit, history: History, state: str) -> tuple[str, list[str]]:
    """A state other than Start, as it is spelt, and all the keys that stand for it."""
    definition = edit.definition(history)
    state = _among(state, definition["states"], f"state of '{definition['name']}':")
    if state == "start":
        raise TouchlineError("every automaton keeps its state 'start'")
    keys = sorted(history.needed_states().union(history.each("state")))
    return state, [key for key in keys if edit.tables.shown(history.behaviour(key)) == state]
