"""Any USB camera that gives YUYV, kept alive through unplugging."""

import errno
import time
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Protocol

from touchline.darwin_bridge.exposure import FRAME_TIMEOUT, METERED, LightWatch, fix_controls
from touchline.darwin_bridge.stream import Shot, Stream
from touchline.runtime.errors import TouchlineError

RETRY_TIME = 0.5  # s
_CAUSES = {
    errno.ENOENT: "is unplugged or missing: check its USB cable",
    errno.ENODEV: "is unplugged or missing: check its USB cable",
    errno.EACCES: "may not be opened: add this user to the group video",
    errno.EBUSY: "is in use by another program: end the factory's demo",
    errno.ENOTTY: "is no camera",
    errno.EINVAL: "gives no pictures: try the next /dev/video",
    errno.ENOTSUP: "has no YUYV format",
    errno.ETIMEDOUT: "sends no frames: check its USB cable",
}


class FrameSource(Protocol):
    """What the bridge needs of a camera."""

    fault: str | None
    controls: dict[str, int]

    def newest(self) -> Shot | None: ...

    def close(self) -> None: ...


class UsbCamera:
    """Gives a USB camera's frames. Only opening waits, up to 2 s: a thread reopens a lost camera."""

    def __init__(self, path: Path, width: int = 320, height: int = 240, **controls: int | None) -> None:
        """Opens it. `controls` are exposure, gain (both metered unless given) and white_balance."""
        self._path, self._size = path, (width, height)
        self.fault: str | None = None
        self.controls = self._given = {name: value for name, value in controls.items() if value is not None}
        self._light: LightWatch | None = None
        self._stream: Stream | None = self._open()
        self._last_frame = time.monotonic()
        self._helper = ThreadPoolExecutor(1, "camera")
        self._opening: Future[Stream] | None = None

    def newest(self) -> Shot | None:
        """The newest frame since the last call, if any. It is valid until the next call."""
        if self._stream is None:
            self._reopen()
            return None
        try:
            if (shot := self._stream.newest()) is not None:
                self._last_frame, self.fault = time.monotonic(), None
            elif time.monotonic() - self._last_frame > FRAME_TIMEOUT:
                raise OSError(errno.ETIMEDOUT, "no frames")
        except OSError as error:
            self._drop(self._stream, self._describe(error))
            return None
        if shot is not None and self._light and self._light.has_changed(shot):
            self.controls = self._given
            self._drop(self._stream, "the light has changed, and the camera is metering it")
            return None
        return shot

    def close(self) -> None:
        self._helper.shutdown()
        if self._opening is not None and self._opening.exception() is None:
            self._stream = self._opening.result()
        if self._stream is not None:
            self._stream.close()
        self._stream = self._opening = None

    def _drop(self, stream: Stream, fault: str) -> None:
        self._helper.submit(stream.close)
        self._stream, self.fault = None, fault

    def _reopen(self) -> None:
        if self._opening is None:
            self._opening = self._helper.submit(self._open, RETRY_TIME)
        elif self._opening.done():
            opened, self._opening = self._opening, None
            try:
                self._stream, self._last_frame = opened.result(), time.monotonic()
            except TouchlineError as error:
                self.fault = str(error)

    def _open(self, delay: float = 0.0) -> Stream:
        time.sleep(delay)
        try:
            stream = Stream(self._path, *self._size)
            try:
                controls = fix_controls(stream, self.controls)
                if any(name in controls and name not in self.controls for name in METERED):
                    self._light = LightWatch(stream)
                self.controls = controls
            except BaseException:
                stream.close()
                raise
        except OSError as error:
            raise TouchlineError(self._describe(error)) from None
        return stream

    def _describe(self, error: OSError) -> str:
        return f"the camera {self._path} {_CAUSES.get(error.errno or 0, f'failed: {error.strerror}')}"
