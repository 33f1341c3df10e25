"""Frames from an open Video4Linux device, through mapped memory."""

import errno
import mmap
import os
import time
from pathlib import Path
from typing import NamedTuple

from touchline.ext import v4l2
from touchline.runtime.bridge import Frame
from touchline.runtime.errors import TouchlineError

BUFFERS = 4  # one is being read, one is being filled, and two cover a slow tick
FRAME_RATE = 30
SAME_CLOCK = 3600.0  # s; old drivers stamp frames with the date, and do not say so


class Shot(NamedTuple):
    frame: Frame
    time: float  # when it was taken


class Stream:
    """One open camera. It raises OSError. A frame stays mapped for as long as anything refers to it."""

    def __init__(self, path: Path, width: int, height: int) -> None:
        self.file = os.open(path, os.O_RDWR | os.O_NONBLOCK)
        self._buffers: list[memoryview] = []
        self._frames: list[Frame] = []  # the same buffers, unless their rows are padded
        self._lent: int | None = None
        try:
            self._start(width, height)
        except BaseException:
            self.close()
            raise

    def _start(self, width: int, height: int) -> None:
        if (size := v4l2.set_format(self.file, width, height)) is None:
            raise OSError(errno.ENOTSUP, "no YUYV")
        self._width, self._height, self._stride = size
        if size[:2] != (width, height):  # another shape has another field of view
            raise TouchlineError(
                f"the camera has no {width}x{height}, and its nearest is {size[0]}x{size[1]}: "
                "set width, height and view in [robot_options]"
            )
        v4l2.set_rate(self.file, FRAME_RATE)
        for index, (offset, length) in enumerate(v4l2.request_buffers(self.file, BUFFERS)):
            self._buffers.append(memoryview(mmap.mmap(self.file, length, offset=offset)))
            v4l2.give_back(self.file, index)
        if self._stride == 2 * width:
            self._frames = list(map(self._pixels, self._buffers))
        v4l2.start(self.file)

    def newest(self) -> Shot | None:
        """The newest whole frame since the last call, which ends the life of the one before."""
        self._give_back()
        stamp = 0.0
        for _ in self._buffers:
            if (filled := v4l2.take(self.file)) is None:
                break
            index, size, taken = filled
            if size < self._stride * (self._height - 1) + 2 * self._width:
                v4l2.give_back(self.file, index)  # USB lost a part of it
            else:
                self._give_back()
                self._lent, stamp = index, taken
        if self._lent is None:
            return None
        now = time.monotonic()
        taken = (stamp if stamp < now else now) if abs(now - stamp) < SAME_CLOCK else now - 1 / FRAME_RATE
        frame = self._frames[self._lent] if self._frames else self._pixels(self._buffers[self._lent])
        return Shot(frame, taken)

    def close(self) -> None:
        self._buffers.clear()
        self._frames.clear()
        os.close(self.file)

    def _give_back(self) -> None:
        if self._lent is not None:
            index, self._lent = self._lent, None
            v4l2.give_back(self.file, index)

    def _pixels(self, buffer: memoryview) -> Frame:
        row, height = 2 * self._width, self._height
        if self._stride != row:
            buffer = memoryview(b"".join(buffer[line * self._stride :][:row] for line in range(height)))
        return buffer[: row * height].cast("B", (height, self._width, 2))
