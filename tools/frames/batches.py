"""Which files `touchline see` reads, and where their results go."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from touchline.runtime.errors import TouchlineError
from touchline.tools.frames.pictures import PICTURE_SUFFIXES, RAW_SUFFIXES

RESULT_SUFFIXES = (".overlay.png", ".classes.png", ".json")


class Job(NamedTuple):
    source: Path
    overlay: Path
    classes: Path
    record: Path


def _frames_under(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.rglob("*")):
        hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
        wanted = path.suffix.lower() in PICTURE_SUFFIXES + RAW_SUFFIXES
        if wanted and not hidden and not path.name.endswith(RESULT_SUFFIXES) and path.is_file():
            yield path


def _identity(path: Path) -> tuple[int, int]:
    """The same for every link to a file."""
    status = path.stat()
    return status.st_dev, status.st_ino


def plan(paths: Sequence[Path], out: Path, other_inputs: Sequence[Path] = ()) -> list[Job]:
    """Pairs each frame with the place of its results, none of which may replace an input.

    Results keep the inputs' folders and whole names, so no two collide.
    """
    sources: dict[str, Path] = {}
    for path in paths:
        found = list(_frames_under(path)) if path.is_dir() else [path]
        if not found:
            raise TouchlineError(f"{path} holds no {', '.join(PICTURE_SUFFIXES + RAW_SUFFIXES)} file")
        sources |= {os.path.normpath(each.absolute()): each for each in found}
    root = os.path.commonpath(
        [os.path.normpath((path if path.is_dir() else path.parent).absolute()) for path in paths]
    )
    jobs = [
        Job(source, *(out / (os.path.relpath(name, root) + suffix) for suffix in RESULT_SUFFIXES))
        for name, source in sources.items()
    ]
    inputs = {_identity(path) for path in (*sources.values(), *other_inputs)}
    for job in jobs:
        for result in job[1:]:
            if result.exists() and _identity(result) in inputs:
                raise TouchlineError(f"the result {result} would replace an input: choose another folder")
    return jobs
