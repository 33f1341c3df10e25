"""What a page can ask of the console: each public function of these modules, under its own name.

Its first parameter says where it runs: a `request` in the server's loop, a `gesture` in the tab's session,
and a `library` on the library's thread. The page gives the other arguments, which are checked against
their annotations. It shows a text that comes back to the coach.
"""

import inspect
from functools import cache
from typing import Any

import msgspec

from touchline.runtime.data import schema
from touchline.tools.coaching import correcting, driving, teaching
from touchline.tools.console.actions import (
    arranging,
    ball,
    colours,
    corrections,
    defining,
    library,
    replaying,
    seeing,
    stopping,
)
from touchline.tools.console.tabs import PageRequest

MODULES = (
    driving,
    correcting,
    teaching,
    arranging,
    ball,
    colours,
    corrections,
    defining,
    library,
    replaying,
    seeing,
    stopping,
)
ACTIONS = {
    name: function
    for module in MODULES
    for name, function in inspect.getmembers(module, inspect.isfunction)
    if function.__module__ == module.__name__ and not name.startswith("_")
}


@cache
def _signature(name: str) -> tuple[str, type[msgspec.Struct]]:
    first, *others = inspect.signature(ACTIONS[name]).parameters.values()
    fields = [
        (each.name, each.annotation, msgspec.NODEFAULT if each.default is each.empty else each.default)
        for each in others
    ]
    return first.name, msgspec.defstruct(name, fields, forbid_unknown_fields=True)


async def perform(request: PageRequest, name: str, given: dict[str, Any]) -> Any:
    if name not in ACTIONS:
        raise schema.unknown("action", name, ACTIONS)
    function, (first, fields) = ACTIONS[name], _signature(name)
    arguments = msgspec.structs.asdict(msgspec.convert(given, fields))
    if first == "gesture":
        return await request.do(function, **arguments)
    if first == "library":
        return await request.console.library.run(lambda library: function(library, **arguments))
    return await function(request, **arguments)
