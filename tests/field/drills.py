"""Simulated drills that compare the robot's belief with the truth, for the tests and the benchmark."""

from math import dist, pi, radians
from random import Random
from typing import NamedTuple

from tests.support.pitch import Pitch
from touchline.runtime.dribbling import Dribbler
from touchline.runtime.geometry import Pose, wrap_angle
from touchline.runtime.skills import Skill, Status
from touchline.runtime.skills.head import FAR_PITCH, has_arrived


class Error(NamedTuple):
    position: float
    heading: float
    confidence: float

    @property
    def is_near(self):
        """What the confidence is the chance of."""
        return self.position < 0.25 and self.heading < radians(10)


def error_of(pitch):
    if (location := pitch.world.location) is None:
        return None
    pose, true = location.pose, pitch.truth.robot
    return Error(dist(pose[:2], true[:2]), abs(wrap_angle(pose.heading - true.heading)), location.confidence)


def watch(pitch, seconds, until=lambda: False):
    """The error at each tick."""
    errors = []
    pitch.play(seconds, lambda: errors.append(error_of(pitch)) or until())
    return errors


class Sweeping(Skill):
    """Stands, and turns the head from side to side."""

    def enter(self, world):
        self.yaw = 1.3

    def step(self, world, motion):
        motion.look = self.yaw, FAR_PITCH
        if has_arrived(world.senses.camera, motion.look):
            self.yaw = -self.yaw
        return Status.RUNNING


def anywhere(random, blockers):
    while True:
        pose = Pose(random.uniform(-2.8, 2.8), random.uniform(-2.1, 2.1), random.uniform(-pi, pi))
        if all(dist(pose[:2], each) > 0.4 for each in blockers):
            return pose


def crowded(seed, **options):
    """A robot anywhere on the field among seven others, sweeping its head."""
    pitch, random = Pitch(seed=seed, **options), Random(seed)
    for _ in range(7):
        pitch.truth.blockers.append(anywhere(random, pitch.truth.blockers)[:2])
    pitch.robot.put(anywhere(random, pitch.truth.blockers))
    pitch.start(Sweeping())
    return pitch, random


def dribble(seed, seconds=60, **options):
    pitch = Pitch("unseen", seed, **options)
    pitch.start(Dribbler(pitch.corrections))
    return watch(pitch, seconds, lambda: pitch.truth.outcome)
