"""Samples from a CSV file, as spreadsheets and people write it."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from touchline.runtime.automata.bundle import FeatureSpec
from touchline.runtime.automata.repertoire import CATEGORY, CONTINUOUS, KINDS, Value
from touchline.runtime.errors import TouchlineError
from touchline.tools.files.documents import MAX_FILE_BYTES, read_document

DELIMITERS = ",;\t|"
HEADER_WITHIN = 20  # rows; a title may come first
MISSING = {"", "-", "?", "missing", "n/a", "#n/a", "na", "nan", "none", "null"}
TRUTH = {"true": True, "yes": True, "false": False, "no": False}
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)

Row = tuple[int, list[str]]  # the line's number, and its cells


def _rows(text: str, delimiter: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    for row in reader:
        cells: list[str] = []
        for cell in row:
            if cells and delimiter == "," and cells[-1].count("(") > cells[-1].count(")"):
                cells[-1] += f", {cell.strip()}"  # aim(X, goal), typed without quotes
            else:
                cells.append(" ".join(cell.split()))
        if any(cells) and not cells[0].startswith("#"):
            yield reader.line_num, cells


def _find_header(path: Path, text: str) -> tuple[list[str], list[Row], str]:
    for delimiter in DELIMITERS:
        rows = _rows(text, delimiter)
        for _, (_, cells) in zip(range(HEADER_WITHIN), rows, strict=False):
            if {"from", "to"} <= {cell.lower() for cell in cells}:
                return cells, [row for row in rows if row[1] != cells], delimiter
    raise TouchlineError(
        f"{path} needs a header row with the columns from, to, and one for each feature", "invalid"
    )


def _is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell.replace("\N{MINUS SIGN}", "-")) is not None


def _read_column(
    path: Path, name: str, kind: str | None, cells: Mapping[int, str]
) -> tuple[str, list[Value]]:
    given = {line: cell for line, cell in cells.items() if cell.lower() not in MISSING}
    numeric = [cell for cell in given.values() if _is_number(cell)]
    # A column that only starts with digits, such as "0.3 m", is a mistake rather than a category.
    kind = kind or (
        CONTINUOUS if numeric or any(_NUMBER.match(cell) for cell in given.values()) else CATEGORY
    )
    has_points = any("." in cell for cell in numeric)
    spellings: dict[str, str] = {}
    values: dict[int, Value] = {}
    for line, cell in given.items():
        if _is_number(cell) and not ("," in cell and has_points):
            number = float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
            values[line] = int(number) if kind == CATEGORY and number.is_integer() else number
        elif kind == CATEGORY:
            values[line] = TRUTH.get(cell.lower(), spellings.setdefault(cell.casefold(), cell))
        else:
            raise TouchlineError(
                f"{path}, line {line}: '{name}' must be a plain number with the column's decimal mark, not "
                f"{cell!r}. For categories, head the column '{name}:category'",
                "invalid",
            )
    return kind, [values.get(line) for line in cells]


def read_spreadsheet(
    path: Path, kind_of: Callable[[str], str | None]
) -> tuple[list[FeatureSpec], list[dict[str, Any]]]:
    """`kind_of(name)` gives a known feature's kind, or None."""
    try:
        header, rows, delimiter = _find_header(path, read_document(path, MAX_FILE_BYTES))
    except csv.Error as error:
        raise TouchlineError(f"{path} is not readable CSV: {error}", "invalid") from None
    while not header[-1]:
        header.pop()
    for line, cells in rows:
        if any(cells[len(header) :]) or len(cells) < len(header):
            hint = "; a decimal comma needs quotes" if delimiter == "," and len(cells) > len(header) else ""
            raise TouchlineError(
                f"{path}, line {line}: {len(cells)} cells for {len(header)} columns{hint}", "invalid"
            )
    features, columns, states = [], [], {}
    for place, title in enumerate(header):
        column = {line: cells[place] for line, cells in rows}
        name, _, kind = (part.strip() for part in title.partition(":"))
        if title.lower() in ("from", "to"):
            if title.lower() in states:
                raise TouchlineError(f"{path} has two columns called '{title.lower()}'", "invalid")
            if empty := [line for line, cell in column.items() if not cell]:
                raise TouchlineError(f"{path}, line {empty[0]}: the '{title}' state is empty", "invalid")
            states[title.lower()] = list(column.values())
        elif kind and kind.lower() not in KINDS:
            raise TouchlineError(f"{path}: the kind of '{name}' must be one of {', '.join(KINDS)}", "invalid")
        elif title and title.lower() != "id":  # an untitled column holds row numbers
            kind, values = _read_column(path, name, kind.lower() or kind_of(name), column)
            features.append(FeatureSpec(name=name, kind=kind))
            columns.append(values)
    records = zip(states["from"], states["to"], *columns, strict=True)
    return features, [{"from": state, "values": values, "to": to} for state, to, *values in records]
