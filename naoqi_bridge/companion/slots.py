"""The shared memory that frames cross in: its layout, its locks and its writing end."""

import fcntl
import mmap
import struct
import sys

# The memory holds the newest slot's number, then the slots. Whoever uses slot n locks the file's byte n.
SLOTS, NO_SLOT = 3, 255
SLOTS_START, PIXELS_START = 64, 192  # bytes into the memory, and into a slot
HEADER = struct.Struct("<i17d")  # camera; field of view; three rows of the camera's transform; odometry


def try_lock(file, slot):
    # type: (int, int) -> bool
    try:
        fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, slot)
    except EnvironmentError:
        return False
    return True


def unlock(file, slot):
    # type: (int, int) -> None
    fcntl.lockf(file, fcntl.LOCK_UN, 1, slot)


class FrameWriter(object):
    """Puts each frame in a slot that is neither the newest nor being read."""

    def __init__(self, file):
        self._file, self._memory = file, mmap.mmap(file, 0)
        self._slot_size = (len(self._memory) - SLOTS_START) // SLOTS
        self.frame_size = self._slot_size - PIXELS_START
        self._newest = None

    def share(self, pixels, *header):
        if sys.version_info[0] == 2:
            pixels = bytes(pixels)  # its mmap takes no bytearray; ALProxy's `str` is not copied
        for slot in range(SLOTS):
            if slot != self._newest and try_lock(self._file, slot):
                start = SLOTS_START + slot * self._slot_size
                self._memory[start : start + HEADER.size] = HEADER.pack(*header)
                self._memory[start + PIXELS_START : start + self._slot_size] = pixels
                unlock(self._file, slot)
                self._memory[0:1], self._newest = struct.pack("B", slot), slot
                return
