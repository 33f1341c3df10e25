"""Checks for data from outside: messages, settings and files.

A check takes a value and the place where it was found, and returns the value or names what is wrong.
"""

import re
import reprlib
from collections.abc import Callable, Collection, Mapping
from itertools import accumulate
from typing import Any, TypeVar

from touchline.runtime.errors import JOINERS, TouchlineError

T = TypeVar("T")
Check = Callable[[Any, str], T]

LARGEST_INTEGER = 2**63 - 1  # what SQLite holds
LISTED = 160  # characters of choices in a message
FEW = 6  # choices that are listed even after a suggestion
NAME_RULE = "up to 64 letters of any script, digits, spaces, '_' or '-'"
_NAME = re.compile(r"\w[\w -]{0,63}")
_WITHOUT_JOINERS = str.maketrans("", "", JOINERS)
_WITHIN_WORDS = JOINERS + "\u00b7\u30fb\u0f0b"  # and the dots of Catalan, Japanese and Tibetan
_repr = reprlib.Repr()
_repr.maxstring = 70  # a whole name
_quoted = _repr.repr


def invalid(where: str, expected: str, value: object) -> TouchlineError:
    return TouchlineError(f"{where} must be {expected}, not {_quoted(value)}", "invalid")


def _suggestion(given: object, known: Collection[str]) -> str:
    from difflib import get_close_matches  # only a mistake needs it

    spellings = {each.casefold(): each for each in known}
    near = get_close_matches(given[:256].casefold(), spellings, 1, 0.7) if isinstance(given, str) else []
    return f" Did you mean '{spellings[near[0]]}'?" if near else ""


def _listed(names: Collection[str], room: int) -> str:
    """As many as fit in about `room` characters."""
    shown = [
        name
        for name, used in zip(names, accumulate(len(each) + 2 for each in names), strict=True)
        if used <= room
    ]
    more = len(names) - len(shown)
    return ", ".join(shown + [f"and {more} more"] * bool(more)) or "none"


def unknown(what: str, given: object, known: Collection[str]) -> TouchlineError:
    """With the nearest name if there is one, and then only a few of the others."""
    start, suggestion = f"unknown {what} {_quoted(given)}", _suggestion(given, known)
    if not suggestion:
        return TouchlineError(f"{start}; known: {_listed(sorted(known), LISTED)}", "invalid")
    rest = f" All known: {', '.join(sorted(known))}" if len(known) <= FEW else ""
    return TouchlineError(f"{start}.{suggestion}{rest}", "invalid")


def without_numpy(value: Any) -> Any:
    """Python's own lists and numbers in place of numpy's."""
    return value.tolist() if hasattr(value, "tolist") else value


def anything(value: Any, where: str) -> Any:
    return value


def exactly(kind: type[T], expected: str) -> Check[T]:
    def check(value: Any, where: str) -> T:
        if type(value) is not kind:
            raise invalid(where, expected, value)
        return value

    return check


boolean = exactly(bool, "true or false")
binary = exactly(bytes, "binary data")
table = exactly(dict, "a table of names and values")


def number(low: float = -1e12, high: float = 1e12) -> Check[float]:
    def check(value: Any, where: str) -> float:
        # NaN fails both comparisons.
        if type(value) is bool or not isinstance(value, (int, float)) or not low <= value <= high:
            raise invalid(where, f"a number from {low:g} to {high:g}", value)
        return float(value)

    return check


def integer(low: int = 0, high: int = LARGEST_INTEGER) -> Check[int]:
    def check(value: Any, where: str) -> int:
        if type(value) is not int or not low <= value <= high:
            span = f"from {low} up" if high == LARGEST_INTEGER else f"from {low} to {high}"
            raise invalid(where, f"a whole number {span}", value)
        return value

    return check


def text(longest: int = 256) -> Check[str]:
    def check(value: Any, where: str) -> str:
        if (
            not isinstance(value, str)
            or not 0 < len(value) <= longest
            or not (value.isprintable() or value.translate(_WITHOUT_JOINERS).isprintable())
        ):
            raise invalid(where, f"1 to {longest} printable characters", value)
        return value

    return check


def composed(text: str) -> str:
    """With each accent joined to its letter, so that a name is the same however it was typed."""
    if text.isascii():
        return text
    import unicodedata  # large, and most robots never need it

    return unicodedata.normalize("NFC", text)


