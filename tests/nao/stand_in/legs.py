"""What the legs can do, by the maker's manual: footsteps planned ahead, and joints of finite speed."""

from math import cos, hypot, sin
from typing import NamedTuple

import numpy as np

PREVIEW = 0.8  # s; a step that begins sooner than this can no longer be changed
SETTLING = 0.6  # s on both feet that end a walk
HALF_STANCE = 0.05  # m from between the feet to either
THIGH, TIBIA, HIP_HEIGHT = 0.1, 0.1029, 0.19  # m; the last is above the ankle, with bent knees
JOINT_SPEED = 6.4  # rad/s of the hip's, the knee's and the ankle's pitch


class Step(NamedTuple):
    leg: str
    start: float
    end: float
    place: tuple  # x, y and turn from the other foot
    move: tuple  # the same for the body, once the other foot has followed
    velocity: tuple


def clipped(leg, x, y, turn):
    """NAOqi's planner shortens a step that is out of reach. Toes cannot turn inwards far."""
    side = 1 if leg == "LLeg" else -1
    x, out = max(-0.04, min(x, 0.08)), max(0.0, min(side * y, 0.16) - 0.088)
    excess = max(1.0, hypot(x / (0.08 if x > 0 else 0.04), out / 0.072))
    return x / excess, side * (0.088 + out / excess), side * max(-0.1, min(side * turn, 0.524))


class Gait:
    def __init__(self):
        self.steps = []  # the last few that have ended, and all that have not
        self.planned = 0.0  # when the last was added

    @property
    def landing(self):
        """When both feet are down for good."""
        return self.steps[-1].end if self.steps else 0.0

    def fixed(self, now):
        return [step for step in self.steps if step.start <= now + PREVIEW]

    def listed(self, now):
        """The feet's places, which are left out here; the unchangeable steps; the changeable ones."""
        lists = [[], [], []]
        for step in self.steps:
            if step.end > now:
                lists[1 if step in self.fixed(now) else 2].append([step.leg, step.end - now, step.place])
        return lists

    def clear(self, now):
        self.steps = self.fixed(now)[-5:]

    def add(self, now, leg, place, seconds):
        last = self.steps[-1] if self.steps else None
        if last and last.end > now and last.leg == leg:
            raise RuntimeError("the legs must alternate")  # assumed; the manual does not say
        x, y, turn = place = clipped(leg, *place)
        offset = HALF_STANCE if leg == "LLeg" else -HALF_STANCE
        move = x + offset * sin(turn), y - offset * (1 + cos(turn)), turn
        # The body is midway between the feet, so it makes half of each step's move with the next step.
        owed = last.move if last and last.leg != leg else (0.0, 0.0, 0.0)
        velocity = tuple((new + old) / 2 / seconds for new, old in zip(move, owed, strict=True))
        start, self.planned = max(self.landing, now + PREVIEW), now
        self.steps.append(Step(leg, start, start + seconds, place, move, velocity))

    def stretches(self, since, until):
        """The end and the velocity of each stretch of steady motion between two times."""
        for step in self.steps:
            if step.end > since and step.start < until:
                if step.start > since:
                    yield step.start, (0.0, 0.0, 0.0)
                since = min(step.end, until)
                yield since, step.velocity
        if since < until:
            yield until, (0.0, 0.0, 0.0)


def swing_speeds(start, end, seconds):
    """The top speeds of the foot and of its fastest joint, as it eases from one point to another."""
    share, tick = np.linspace(0, 1, 101, retstep=True)
    x, z = (start[axis] + (end[axis] - start[axis]) * share**2 * (3 - 2 * share) for axis in (0, 2))
    reach, slant = np.hypot(x, HIP_HEIGHT - z), np.arctan2(x, HIP_HEIGHT - z)
    hip = slant + np.arccos((THIGH**2 + reach**2 - TIBIA**2) / (2 * THIGH * reach))
    knee = np.arccos((reach**2 - THIGH**2 - TIBIA**2) / (2 * THIGH * TIBIA))
    joints = np.abs(np.diff([hip, knee, hip - knee]))
    return float(np.diff(x).max() / tick / seconds), float(joints.max() / tick / seconds)
