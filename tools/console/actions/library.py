"""Defining, inspecting and sending automata. None of it moves a robot."""

from contextlib import suppress
from typing import Any

from touchline.ext.automata import OWN_STATES
from touchline.runtime.automata.bundle import Orders
from touchline.runtime.automata.calls import parse_call
from touchline.runtime.automata.table import checksum
from touchline.runtime.errors import TouchlineError
from touchline.tools.client import Client
from touchline.tools.coaching.wording import MOST_ROWS, rule_fields, warnings
from touchline.tools.console import graphs
from touchline.tools.console.tabs import PageRequest
from touchline.tools.learn.rules import all_rules, value_in_words
from touchline.tools.library import Library
from touchline.tools.library.definitions import as_automaton


async def automata(request: PageRequest) -> dict[str, Any]:
    """The library's automata, and all that a new one can be made of."""
    offer = None
    if request.robot.status is not None:
        with suppress(TouchlineError):  # the library remembers the last offer
            offer = await request.read(Client.offer)

    def read(library: Library) -> dict[str, Any]:
        if offer is not None:
            library.adopt(offer)
        entries = [
            entry.definition | {"saved": entry.saved is not None, "unsaved": entry.unsaved}
            for entry in library.entries().values()
        ]
        return {"offer": library.offer, "own_states": OWN_STATES, "automata": entries}

    return await request.console.library.run(read)


def define(
    library: Library,
    title: str,
    features: list[str],
    states: list[str],
    one_shot: bool,
    orders: Orders | None,
    new: bool,
) -> dict[str, str]:
    name, parameters, _ = parse_call(title, "the automaton's name")
    if new and name in library.entries():
        raise TouchlineError(f"there is already an automaton called '{name}'")
    library.define(name, features, states, parameters, one_shot, orders)
    return {"name": name}


def automaton(library: Library, name: str) -> dict[str, Any]:
    """An automaton's graph, rules and samples, as its present samples make it."""
    model = library.model(name)
    hierarchy = library.hierarchy(name, as_automaton(library.entry(name).definition, model))
    samples = [(each, active) for active in (True, False) for each in library.samples(name, not active)]
    return {
        "graph": graphs.draw_hierarchy(name, hierarchy, {name: model}),
        "rules": list(map(rule_fields, all_rules(model)[:MOST_ROWS])),
        "count": len(model.samples),
        "samples": [
            each.fields() | {"values": list(map(value_in_words, each.values)), "active": active}
            for each, active in sorted(samples, key=lambda pair: -pair[0].id)[:MOST_ROWS]
        ],
    }


async def send(request: PageRequest, root: str, everyone: bool) -> str:
    name = parse_call(root).name

    def pack(library: Library) -> tuple[bytes, str]:
        if unsaved := [finding.automaton for finding in library.check(name) if finding.kind == "unsaved"]:
            raise TouchlineError(f"'{unsaved[0]}' has unsaved changes: save it first")
        return library.bundle(root), warnings(library, name)

    bundle, findings = await request.console.library.run(pack)
    sent = await request.change_each(
        lambda client: f"has {root} as version {client.install(bundle)} ({checksum(bundle)})", everyone
    )
    return sent + findings


async def roll_back(request: PageRequest, everyone: bool) -> str:
    def back(client: Client) -> str:
        version = client.roll_back()
        return f"is back on {f'version {version}' if version else 'its hand-coded behaviour'}"

    return await request.change_each(back, everyone)