def is_name(value: object) -> bool:
    if not isinstance(value, str) or len(value) > 256:
        return False
    if not value.isascii():
        import unicodedata

        # Many scripts write vowels as marks, which \w leaves out.
        first, *rest = list(composed(value))
        is_mark = (each in _WITHIN_WORDS or unicodedata.category(each)[0] == "M" for each in rest)
        value = first + "".join("_" if mark else each for each, mark in zip(rest, is_mark, strict=True))
    return _NAME.fullmatch(value) is not None


def name(value: Any, where: str) -> str:
    if type(value) is str and value.isascii() and _NAME.fullmatch(value):  # as nearly all are
        return value
    if not is_name(value):
        raise invalid(where, f"a name of {NAME_RULE}", value)
    return composed(value)


def one_of(choices: Collection[T]) -> Check[T]:
    def check(value: Any, where: str) -> T:
        for choice in choices:
            if isinstance(choice, type(value)) and choice == value:
                return choice
        names = list(map(str, choices))
        if suggestion := _suggestion(value, names):
            rest = f" It must be one of {', '.join(names)}" if len(names) <= FEW else ""
            raise TouchlineError(f"{where} cannot be {_quoted(value)}.{suggestion}{rest}", "invalid")
        raise invalid(where, f"one of {_listed(names, LISTED)}", value)

    return check


def or_none(inner: Check[T]) -> Check[T | None]:
    return lambda value, where: None if value is None else inner(value, where)


def list_of(item: Check[T], longest: int, shortest: int = 0) -> Check[list[T]]:
    def check(value: Any, where: str) -> list[T]:
        if not isinstance(value, (list, tuple)):
            raise invalid(where, "a list", value)
        if not shortest <= len(value) <= longest:
            span = longest if shortest == longest else f"{shortest} to {longest}"
            raise TouchlineError(f"{where} must have {span} items, not {len(value)}", "invalid")
        return [item(each, f"{where}[{index}]") for index, each in enumerate(value)]

    return check


def table_of(item: Check[T], longest: int) -> Check[dict[str, T]]:
    """A table with any names as its keys."""

    def check(value: Any, where: str) -> dict[str, T]:
        if len(table(value, where)) > longest:
            raise TouchlineError(f"{where} may have {longest} entries, not {len(value)}", "invalid")
        return {name(key, f"a key in {where}"): item(each, f"{where}.{key}") for key, each in value.items()}

    return check


def record(
    required: Mapping[str, Check[Any]], optional: Mapping[str, Check[Any]] | None = None
) -> Check[dict[str, Any]]:
    """A table with these keys and no others."""
    fields = {**required, **(optional or {})}
    allowed, needed = frozenset(fields), frozenset(required)

    def check(value: Any, where: str) -> dict[str, Any]:
        if not (given := table(value, where).keys()) and not needed:
            return {}
        if not given <= allowed:
            raise unknown(f"key in {where}:", next(key for key in given if key not in fields), fields)
        if not given >= needed:
            raise TouchlineError(
                f"{where} lacks '{next(key for key in required if key not in given)}'", "invalid"
            )
        return {key: fields[key](each, f"{where}.{key}") for key, each in value.items()}

    return check


def checks_of(kind: type) -> dict[str, Check[Any]]:
    """The checks of a named tuple whose fields are declared as `name: Annotated[type, check]`."""
    return {field: hint.__metadata__[0] for field, hint in kind.__annotations__.items()}


def named(kind: type[T]) -> Check[T]:
    """Makes such a named tuple from a table. The fields that have a default may be left out."""
    checks, defaults = checks_of(kind), vars(kind)["_field_defaults"]
    fields = record({field: checks[field] for field in checks if field not in defaults}, checks)
    return lambda value, where: kind(**fields(value, where))


def check_format(document: Any, kind: str, version: int, where: str) -> None:
    """Refuse a document of another kind or a later version before reading anything else of it."""
    if not isinstance(document, dict) or document.get("format") != kind:
        raise TouchlineError(f"{where} is not in the {kind} format", "invalid")
    found = integer(1)(document.get("version"), f"{where}.version")
    if found > version:
        raise TouchlineError(
            f"{where} has format version {found}, and this touchline reads up to {version}: upgrade it",
            "invalid",
        )
