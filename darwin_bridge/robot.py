"""The bridge. It only passes orders and reports: all that moves the robot is in the compiled cycle."""

import errno
import os
from collections.abc import Iterator
from contextlib import ExitStack, closing
from math import radians
from typing import Any

from touchline.darwin_bridge import diagnosis
from touchline.darwin_bridge.camera import FrameSource, UsbCamera
from touchline.darwin_bridge.config import read_config
from touchline.darwin_bridge.options import DarwinOptions, read_options
from touchline.darwin_bridge.pages import MotionFile
from touchline.darwin_bridge.process import CycleProcess, Pacer, require_unused
from touchline.darwin_bridge.scripts import KICKS, read_scripts
from touchline.darwin_bridge.troubles import describe_trouble
from touchline.ext import v4l2
from touchline.ext.darwin_cycle import Motor, Trouble, Wish, top_speeds
from touchline.runtime.bridge import Body, Camera, Driver, Kick, Motion, Posture, Senses
from touchline.runtime.checkup.findings import Finding
from touchline.runtime.clock import Clock
from touchline.runtime.data.tuples import maker
from touchline.runtime.errors import TouchlineError
from touchline.runtime.geometry import Pose

KICK_LENGTHS = {Kick.DRIBBLE: 1.0, Kick.PASS: 1.25, Kick.SHOT: 1.55}  # m, in the emulator
EMPTY, FULL = 10.2, 12.6  # V of three lithium cells under load
START_TIME = 3.0  # s to power the servos, survey them three times and zero the gyro
HANDOVER_TIME = 8.0  # s for the cycle of an earlier run to end its motion
STALL_TIME = 0.25  # s without a report

_WISHES = {posture: getattr(Wish, posture.name) for posture in Posture}
_camera, _pose = maker(Camera), maker(Pose)
_RED, _GREEN, _BLUE = 31, 31 << 5, 31 << 10
_EYES = {Driver.SAFETY: _RED, Driver.REFEREE: _RED | _GREEN, Driver.COACH: _BLUE, Driver.BEHAVIOUR: _GREEN}


class Darwin:
    """The bridge to a DARwIn-OP.

    Opening powers and checks the servos; none moves or stiffens before `act`.
    """

    def __init__(self, clock: Clock, **given: Any) -> None:
        self._clock, self._options = clock, (options := read_options(given))
        config = read_config(options.config)
        motions = MotionFile(options.motions)
        scripts = read_scripts(motions, options.kick_pages, options.sit_page, options.get_up_pages)
        forward, sideways, turn = top_speeds(config.gait)
        lengths = {kick: options.kick_lengths.get(kick, usual) for kick, usual in KICK_LENGTHS.items()}
        spot = options.kick_spot[0], options.kick_spot[1]
        self.body = Body("darwin", forward, sideways, turn, radians(90), spot, lengths)
        self._view = radians(options.view[0]), radians(options.view[1])
        angles = radians(options.gyro_scale), radians(options.camera_pitch)
        self._motor = Motor(os.fsencode(options.device), config.gait, config.offsets, scripts, *angles)
        with ExitStack() as resources:
            self._pacer = resources.enter_context(closing(self._start_cycle(self._motor, options)))
            self._await_servos()
            self._source = resources.enter_context(closing(self._open_camera(options)))
            self._resources = resources.pop_all()
        present = self._motor.camera_at(float("inf"))
        assert present is not None
        self._camera = Camera(*present, *self._view)
        self._cycles, self._reported_at, self._presses = 0, clock.now(), self._motor.report().start_presses

    def sense(self) -> Senses:
        self._pacer.rescue()
        shot, report, now = self._source.newest(), self._motor.report(), self._clock.now()
        frame = None
        if shot is not None and (pose := self._motor.camera_at(shot.time)):
            frame = v4l2.turn(shot.frame) if self._options.upside_down else shot.frame
            self._camera = _camera((*pose, *self._view))
        if (cycles := report.cycles) != self._cycles:
            self._cycles, self._reported_at = cycles, now
        fault = describe_trouble(report, self._options.device) if report.troubled else self._source.fault
        if now - self._reported_at > STALL_TIME:
            fault = "the motion cycle has stopped: restart touchline"
        earlier_presses, self._presses = self._presses, report.start_presses
        charge = (report.voltage - EMPTY) / (FULL - EMPTY)
        return Senses(
            frame,
            self._camera,
            _pose((report.x, report.y, report.heading)),
            report.busy,
            report.fallen,
            0.0 if charge < 0 else 1.0 if charge > 1 else charge,
            report.temperature,
            self._presses != earlier_presses,
            fault,
        )

    def act(self, motion: Motion) -> None:
        kick = None if motion.kick is None else KICKS.index((motion.kick, motion.foot))
        speeds = motion.forward, motion.sideways, motion.turn
        self._motor.order(
            _WISHES[motion.posture], *speeds, motion.look, kick, motion.halts, _EYES[motion.driver]
        )

    def close(self) -> None:
        self._resources.close()

    def diagnose(self) -> Iterator[Finding]:
        yield from diagnosis.examine(self._motor, self._pacer, self._source, self._options)

    def _start_cycle(self, motor: Motor, options: DarwinOptions) -> Pacer:
        require_unused(options.device)
        return CycleProcess(motor)

    def _open_camera(self, options: DarwinOptions) -> FrameSource:
        controls = {name: getattr(options, name) for name in ("exposure", "gain", "white_balance")}
        return UsbCamera(options.camera, options.width, options.height, **controls)

    def _await_servos(self) -> None:
        waited, step = 0.0, 0.04
        while True:
            self._pacer.wait(step)
            waited += step
            report = self._motor.report()
            trouble = report.trouble
            patience = START_TIME
            if trouble == Trouble.PORT:
                patience = HANDOVER_TIME if report.port_error == errno.EWOULDBLOCK else 0.0
            elif trouble == Trouble.CHECKING:
                patience += HANDOVER_TIME
            if trouble == Trouble.NONE or (trouble == Trouble.GYRO and waited > patience):
                return
            if waited > patience:
                raise TouchlineError(describe_trouble(report, self._options.device))
