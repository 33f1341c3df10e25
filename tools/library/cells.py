"""A column of cells as a feature's values: what the robot would report, or an error that names the cell."""

import re
from collections.abc import Callable, Mapping, Sequence
from math import inf, isfinite, pi, tau
from typing import Any

from touchline.runtime.automata.bundle import FeatureSpec
from touchline.runtime.automata.offer import ANGLE, CATEGORY, CONTINUOUS, Offer, Value
from touchline.runtime.errors import TouchlineError
from touchline.tools.learn.rules import value_in_words
from touchline.tools.learn.samples import Sample
from touchline.tools.library.offers import known_offer

MISSING = {"", "-", "?", "missing", "n/a", "#n/a", "na", "nan", "none", "null"}
# Spreadsheets write truth values in their user's language.
TRUTH = dict.fromkeys(
    ("true", "yes", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar"), True
) | dict.fromkeys(("false", "no", "falsch", "faux", "falso", "onwaar"), False)
# By a feature's unit, how many of each other unit make one of it.
UNITS: dict[str, dict[str, float]] = {
    "m": {"cm": 100, "mm": 1000},
    "s": {"ms": 1000},
    "rad": dict.fromkeys(("°", "deg", "degrees"), 180 / pi),
    "": {"%": 100},
}
_QUANTITY = re.compile(r"([-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?) ?(.*)", re.IGNORECASE)


def _quantity(cell: str) -> re.Match[str] | None:
    return _QUANTITY.fullmatch(cell.replace("\N{MINUS SIGN}", "-"))


def _spelling(word: str) -> str:
    return re.sub(r"(?<=\w)[ _-](?=\w)", "", word.casefold())


def _kind_of(cells: Mapping[str, str]) -> str:
    # A column that only starts with digits, such as "0.3 m", is a mistake rather than a category.
    return CONTINUOUS if any(map(_quantity, cells.values())) else CATEGORY


class _Column:
    """Its methods raise a ValueError that completes "the cell ..."."""

    def __init__(self, name: str, kind: str, declared: Mapping[str, Any], has_points: bool) -> None:
        self._name, self._kind, self._declared, self._has_points = name, kind, declared, has_points
        self._values = {_spelling(value_in_words(each)): each for each in declared.get("values", ())}
        self._unit = "rad" if kind == ANGLE else declared.get("unit")
        self._spellings: dict[str, str] = {}

    def read(self, cell: str) -> Value:
        word = cell.casefold()
        if cell in self._declared.get("values", ()):
            return cell
        if _spelling(word) in self._values:
            known: Value = self._values[_spelling(word)]
            return known
        if word == "none" and self._kind == CATEGORY and not self._values:
            raise ValueError(
                "may mean a category or a missing value. Leave it empty, or declare the feature's values"
            )
        if word in MISSING:
            missing: Value = self._declared.get("missing")
            return missing
        return self._category(cell) if self._kind == CATEGORY else self._measure(cell)

    def _split(self, cell: str) -> tuple[float | None, str]:
        """Its number, and what follows."""
        match = _quantity(cell)
        if match is None or ("," in match[1] and self._has_points):
            return None, cell
        return float(match[1].replace(",", ".")), match[2]

    def _category(self, cell: str) -> Value:
        (number, rest), word = self._split(cell), cell.casefold()
        value: Value
        if number is not None and not rest:
            value = int(number) if number.is_integer() else number
        else:
            value = TRUTH.get(word, self._spellings.setdefault(word, cell))
        if not self._values:
            return value
        allowed: list[Value] = list(self._values.values())
        if value not in allowed:
            raise ValueError(f"must be one of: {', '.join(map(value_in_words, allowed))}")
        return allowed[allowed.index(value)]  # 1 is true

    def _measure(self, cell: str) -> float:
        number, unit = self._split(cell)
        units = {"": 1.0} if self._unit is None else {"": 1.0, self._unit.casefold(): 1.0}
        units |= UNITS.get(self._unit or "", {}) if self._unit or "limits" in self._declared else {}
        if number is None or unit.casefold() not in units or not isfinite(number):
            named = ", ".join(filter(None, units))
            hint = "" if self._declared else f". For categories, head the column '{self._name}:category'"
            others = f", or be in {named}" if named else ""
            raise ValueError(f"must be a plain number with the column's decimal mark{others}{hint}")
        number /= units[unit.casefold()]
        # Radians may run from 0 to 2 pi, but a whole number past pi is more likely in degrees.
        if self._unit == "rad" and not unit and abs(number) > (pi if number.is_integer() else tau + 0.01):
            raise ValueError(f"is too large for radians. For degrees, write '{cell} deg' and so in every row")
        low, high = self._declared.get("limits", (None, None))
        if not (-inf if low is None else low) <= number <= (inf if high is None else high):
            ends = (
                f"{words} {end:g}" for words, end in [("at least", low), ("at most", high)] if end is not None
            )
            raise ValueError(f"must be {' and '.join(ends)} {self._unit}".rstrip())
        return number


def declarations(offer: Offer) -> Callable[[str], Mapping[str, Any]]:
    """Finds what a feature declares, by a title such as "Distance(X)". An unknown one declares nothing."""
    built_in = known_offer()["features"]  # an offer that the first release stored has no values or limits
    known = {name.casefold(): {**built_in.get(name, {}), **each} for name, each in offer["features"].items()}
    return lambda title: known.get(title.partition("(")[0].strip().casefold(), {})


def read_column(
    name: str, kind: str | None, declared: Mapping[str, Any], cells: Mapping[str, str]
) -> tuple[str, list[Value]]:
    """Its kind and values. `declared` is the feature's offer, or empty; `cells` go by where they stand."""
    kind = kind or declared.get("kind") or _kind_of(cells)
    has_points = any("." in match[1] for cell in cells.values() if (match := _quantity(cell)))
    column = _Column(name, kind, declared if declared.get("kind") == kind else {}, has_points)
    values: dict[str, Value] = {}
    for where, cell in cells.items():
        try:
            if cell not in values:
                values[cell] = column.read(cell)
        except ValueError as error:
            raise TouchlineError(f"{where}: {cell[:40]!r} under '{name}' {error}", "invalid") from None
    return kind, [values[cell] for cell in cells.values()]


def read_values(samples: Sequence[Sample], features: Sequence[FeatureSpec], offer: Offer) -> None:
    """Read the values of a JSON file's samples as cells, in place, where their feature declares enough."""
    declared = declarations(offer)
    for place, feature in enumerate(features):
        own = declared(feature["name"])
        if own.get("kind") == feature["kind"] and (feature["kind"] != CATEGORY or "values" in own):
            cells = {f"samples[{number}]": each.values[place] for number, each in enumerate(samples)}
            texts = {where: "" if value is None else str(value) for where, value in cells.items()}
            for sample, value in zip(samples, read_column(feature["name"], None, own, texts)[1], strict=True):
                sample.values[place] = value
