"""The whole runtime plays the emulated robot, from kneeling to a goal."""

from collections.abc import Callable
from contextlib import closing
from math import cos, pi, sin
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from touchline.runtime.assembly import bare_runtime
from touchline.runtime.clock import SteppedClock
from touchline.runtime.control.loop import Runtime
from touchline.runtime.field import DEFAULT_FIELD
from touchline.runtime.geometry import Point, Pose
from touchline.tools.darwin_emulator.robot import EmulatedDarwin
from touchline.tools.simulator import Outcome, challenge
from touchline.tools.simulator.truth import outcome_at

GOAL_DISTANCE = 1.5  # m


class Attempt(NamedTuple):
    outcome: Outcome
    seconds: float
    kicks: int
    falls: int


def seeded_start(seed: int) -> tuple[Pose, Point]:
    """A start: the ball up to 30 degrees off the goal's axis, and the robot behind it, facing anywhere."""
    random = Random(seed)
    off_axis, behind = random.uniform(-pi / 6, pi / 6), random.uniform(-pi / 3, pi / 3)
    x, y = DEFAULT_FIELD.length / 2 - GOAL_DISTANCE * cos(off_axis), GOAL_DISTANCE * sin(off_axis)
    away = random.uniform(0.5, 1.0)
    return Pose(x - away * cos(behind), y + away * sin(behind), random.uniform(-pi, pi)), (x, y)


def try_to_score(
    model: Path, seed: int, watch: Callable[[Runtime], None] | None = None, **options: Any
) -> Attempt:
    clock = SteppedClock()
    with closing(EmulatedDarwin(clock, model=model, seed=seed, **options)) as robot:
        physics, (pose, ball) = robot.emulator.physics, seeded_start(seed)
        physics.place_robot(pose)
        physics.place_ball(ball)
        runtime = bare_runtime(robot, clock)
        robot.emulator.press_button()
        field, kicks, falls = physics.field, 0, 0
        while (outcome := outcome_at(physics.ball, field)) is None and clock.now() < challenge.TIME_LIMIT:
            was_fallen = runtime.world.senses.fallen
            runtime.tick()
            runtime.wait()
            kicks += runtime.agent.motion.kick is not None
            falls += runtime.world.senses.fallen and not was_fallen
            if watch:
                watch(runtime)
        return Attempt(outcome or Outcome.TIMEOUT, clock.now(), kicks, falls)
