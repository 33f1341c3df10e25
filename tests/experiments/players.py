"""Short trials, and users' classes to play them."""

import os
import time

from tests.support.rigs import PATIENCE
from touchline.runtime.dribbling import Dribbler
from touchline.runtime.skills import Status
from touchline.tools.experiments import Robot, Scenario

# A goal in about eight seconds.
SHORT = Scenario(
    ball=(2.0, (-0.2, 0.2)), robots=[Robot((1.5, 0, 0), body="darwin")], camera=(160, 120), seconds=25
)
SHORT_FILE = """
ball = [2.0, [-0.2, 0.2]]
camera = [160, 120]
seconds = 25

[[robots]]
pose = [1.5, 0, 0]
body = "darwin"
"""


class Late(Dribbler):
    """Stands for two seconds first."""

    def step(self, world, motion):
        return super().step(world, motion) if world.now > 2 else Status.RUNNING


class Fussy(Dribbler):
    """Raises once it sees the ball on its left."""

    def step(self, world, motion):
        if world.now < 1 and world.ball and world.ball.point[1] > 0.05:
            raise ValueError("=ball on the left")
        return super().step(world, motion)


def raise_at_2(episode):
    return {"quotient": 1 / (episode.seed - 2)}


def die_at_2(episode):
    if episode.seed == 2:
        os._exit(1)


def announce_and_wait(episode):
    print(flush=True)
    time.sleep(2 * PATIENCE)
