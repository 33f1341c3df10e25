"""Small files: settings, keys and motions."""

import os
from functools import partial
from pathlib import Path

from touchline.runtime.errors import TouchlineError


def read_bytes(path: Path, max_bytes: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise TouchlineError(f"cannot read {path}: {error.strerror}") from error
    if len(data) > max_bytes:
        raise TouchlineError(f"{path} is larger than the limit of {max_bytes:,} bytes", "limit")
    return data


def read_text(path: Path, max_bytes: int) -> str:
    try:
        return read_bytes(path, max_bytes).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise TouchlineError(f"{path} is not UTF-8 text (byte {error.start}): save it as UTF-8") from None


def write_private(path: Path, text: str) -> None:
    """Write a file whole or not at all, for its owner's eyes only."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with open(draft, "w", encoding="utf-8", opener=partial(os.open, mode=0o600)) as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise TouchlineError(f"cannot write {path}: {error.strerror}") from error
