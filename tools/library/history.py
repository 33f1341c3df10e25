"""All that is known of one automaton, in a form that merges in any order. See docs/library.md.

An automaton and each of its states have a key, which is their first name and never changes. Samples name
states by key, and a state names a child as "@key", so renaming changes one fact and all else follows.
"""

import re
from collections.abc import Callable, Collection, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any, NamedTuple, cast

from touchline.runtime.automata.bundle import Automaton, FeatureSpec
from touchline.tools.library.definitions import Definition
from touchline.tools.library.samples import NOT_IMPORTED, StoredSample, compact, digest
from touchline.tools.library.standard_form import in_standard_form

Respell = Callable[[str], str]  # turns a behaviour as it is shown into how it is stored, or back
_NAME_OF_CALL = re.compile(r"[^(#]*?(?= ?#|\(|$)")


def split_call(text: str) -> tuple[str, str]:
    """The name in a behaviour, and its targets and tag. Unlike `parse_call`, it takes keys too."""
    end = cast(re.Match[str], _NAME_OF_CALL.match(text)).end()
    return text[:end], text[end:]


def free_key(name: str, taken: Container[str]) -> str:
    return next(
        key for number in count(1) if (key := f"{name}~{number}" if number > 1 else name) not in taken
    )


def first_name(key: str) -> str:
    return key.partition("~")[0]


def respelled(saved: Mapping[str, Any], respell: Respell) -> dict[str, Any]:
    """A saved automaton with each behaviour in it spelled anew."""
    orders = saved.get("orders", {})
    states = {each: each if split_call(each)[0] in orders else respell(each) for each in saved["states"]}
    result = dict(saved)
    if any(old != new for old, new in states.items()):
        result["states"] = list(states.values())
        result["trees"] = {
            states[state]: [node | {"to": states[node["to"]]} if "to" in node else node for node in nodes]
            for state, nodes in saved["trees"].items()
        }
    if orders:
        result["orders"] = {name: _respelled_order(order, respell) for name, order in orders.items()}
    return result


def _respelled_order(order: Mapping[str, str], respell: Respell) -> dict[str, str]:
    return {whom: respell(behaviour) for whom, behaviour in order.items()}


class Fact(NamedTuple):
    version: int  # counts its changes
    value: Any

    def outranks(self, other: "Fact") -> bool:
        if self.version != other.version:
            return self.version > other.version
        return compact(self.value) > compact(other.value)  # arbitrary, but the same for everyone


class Unread(NamedTuple):
    """Enough of the samples in force that a history was read without, to keep its summary right."""

    states: frozenset[str] = frozenset()
    places: Sequence[tuple[int, str]] = ()  # the order and identity of each


