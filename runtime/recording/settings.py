"""The `[recording]` table of the settings."""

from typing import Annotated, Any, NamedTuple

from touchline.runtime.data import schema


class RecordingSettings(NamedTuple):
    megabytes: Annotated[float, schema.number(0, 1e6)] = 256  # for all recordings together; 0 records nothing
    pictures_per_second: Annotated[float, schema.number(0, 30)] = 2
    picture_size: Annotated[int, schema.integer(16, 640)] = 128  # pixels along the longer side, at most


NO_RECORDING = RecordingSettings(megabytes=0)


def check_recording(value: Any, where: str) -> RecordingSettings:
    settings = schema.named(RecordingSettings)(value, where)
    if 0 < settings.megabytes < 1:
        raise schema.invalid(f"{where}.megabytes", "0, or at least 1", settings.megabytes)
    return settings
