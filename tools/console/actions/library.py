"""Defining, inspecting, saving and sending automata. None of it moves a robot."""

from contextlib import suppress
from typing import Any

from touchline.ext.automata import OWN_STATES
from touchline.runtime import schema
from touchline.runtime.automata.bundle import MAX_FEATURES, MAX_STATES, Orders, check_orders
from touchline.runtime.automata.calls import parse_call
from touchline.runtime.automata.table import checksum
from touchline.runtime.errors import TouchlineError
from touchline.tools.client import Client
from touchline.tools.console import graphs
from touchline.tools.console.actions.correcting import numbers
from touchline.tools.console.actions.registry import action
from touchline.tools.console.session import Call
from touchline.tools.learn.rules import Rule, all_rules, value_in_words
from touchline.tools.library import Library
from touchline.tools.library.library import as_automaton

MOST_ROWS = 200  # samples or rules that the page lists


def rule_fields(rule: Rule) -> dict[str, Any]:
    return {"words": str(rule), "samples": [sample.id for sample in rule.samples[-MOST_ROWS:]]}


@action()
async def automata(call: Call) -> dict[str, Any]:
    """The library's automata, and all that a new one can be made of."""
    offer = None
    if call.robot.status is not None:
        with suppress(TouchlineError):  # the library remembers the last offer
            offer = await call.robot.desk.run(Client.offer)

    def read(library: Library) -> dict[str, Any]:
        if offer is not None:
            library.adopt(offer)
        entries = [
            entry.definition | {"saved": entry.saved is not None, "unsaved": entry.unsaved}
            for entry in library.entries().values()
        ]
        return {"offer": library.offer, "own_states": OWN_STATES, "automata": entries}

    return await call.console.library.run(read)


@action(
    title=schema.text(),
    features=schema.list_of(schema.text(), MAX_FEATURES),
    states=schema.list_of(schema.text(), MAX_STATES),
    one_shot=schema.boolean,
    orders=schema.or_none(check_orders),
    new=schema.boolean,
)
async def define(
    call: Call,
    title: str,
    features: list[str],
    states: list[str],
    one_shot: bool,
    orders: Orders | None,
    new: bool,
) -> Any:
    name, parameters, _ = parse_call(title, "the automaton's name")

    def put(library: Library) -> None:
        if new and name in library.entries():
            raise TouchlineError(f"there is already an automaton called '{name}'")
        library.define(name, features, states, parameters, one_shot, orders)

    await call.console.library.run(put)
    return {"name": name}


@action(name=schema.name)
async def automaton(call: Call, name: str) -> dict[str, Any]:
    """As its present samples make it."""

    def read(library: Library) -> dict[str, Any]:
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

    return await call.console.library.run(read)


@action(name=schema.name, ids=schema.list_of(schema.integer(), 1024), active=schema.boolean)
async def set_samples(call: Call, name: str, ids: list[int], active: bool) -> str:
    await call.console.library.run(lambda library: (library.restore if active else library.retire)(name, ids))
    return f"{'Restored' if active else 'Retired'} {numbers('sample', ids)}."


@action(name=schema.name)
async def undo_samples(call: Call, name: str) -> str:
    ids = await call.console.library.run(lambda library: library.undo(name))
    return f"Undid the latest change, to {numbers('sample', ids)}."


def _warnings(library: Library, name: str) -> str:
    return "".join(f"\nWarning: {finding}." for finding in library.check(name)[:4])


@action(name=schema.name)
async def save(call: Call, name: str) -> str:
    def write(library: Library) -> str:
        affected = library.save(name)
        used = f" This affects {', '.join(affected)}." if affected else ""
        return f"Saved {name}.{used}{_warnings(library, name)}"

    return await call.console.library.run(write)


@action(root=schema.text(), everyone=schema.boolean)
async def send(call: Call, root: str, everyone: bool) -> str:
    name = parse_call(root).name

    def pack(library: Library) -> tuple[bytes, str]:
        if unsaved := [finding.automaton for finding in library.check(name) if finding.kind == "unsaved"]:
            raise TouchlineError(f"'{unsaved[0]}' has unsaved changes: save it first")
        return library.bundle(root), _warnings(library, name)

    bundle, warnings = await call.console.library.run(pack)
    sent = await call.change_each(
        lambda client: f"has {root} as version {client.install(bundle)} ({checksum(bundle)})", everyone
    )
    return sent + warnings


@action(everyone=schema.boolean)
async def roll_back(call: Call, everyone: bool) -> str:
    def back(client: Client) -> str:
        version = client.roll_back()
        return f"is back on {f'version {version}' if version else 'its hand-coded behaviour'}"

    return await call.change_each(back, everyone)