@dataclass
class History:
    key: str
    facts: dict[str, Fact] = field(default_factory=dict)
    samples: dict[str, StoredSample] = field(default_factory=dict)  # by identity
    # Samples that a file held before someone edited them there, with the mark that retires each.
    edited: dict[str, str] = field(default_factory=dict)
    unread: Unread = field(default_factory=Unread)

    def copy(self) -> "History":
        return History(self.key, dict(self.facts), dict(self.samples), unread=self.unread)

    def shared(self) -> "History":
        """What other libraries get."""
        samples = {name: each for name, each in self.samples.items() if NOT_IMPORTED not in each.retired}
        return History(self.key, dict(self.facts), samples)

    def get(self, about: str) -> Any:
        return self.facts[about].value if about in self.facts else None

    def put(self, about: str, value: Any) -> None:
        version, old = self.facts.get(about, (0, None))
        if compact(old) != compact(value := in_standard_form(value)):
            self.facts[about] = Fact(version + 1, value)

    def each(self, kind: str) -> dict[str, Any]:
        """The facts called "KIND:KEY", by key."""
        prefix = f"{kind}:"
        return {
            about.removeprefix(prefix): fact.value
            for about, fact in self.facts.items()
            if about.startswith(prefix) and fact.value is not None
        }

    def merge_fact(self, about: str, fact: Fact) -> None:
        if about not in self.facts or fact.outranks(self.facts[about]):
            self.facts[about] = fact

    def merge_sample(self, identity: str, sample: StoredSample) -> None:
        own = self.samples.get(identity)
        self.samples[identity] = sample if own is None else own.merged(sample)

    def merge(self, other: "History") -> None:
        for about, fact in other.facts.items():
            self.merge_fact(about, fact)
        for identity, sample in other.samples.items():
            self.merge_sample(identity, sample)
        for identity, mark in other.edited.items():
            if (old := self.samples.get(identity)) is not None:
                self.samples[identity] = old._replace(retired=old.retired | {mark})

    def active(self) -> dict[str, StoredSample]:
        return {identity: sample for identity, sample in self.samples.items() if sample.active}

    def needed_states(self) -> set[str]:
        """The keys of the states that samples in force name. These stay, even if a teammate removed them."""
        read = {key for each in self.active().values() for key in (each.content.state, each.content.to)}
        return read | self.unread.states

    def size(self) -> int:
        return len(self.active()) + len(self.unread.places)

    def basis(self) -> str:
        """Changes whenever the learner would be given other samples."""
        needed = self.needed_states()
        behaviours = [self.behaviour(key) for key in self.state_keys(needed)]
        places = [behaviours.index(self.behaviour(key)) for key in sorted(needed)]
        read = ((sample.order, identity) for identity, sample in self.active().items())
        return digest([places, [identity for _, identity in sorted([*self.unread.places, *read])]])

    def _in_sequence(self, sequence: str, keys: Collection[str]) -> list[str]:
        listed = [key for key in self.get(sequence) or () if key in keys]
        return list(dict.fromkeys(listed + sorted(keys)))

    def behaviour(self, key: str) -> str:
        """What the state with this key runs, as it is stored."""
        state = self.get(f"state:{key}")
        return cast(str, state["is"]) if state else first_name(key)

    def state_keys(self, needed: Iterable[str]) -> list[str]:
        kept = {key for key, state in self.each("state").items() if state["kept"]}
        return ["start", *self._in_sequence("states", kept.union(needed) - {"start"})]

    def features(self) -> list[FeatureSpec]:
        kinds = {name: feature["kind"] for name, feature in self.each("feature").items() if feature["kept"]}
        return [FeatureSpec(name=name, kind=kinds[name]) for name in self._in_sequence("features", kinds)]

    def definition(self, needed: Iterable[str], shown: Respell) -> Definition:
        definition = Definition(
            name=self.get("name"),
            parameters=list(self.get("parameters") or ()),
            features=self.features(),
            states=list(dict.fromkeys(shown(self.behaviour(key)) for key in self.state_keys(needed))),
            one_shot=bool(self.get("one_shot")),
        )
        if (orders := self.each("order")) or self.get("orders") is not None:
            names = self._in_sequence("orders", orders)
            definition["orders"] = {name: _respelled_order(orders[name], shown) for name in names}
        return definition

    def saved(self, shown: Respell) -> Automaton | None:
        saved = self.get("saved")
        return saved and cast(Automaton, {"name": self.get("name"), **respelled(saved["automaton"], shown)})

    def keys_by_state(self, needed: Iterable[str], shown: Respell) -> dict[str, str]:
        """The key under which each state is recorded. Removed states keep theirs, to come back to."""
        keys = [*self.state_keys(needed), *sorted(self.each("state"))]
        return {shown(self.behaviour(key)): key for key in reversed(keys)}

    def define(self, definition: Definition, shown: Respell, stored: Respell) -> None:
        """Change as few facts as it takes to have this definition."""
        orders, needed = definition.get("orders"), self.needed_states()
        before = self.definition(needed, shown)
        self.put("parameters", definition["parameters"] or None)
        self.put("one_shot", definition["one_shot"] or None)
        kinds = {feature["name"]: feature["kind"] for feature in definition["features"]}
        for name, feature in self.each("feature").items():
            if name not in kinds:
                self.put(f"feature:{name}", feature | {"kept": False})
        for name, kind in kinds.items():
            self.put(f"feature:{name}", {"kind": kind, "kept": True})
        if before["features"] != definition["features"]:
            self.put("features", list(kinds))
        if before.get("orders") != orders:
            self.put("orders", None if orders is None else list(orders))
            for name in (*self.each("order"), *(orders or ())):
                order = (orders or {}).get(name)
                self.put(f"order:{name}", None if order is None else _respelled_order(order, stored))
        keys = self.keys_by_state(needed, shown)
        for key, state in self.each("state").items():
            if shown(state["is"]) not in definition["states"]:
                self.put(f"state:{key}", state | {"kept": False})
        for text in definition["states"][1:]:
            key = keys.setdefault(text, free_key(text, self.each("state")))
            behaviour = text if split_call(text)[0] in (orders or ()) else stored(text)
            self.put(f"state:{key}", {"is": behaviour, "kept": True})
        if before["states"] != definition["states"]:
            self.put("states", [keys[text] for text in definition["states"][1:]])

    def save(self, automaton: Automaton, stored: Respell, children: Mapping[str, str], basis: str) -> None:
        """`children` has the `stamp` of each child, by key."""
        fields = respelled({key: value for key, value in automaton.items() if key != "name"}, stored)
        self.put("saved", {"basis": basis, "children": dict(children), "automaton": fields})

    def stamp(self) -> str:
        """Changes whenever it is saved with other behaviour."""
        return digest((self.get("saved") or {}).get("automaton"))

    def respell(self, respell: Respell) -> None:
        """Spell anew each behaviour that it runs or orders."""
        orders = self.each("order")
        for key, state in self.each("state").items():
            if split_call(state["is"])[0] not in orders:
                self.put(f"state:{key}", state | {"is": respell(state["is"])})
        for name, order in orders.items():
            self.put(f"order:{name}", _respelled_order(order, respell))
        if saved := self.get("saved"):
            self.put("saved", saved | {"automaton": respelled(saved["automaton"], respell)})
