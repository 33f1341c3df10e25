"""The simulated robot, seen as NAOqi sees its body: joints, transforms, motors and a stream of images."""

import threading
import time
from collections import deque
from math import asin, atan2, cos, radians, sin
from random import Random

import numpy as np

from tests.nao.stand_in.legs import SETTLING, Gait
from touchline.runtime.bridge import Foot, Kick, Motion, Posture
from touchline.runtime.clock import SteppedClock
from touchline.runtime.geometry import Pose, clamp, wrap_angle
from touchline.runtime.world import Field
from touchline.tools.simulator import SimulatedRobot
from touchline.tools.simulator.bodies import HEAD_SPEED, KICK_SPOT, KICK_TOLERANCE, KICKS, SIT_TIME
from touchline.tools.simulator.challenge import BALL_START, ROBOT_START
from touchline.tools.simulator.truth import ROLLING_DECELERATION

LEAN = 0.1  # rad that the torso leans forward with bent knees
FRAME_PERIOD, FRAME_DELAY = 1 / 30, 0.04  # s; the delay lies between a frame's stamp and its delivery
ODOMETRY_ORIGIN = Pose(3.0, -2.0, 3.0)  # NAOqi's world starts wherever the robot was switched on
BALL_PER_FOOT_SPEED = 1.65  # assumed: a light ball leaves a heavy foot faster than the foot moves
HEAD_LIMITS = np.radians(  # yaw, and the least and the greatest pitch there
    [
        (0.0, -38.50, 29.51),
        (27.85, -38.50, 24.18),
        (43.32, -31.40, 21.20),
        (51.74, -27.50, 18.91),
        (62.45, -24.64, 17.19),
        (87.49, -18.91, 11.46),
        (119.52, -25.73, 18.91),
    ]
).T


def pitch_range(yaw):
    return [float(np.interp(abs(yaw), HEAD_LIMITS[0], limit)) for limit in HEAD_LIMITS[1:]]


def transform(x, y, z, yaw, pitch):
    cy, sy, cp, sp = cos(yaw), sin(yaw), cos(pitch), sin(pitch)
    return [cy * cp, -sy, cy * sp, x, sy * cp, cy, sy * sp, y, -sp, 0.0, cp, z, 0.0, 0.0, 0.0, 1.0]


