"""A bridge for another robot: a cart with a fixed camera and a kicker. In robot.toml:

robot = "cart:Cart"
robot_options = { port = "/dev/ttyACM0", picture = "/dev/shm/camera.yuyv" }

Its motor board takes lines of "FORWARD TURN KICK", and must stop by itself when they cease. Another program
replaces the picture's file with each new 320x240 frame.
"""

import os
from pathlib import Path

from touchline.runtime.bridge import Body, Camera, Kick, Motion, Senses
from touchline.runtime.clock import Clock
from touchline.runtime.geometry import Pose

CAMERA = Camera(x=0.05, y=0, height=0.3, yaw=0, pitch=0.5, roll=0, horizontal_view=1.06, vertical_view=0.83)
KICK_TIME = 0.5  # s


class Cart:
    body = Body(
        "cart",
        max_forward=0.3,
        max_sideways=0.0,
        max_turn=1.0,
        max_look_yaw=0.0,
        kick_spot=(0.15, 0.0),
        kick_lengths=dict.fromkeys(Kick, 2.0),
        gets_up=False,
    )

    def __init__(self, clock: Clock, port: str, picture: str) -> None:
        self._clock, self._picture = clock, Path(picture)
        self._port = os.open(port, os.O_WRONLY | os.O_NOCTTY | os.O_NONBLOCK)  # a tick never waits
        self._motion, self._odometry = Motion(), Pose()
        self._sensed = self._kick_ends = clock.now()
        self._taken = 0

    def sense(self) -> Senses:
        now, frame = self._clock.now(), None
        seconds, self._sensed = now - self._sensed, now
        heading = self._odometry.heading + self._motion.turn * seconds
        self._odometry = Pose(*self._odometry.to_outer((self._motion.forward * seconds, 0)), heading)
        if (taken := self._picture.stat().st_mtime_ns) != self._taken:  # an old frame is no frame
            self._taken, frame = taken, memoryview(self._picture.read_bytes()).cast("B", (240, 320, 2))
        return Senses(frame, CAMERA, self._odometry, busy=now < self._kick_ends)

    def act(self, motion: Motion) -> None:
        kicks = motion.kick is not None and self._clock.now() >= self._kick_ends
        if kicks:
            self._kick_ends = self._clock.now() + KICK_TIME
        self._motion = motion
        os.write(self._port, f"{motion.forward:.3f} {motion.turn:.3f} {kicks:d}\n".encode())

    def close(self) -> None:
        self.act(Motion())
        os.close(self._port)
