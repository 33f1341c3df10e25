"""The test's side of fake_camera.c. It needs only the standard library, so it runs in a bundle too."""

import errno
import mmap
import subprocess
from pathlib import Path

FIELDS = ("magic", "error", "yuyv", "padding", "light", "stalled", "torn", "frames")
CONTROLS = ("auto_exposure", "auto_white_balance", "exposure", "white_balance", "gain")
SCENE = bytes(  # upright; neighbouring pixels differ, and so do U and V
    value for row in range(240) for x in range(320) for value in (70 + x // 4 + x % 2, row + 9 * (x % 2))
)


def build(folder, compiler="cc"):
    """The library to preload."""
    library = folder / "fake_camera.so"
    source = Path(__file__).with_suffix(".c")
    subprocess.run([compiler, "-O2", "-shared", "-fPIC", source, "-o", library], check=True)
    return library


class FakeCamera:
    """Its settings are items: `camera["light"] = 50`."""

    def __init__(self, path):
        self.path = path
        self.plug()

    def plug(self):
        with (draft := self.path.with_suffix(".new")).open("w+b") as file:
            file.truncate(1 << 20)
            self._memory = mmap.mmap(file.fileno(), 0)
        self._words = memoryview(self._memory).cast("i")
        for name, value in zip(
            ("magic", "yuyv", "light", *CONTROLS), (0x4D414346, 1, 100, 3, 1, 166, 4000, 64), strict=True
        ):
            self[name] = value
        self.show(SCENE)
        draft.rename(self.path)

    def unplug(self):
        self.path.unlink()
        self["error"] = errno.ENODEV

    def show(self, frame):
        self._memory[4096 : 4096 + len(SCENE)] = bytes(frame)

    def __getitem__(self, name):
        return self._words[(FIELDS + CONTROLS).index(name)]

    def __setitem__(self, name, value):
        self._words[(FIELDS + CONTROLS).index(name)] = value
