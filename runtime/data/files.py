"""Reading files up to a limit, and writing them whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

from touchline.runtime.errors import TouchlineError


def expanded(path: Path | str) -> Path:
    """With the home folder in place of a leading `~`."""
    try:
        return Path(path).expanduser()
    except RuntimeError:
        raise TouchlineError(f"{path} starts in the home of an unknown user", "invalid") from None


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


@contextmanager
def replacing(path: Path, mode: int = 0o666) -> Iterator[BinaryIO]:
    """Replace the file in one step, so that a crash leaves the old one or the new one."""
    if path.exists() and not path.is_file():
        with path.open("wb") as file:  # a pipe or a terminal cannot be replaced
            yield file
        return
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}")
    try:
        with open(draft, "wb", opener=partial(os.open, mode=mode)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise TouchlineError(f"cannot write {path}: {error.strerror}") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def write_whole(path: Path, text: str, mode: int = 0o666) -> None:
    with replacing(path, mode) as file:
        file.write(text.encode())


def write_private(path: Path, text: str) -> None:
    """For its owner's eyes only."""
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise TouchlineError(f"cannot write {path}: {error.strerror}") from error
    write_whole(path, text, 0o600)
