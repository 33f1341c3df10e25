"""Seeded starts for the hand-coded player, for the tests and the benchmark."""

from math import dist, pi
from random import Random

from tests.support.pitch import Pitch
from touchline.runtime.assembly import bare_runtime
from touchline.runtime.clock import SteppedClock
from touchline.runtime.dribbling import Dribbler
from touchline.runtime.geometry import Pose
from touchline.runtime.settings import Settings
from touchline.tools.simulator import SimulatedRobot
from touchline.tools.simulator.challenge import TIME_LIMIT, score

MOVED = 0.3  # m


def play(pitch):
    """Seconds to the goal; a failure counts as the time limit."""
    pitch.start(Dribbler(pitch.corrections))
    pitch.play(TIME_LIMIT + 1, lambda: pitch.truth.outcome)
    return score(pitch.truth)


def open_start(seed):
    """The robot and the ball are anywhere on an empty field, half a metre from the lines and each other."""
    pitch, random = Pitch(seed=seed), Random(f"start {seed}")
    places = iter(lambda: (random.uniform(-2.5, 2.5), random.uniform(-1.5, 1.5)), None)
    pitch.truth.place_ball(ball := next(places))
    pitch.robot.put(Pose(*next(each for each in places if dist(each, ball) >= 0.5), random.uniform(-pi, pi)))
    return pitch


def contest(seed, attacked, **options):
    """Seconds until two dribblers, equally far from the ball, have moved it; at most 60.

    The first attacks yellow. In every third start they stand exactly as each other's mirror image.
    """
    random, robots, runtimes = Random(f"contest {seed}"), [], []
    ball, away = (random.uniform(-1.5, 1.5), random.uniform(-1, 1)), random.uniform(0.5, 1.2)
    first = random.uniform(-pi, pi)
    headings = first, first + random.uniform(0.8, 2 * pi - 0.8)
    if seed % 3 == 0:
        headings = (0.0, pi) if attacked == "blue" else (aside := random.uniform(0.4, 1.5), -aside)
    for colour, heading in zip(("yellow", attacked), headings, strict=True):
        clock, beside = SteppedClock(), next(iter(robots), None)
        robots.append(
            SimulatedRobot(clock, layout="open", seed=seed, beside=beside, attacked=colour, **options)
        )
        robots[-1].put(Pose(*Pose(*ball, heading).to_outer((-away, 0)), heading))
        runtimes.append(runtime := bare_runtime(robots[-1], clock, Settings(attacked=colour)))
        runtime.supervisor.behaviour = Dribbler(runtime.corrections)
        runtime.supervisor.go()
    truth = robots[0].truth
    truth.place_ball(ball)
    while truth.time < 60 and dist(truth.ball, ball) < MOVED:
        for runtime in runtimes:
            runtime.tick()
        for runtime in runtimes:
            runtime.wait()
    return truth.time
