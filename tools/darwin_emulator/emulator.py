"""Joins the registers to the physics."""

from collections.abc import Sequence
from math import pi, radians
from pathlib import Path

import numpy as np

from touchline.runtime.field import DEFAULT_FIELD, Field
from touchline.runtime.geometry import Pose
from touchline.tools.darwin_emulator.bus import BOOT_TIME, EmulatedBus
from touchline.tools.darwin_emulator.camera import EmulatedCamera
from touchline.tools.darwin_emulator.devices import Board, Servo
from touchline.tools.darwin_emulator.physics import Physics
from touchline.tools.simulator import challenge

CYCLE = 0.008  # s
TICK = pi / 2048  # rad
GYRO_COUNT, FORCE_COUNT = radians(3.66), 9.81 / 128  # rad/s, m/s²
GYRO_BIAS, SENSOR_NOISE = 6.0, 0.7  # counts, one standard deviation
PRESS_TIME = 0.1  # s
LEGS = slice(6, 18)


class Emulator:
    """An emulated robot. It stands as a program left it or, given `kneeling` ticks, was just switched on."""

    def __init__(
        self,
        model: Path,
        device: Path,
        seed: int = 0,
        kneeling: Sequence[int] | None = None,
        field: Field = DEFAULT_FIELD,
    ) -> None:
        self.physics = Physics(model, field)
        self.camera = EmulatedCamera(self.physics, seed)
        self.bus = EmulatedBus(device, seed)
        self.time = 0.0
        self._random = np.random.default_rng(seed)
        self._centres = 512 + np.append(self._random.normal(0, GYRO_BIAS, 3), (0, 0, 0))
        self._release_time = 0.0
        # The model's links pass through each other, so a limp robot would sink into itself. Until its legs
        # have torque it is held in the pose that it was put in.
        self._held = None if kneeling is None else (np.array(kneeling) - 2048) * TICK
        self.physics.place_robot(challenge.robot_start(field), self._held)
        self._read_sensors()
        self.bus.pass_time(0.0)
        if kneeling is None:
            self.bus.board.table[Board.POWER], self.bus.powered_for = 1, BOOT_TIME
            for servo in self.bus.servos:
                servo.table[Servo.TORQUE] = 1
        for _ in range(100):  # it settles
            self.advance()

    def put(self, pose: Pose) -> None:
        self.physics.place_robot(pose)

    def press_button(self, button: int = Board.START_BUTTON) -> None:
        self.bus.board.table[Board.BUTTONS], self._release_time = button, self.time + PRESS_TIME

    def advance(self) -> None:
        """Let one cycle's time pass."""
        self.time += CYCLE
        self.bus.pass_time(CYCLE)
        if self.time >= self._release_time:
            self.bus.board.table[Board.BUTTONS] = 0
        servos = self.bus.servos
        goals, gains, strength = np.array(
            [(servo.word(Servo.GOAL), servo.table[Servo.P_GAIN], servo.strength) for servo in servos]
        ).T
        goals = (goals - 2048) * TICK
        if strength[LEGS].any():
            self._held = None
        if self._held is not None:
            goals = np.where(strength, goals, self._held)
            strength = np.ones(len(servos))
        self.physics.drive(goals, gains / 32, strength)
        self.physics.advance(CYCLE)
        self._read_sensors()

    def close(self) -> None:
        self.bus.unplug()

    def _read_sensors(self) -> None:
        for servo, angle in zip(self.bus.servos, self.physics.angles.tolist(), strict=True):
            servo.set_word(Servo.POSITION, round(2048 + angle / TICK) % 4096)
        roll, pitch, yaw, forward, left, up = self.physics.inertial.tolist()
        counts = np.array([yaw, -pitch, -roll, -left, forward, up]) / (3 * [GYRO_COUNT] + 3 * [FORCE_COUNT])
        counts = np.clip(np.rint(self._random.normal(counts + self._centres, SENSOR_NOISE)), 0, 1023)
        self.bus.board.table[Board.GYRO : Board.VOLTAGE] = counts.astype("<u2").tobytes()
