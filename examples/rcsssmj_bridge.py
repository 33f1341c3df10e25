"""A bridge to a Booster T1 in rcsssmj, RoboCup's MuJoCo server. See docs/rcsssmj.md.

It reports sightings and its pose, and has neither a kick nor a way to get up. The server waits for each
answer, so the clock that the bridge is given sets the pace of the game.
"""

import re
import socket
from math import atan2, cos, dist, radians, sin

import numpy as np
from t1_walk import MOTORS, STEP, Walk

from touchline.runtime.bridge import Body, Camera, Motion, Senses, Sightings
from touchline.runtime.clock import Clock
from touchline.runtime.geometry import Pose, clamp

VIEW = radians(120)
NECK, LENS = np.array([0.0625, 0, 0.305]), np.array([0.05, 0, 0.12])  # m from the torso, and from the neck
HEAD_PITCHES, HEAD_SPEED = (-0.3, 1.2), 3.0  # rad; rad/s
FALLEN_BELOW = 0.4  # m of the torso's height
CARRIED = 0.3  # m in one step, which only the referee or a monitor can do
MOST_STEPS = 5  # in one tick; beyond that the game falls behind the clock
JOINT = re.compile(r"\(ax (\S+?)\)\(vx (\S+?)\)")
POLAR = r" \(pol ([^)]+)\)"
BALL, POST = re.compile(r"\(B" + POLAR), re.compile(r"\(g_[lr][ul]p" + POLAR)
PLAYER = re.compile(r"\(P \(team (\S+?)\)\(id (\d+)\)\(head" + POLAR)


def send(connection: socket.socket, text: str) -> None:
    data = text.encode()
    connection.sendall(len(data).to_bytes(4, "big") + data)


def numbers(text: str, after: str) -> np.ndarray:
    return np.array(text.partition(after)[2].partition(")")[0].split(), float)


def rotation(quaternion: np.ndarray) -> np.ndarray:
    w, x, y, z = quaternion / np.linalg.norm(quaternion)
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.eye(3) + 2 * w * cross + 2 * cross @ cross


def turned(yaw: float, pitch: float) -> np.ndarray:
    """To the left, and then downward."""
    cy, sy, cp, sp = cos(yaw), sin(yaw), cos(pitch), sin(pitch)
    return np.array([[cy * cp, -sy, cy * sp], [sy * cp, cy, sy * sp], [-sp, 0, cp]])


class T1:
    body = Body(
        "T1",
        max_forward=0.7,
        max_sideways=0.4,
        max_turn=1.0,
        max_look_yaw=1.5,
        kick_spot=(0.4, 0.08),
        kick_lengths={},
        gets_up=False,
    )

    def __init__(self, clock: Clock, weights: str, port: int = 60000, team: str = "Blue", number: int = 2):
        self._clock, self._walk, self._team, self._number = clock, Walk(weights), team, number
        self._server = socket.create_connection(("127.0.0.1", port), timeout=30)
        self._server.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._messages = self._server.makefile("rb")
        self._motion, self._look, self._head = Motion(), (0.0, 0.3), np.zeros(2)
        self._pose, self._sightings = Pose(), None
        send(self._server, f"(init T1 {team} {number})")
        self._perceive()
        while self._sightings is None:  # so that every game begins at the same point of the camera's cycle
            send(self._server, "(syn)")
            self._perceive()
        self._step(f"(beam -5 {2 * number - 4} 0)")
        self._time = clock.now()

    def sense(self) -> Senses:
        now = self._clock.now()
        self._time = max(self._time, now - MOST_STEPS * STEP)
        while self._time + STEP <= now:
            self._step()
            self._time += STEP
        # Sightings belong with the camera and the odometry of their own moment.
        senses, self._sightings = self._sightings or self._senses, None
        return senses

    def act(self, motion: Motion) -> None:
        self._motion, self._look = motion, motion.look or self._look

    def close(self) -> None:
        self._messages.close()
        self._server.close()

    def _step(self, more: str = "") -> None:
        motion, (angles, speeds) = self._motion, self._joints
        angles[:2] = speeds[:2] = 0  # a policy that sees the head turned walks more slowly
        targets = self._walk.step(
            angles, speeds, self._gyro, -self._torso[2], (motion.forward, motion.sideways, motion.turn)
        )
        yaw, pitch = clamp(self._look[0], self.body.max_look_yaw), self._look[1]
        pitch = min(max(pitch + self._torso[2, 0], HEAD_PITCHES[0]), HEAD_PITCHES[1])  # less the torso's lean
        self._head += np.clip((yaw, pitch) - self._head, -HEAD_SPEED * STEP, HEAD_SPEED * STEP)
        targets[:2] = self._head
        orders = zip(MOTORS, np.degrees(targets).tolist(), strict=True)
        send(self._server, "".join(f"({name} {angle:.2f} 0 25 0.6 0)" for name, angle in orders) + more)
        self._perceive()

    def _perceive(self) -> None:
        self.perception = text = self._messages.read(int.from_bytes(self._messages.read(4), "big")).decode()
        if not text:
            raise ConnectionError("the server has closed the connection")
        self._joints = np.radians(np.array(JOINT.findall(text), float).T)
        self._gyro, self._torso = np.radians(numbers(text, "(rt ")), rotation(numbers(text, "(q "))
        x, y, height = numbers(text, "(p ").tolist()
        heading = atan2(self._torso[1, 0], self._torso[0, 0])
        if dist((x, y), self._pose[:2]) > CARRIED:
            self._walk.reset()
        self._pose = pose = Pose(x, y, heading)

        torso = turned(-heading, 0) @ self._torso  # in the robot's ground frame
        head = torso @ turned(*self._joints[0, :2])
        lens = torso @ NECK + head @ LENS
        yaw, roll = atan2(head[1, 0], head[0, 0]), atan2(head[2, 1], head[2, 2])
        pitch = atan2(-head[2, 0], np.hypot(*head[:2, 0]))
        camera = Camera(lens[0], lens[1], max(height + lens[2], 0.01), yaw, pitch, roll, VIEW, VIEW)
        self._senses = Senses(None, camera, pose, fallen=height < FALLEN_BELOW)
        if "(See" not in text:
            return

        def place(polar: str) -> tuple[float, float]:
            distance, azimuth, elevation = map(float, polar.split())
            x, y, _ = lens + head @ turned(radians(azimuth), -radians(elevation))[:, 0] * distance
            return float(x), float(y)

        sightings = Sightings(
            ball=next(map(place, BALL.findall(text)), None),
            posts=[(*place(polar), "white") for polar in POST.findall(text)],
            robots=[
                (*place(polar), "blue" if team == self._team else "red")
                for team, number, polar in PLAYER.findall(text)
                if (team, int(number)) != (self._team, self._number)
            ],
            free_space=[5.0],  # only players stand on this field
            pose=pose if f"(tl {self._team})" in text else pose.mirrored(),
        )
        self._sightings = self._senses._replace(sightings=sightings)
