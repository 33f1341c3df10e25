"""The library's changes to what an automaton is made of: its name, features, states and orders."""

from collections.abc import Iterable

from touchline.runtime.automata.bundle import (
    SOLO,
    Automaton,
    FeatureSpec,
    Orders,
    check_orders,
)
from touchline.runtime.automata.calls import parse_call, plain_name
from touchline.runtime.automata.linking import check_definition
from touchline.runtime.automata.offer import CATEGORY
from touchline.runtime.data import schema
from touchline.runtime.errors import TouchlineError
from touchline.tools.library.definitions import Definition, as_automaton
from touchline.tools.library.editing import Edit, children
from touchline.tools.library.history import History
from touchline.tools.library.reading import Reading, among
from touchline.tools.library.samples import BY_HAND


class Reshaping(Reading):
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
            del definition["features"][names.index(among(feature, names, f"feature of '{name}':"))]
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


def _state_keys(edit: Edit, history: History, state: str) -> tuple[str, list[str]]:
    """A state other than Start, as it is spelt, and all the keys that stand for it."""
    definition = edit.definition(history)
    state = among(state, definition["states"], f"state of '{definition['name']}':")
    if state == "start":
        raise TouchlineError("every automaton keeps its state 'start'")
    keys = sorted(history.needed_states().union(history.each("state")))
    return state, [key for key in keys if edit.tables.shown(history.behaviour(key)) == state]
