"""The folder of recordings, kept within its size. All of this waits for the disk."""

import os
import shutil
import time
from pathlib import Path
from typing import BinaryIO

from touchline.runtime.data.files import expanded
from touchline.runtime.errors import TouchlineError
from touchline.runtime.recording.blocks import FIRST_LINE, NAME, framed

RESERVE = 32 * 10**6  # bytes of the disk that are left to the store
SYNC_PERIOD = 3.0  # s


def folder_in(data_dir: Path) -> Path:
    return expanded(data_dir) / "recordings"


def recordings_in(folder: Path) -> dict[str, int]:
    """Each one's size by its name, oldest first. Files with other names are never touched."""
    sizes = {}
    for path in folder.glob("*.rec"):
        try:
            if found := NAME.fullmatch(path.name):
                sizes[int(found[1]), path.name] = path.stat().st_size
        except FileNotFoundError:
            continue  # it has just made room for a newer one
    return {name: size for (_, name), size in sorted(sizes.items())}


class GrowingFile:
    """A new recording, for which the oldest ones make room."""

    def __init__(self, folder: Path, limit: int) -> None:
        folder.mkdir(exist_ok=True)
        self._folder, self._limit = folder, limit
        self._older = recordings_in(folder)
        number = max((int(name.partition("-")[0]) for name in self._older), default=0) + 1
        self.name = f"{number:06}-{os.urandom(3).hex()}.rec"  # unlike any other robot's
        self._file: BinaryIO | None = None
        self._size = 0
        self._synced = float("-inf")

    def append(self, content: bytes) -> None:
        data = FIRST_LINE * (self._file is None) + framed(content)
        self._make_room(len(data))
        if self._file is None:
            self._file = (self._folder / self.name).open("xb")
        self._file.write(data)
        self._file.flush()
        self._size += len(data)
        if time.monotonic() - self._synced >= SYNC_PERIOD:
            os.fsync(self._file.fileno())
            self._synced = time.monotonic()

    def _make_room(self, size: int) -> None:
        """Deletes the oldest recordings, only for the limit, and only if that lets this one go on."""
        excess = sum(self._older.values()) + self._size + size - self._limit
        freed, oldest = 0, []
        for name, older_size in self._older.items():
            if freed >= excess:
                break
            freed += older_size
            oldest.append(name)
        if freed < excess:
            raise TouchlineError("[recording] megabytes is too small")
        if shutil.disk_usage(self._folder).free + freed < RESERVE + size:
            raise TouchlineError("the disk is nearly full")
        for name in oldest:
            (self._folder / name).unlink(missing_ok=True)
            del self._older[name]

    def close(self) -> None:
        if self._file is not None:
            with self._file:
                if self._size == 0:
                    (self._folder / self.name).unlink()
                os.fsync(self._file.fileno())
