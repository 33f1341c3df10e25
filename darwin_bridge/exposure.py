"""Fixes a camera's exposure, gain and white balance, since colours must not drift during a game."""

import errno
import select
import time

from touchline.darwin_bridge.stream import Shot, Stream
from touchline.ext import v4l2
from touchline.runtime.errors import TouchlineError

METERED = ("exposure", "gain")
WANTED_LUMA, TOLERANCE = 110, 0.15
LONGEST_EXPOSURE = 200  # 0.1 ms; longer ones blur a walking robot's view, and then halve the frame rate
ROUNDS = 7
FRAMES_TO_TAKE_EFFECT = 4
FRAME_TIMEOUT = 3.0  # s
# The light has changed when the frames stay this many times darker or brighter, and for longer than a fall
# keeps the lens on the carpet.
CHANGE, SAMPLES, SAMPLE_TIME = 1.6, 10, 0.5  # times, in a row, s


class LightWatch:
    """Notices when the robot has been carried out of the light that the camera has just metered."""

    def __init__(self, stream: Stream) -> None:
        self._usual, self._sampled_at, self._unusual = _luma(stream), 0.0, 0

    def has_changed(self, shot: Shot) -> bool:
        if shot.time - self._sampled_at >= SAMPLE_TIME:
            is_usual = self._usual / CHANGE <= v4l2.mean_luma(shot.frame) <= self._usual * CHANGE
            self._sampled_at, self._unusual = shot.time, 0 if is_usual else self._unusual + 1
        return self._unusual >= SAMPLES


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
        least, most, _ = ranges[name]
        if not least <= value <= most:
            raise TouchlineError(f"this camera's {name} must be {least} to {most}, not {value}")
    values = {name: found.default for name, found in ranges.items()} | given
    free = {name: ranges[name] for name in METERED if name in ranges and name not in given}
    if found := free.get("exposure"):
        values["exposure"] = max(found.least, min(found.most, LONGEST_EXPOSURE))
        free["exposure"] = found._replace(most=values["exposure"])
    if found := free.get("gain"):
        values["gain"] = found.least
    for name, value in values.items():
        v4l2.set_control(stream.file, v4l2.CONTROLS[name], value)
    if free:
        # Gain adds noise, so it is raised only if the longest exposure is too dark.
        name = "gain" if _luma(stream) < WANTED_LUMA else "exposure"
        if name in free:
            values[name] = _search(stream, v4l2.CONTROLS[name], free[name].least, free[name].most)
    return values


def _search(stream: Stream, control: int, least: int, most: int) -> int:
    """Finds the value that gives WANTED_LUMA, by bisection, since every camera has its own scale."""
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
            return v4l2.mean_luma(shot.frame)
    raise OSError(errno.ETIMEDOUT, "no frames")
