"""A striker taught from primitives, beside the hand-coded player, from random starts on an open field."""

import shutil
from math import dist, pi
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from touchline.runtime.assembly import open_runtime
from touchline.runtime.clock import SteppedClock
from touchline.runtime.field import DEFAULT_FIELD
from touchline.runtime.geometry import Point, Pose
from touchline.tools.client import Client
from touchline.tools.demos.coach import export_taught, teach_course
from touchline.tools.demos.scenes import Scenes
from touchline.tools.demos.stage import SETTINGS, Stage
from touchline.tools.demos.striker_course import striker_courses
from touchline.tools.demos.trials import (
    SEEDS_PER_RUN,
    DemoReport,
    Progress,
    Trial,
    play_out,
    run_trials,
    summarise,
)
from touchline.tools.library import Library
from touchline.tools.simulator import SimulatedRobot

MARGIN = 0.5  # m inside the lines, and between the robot and the ball
LYING_STARTS = 0.1  # the simulated robot never falls by itself, so this share of trials starts on the ground


def teach(library: Library, data_dir: Path, seed: int, progress: Progress) -> None:
    """Leaves the striker installed in the robot's store."""
    with Stage(data_dir, layout="open", seed=seed * SEEDS_PER_RUN - 1) as stage:
        courses = list(striker_courses(Scenes(stage)))

        def conversation(robot: Client) -> None:
            for number, course in enumerate(courses, 1):
                teach_course([robot], library, course)
                progress("The scripted coach is teaching", number, len(courses))
            robot.install(library.bundle("striker"))

        stage.talk(conversation)


def random_start(clock: SteppedClock, seed: int) -> SimulatedRobot:
    robot, random = SimulatedRobot(clock, layout="open", seed=seed), Random(f"start {seed}")

    def somewhere() -> Point:
        x, y = DEFAULT_FIELD.length / 2 - MARGIN, DEFAULT_FIELD.width / 2 - MARGIN
        return random.uniform(-x, x), random.uniform(-y, y)

    robot.truth.place_ball(somewhere())
    while dist(place := somewhere(), robot.truth.ball) < MARGIN:
        pass
    robot.put(Pose(*place, random.uniform(-pi, pi)))
    if random.random() < LYING_STARTS:
        robot.knock_over()
    return robot


def play(job: tuple[int, Path | None]) -> Trial:
    """Boot from a copy of a robot's data folder, or from an empty one, and play with no laptop."""
    seed, taught = job
    clock = SteppedClock()
    robot = random_start(clock, seed)
    with TemporaryDirectory(prefix="touchline-") as folder:
        if taught is not None:
            shutil.copytree(taught, folder, dirs_exist_ok=True)
        with open_runtime(SETTINGS._replace(data_dir=Path(folder)), clock, robot) as runtime:
            return play_out(runtime, robot.truth)


def demonstrate(trials: int, seed: int, out: Path, progress: Progress) -> DemoReport:
    with TemporaryDirectory(prefix="touchline-") as folder, Library(Path(folder, "laptop")) as library:
        data_dir = Path(folder, "robot")
        teach(library, data_dir, seed, progress)
        names, samples = export_taught(library, "striker", out / "striker")
        jobs = [
            (seed * SEEDS_PER_RUN + each, taught) for each in range(trials) for taught in (None, data_dir)
        ]
        played = run_trials(play, jobs, progress)
    hand, taught = summarise(played[::2]), summarise(played[1::2])
    figures = {
        "automata": len(names),
        "samples": samples,
        "goal_rate": taught.goals / trials,
        "mean_s": round(taught.mean, 2),
        "hand_goal_rate": hand.goals / trials,
        "hand_mean_s": round(hand.mean, 2),
        "moving_ticks": {name: sum(trial.work.get(name, 0) for trial in played) for name in names},
    }
    title = f"A simulated striker: {len(names)} automata, {samples} samples by a scripted coach"
    reading = (
        "The coach follows a scripted program and never errs, on a field with no opponents. "
        "This shows that the learner recovers that program, not how well a person would teach."
    )
    return DemoReport(title, reading, [{"hand-coded": played[::2], "taught": played[1::2]}], dict(figures))
