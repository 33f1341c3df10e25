"""How states and features are written: `walk forward`, `go to(ball)`, `aim(X, goal)`, `stand #2`."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from touchline.runtime.data import schema

MAX_TARGETS = 8
_CALL = re.compile(r"([^()#]+)(?:\(([^()#]*)\))?\s*(?:#\s*(\w{1,16}))?\s*")
_SPOT = re.compile(r"at (-?[0-9]{1,4}) (-?[0-9]{1,4}) cm")


class Call(NamedTuple):
    name: str
    targets: tuple[str, ...] = ()
    tag: str = ""  # tells apart two states with the same behaviour

    def __str__(self) -> str:
        targets = f"({', '.join(self.targets)})" if self.targets else ""
        return f"{self.name}{targets}{self.tag and ' #'}{self.tag}"

    def bound(self, bindings: Mapping[str, str]) -> "Call":
        """The behaviour or feature itself, with parameters replaced by what they stand for."""
        return Call(self.name, tuple(bindings.get(target, target) for target in self.targets))


def spot_in(target: str) -> tuple[float, float] | None:
    """The point of the field, in metres, that a target such as `at -150 80 cm` names."""
    match = _SPOT.fullmatch(target)
    return match and (int(match[1]) / 100, int(match[2]) / 100)


def plain_name(text: str) -> str:
    """The one spelling of a name: composed, and with single spaces."""
    return schema.composed(" ".join(text.split()))


@lru_cache(maxsize=1024)
def _parse(text: str) -> Call | None:
    match = _CALL.fullmatch(schema.composed(text))
    if match is None:
        return None
    name, targets, tag = match.groups("")
    name, *names = (plain_name(word) for word in [name, *(targets.split(",") if targets.strip() else [])])
    if len(names) > MAX_TARGETS or not all(map(schema.is_name, [name, *names])):
        return None
    return Call(name, tuple(names), tag)


def parse_call(text: Any, where: str = "a state or feature") -> Call:
    call = _parse(text) if isinstance(text, str) and len(text) <= 256 else None
    if call is None:
        raise schema.invalid(
            where, f"a name of {schema.NAME_RULE}, with any targets in brackets, such as 'go to(ball)'", text
        )
    return call
