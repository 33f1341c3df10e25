"""The robot's settings, and the TOML file that changes them. See docs/running.md."""

import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Annotated, Any, NamedTuple

from touchline.runtime.control.safety import SafetyLimits
from touchline.runtime.corrections.correction import MATCH_SETTING_CHECKS
from touchline.runtime.data import schema
from touchline.runtime.data.files import expanded, read_text
from touchline.runtime.errors import TouchlineError
from touchline.runtime.field import OTHER_GOAL, Field, check_field
from touchline.runtime.link.protocol import DEFAULT_ENDPOINT
from touchline.runtime.recording.settings import RecordingSettings, check_recording
from touchline.runtime.referee import RefereeSettings
from touchline.runtime.team.formation import LEAGUE, MAX_PLAYERS, ZEROMQ, TeamSettings, check_team
from touchline.runtime.vision.table_files import TABLE_FILE_CHECK, TableFile

MAX_FILE_BYTES = 16 * 1024
BRIDGES = {
    "sim": "touchline.tools.simulator:SimulatedRobot",
    "nao": "touchline.naoqi_bridge:Nao",
    "darwin": "touchline.darwin_bridge:Darwin",
    "socket": "touchline.runtime.socket_bridge:SocketBridge",
    "darwin-emulator": "touchline.tools.darwin_emulator.robot:EmulatedDarwin",
}


_text, _path = schema.text(), schema.text(4096)
_NONE: Mapping[str, Any] = MappingProxyType({})


class Settings(NamedTuple):
    robot: Annotated[str, _text] = "sim"
    robot_options: Annotated[Mapping[str, Any], schema.table] = _NONE
    player: Annotated[int, schema.integer(1, MAX_PLAYERS)] = 1  # the number on the robot's shirt
    team: Annotated[TeamSettings | None, check_team] = None
    # The colour of the opponents' goal; with a referee, in the first half.
    attacked: Annotated[str, schema.one_of(OTHER_GOAL)] = "yellow"
    field: Annotated[Field, check_field] = Field()
    referee: Annotated[RefereeSettings | None, schema.named(RefereeSettings)] = None
    behaviour: Annotated[str, _text] = "touchline.runtime.dribbling:Dribbler"
    extensions: Annotated[Sequence[str], schema.list_of(_text, 64)] = ()  # module:function, of a Repertoire
    ball_detector: Annotated[str | None, _text] = None  # module:function
    listen: Annotated[str, _text] = DEFAULT_ENDPOINT
    keys: Annotated[Path | None, _path] = None  # None: `keys` in the data folder, and none on loopback
    data_dir: Annotated[Path, _path] = Path("~/.local/share/touchline")
    safety: Annotated[SafetyLimits, schema.named(SafetyLimits)] = SafetyLimits()
    # Those left out keep their stored value.
    corrections: Annotated[Mapping[str, Any], schema.record({}, MATCH_SETTING_CHECKS)] = _NONE
    colours: Annotated[TableFile | None, TABLE_FILE_CHECK] = None
    recording: Annotated[RecordingSettings, check_recording] = RecordingSettings()

    @property
    def team_link(self) -> str | None:
        return self.team and (self.team.link or (LEAGUE if self.referee else ZEROMQ))

    @property
    def simulated(self) -> bool:
        return BRIDGES.get(self.robot.lower(), self.robot) in (BRIDGES["sim"], BRIDGES["darwin-emulator"])


def read_settings(path: Path) -> Settings:
    content = read_text(path, MAX_FILE_BYTES)
    try:
        fields = schema.record({}, schema.checks_of(Settings))(tomllib.loads(content), "settings")
    except RecursionError:
        raise TouchlineError(f"{path} is nested too deeply", "limit") from None
    except (ValueError, TouchlineError) as error:
        raise TouchlineError(f"{path}: {error}", "invalid") from None
    for name in {"data_dir", "keys"} & fields.keys():
        fields[name] = path.parent / expanded(fields[name])
    if colours := fields.get("colours"):
        fields["colours"] = TableFile(**colours | {"file": path.parent / expanded(colours["file"])})
    return Settings(**fields)
