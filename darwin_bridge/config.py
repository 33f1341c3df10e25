"""The robot's own config.ini: the tuning of its walk, and the offsets of its joints."""

import configparser
import re
from math import pi
from pathlib import Path
from typing import NamedTuple

from touchline.darwin_bridge.joints import JOINTS
from touchline.runtime import schema
from touchline.runtime.errors import TouchlineError
from touchline.runtime.files import read_text

MAX_FILE_BYTES = 64 * 1024
MM, MS, DEGREES = 0.001, 0.001, pi / 180


class Key(NamedTuple):
    default: float
    least: float
    most: float
    unit: float = 1.0


WALK = {
    "x_offset": Key(-10, -40, 40, MM),
    "y_offset": Key(5, -10, 50, MM),
    "z_offset": Key(20, 5, 60, MM),
    "roll_offset": Key(0, -10, 10, DEGREES),
    "pitch_offset": Key(0, -10, 10, DEGREES),
    "yaw_offset": Key(0, -20, 20, DEGREES),
    "hip_pitch_offset": Key(13, 0, 25, DEGREES),
    "period_time": Key(600, 300, 1200, MS),
    "dsp_ratio": Key(0.1, 0, 0.6),
    "step_forward_back_ratio": Key(0.28, 0, 1),
    "foot_height": Key(40, 10, 60, MM),
    "swing_right_left": Key(20, 0, 40, MM),
    "swing_top_down": Key(5, 0, 15, MM),
    "pelvis_offset": Key(3, 0, 10, DEGREES),
    "arm_swing_gain": Key(1.5, 0, 3),
    "balance_knee_gain": Key(0.3, 0, 2),
    "balance_ankle_pitch_gain": Key(0.9, 0, 2),
    "balance_hip_roll_gain": Key(0.5, 0, 2),
    "balance_ankle_roll_gain": Key(1.0, 0, 2),
    "p_gain": Key(32, 8, 128),
    "i_gain": Key(0, 0, 64),
    "d_gain": Key(0, 0, 64),
}
OFFSETS = {f"id_{joint + 1:02}": Key(0, -256, 256) for joint in range(JOINTS)}  # ticks
SECTIONS = {"walking config": WALK, "offset": OFFSETS}
# The file is shared with the maker's programs, whose other sections use these names too.
_AMBIGUOUS = {"p_gain", "i_gain", "d_gain"}


class Config(NamedTuple):
    gait: dict[str, float]  # in metres, radians and seconds
    offsets: list[float]


def _parse(path: Path) -> configparser.ConfigParser:
    parser = configparser.ConfigParser(interpolation=None, default_section="")
    # The maker's reader ends a line at either mark, and gives indentation no meaning.
    lines = (re.split("[;#]", line)[0].strip() for line in read_text(path, MAX_FILE_BYTES).splitlines())
    try:
        parser.read_file(lines, str(path))
    except configparser.Error as error:
        raise TouchlineError(" ".join(str(error).split())[:400], "invalid") from None
    if path.is_file() and not parser.sections():  # a failed copy must not pass for a robot without offsets
        raise TouchlineError(f"{path} is empty: restore it, or delete it to walk untuned", "invalid")
    return parser


def _values(path: Path) -> dict[str, float]:
    values: dict[str, float] = {}
    for title, section in _parse(path).items():
        keys = SECTIONS.get(title.strip().lower())
        for name, text in section.items():
            where = f"{path}: {name} in [{title}]"
            if keys is None:
                if name in WALK.keys() - _AMBIGUOUS or name in OFFSETS:
                    raise TouchlineError(f"{where} belongs in [Walking Config] or [Offset]", "invalid")
            elif name not in keys:
                raise schema.unknown(f"key in [{title}] of {path}:", name, keys)
            elif name in values:
                raise TouchlineError(f"{where} is given twice", "invalid")
            else:
                value = float(text) if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)", text) else text
                values[name] = schema.number(keys[name].least, keys[name].most)(value, where)
    return values


def read_config(path: Path | None) -> Config:
    """What the file leaves out has the maker's default."""
    values = {} if path is None else _values(path)
    return Config(
        {name: values.get(name, key.default) * key.unit for name, key in WALK.items()},
        [values.get(name, key.default) for name, key in OFFSETS.items()],
    )