class Body:
    def __init__(self, version, standing, field=(), **world):
        self.lock = threading.RLock()
        self._clock = SteppedClock()
        self.robot = SimulatedRobot(self._clock, field=Field(**dict(field)), **world)
        self.robot.body = self.robot.body._replace(
            max_forward=1, max_sideways=1, max_turn=2
        )  # the gait's job
        self._random = Random(world.get("seed", 0))
        if not standing:
            self.robot.act(Motion(posture=Posture.SIT))
        self._clock.wait_needed(SIT_TIME)
        self._epoch = time.monotonic() - SIT_TIME
        self.senses = self.robot.sense()
        self.stiff, self.sitting = standing, not standing
        self.gait = Gait()
        self.head, self.head_target, self.head_speed = [0.0, 0.0], [0.0, 0.0], 0.0
        self.head_held = False  # by a hand, so that it cannot turn
        self.mounts = (0.0, radians(32)) if version == "1.14" else (radians(1.2), radians(39.7))
        self._stamp_clock = time.monotonic if version == "2.8" else time.time
        self.clock_offset = 0.0  # s by which the stamps differ from this machine's clock
        self.streaming = set()
        self._images = deque(maxlen=8)

    def update(self):
        with self.lock:
            now = time.monotonic() - self._epoch
            reach = self.head_speed * (now - self._clock.now()) * (self.stiff and not self.head_held)
            yaw, pitch = (
                at + clamp(to - at, reach) for at, to in zip(self.head, self.head_target, strict=True)
            )
            least, greatest = pitch_range(yaw)
            self.head = [yaw, max(least, min(pitch, greatest))]
            for end, velocity in self.gait.stretches(self._epoch + self._clock.now(), self._epoch + now):
                self.robot.act(Motion(*velocity, posture=Posture.HOLD))
                self._clock.wait_needed(end - self._epoch)
                self.senses = self.robot.sense()
            return self.senses

    def turn_head(self, angles, speed):
        with self.lock:
            self.update()
            self.head_target, self.head_speed = list(angles), min(speed, HEAD_SPEED)

    @property
    def walks(self):
        """Whether a foot is up, or has yet to be lifted."""
        return time.monotonic() < self.gait.landing

    @property
    def settled(self):
        return time.monotonic() > self.gait.landing + SETTLING

    def plan(self, steps, clear):
        with self.lock:
            self.update()
            now = time.monotonic()
            if clear:
                self.gait.clear(now)
            for step in steps if self.stiff and not self.sitting else ():
                self.gait.add(now, *step)

    def perform(self, motion):
        """Blocks until the simulator has finished it."""
        self.wait_until_idle()
        with self.lock:
            self.robot.act(motion)
        self.wait_until_idle()

    def wait_until_idle(self):
        while self.update().busy or not self.settled:
            time.sleep(0.03)

    def strike(self, foot, foot_speed):
        """How far such a swing usually sends a ball. It misses and scatters as the simulator's worst kick."""
        length, spread = (
            (BALL_PER_FOOT_SPEED * foot_speed) ** 2 / 2 / ROLLING_DECELERATION,
            KICKS[Kick.DRIBBLE],
        )
        with self.lock:
            self.update()
            pose, truth, gauss = self.robot.pose, self.robot.truth, self._random.gauss
            x, y = pose.to_local(truth.ball)
            offsets = x - KICK_SPOT[0], (y if foot is Foot.LEFT else -y) - KICK_SPOT[1]
            if all(abs(offset) <= most for offset, most in zip(offsets, KICK_TOLERANCE, strict=True)):
                heading = gauss(pose.heading, spread.angle_spread)
                truth.kick_ball("kick", heading, length * gauss(1, spread.length_spread))
        return length

    def look(self, camera):
        """What a camera sees now, with its pose. The torso's lean would also roll it; that is left out."""
        yaw, pitch = self.head[0], self.head[1] + self.mounts[camera]
        ahead, left, down = cos(pitch) * cos(yaw), cos(pitch) * sin(yaw), sin(pitch)
        ahead, down = cos(LEAN) * ahead - sin(LEAN) * down, cos(LEAN) * down + sin(LEAN) * ahead
        return self.robot.held_towards((atan2(left, ahead), asin(down)))

    def camera_transform(self, camera, from_torso):
        with self.lock:
            fallen = self.update().fallen
            if from_torso:
                return transform(0.05, 0.0, 0.15, self.head[0], self.head[1] + self.mounts[camera])
            x, y, height, yaw, pitch, *_ = self.look(camera).camera
            return transform(x, y, -0.02 if fallen else height, yaw, pitch)

    def position(self):
        x, y, heading = self.update().odometry
        return [*ODOMETRY_ORIGIN.to_outer((x, y)), wrap_angle(ODOMETRY_ORIGIN.heading + heading)]

    def film(self):
        due = time.monotonic()
        while True:
            with self.lock:
                stamp = self._stamp_clock() + self.clock_offset
                self.update()
                views = {}
                for camera in self.streaming:
                    senses = self.look(camera)
                    views[camera] = bytearray(senses.frame), senses.camera, memoryview(senses.frame).shape
                self._images.appendleft((time.monotonic(), stamp, views))
            due = max(due + FRAME_PERIOD, time.monotonic())
            time.sleep(max(0.0, due - time.monotonic()))

    def image(self, camera):
        """The newest that is ready, as its stamp, pixels, camera and shape; None before the first."""
        with self.lock:
            for taken, stamp, views in self._images:
                if taken <= time.monotonic() - FRAME_DELAY and camera in views:
                    return stamp, *views[camera]
        return None

    def fall(self):
        with self.lock:
            self.update()
            self.robot.knock_over()
            self.stiff, self.sitting, self.gait = False, False, Gait()  # the fall manager

    def set_scene(self, pose=ROBOT_START, ball=BALL_START):
        with self.lock:
            self.robot.put(Pose(*pose))
            self.robot.truth.place_ball(tuple(ball))
            self.robot.truth.outcome = None
