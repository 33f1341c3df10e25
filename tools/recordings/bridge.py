"""A recording in the place of a robot: its bridge, its vision and its network."""

from collections import deque
from pathlib import Path
from typing import Any

from touchline.runtime.bridge import Camera, Frame, Motion, Senses
from touchline.runtime.clock import Clock
from touchline.runtime.vision import Sight, Vision
from touchline.tools.recordings.recording import Recording
from touchline.tools.recordings.ticks import Tick

_GREY = memoryview(bytes([128] * 4)).cast("B", (1, 2, 2))


class ReplayBridge:
    """A bridge that never moves. Each `sense` gives the next tick's readings and the latest picture."""

    def __init__(self, clock: Clock, file: Recording | Path | str) -> None:
        recording = file if isinstance(file, Recording) else Recording(file)
        self.body = recording.body
        self._ticks, self._frame = recording.ticks(), _GREY
        self.current = next(self._ticks)
        self.upcoming: Tick | None = self.current

    def sense(self) -> Senses:
        if self.upcoming is None:
            return self.current.senses._replace(button=False, fault="the recording has ended")
        tick = self.current = self.upcoming
        self.upcoming = next(self._ticks, None)
        if tick.picture is not None:
            self._frame = tick.picture.frame
        had_frame = tick.sight is not None and tick.senses.sightings is None
        return tick.senses._replace(frame=self._frame) if had_frame else tick.senses

    def act(self, motion: Motion) -> None:
        pass

    def close(self) -> None:
        self.upcoming = None


class RecordedVision(Vision):
    """Gives what the robot found in each frame, since whole frames are too large to record."""

    def __init__(self, bridge: ReplayBridge) -> None:
        super().__init__()
        self._bridge = bridge

    def see(self, frame: Frame, camera: Camera | None = None) -> Sight:
        assert self._bridge.current.sight is not None
        return self._bridge.current.sight


class RecordedNetwork:
    """Stands in for the team's radio or the referee's channel: gives what was recorded, and sends nothing."""

    def __init__(self) -> None:
        self.waiting: deque[Any] = deque()

    def receive(self) -> Any:
        return self.waiting.popleft() if self.waiting else None

    def ignore(self, *arguments: Any, **named: Any) -> None:
        pass

    listen = send = ignore
