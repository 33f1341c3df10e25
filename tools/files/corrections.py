"""Corrections as a file, to keep or to carry to another robot. See docs/corrections.md."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from touchline.runtime.corrections.correction import (
    MATCH_SETTING_CHECKS,
    AnyCorrection,
    FeatureCorrection,
    MatchSettings,
    State,
    check_correction,
    fields_of,
)
from touchline.runtime.corrections.table import MAX_CORRECTIONS
from touchline.runtime.data import schema
from touchline.runtime.errors import TouchlineError
from touchline.tools.client import Client
from touchline.tools.files.documents import read_json, write_json

FORMAT, VERSION = "touchline-corrections", 2  # without named features or ways, a file is still version 1

_check = schema.record(
    {
        "format": schema.anything,
        "version": schema.anything,
        "corrections": schema.list_of(check_correction, MAX_CORRECTIONS),
    },
    {"settings": schema.record({}, MATCH_SETTING_CHECKS)},
)


def export_corrections(robot: Client, path: Path) -> int:
    """Write all corrections but the undone ones. Returns how many."""
    kept = [each for each in robot.corrections().corrections if each.state != State.UNDONE]
    if not kept and path.is_file():
        raise TouchlineError(f"the robot has no corrections, so {path} was left as it is")
    write_corrections(path, kept, robot.decision_points().settings)
    return len(kept)


def write_corrections(path: Path, corrections: Sequence[AnyCorrection], settings: MatchSettings) -> None:
    records = [fields_of(correction) for correction in corrections]
    version = VERSION if any("features" in each or "way" in each for each in records) else 1
    write_json(
        path, {"format": FORMAT, "version": version, "settings": settings._asdict(), "corrections": records}
    )


def read_corrections(path: Path) -> tuple[list[AnyCorrection], dict[str, Any]]:
    """The corrections in a file, and the match settings that it names."""
    document = read_json(path)
    schema.check_format(document, FORMAT, VERSION, str(path))
    fields = _check(document, str(path))
    return fields["corrections"], fields.get("settings", {})


def import_corrections(
    robot: Client, path: Path, any_settings: bool = False, any_features: bool = False
) -> tuple[list[int], int]:
    """Returns the new ids and how many corrections the robot already had. A bad file changes nothing."""
    corrections, settings = read_corrections(path)
    own = robot.decision_points().settings
    on_fan = not all(isinstance(each, FeatureCorrection) for each in corrections)
    for name, value in settings.items() if on_fan else ():
        if value != getattr(own, name) and not any_settings:
            raise TouchlineError(
                f"{path} was taught with {name} = {value}, but the robot has {getattr(own, name)}, so the "
                "corrections would reach differently. Change the robot's settings, or pass --any-settings"
            )
    added = robot.import_corrections(corrections, any_features)
    return added, len(corrections) - len(added)
