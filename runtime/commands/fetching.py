"""Commands that list the robot's recordings, and read them a piece at a time."""

from pathlib import Path

from touchline.runtime.data import schema
from touchline.runtime.errors import TouchlineError
from touchline.runtime.link.handlers import Effect, Steps, command
from touchline.runtime.link.protocol import Request
from touchline.runtime.recording.blocks import NAME
from touchline.runtime.recording.folder import recordings_in
from touchline.runtime.recording.recorder import Recorder

PIECE = 128 * 1024  # bytes; a coach's orders share the wireless network with them


class Fetching:
    def __init__(self, folder: Path, recorder: Recorder | None) -> None:
        self._folder, self._recorder = folder, recorder

    @command(Effect.READS)
    def recordings(self, request: Request) -> Steps:
        if self._recorder is not None:
            self._recorder.flush()
            yield self._recorder.writer.catch_up
        sizes = yield lambda: recordings_in(self._folder)
        return {"recordings": [{"name": name, "bytes": size} for name, size in sizes.items()]}

    @command(Effect.READS, {"offset": schema.integer(0, 2**40)}, name=schema.text())
    def read_recording(self, request: Request, name: str, offset: int = 0) -> Steps:
        if not NAME.fullmatch(name):
            raise schema.invalid("read_recording.name", "a name from `recordings`", name)
        return {"data": (yield lambda: self._read(name, offset))}

    def _read(self, name: str, offset: int) -> bytes:
        try:
            with (self._folder / name).open("rb") as file:
                file.seek(offset)
                return file.read(PIECE)
        except OSError as error:
            raise TouchlineError(f"the robot cannot read {name}: {error.strerror}") from error
