"""Defining an automaton in the editor, with each mistake put to the field that holds it."""

from contextlib import suppress
from typing import Any
from uuid import uuid4

from touchline.runtime.automata.bundle import Orders
from touchline.runtime.automata.calls import Call
from touchline.runtime.automata.linking import reserved_names
from touchline.runtime.errors import TouchlineError
from touchline.tools.library import Library
from touchline.tools.library.definitions import parse_title


class _RollBack(Exception):
    pass


def _title(library: Library, title: str, new: bool) -> Call:
    if not title.strip():
        raise TouchlineError("give it a name, such as go to(X)")
    call = parse_title(title)
    if len(set(call.targets)) < len(call.targets):
        raise TouchlineError("each target in the brackets needs a name of its own")
    if new and call.name in library.names():
        raise TouchlineError(f"there is already an automaton called '{call.name}'")
    if call.name in reserved_names(library.offer):
        raise TouchlineError(f"'{call.name}' is the name of a skill; choose another")
    return call


def _refusal(
    library: Library, call: Call, features: list[str], states: list[str], orders: Orders | None
) -> str:
    """What the library says against an automaton that has only these parts. Nothing is stored."""
    scratch = uuid4().hex
    try:
        with suppress(_RollBack), library.together():
            library.define(scratch, features, states, call.targets, orders=orders)
            raise _RollBack
    except TouchlineError as error:
        return str(error).replace(scratch, call.name)
    return ""


def define(
    library: Library,
    title: str,
    features: list[str],
    states: list[str],
    one_shot: bool,
    orders: Orders | None,
    new: bool,
) -> dict[str, Any]:
    """Gives its `name`, or else the `mistakes` by field."""
    try:
        call = _title(library, title, new)
    except TouchlineError as error:
        return {"mistakes": {"title": str(error)}}
    if not orders and not set(states) - {"start"}:
        return {"mistakes": {"states": "choose at least one state, or it can do nothing"}}
    try:
        library.define(call.name, features, states, call.targets, one_shot, orders)
    except TouchlineError as error:
        if mistake := _refusal(library, call, [], [], None):
            return {"mistakes": {"title": mistake}}
        if mistake := _refusal(library, call, [], [], orders):
            return {"mistakes": {"orders": mistake}}
        in_features = _refusal(library, call, features, [], orders)
        in_states = _refusal(library, call, [], states, orders) or ("" if in_features else str(error))
        return {"mistakes": {"features": in_features, "states": in_states}}
    return {"name": call.name}
