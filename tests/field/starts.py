"""Simulated starts at the touchline of a symmetric field, played until the ball is in a goal."""

from math import copysign, pi
from random import Random
from typing import NamedTuple

from tests.field.drills import error_of
from tests.support.pitch import Pitch
from touchline.runtime.dribbling import Dribbler
from touchline.runtime.field import Field
from touchline.runtime.geometry import Pose, clamp
from touchline.tools.simulator import Outcome, Rules
from touchline.tools.simulator.truth import outcome_at

HALF = 600.0  # s
FIRST_FALL = (10.0, 70.0)  # s
FALL_SLIDE, FALL_TWIST = 0.15, 0.5  # m and rad, as standard deviations


class Attempt(NamedTuple):
    outcome: Outcome
    seconds: float
    errors: list  # each second; None without a location
    falls: int


class KickIns(Rules):
    """A ball that goes out is put back just inside the lines."""

    def ball_moved(self, truth):
        if (outcome := outcome_at(truth.ball, truth.field)) is Outcome.OUT:
            (x, y), field = truth.ball, truth.field
            truth.place_ball((clamp(x, field.length / 2 - 1), clamp(y, field.width / 2 - 0.4)))
        elif outcome:
            truth.end(outcome, truth.time)


def at_touchline(name, seed, **options):
    """Anywhere along either touchline of the own half, facing inward, with the ball at the centre."""
    field, random = Field.named(name), Random(f"touchline {seed}")
    pitch = Pitch("open", seed, field=field, body=("nao", "darwin")[seed % 2], **options)
    y = random.choice((1, -1)) * (field.width / 2 + random.uniform(0, 0.3))
    x = -random.uniform(0.6, field.length / 2 - 0.5)
    pitch.robot.put(Pose(x, y, random.gauss(-copysign(pi / 2, y), 0.1)))
    pitch.truth.rules = KickIns()
    pitch.truth.place_ball((0.0, 0.0))
    return pitch


def fall(robot, random):
    """It comes up a little off, and turned, and odometry notices neither."""
    x, y, heading = robot.pose
    slid = Pose(random.gauss(x, FALL_SLIDE), random.gauss(y, FALL_SLIDE), random.gauss(heading, FALL_TWIST))
    robot.truth.robots[robot.index] = slid
    robot.knock_over()


def attempt(name, seed, rough=True):
    """Every robot is knocked over once, besides the falls of the rough world."""
    pitch, random = at_touchline(name, seed, rough=rough), Random(f"falls {seed}")
    truth, robot = pitch.truth, pitch.robot
    pitch.start(Dribbler(pitch.corrections))
    fall_at, errors, falls = random.uniform(*FIRST_FALL), [], 0
    while truth.outcome is None and truth.time < HALF:
        was_down = robot.fallen
        pitch.play(1, lambda: truth.outcome)
        if not was_down and (robot.fallen or truth.time > fall_at):
            fall(robot, random)
            fall_at, falls = HALF if truth.time > fall_at else fall_at, falls + 1
        if not robot.fallen:
            errors.append(error_of(pitch))
    return Attempt(truth.outcome or Outcome.TIMEOUT, truth.time, errors, falls)
