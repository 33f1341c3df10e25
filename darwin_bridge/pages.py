"""The robot's own motion_4096.bin: 256 pages of up to seven key frames each."""

import struct
from pathlib import Path
from typing import NamedTuple

from touchline.darwin_bridge.joints import JOINTS
from touchline.runtime.data.files import read_bytes
from touchline.runtime.errors import TouchlineError

PAGES, PAGE_BYTES, STEPS = 256, 512, 7
TIMED = 10  # the schedule of every factory page
KEEP = -1
MAX_CYCLES = 2500  # 20 s of one motion, which nothing but a fall interrupts

_HEADER = struct.Struct(f"<15x BB 3x B x B x BB 7x {JOINTS}s")
_STEP = struct.Struct(f"<2x {JOINTS}H 20x BB")
_NO_TARGET = 0x4000 | 0x2000  # the second bit asks for no torque, which the maker's player never gives


class KeyFrame(NamedTuple):
    targets: tuple[int, ...]  # ticks, or KEEP
    gains: tuple[int, ...]
    cycles: int
    ramp: int  # cycles of speeding up, and of arriving
    pause: int

    def taking(self, cycles: int, ramp: int) -> "KeyFrame":
        ramp = max(0, min(ramp, (cycles - 1) // 2))
        return self._replace(cycles=cycles if cycles > 2 else 0, ramp=ramp)


class MotionFile:
    def __init__(self, path: Path) -> None:
        self._path, self._data = path, read_bytes(path, PAGES * PAGE_BYTES)
        if len(self._data) != PAGES * PAGE_BYTES:
            raise TouchlineError(
                f"{path} is no motion file: it has {len(self._data):,} bytes, not {PAGES * PAGE_BYTES:,}",
                "invalid",
            )
        if "motion_1024" in path.name:
            raise TouchlineError(f"{path} is for servos of 1024 ticks: name motion_4096.bin", "invalid")

    def script(self, first: int) -> list[KeyFrame]:
        """The key frames of a page, with its repeats and the pages that it leads on to."""
        frames: list[KeyFrame] = []
        number = first
        while number:
            page, number = self._page(number)
            frames += page
            if sum(frame.cycles + frame.pause + 3 for frame in frames) > MAX_CYCLES:
                raise self.refusal(first, "never ends, or takes over 20 s")
        return frames

    def _page(self, number: int) -> tuple[list[KeyFrame], int]:
        page = self._data[number * PAGE_BYTES :][:PAGE_BYTES]
        repeats, schedule, steps, speed, ramp, following, slopes = _HEADER.unpack_from(page)
        if sum(page) & 0xFF != 0xFF:
            raise self.refusal(number, "has a wrong checksum")
        if not (repeats and speed and 1 <= steps <= STEPS):
            raise self.refusal(number, "is empty")
        if schedule != TIMED:
            raise self.refusal(number, "is scheduled by speed, and only timed pages can be played")
        if not all(1 <= slope >> 4 <= 8 for slope in slopes):
            raise self.refusal(number, "has a slope outside 1 to 8")
        gains = tuple(min(1024 >> (slope >> 4), 254) for slope in slopes)
        frames = []
        for step in range(steps):
            *words, pause, time = _STEP.unpack_from(page, _STEP.size * (1 + step))
            targets = tuple(KEEP if word & _NO_TARGET else word for word in words)
            if max(targets) > 4095:
                raise self.refusal(number, f"has a position of {max(targets)}, and a servo has 4096")
            frames.append(
                KeyFrame(targets, gains, 0, 0, pause * 32 // speed).taking(time * speed // 32, ramp)
            )
        return frames * repeats, following

    def refusal(self, number: int, reason: str) -> TouchlineError:
        return TouchlineError(f"page {number} of {self._path} {reason}", "invalid")
