"""The real bridge on the emulated robot, with the cycles played in step with the physics."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from touchline.darwin_bridge import Darwin
from touchline.darwin_bridge.options import DarwinOptions, read_options
from touchline.darwin_bridge.pages import MotionFile
from touchline.darwin_bridge.scripts import last_pose
from touchline.darwin_bridge.stream import Shot
from touchline.ext.darwin_cycle import Motor
from touchline.runtime.bridge import Senses
from touchline.runtime.clock import Clock
from touchline.runtime.data import schema
from touchline.runtime.data.files import expanded
from touchline.runtime.field import DEFAULT_FIELD, Field
from touchline.tools.darwin_emulator.emulator import CYCLE, Emulator

FRAME_TIME = 1 / 30  # s
LONGEST_CATCH_UP = 1.0  # s; a machine that is too slow for the physics plays in slow motion


class LockStep:
    """Stands in for the cycle's timer and the camera's device. Every byte still crosses the serial device."""

    def __init__(self, emulator: Emulator) -> None:
        self.emulator = emulator
        self.motor: Motor | None = None
        self.fault: str | None = None
        self.controls = {"exposure": 0}
        self.sees = True  # a test that needs no frames runs twice as fast without
        self._played = emulator.time
        self._frame_due = emulator.time
        self._shot: Shot | None = None

    def wait(self, seconds: float) -> None:
        emulator = self.emulator
        self._played += seconds
        while emulator.time + CYCLE <= self._played:
            if self.motor is not None:
                self.motor.step(emulator.time)
            emulator.bus.serve()
            if emulator.time >= self._frame_due:
                self._frame_due += FRAME_TIME
                if self.sees and self._frame_due + CYCLE > self._played - FRAME_TIME:
                    self._shot = Shot(emulator.camera.photograph(), emulator.time)
            emulator.advance()

    def rescue(self) -> None:
        """Nothing can kill a cycle that is played here."""

    def newest(self) -> Shot | None:
        shot, self._shot = self._shot, None
        return shot

    def close(self) -> None:
        if self.motor is not None:
            self.motor.close()
        self.motor = None


class EmulatedDarwin(Darwin):
    """The bridge on an emulator, at first kneeling and limp.

    Time catches up with the clock only in `sense`.
    """

    def __init__(
        self,
        clock: Clock,
        *,
        model: str | Path,
        seed: int = 0,
        field: Field = DEFAULT_FIELD,
        emulator: Emulator | None = None,
        **options: Any,
    ) -> None:
        self._folder = TemporaryDirectory()
        if emulator is None:
            settings = read_options(options)
            kneeling = last_pose(MotionFile(settings.motions).script(settings.sit_page))
            seed = schema.integer()(seed, "robot_options.seed")
            emulator = Emulator(expanded(str(model)), Path(self._folder.name, "bus"), seed, kneeling, field)
        self.emulator, self.steps = emulator, LockStep(emulator)
        super().__init__(clock, **options | {"device": emulator.bus.link})
        self._now = clock.now()

    def sense(self) -> Senses:
        earlier, self._now = self._now, self._clock.now()
        self.steps.wait(min(self._now - earlier, LONGEST_CATCH_UP))
        return super().sense()

    def close(self) -> None:
        super().close()
        self.emulator.close()
        self._folder.cleanup()

    def _start_cycle(self, motor: Motor, options: DarwinOptions) -> LockStep:
        self.steps.motor = motor
        return self.steps

    def _open_camera(self, options: DarwinOptions) -> LockStep:
        return self.steps
