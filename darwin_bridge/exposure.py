"""Fixes a camera's exposure, gain and white balance, since colours must not drift during a game."""

import errno
import select
import time

from touchline.darwin_bridge.stream import Stream
from touchline.ext import v4l2
from touchline.runtime.errors import TouchlineError

WANTED_LUMA, TOLERANCE = 110, 0.15
LONGEST_EXPOSURE = 200  # 0.1 ms; longer ones blur a walking robot's view, and then halve the frame rate
ROUNDS = 7
FRAMES_TO_TAKE_EFFECT = 4
FRAME_TIMEOUT = 3.0  # s


def fix_controls(stream: Stream, given: dict[str, int]) -> dict[str, int]:
    """Set the given values, measure or default the others, and return all that the camera has."""
    for control, value in v4l2.MANUAL.items():
        if v4l2.control_range(stream.file, control):
            v4l2.set_control(stream.file, control, value)
    ranges = {
        name: found
        for name, control in v4l2.CONTROLS.items()
        if (found := v4l2.control_range(stream.file, control))
    }
    for name, value in given.items():
        if name not in ranges:
            raise TouchlineError(f"the camera has no {name} to set: remove it from [robot_options]")
        if not ranges[name][0] <= value <= ranges[name][1]:
            raise TouchlineError(
                f"this camera's {name} must be {ranges[name][0]} to {ranges[name][1]}, not {value}"
            )
    values = {name: default for name, (_, _, default) in ranges.items()} | given
    free = {name: ranges[name][:2] for name in ("exposure", "gain") if name in ranges and name not in given}
    if "exposure" in free:
        least, most = free["exposure"]
        free["exposure"] = least, max(least, min(most, LONGEST_EXPOSURE))
    values |= {"exposure": free["exposure"][1]} if "exposure" in free else {}
    values |= {"gain": free["gain"][0]} if "gain" in free else {}
    for name, value in values.items():
        v4l2.set_control(stream.file, v4l2.CONTROLS[name], value)
    if free:
        # Gain adds noise, so it is raised only if the longest exposure is too dark.
        name = "gain" if _luma(stream) < WANTED_LUMA else "exposure"
        if name in free:
            values[name] = _search(stream, v4l2.CONTROLS[name], *free[name])
    return values


def _search(stream: Stream, control: int, least: int, most: int) -> int:
    """Bisection asks only that more is brighter: every camera has its own scale."""
    for _ in range(ROUNDS):
        value = (least + most) // 2
        v4l2.set_control(stream.file, control, value)
        error = _luma(stream) / WANTED_LUMA - 1
        if abs(error) < TOLERANCE:
            break
        least, most = (least, value) if error > 0 else (min(value + 1, most), most)
    return value


def _luma(stream: Stream) -> float:
    frames, give_up = 0, time.monotonic() + FRAME_TIMEOUT
    stream.newest()
    while (left := give_up - time.monotonic()) > 0:
        select.select([stream.file], [], [], left)
        if (shot := stream.newest()) and (frames := frames + 1) == FRAMES_TO_TAKE_EFFECT:
            samples = shot.frame.cast("B")[::74]
            return int(sum(samples)) / len(samples)
    raise OSError(errno.ETIMEDOUT, "no frames")
