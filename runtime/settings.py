"""The robot's settings, and the TOML file that changes them. See docs/running.md."""

import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

from touchline.runtime.control.safety import SafetyLimits
from touchline.runtime.corrections.correction import MATCH_SETTING_CHECKS
from touchline.runtime.data import schema
from touchline.runtime.data.files import read_text
from touchline.runtime.errors import TouchlineError
from touchline.runtime.field import OTHER_GOAL, Field, check_field
from touchline.runtime.link.protocol import DEFAULT_ENDPOINT
from touchline.runtime.recording.settings import RecordingSettings, check_recording
from touchline.runtime.referee import RefereeSettings, check_referee
from touchline.runtime.team.formation import MAX_PLAYERS, TeamSettings, check_team
from touchline.runtime.vision.table_files import TABLE_FILE_CHECK, TableFile

MAX_FILE_BYTES = 16 * 1024


class Settings(NamedTuple):
    robot: str = "sim"
    robot_options: Mapping[str, Any] = MappingProxyType({})
    player: int = 1  # the number on the robot's shirt
    team: TeamSettings | None = None
    attacked: str = "yellow"  # the colour of the opponents' goal; with a referee, in the first half
    field: Field = Field()
    referee: RefereeSettings | None = None
    behaviour: str = "touchline.runtime.dribbling:Dribbler"
    extensions: Sequence[str] = ()  # each is module:function, and is called with the Repertoire
    ball_detector: str | None = None  # module:function
    listen: str = DEFAULT_ENDPOINT
    keys: Path | None = None  # None: `keys` in the data folder, and no keys are asked for on loopback
    data_dir: Path = Path("~/.local/share/touchline")
    safety: SafetyLimits = SafetyLimits()
    corrections: Mapping[str, Any] = MappingProxyType({})  # those left out keep their stored value
    colours: TableFile | None = None
    recording: RecordingSettings = RecordingSettings()

    @property
    def simulated(self) -> bool:
        return self.robot.lower() in ("sim", "darwin-emulator")


_check = schema.record(
    {},
    {
        "robot": schema.text(),
        "robot_options": schema.table,
        "player": schema.integer(1, MAX_PLAYERS),
        "team": check_team,
        "attacked": schema.one_of(OTHER_GOAL),
        "field": check_field,
        "referee": check_referee,
        "behaviour": schema.text(),
        "extensions": schema.list_of(schema.text(), 64),
        "ball_detector": schema.text(),
        "listen": schema.text(),
        "keys": schema.text(4096),
        "data_dir": schema.text(4096),
        "safety": schema.record(
            {}, {"max_temperature": schema.number(30, 90), "min_battery": schema.number(0, 0.9)}
        ),
        "corrections": schema.record({}, MATCH_SETTING_CHECKS),
        "colours": TABLE_FILE_CHECK,
        "recording": check_recording,
    },
)


def _beside(path: Path, written: str) -> Path:
    try:
        return path.parent / Path(written).expanduser()
    except RuntimeError:
        raise TouchlineError(f"{path}: {written} starts in the home of an unknown user", "invalid") from None


def read_settings(path: Path) -> Settings:
    content = read_text(path, MAX_FILE_BYTES)
    try:
        fields = _check(tomllib.loads(content), "settings")
    except RecursionError:
        raise TouchlineError(f"{path} is nested too deeply", "limit") from None
    except (ValueError, TouchlineError) as error:
        raise TouchlineError(f"{path}: {error}", "invalid") from None
    for name in {"data_dir", "keys"} & fields.keys():
        fields[name] = _beside(path, fields[name])
    if "safety" in fields:
        fields["safety"] = SafetyLimits(**fields["safety"])
    if colours := fields.get("colours"):
        fields["colours"] = TableFile(**colours | {"file": _beside(path, colours["file"])})
    return Settings(**fields)
