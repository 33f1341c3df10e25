"""Shots at a keeper in the rough world, each also tried on an empty goal."""

from collections.abc import Callable, Iterable
from math import atan2, pi
from random import Random
from typing import NamedTuple

from touchline.runtime.bridge import Kick
from touchline.runtime.clock import PERIOD, Clock
from touchline.runtime.geometry import Point, Pose
from touchline.tools.experiments import Behaviour
from touchline.tools.experiments.cast import SETTINGS, Cast
from touchline.tools.match.leagues import HSL_SMALL
from touchline.tools.simulator import Outcome, Rules, SimulatedRobot, Truth
from touchline.tools.simulator.bodies import KICKS
from touchline.tools.simulator.truth import outcome_at

FIELD = HSL_SMALL.field
GOAL_LINE = -FIELD.length / 2
DISTANCES, WIDEST = (1.5, 4.5), pi / 3  # m and rad from the middle of the goal
LINING_UP, ROLLING = 12.0, 6.0  # s before the shot, as an attacker needs them; and after it


class Shot(NamedTuple):
    ball: Point
    heading: float
    length: float


def draw_shot(seed: int) -> Shot:
    """Aimed anywhere between the posts, and off by as much as the simulator's shots are."""
    random, kick = Random(f"shot {seed}"), KICKS[Kick.SHOT]
    x, y = Pose(GOAL_LINE, 0.0, random.uniform(-WIDEST, WIDEST)).to_outer((random.uniform(*DISTANCES), 0.0))
    aim = atan2(random.uniform(-0.5, 0.5) * FIELD.goal_width - y, GOAL_LINE - x)
    length = kick.length * random.gauss(1, kick.length_spread)
    return Shot((x, y), random.gauss(aim, kick.angle_spread), length)


def _goes_in(shot: Shot, truth: Truth, tick: Callable[[], None], wait: float = 0.0) -> bool:
    truth.place_ball(shot.ball)
    truth.hold_ball()
    for _ in range(round(wait / PERIOD)):
        tick()
    truth.place_ball(shot.ball)
    truth.kick_ball(Kick.SHOT, shot.heading, shot.length)
    for _ in range(round(ROLLING / PERIOD)):
        tick()
        if (outcome := outcome_at(truth.ball, FIELD)) is not None:
            return outcome is Outcome.OWN_GOAL
    return False


def _beats(keeper: Behaviour, shot: Shot, seed: int) -> bool:
    robots = []

    def make_robot(clock: Clock) -> SimulatedRobot:
        robots.append(
            SimulatedRobot(clock, body=HSL_SMALL.body, layout="open", seed=seed, field=FIELD, rough=True)
        )
        return robots[0]

    with Cast() as cast:
        runtime = cast.join("keeper", SETTINGS._replace(field=FIELD), keeper, make_robot)
        robots[0].truth.rules = Rules()
        robots[0].put(pose := Pose(GOAL_LINE + 0.6, 0.0))
        runtime.world.put(pose)
        cast.go()
        return _goes_in(shot, robots[0].truth, cast.tick, LINING_UP)


def count_saves(keeper: Behaviour, seeds: Iterable[int]) -> tuple[int, int]:
    """How many shots the keeper stops, of how many that an empty goal lets in."""
    empty = Truth(FIELD, Rules())
    shots = {seed: draw_shot(seed) for seed in seeds}
    on_target = [seed for seed in shots if _goes_in(shots[seed], empty, lambda: empty.advance(PERIOD))]
    return sum(not _beats(keeper, shots[seed], seed) for seed in on_target), len(on_target)
