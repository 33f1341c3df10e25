from typing import Any, NamedTuple

class Range(NamedTuple):
    least: int
    most: int
    default: int

CONTROLS: dict[str, int]  # exposure (in 0.1 ms), gain and white_balance (in kelvin)
MANUAL: dict[int, int]  # the controls and values that switch a camera's automatics off

def set_format(file: int, width: int, height: int) -> tuple[int, int, int] | None:
    """The nearest width and height that the camera has, and the bytes of a row. None if it has no YUYV."""

def set_rate(file: int, frames_per_second: int) -> None:
    """Does nothing to a camera whose rate is fixed."""

def control_range(file: int, control: int) -> Range | None:
    """None if the camera lacks the control."""

def set_control(file: int, control: int, value: int) -> None: ...
def request_buffers(file: int, count: int) -> list[tuple[int, int]]:
    """The offset and length to map each buffer with."""

def start(file: int) -> None: ...
def give_back(file: int, index: int) -> None: ...
def take(file: int) -> tuple[int, int, float] | None:
    """The oldest filled buffer's index, its good bytes and its time stamp. None if there is none yet."""

def turn(frame: Any) -> memoryview:
    """A copy of a YUYV frame, turned by half a circle."""

def mean_luma(frame: Any) -> float:
    """The mean brightness of a YUYV frame, by every 101st pixel."""
