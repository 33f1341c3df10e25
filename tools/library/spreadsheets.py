"""Samples from a CSV file, as spreadsheets and people write it."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from touchline.runtime.automata.bundle import MAX_FEATURES, FeatureSpec
from touchline.runtime.automata.offer import KINDS, Offer
from touchline.runtime.errors import TouchlineError
from touchline.tools.files.documents import read_document
from touchline.tools.learn.samples import MAX_SAMPLES
from touchline.tools.library.cells import declarations, read_column

DELIMITERS = ",;\t|"
HEADER_WITHIN = 20  # rows; a title may come first
MAX_BYTES = 32 * 2**20  # ten for each value of the most samples with the most features
MAX_LINES = 4 * MAX_SAMPLES  # with empty ones and comments
MAX_CELLS = 16_384  # in a row: a spreadsheet's whole width
_MOST_SAMPLES = f"an automaton may have at most {MAX_SAMPLES:,} samples"
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|$)")

Row = tuple[int, list[str]]  # the line's number, and its cells


def _read(path: Path) -> str:
    if path.is_file() and path.stat().st_size > MAX_BYTES:
        raise TouchlineError(f"{path} is larger than the limit of {MAX_BYTES:,} bytes", "limit")
    text = read_document(path, MAX_BYTES)
    if max(text.count("\n"), text.count("\r")) > MAX_LINES:
        raise TouchlineError(f"{path} has over {MAX_LINES:,} lines; {_MOST_SAMPLES}", "limit")
    return text


def _lines(text: str, delimiter: str) -> Iterator[str]:
    for match in _LINE.finditer(text):
        if match[0].count(delimiter) > MAX_CELLS:
            raise csv.Error(f"a line has more than {MAX_CELLS:,} cells")
        yield match[0]


def _rows(text: str, delimiter: str) -> Iterator[Row]:
    reader = csv.reader(_lines(text, delimiter), delimiter=delimiter, skipinitialspace=True)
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
                if sum(map(bool, cells)) > MAX_FEATURES + len(("id", "from", "to")):
                    raise TouchlineError(f"{path} may have at most {MAX_FEATURES} features", "limit")
                body = list(islice((row for row in rows if row[1] != cells), MAX_SAMPLES + 1))
                if len(body) > MAX_SAMPLES:
                    raise TouchlineError(f"{path} has too many rows; {_MOST_SAMPLES}", "limit")
                return cells, body, delimiter
    raise TouchlineError(
        f"{path} needs a header row with the columns from, to, and one for each feature", "invalid"
    )


def read_spreadsheet(path: Path, offer: Offer) -> tuple[list[FeatureSpec], list[dict[str, Any]]]:
    """The cells of each feature in the offer are read against what it declares."""
    try:
        header, rows, delimiter = _find_header(path, _read(path))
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
    features, columns, states, declared = [], [], {}, declarations(offer)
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
            placed = {f"{path}, line {line}": cell for line, cell in column.items()}
            kind, values = read_column(name, kind.lower(), declared(name), placed)
            features.append(FeatureSpec(name=name, kind=kind))
            columns.append(values)
    records = zip(states["from"], states["to"], *columns, strict=True)
    return features, [{"from": state, "values": values, "to": to} for state, to, *values in records]
