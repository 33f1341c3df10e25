"""Copies recordings from a robot to the laptop."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from touchline.runtime.data import schema
from touchline.runtime.errors import TouchlineError
from touchline.runtime.recording.blocks import NAME

if TYPE_CHECKING:  # reading a recording need not wait for ZeroMQ to load
    from touchline.tools.client import Client
OVERLAP = 4096  # bytes that are fetched again, to see that a copy still fits its original


def fetch(
    robot: Client,
    folder: Path | str,
    name: str | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Path:
    """Copies a recording, by default the newest. They only grow, so a second call fetches only the rest."""
    sizes = robot.recordings()
    if not sizes:
        raise TouchlineError("the robot has no recordings; it makes one when it plays")
    name = name or list(sizes)[-1]
    if name not in sizes or not NAME.fullmatch(name):
        raise schema.unknown("recording", name, sizes)
    path = Path(folder, name)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a+b") as file:
            offset = file.seek(max(0, file.tell() - OVERLAP))
            known = file.read()
            # After a power cut, the robot may have less than it once sent.
            while offset < sizes[name] and (
                data := robot.ask("read_recording", name=name, offset=offset)["data"]
            ):
                if data[: len(known)] != known[: len(data)]:
                    raise TouchlineError(f"{path} differs from the robot's, and was left untouched")
                file.write(data[len(known) :])
                offset, known = offset + len(data), known[len(data) :]
                progress(min(offset, sizes[name]), sizes[name])
    except OSError as error:
        raise TouchlineError(f"cannot write {path}: {error.strerror}") from error
    return path
