"""The reading end of the memory that frames cross in. companion/slots.py has its layout."""

import mmap
import tempfile
from pathlib import Path
from typing import Any

from touchline.naoqi_bridge.companion.slots import (
    HEADER,
    NO_SLOT,
    PIXELS_START,
    SLOTS,
    SLOTS_START,
    try_lock,
    unlock,
)
from touchline.runtime.bridge import Frame

IN_MEMORY = Path("/dev/shm")  # the robots' kernels predate memfd_create


class SharedFrames:
    """Memory that the companion puts frames in. Its file has no name, so no crash leaves it behind."""

    def __init__(self, width: int, height: int) -> None:
        size = PIXELS_START + 2 * width * height
        self._file = tempfile.TemporaryFile(dir=IN_MEMORY if IN_MEMORY.is_dir() else None)  # noqa: SIM115
        self._file.write(bytes([NO_SLOT]).ljust(SLOTS_START + SLOTS * size, b"\0"))
        self._file.flush()
        self.descriptor = self._file.fileno()
        self._memory = memoryview(mmap.mmap(self.descriptor, 0))
        self._starts = [SLOTS_START + slot * size for slot in range(SLOTS)]
        self._frames = [
            self._memory[start + PIXELS_START : start + size].cast("B", (height, width, 2))
            for start in self._starts
        ]
        self._held = NO_SLOT

    def take(self) -> tuple[Frame, tuple[Any, ...]] | None:
        """The newest frame and its header, if it is new. Nothing writes to it until another is taken."""
        slot = self._memory[0]
        if slot == self._held or not try_lock(self.descriptor, slot):
            return None
        if self._held != NO_SLOT:
            unlock(self.descriptor, self._held)
        self._held = slot
        return self._frames[slot], HEADER.unpack_from(self._memory, self._starts[slot])

    def close(self) -> None:
        """Closes the file. The mapping lasts as long as any frame is in use."""
        self._file.close()
