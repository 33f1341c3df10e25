"""One form for a fact. JSON tools reorder keys and write 2.0 as 2, which must not change a bundle."""

from functools import lru_cache
from typing import Any

_FACT = "basis children automaton is name kind kept type rows"
_AUTOMATON = "parameters features states orders trees shown seed values scales reach"
_NODE = "to untaught chance feature cases at_most below arc yes no missing"
_MEASURES = frozenset(("chance", "at_most", "below", "arc"))
_PLACES = {key: place for place, key in enumerate(f"{_FACT} {_AUTOMATON} {_NODE}".split())}


@lru_cache(maxsize=256)
def _sorted(*keys: str) -> list[str]:
    """Any that are a user's names come last, by the alphabet."""
    return sorted(keys, key=lambda key: (_PLACES.get(key, len(_PLACES)), key))


def _as_floats(value: Any) -> Any:
    return (
        list(map(_as_floats, value)) if type(value) is list else float(value) if type(value) is int else value
    )


def in_standard_form(value: Any) -> Any:
    """An automaton's trees go in the order of its states."""
    if type(value) is list and value and type(value[0]) is dict:
        return list(map(in_standard_form, value))
    if type(value) is not dict:
        return value
    table = {key: in_standard_form(value[key]) for key in _sorted(*value)}
    for key in _MEASURES.intersection(table):
        table[key] = _as_floats(table[key])
    if type(table.get("trees")) is dict and type(table.get("states")) is list:
        table["trees"] = {
            state: table["trees"][state] for state in table["states"] if state in table["trees"]
        }
    return table
