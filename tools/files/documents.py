"""JSON files that users export, edit and import."""

import json
import unicodedata
from collections import Counter
from pathlib import Path
from typing import Any

from touchline.runtime.data.files import read_text, write_whole
from touchline.runtime.errors import TouchlineError

MAX_FILE_BYTES = 128 * 2**20


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table = dict(pairs)
    if len(table) < len(pairs):
        [(repeated, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {repeated!r} is given twice")
    return table


def read_document(path: Path, max_bytes: int = MAX_FILE_BYTES) -> str:
    """With each accent joined to its letter, which macOS leaves apart."""
    return unicodedata.normalize("NFC", read_text(path, max_bytes))


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_document(path), object_pairs_hook=_without_repeats)
    except RecursionError:
        raise TouchlineError(f"{path} is nested too deeply", "limit") from None
    except ValueError as error:
        raise TouchlineError(f"{path} is not valid JSON: {error}", "invalid") from None


_readable = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def json_line(value: Any) -> str:
    """Text that `read_document` would change is escaped, so that it comes back as it was."""
    text = _readable(value)
    return text if unicodedata.is_normalized("NFC", text) else json.dumps(value)


def _lines(value: Any, indent: str, depth: int) -> str:
    """JSON with one record to a line, which reads and compares better than one number to a line."""
    if not depth:
        return json_line(value)
    children = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    holds_records = any(
        isinstance(child, dict) or (isinstance(child, list) and child and isinstance(child[0], dict))
        for child in children
    )
    if not holds_records:
        return json_line(value)
    inner = indent + "  "
    if isinstance(value, list):
        return "[\n" + ",\n".join(inner + _lines(child, inner, depth - 1) for child in value) + f"\n{indent}]"
    fields = (f"{inner}{json_line(key)}: {_lines(child, inner, depth - 1)}" for key, child in value.items())
    return "{\n" + ",\n".join(fields) + f"\n{indent}}}"


def write_json(path: Path, document: Any, depth: int = 32) -> None:
    """Whatever lies `depth` levels in takes one line."""
    write_whole(path, _lines(document, "", depth) + "\n")
