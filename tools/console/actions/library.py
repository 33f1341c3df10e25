"""Inspecting, keeping and sending automata. None of it moves a robot."""

from contextlib import suppress
from typing import Any

from touchline.ext.automata import OWN_STATES
from touchline.runtime.automata.calls import parse_call, plain_name
from touchline.runtime.automata.table import checksum
from touchline.runtime.data.files import expanded
from touchline.runtime.errors import TouchlineError
from touchline.runtime.team.formation import players_in
from touchline.tools.client import Client
from touchline.tools.coaching.wording import MOST_ROWS, numbers, rule_fields, warnings
from touchline.tools.console import graphs
from touchline.tools.console.tabs import PageRequest
from touchline.tools.learn.rules import all_rules, value_in_words
from touchline.tools.library import Library
from touchline.tools.library.definitions import as_automaton
from touchline.tools.library.exchange import import_file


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
            entry.definition
            | {"saved": entry.saved is not None, "unsaved": entry.unsaved, "samples": entry.samples}
            for entry in library.entries().values()
        ]
        deleted = library.names(deleted=True)
        return {"offer": library.offer, "own_states": OWN_STATES, "automata": entries, "deleted": deleted}

    return await request.console.library.run(read)


def rename(library: Library, name: str, new_name: str) -> str:
    library.rename(name, new_name)
    return f"'{name}' is now called '{plain_name(new_name)}'."


def delete(library: Library, name: str) -> str:
    library.delete(name)
    return f"Deleted '{name}'. Restore brings it back with its samples."


def undelete(library: Library, name: str) -> str:
    library.undelete(name)
    return f"Restored '{name}'."


def merge(library: Library, path: str) -> str:
    """Takes in a file or folder on this computer that another library was exported to."""
    if not (path := path.strip().strip("\"'")):
        raise TouchlineError("type the path of a file or folder from `touchline library export`")
    names, notes = import_file(library, expanded(path))
    return "\n".join([f"Merged {', '.join(names) or 'nothing'}.", *notes])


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
    """A controller goes to the whole team: any member may come to lead, and each must know its roles."""
    name = parse_call(root).name

    def pack(library: Library) -> tuple[bytes, str, bool]:
        if unsaved := [finding.automaton for finding in library.check(name) if finding.kind == "unsaved"]:
            raise TouchlineError(f"'{unsaved[0]}' has unsaved changes: save it first")
        return library.bundle(root), warnings(library, name), "orders" in library.entry(name).definition

    bundle, findings, is_controller = await request.console.library.run(pack)
    sent = await request.change_each(
        lambda client: f"has {root} as version {client.install(bundle)} ({checksum(bundle)})",
        everyone or is_controller,
    )
    reached = {each.surroundings.get("player") for each in request.gesture.recipients(True)}
    team = {player for _, player in players_in(request.robot.surroundings.get("formation", {}))}
    if is_controller and (absent := sorted(team - reached)):
        findings += f"\nWarning: the console has no link to {numbers('player', absent)}, who must get it too."
    return sent + findings


async def roll_back(request: PageRequest, everyone: bool) -> str:
    def back(client: Client) -> str:
        version = client.roll_back()
        return f"is back on {f'version {version}' if version else 'its hand-coded behaviour'}"

    return await request.change_each(back, everyone)
