"""A bridge whose robot is another program on this computer, in any language. See docs/sightings.md."""

from math import inf
from pathlib import Path
from typing import Any

import msgpack
import zmq

from touchline.runtime.bridge import Body, Camera, Kick, Motion, Posture, Senses, Sightings
from touchline.runtime.clock import Clock
from touchline.runtime.control.agent import NO_READINGS
from touchline.runtime.data import schema
from touchline.runtime.errors import TouchlineError
from touchline.runtime.geometry import Pose
from touchline.runtime.link.endpoints import is_private
from touchline.runtime.link.keys import Role
from touchline.runtime.link.protocol import unpack
from touchline.runtime.link.sockets import SocketFactory
from touchline.runtime.vision.sightings import check_sightings

VERSION = 1
LIFETIME = 0.25  # s of a report or a motion; with the tick that notices, the robot stops within 300 ms
MAX_REPORTS = 32  # read in one tick
MAX_REPORT_BYTES = 16 * 1024

_limit = schema.number(0.001, 9.9)
_check_body = schema.record(
    dict.fromkeys(("max_forward", "max_sideways", "max_turn"), _limit)
    | {"max_look_yaw": schema.number(0, 3.2), "kick_spot": schema.list_of(schema.number(0, 1), 2, 2)},
    {
        "name": schema.name,
        "kick_lengths": schema.record(dict.fromkeys(Kick, schema.number(0.05, 100))),
        "gets_up": schema.boolean,
    },
)
_check_report = schema.record(
    {
        "version": schema.one_of([VERSION]),
        "time": schema.number(),
        "heard": schema.integer(),
        "camera": schema.list_of(schema.number(-7, 7), 8, 8),
        "odometry": schema.list_of(schema.number(-1e5, 1e5), 3, 3),
        "sightings": schema.record({}, dict.fromkeys(Sightings._fields, schema.anything)),
    },
    dict.fromkeys(("busy", "fallen", "button"), schema.boolean)
    | {
        "battery": schema.number(0, 1),
        "temperature": schema.number(-100, 300),
        "fault": schema.or_none(schema.text()),
    },
)


def _read_body(table: Any) -> Body:
    fields: dict[str, Any] = {"name": "socket", "gets_up": False, **_check_body(table, "robot_options.body")}
    fields["kick_lengths"] = {Kick(kick): each for kick, each in fields.get("kick_lengths", {}).items()}
    fields["kick_spot"] = tuple(fields["kick_spot"])
    return Body(**fields)


class SocketBridge:
    """Takes reports from the program that connects to `endpoint`, and sends it each tick's motion."""

    def __init__(self, clock: Clock, body: dict[str, Any], endpoint: str = "tcp://127.0.0.1:5770") -> None:
        self._clock, self.body = clock, _read_body(body)
        if not is_private(schema.text(4096)(endpoint, "robot_options.endpoint")):
            raise schema.invalid("robot_options.endpoint", "on loopback, or ipc://PATH", endpoint)
        self._sockets = SocketFactory(Path())  # a private endpoint needs no keys
        self._socket = self._sockets.socket(zmq.ROUTER)
        self._socket.rcvhwm = self._socket.sndhwm = MAX_REPORTS
        try:
            self.endpoint = self._sockets.bind(self._socket, endpoint, Role.ROBOT)
        except TouchlineError:
            self._sockets.close()
            raise
        self._senses = NO_READINGS
        self._fault: str | None = f"no program has reported to {self.endpoint} yet"
        self._peer: bytes | None = None
        self._taken = self._rivalled = -inf  # when the newest report was taken, and two programs reported
        self._opened, self._pressed = clock.now(), False
        self._sent = self._heard = self._awaited = 0  # numbers of motions
        self._posture = Posture.HOLD  # the last one that was ordered

    def sense(self) -> Senses:
        sightings, refusal, self._pressed = None, None, False
        for _ in range(MAX_REPORTS):
            try:
                peer, *parts = self._socket.recv_multipart(zmq.NOBLOCK)
            except zmq.Again:
                break
            try:
                self._take(peer, parts)
                sightings, self._fault = self._senses.sightings, None
            except TouchlineError as error:
                self._fault = refusal = str(error)
        now, senses = self._clock.now(), self._senses
        fault = refusal or self._fault or senses.fault
        if now - self._rivalled < LIFETIME:
            fault = "two programs report at once"
        elif self._fault is None and now - self._taken > LIFETIME:
            fault, sightings = f"the sightings are stale: none is from the last {LIFETIME:g} s", None
        # The program cannot say that it is busy before it has heard the order.
        busy = senses.busy or self._heard < self._awaited
        return senses._replace(sightings=sightings, button=self._pressed, busy=busy, fault=fault)

    def _take(self, peer: bytes, parts: list[bytes]) -> None:
        if len(parts) != 1 or len(parts[0]) > MAX_REPORT_BYTES:
            raise TouchlineError(f"a report must be one ZeroMQ frame of at most {MAX_REPORT_BYTES} bytes")
        report, now = _check_report(unpack(parts[0], "a report"), "report"), self._clock.now()
        _, taken, heard = (report.pop(key) for key in ("version", "time", "heard"))
        if taken > now + 0.01:
            raise TouchlineError("report.time lies in the future: it must be seconds of CLOCK_MONOTONIC")
        # A press may mean stop, so it counts whatever is refused below. One that ZeroMQ has kept since
        # before this start would set off a robot that nobody expects to move.
        self._pressed |= report.pop("button", False) and taken >= self._opened
        report["sightings"] = check_sightings(Sightings(**report["sightings"]))
        camera = Camera(*report.pop("camera"))
        if min(camera.height, camera.horizontal_view, camera.vertical_view) < 0.001:
            raise schema.invalid("report.camera", "above the ground, with a field of view", list(camera))
        if peer != self._peer and now - self._taken < LIFETIME:
            self._rivalled = now
        self._senses = Senses(None, camera, Pose(*report.pop("odometry")), **report)
        self._peer, self._taken, self._heard = peer, taken, heard

    def act(self, motion: Motion) -> None:
        if self._peer is None:
            return
        self._sent += 1
        if motion.kick is not None or motion.posture not in (Posture.HOLD, self._posture):
            self._awaited, self._posture = self._sent, motion.posture
        message = {
            "version": VERSION,
            "number": self._sent,
            "until": self._clock.now() + LIFETIME,
            "walk": [float(motion.forward), float(motion.sideways), float(motion.turn)],
            "look": motion.look and [float(each) for each in motion.look],
            "kick": motion.kick,
            "foot": motion.foot,
            "posture": motion.posture,
            "halts": motion.halts,
            "driver": motion.driver,
        }
        self._socket.send_multipart([self._peer, msgpack.packb(message)], zmq.NOBLOCK)  # dropped if unread

    def close(self) -> None:
        if not self._socket.closed:
            self.act(Motion(posture=Posture.HOLD))
            self._socket.linger = 100  # ms, to get that out
        self._sockets.close()
