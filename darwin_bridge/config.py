"""The robot's own config.ini: the tuning of its walk, and the offsets of its joints."""

import logging
import re
from collections.abc import Iterator
from math import pi
from pathlib import Path
from typing import NamedTuple

from touchline.darwin_bridge.joints import JOINTS
from touchline.runtime.data import schema
from touchline.runtime.data.files import read_bytes
from touchline.runtime.errors import TouchlineError

log = logging.getLogger(__name__)

MAX_FILE_BYTES = 64 * 1024
MM, MS, DEGREES = 0.001, 0.001, pi / 180


class Key(NamedTuple):
    default: float
    least: float
    most: float
    unit: float = 1.0


# The ranges keep out what topples the robot or overdrives a joint. Within them a tuning may still be poor.
WALK = {
    "x_offset": Key(-10, -40, 40, MM),
    "y_offset": Key(5, -20, 80, MM),
    "z_offset": Key(20, 0, 75, MM),
    "roll_offset": Key(0, -10, 10, DEGREES),
    "pitch_offset": Key(0, -10, 10, DEGREES),
    "yaw_offset": Key(0, -30, 30, DEGREES),
    "hip_pitch_offset": Key(13, 0, 25, DEGREES),
    "period_time": Key(600, 300, 1200, MS),
    "dsp_ratio": Key(0.1, 0, 0.6),
    "step_forward_back_ratio": Key(0.28, -1, 1),
    "foot_height": Key(40, 5, 80, MM),
    "swing_right_left": Key(20, 0, 50, MM),
    "swing_top_down": Key(5, -5, 15, MM),
    "pelvis_offset": Key(3, -3, 15, DEGREES),
    "arm_swing_gain": Key(1.5, -20, 20),  # the gait limits the swing
    "balance_knee_gain": Key(0.3, 0, 3),
    "balance_ankle_pitch_gain": Key(0.9, 0, 3),
    "balance_hip_roll_gain": Key(0.5, 0, 2),
    "balance_ankle_roll_gain": Key(1.0, 0, 3),
    "p_gain": Key(32, 8, 254),
    "i_gain": Key(0, 0, 128),
    "d_gain": Key(0, 0, 254),
}
HIGHEST_LIFT = 0.107  # m by which a leg shortens when its knee is at the limit of 130 degrees
OFFSETS = {f"id_{joint + 1:02}": Key(0, -256, 256) for joint in range(JOINTS)}  # ticks
SECTIONS = {"walking config": WALK, "offset": OFFSETS}
# Worth a warning in any section. The servo gains are not, since the maker's other sections have their own.
_DISTINCT = (WALK.keys() | OFFSETS.keys()) - {"p_gain", "i_gain", "d_gain"}
# The maker's loader drops what follows a number. Where that has digits, as in 0,9, the meaning is in doubt.
_NUMBER = re.compile(r"([-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?)\D*")


class Config(NamedTuple):
    gait: dict[str, float]  # in metres, radians and seconds
    offsets: list[float]


def _entries(path: Path) -> Iterator[tuple[int, str, str, str]]:
    """Each line's number, section, key and value, by the rules of minIni, the maker's loader.

    configparser differs: it refuses stray lines, and lets the last of two keys or sections count.
    """
    section, titles = "", set()
    lines = read_bytes(path, MAX_FILE_BYTES).decode("utf-8-sig", "replace").splitlines()
    for number, line in enumerate(lines, 1):
        line = re.split("[;#]", line)[0].strip()
        if line.startswith("["):
            title = line[1:].partition("]")[0].strip().lower()
            section = "" if title in titles else title
            titles.add(title)
        elif line:
            key, _, value = line.partition("=" if "=" in line else ":")
            yield number, section, key.strip(), value.strip().strip('"').strip()
    # A failed copy must not pass for a robot without offsets.
    if path.is_file() and (not titles or any("\0" in title for title in titles)):
        cure = "restore it, save it as UTF-8, or delete it to walk untuned"
        raise TouchlineError(f"{path} has no [section] that can be read: {cure}", "invalid")


def _values(path: Path) -> dict[str, float]:
    values: dict[str, float] = {}
    seen, ignored = set(), []
    for number, section, written, text in _entries(path):
        keys, name = SECTIONS.get(section, {}), written.lower()
        if name in keys and name not in seen:
            seen.add(name)
            if text:
                value = float(found[1]) if (found := _NUMBER.fullmatch(text)) else text
                check = schema.number(keys[name].least, keys[name].most)
                values[name] = check(value, f"{path}, line {number}: {written}")
        elif keys or name in _DISTINCT:
            ignored.append(f"{ascii(written[:40])[1:-1]} (line {number})")
    if ignored:
        log.warning("ignored in %s, as by the maker's loader: %s", path, ", ".join(ignored))
    return values


def lift(gait: dict[str, float]) -> float:
    """About how far the gait shortens a leg at most, in metres."""
    return gait["z_offset"] + max(2 * gait["swing_top_down"], 0.75 * gait["foot_height"])


def read_config(path: Path | None) -> Config:
    """The gait and offsets in a config.ini. What it leaves out has the maker's default."""
    values = {} if path is None else _values(path)
    gait = {name: values.get(name, key.default) * key.unit for name, key in WALK.items()}
    if lift(gait) > HIGHEST_LIFT:
        cause = "z_offset with foot_height or swing_top_down lifts a foot further than a knee bends"
        raise TouchlineError(f"{path}: {cause}", "invalid")
    return Config(gait, [int(values.get(name, key.default)) for name, key in OFFSETS.items()])
