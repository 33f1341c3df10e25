"""The `[recording]` table of the settings."""

from typing import Any, NamedTuple

from touchline.runtime.data import schema


class RecordingSettings(NamedTuple):
    megabytes: float = 256  # for all recordings together; 0 records nothing
    pictures_per_second: float = 2
    picture_size: int = 128  # pixels along the longer side, at most


NO_RECORDING = RecordingSettings(megabytes=0)

_check = schema.record(
    {},
    {
        "megabytes": schema.number(0, 1e6),
        "pictures_per_second": schema.number(0, 30),
        "picture_size": schema.integer(16, 640),
    },
)


def check_recording(value: Any, where: str) -> RecordingSettings:
    settings = RecordingSettings(**_check(value, where))
    if 0 < settings.megabytes < 1:
        raise schema.invalid(f"{where}.megabytes", "0, or at least 1", settings.megabytes)
    return settings
