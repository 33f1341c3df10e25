"""Simulated drills that compare the robot's belief with the truth, for the tests and the benchmark."""

from math import dist, pi, radians
from random import Random
from typing import NamedTuple

from tests.support.pitch import Pitch
from touchline.runtime.dribbling import Dribbler
from touchline.runtime.geometry import Pose, wrap_angle
from touchline.runtime.skills.looking import LookAround

SWEEP_TIME = 5.0  # s, for the head to go to one side, to the other and back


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


def new_pitch(layout, seed, shake):
    """`shake` is how far the camera's reported angles are off in each frame, as one standard deviation."""
    pitch, random = Pitch(layout, seed, body=("nao", "darwin")[seed % 2]), Random(seed)
    sense = pitch.robot.sense

    def sense_shaken():
        senses = sense()
        angles = {
            name: random.gauss(getattr(senses.camera, name), shake) for name in ("yaw", "pitch", "roll")
        }
        return senses._replace(camera=senses.camera._replace(**angles))

    if shake:
        pitch.robot.sense = sense_shaken
    return pitch


def anywhere(random, blockers):
    while True:
        pose = Pose(random.uniform(-2.8, 2.8), random.uniform(-2.1, 2.1), random.uniform(-pi, pi))
        if all(dist(pose[:2], each) > 0.4 for each in blockers):
            return pose


def dribble(seed, shake=0.0):
    """One attempt at the dribbling challenge, from no starting pose."""
    pitch = new_pitch("unseen", seed, shake)
    pitch.start(Dribbler(pitch.corrections))
    return watch(pitch, 60, lambda: pitch.truth.outcome)


def sweep(pitch):
    """The errors during a sweep of the head, or None if it showed no goal post."""
    posts = []
    errors = watch(pitch, SWEEP_TIME, lambda: posts.extend(pitch.world.sight.posts))
    return errors if posts else None


def put_down_twice(seed, shake=0.0):
    """A sweep anywhere among seven other robots, then another after being carried off unawares."""
    pitch, random = new_pitch("open", seed, shake), Random(seed)
    blockers = pitch.truth.blockers
    for _ in range(7):
        blockers.append(anywhere(random, blockers)[:2])
    pitch.start(LookAround())
    sweeps = []
    for _ in range(2):
        pitch.robot.put(anywhere(random, blockers))
        sweeps.append(sweep(pitch))
    return sweeps


def seconds_to_find(errors):
    """Until it is both right and sure, or None."""
    found = (tick / 30 for tick, each in enumerate(errors) if each and each.is_near and each.confidence > 0.5)
    return next(found, None)
