"""The text form for git: a folder with a file for each automaton, and a line for each fact and sample."""

import json
import re
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from touchline.runtime.data import schema
from touchline.runtime.data.files import write_whole
from touchline.runtime.errors import TouchlineError
from touchline.tools.files.documents import json_line, read_document
from touchline.tools.library import lines
from touchline.tools.library.history import History, first_name
from touchline.tools.library.samples import digest

SUFFIX = ".jsonl"
# Git then keeps the lines of both sides. Reading them is a merge, so their order and repeats do not matter.
GIT_SETTING = f"*{SUFFIX} merge=union"
WRITERS = 16  # each file waits for the disk, and they can wait together
_CONFLICT_MARKS = ("<<<<<<<", "|||||||", "=======", ">>>>>>>")
_check_header = schema.record({"format": schema.anything, "version": schema.anything, "key": lines.check_key})


def _file_name(key: str) -> str:
    """By key, so that git never sees a rename. A checksum parts names that some disks take for the same."""
    plain = key.isascii() and key == key.lower()
    return (key if plain else f"{first_name(key)[:40]}.{digest(key)[:6]}") + SUFFIX


def read_file(path: Path) -> History:
    history, samples = None, []
    for number, line in enumerate(re.split(r"\r\n?|\n", read_document(path)), 1):
        if not line.strip() or line.startswith(_CONFLICT_MARKS):
            continue
        where = f"{path}, line {number}"
        try:
            record = schema.table(json.loads(line), where)
        except (ValueError, RecursionError) as error:
            raise TouchlineError(f"{where} is not valid JSON: {error}", "invalid") from None
        if history is None or "format" in record:
            schema.check_format(record, lines.FORMAT, lines.VERSION, str(path))
            history = history or History(_check_header(record, where)["key"])
            schema.one_of([history.key])(record.get("key"), f"the key in {where}")
        elif "fact" in record:
            lines.read_fact(history, record, where)
        else:
            samples.append((record, where))
    if history is None:
        raise TouchlineError(f"{path} is empty", "invalid")
    for record, where in samples:
        lines.read_sample(history, record, where)
    lines.require_name(history, str(path))
    return history


def read_folder(folder: Path) -> list[History]:
    paths = sorted(path for path in folder.glob(f"*{SUFFIX}") if not path.name.startswith("."))
    if not paths:
        raise TouchlineError(f"{folder} holds no automata: it has no {SUFFIX} files")
    return list(map(read_file, paths))


def write_folder(folder: Path, histories: Iterable[History]) -> None:
    """Adds to what the folder holds, so that work which was pulled but not yet imported stays."""
    texts = {}
    for history in histories:
        path = folder / _file_name(history.key)
        if path.exists():
            schema.one_of([history.key])((held := read_file(path)).key, f"the key in {path}")
            history.merge(held)
        header = {"format": lines.FORMAT, "version": lines.VERSION, "key": history.key}
        records = [header, *lines.fact_records(history), *lines.sample_records(history)]
        texts[path] = "".join(f"{json_line(record)}\n" for record in records)
    attributes = folder / ".gitattributes"
    settings = read_document(attributes).splitlines() if attributes.exists() else []
    if GIT_SETTING not in settings:
        texts[attributes] = "\n".join([*settings, GIT_SETTING, ""])
    folder.mkdir(parents=True, exist_ok=True)
    new = {
        path: text for path, text in texts.items() if not path.exists() or path.read_bytes() != text.encode()
    }
    with ThreadPoolExecutor(WRITERS) as writers:
        list(writers.map(write_whole, new, new.values()))
