"""Four taught robots under a taught controller, from seeded kick-offs on an open field."""

import shutil
from collections.abc import Sequence
from itertools import pairwise
from math import dist
from pathlib import Path
from tempfile import TemporaryDirectory

from touchline.runtime.bridge import Kick
from touchline.tools.demos.coach import export_taught, teach_course
from touchline.tools.demos.stage import Stage
from touchline.tools.demos.team_course import FORMATION, kick_off, team_courses
from touchline.tools.demos.trials import SEEDS_PER_RUN, DemoReport, Progress, Trial, run_trials
from touchline.tools.library import Library
from touchline.tools.simulator import Outcome
from touchline.tools.simulator.air import Air
from touchline.tools.simulator.challenge import score
from touchline.tools.simulator.truth import Leg

ROOT = "set plays"
LOSS = 0.2  # of team messages, in the second condition
DELAY = 0.03  # s
SHORTEST_PASS = 1.0  # m
TRAIL_EVERY = 30  # ticks


def teach(library: Library, data_dir: Path, seed: int, progress: Progress) -> None:
    """Leaves the bundle installed in every robot's store."""
    with Stage(data_dir, FORMATION, layout="open", seed=seed * SEEDS_PER_RUN - 1) as stage:
        courses = list(team_courses(stage))

        def conversation() -> None:
            library.adopt(stage.client.offer())
            for number, course in enumerate(courses, 1):
                teach_course(stage.clients, library, course)
                progress("The scripted coach is teaching", number, len(courses))
            for robot in stage.clients:
                robot.install(library.bundle(ROOT))

        stage.serve(conversation)


def passed_and_scored(outcome: Outcome | None, path: Sequence[Leg]) -> bool:
    """A goal, after a kick that rolled a metre or more and that a teammate was the next to kick."""
    kicks = [leg for leg in path if leg.cause in list(Kick) and leg.player is not None]
    return outcome is Outcome.GOAL and any(
        first.player != second.player and dist(first.start, first.end) >= SHORTEST_PASS
        for first, second in pairwise(kicks)
    )


def play(job: tuple[int, float, Path]) -> Trial:
    """Boot from a copy of the robots' data folders, and play with no laptop."""
    seed, loss, taught = job
    with TemporaryDirectory(prefix="touchline-") as folder:
        shutil.copytree(taught, folder, dirs_exist_ok=True)
        with Stage(Path(folder), FORMATION, Air(loss, DELAY, seed), layout="open", seed=seed) as stage:
            kick_off(stage, seed)
            for runtime in stage.runtimes:
                runtime.supervisor.go()
            truth, places = stage.robot.truth, []
            while truth.outcome is None:
                if stage.runtime.ticks % TRAIL_EVERY == 1:
                    places.append([(x, y) for x, y, _ in truth.robots])
                stage.tick()
    trails = dict(zip(FORMATION, zip(*places, strict=True), strict=True))
    return Trial(truth.outcome, score(truth), truth.path, [], trails)


def demonstrate(trials: int, seed: int, out: Path, progress: Progress) -> DemoReport:
    with TemporaryDirectory(prefix="touchline-") as folder, Library(Path(folder, "laptop")) as library:
        data_dir = Path(folder, "robots")
        teach(library, data_dir, seed, progress)
        names, samples = export_taught(library, ROOT, out / "team")
        jobs = [(seed * SEEDS_PER_RUN + each, loss, data_dir) for each in range(trials) for loss in (0, LOSS)]
        played = run_trials(play, jobs, progress)
    clear, lossy = played[::2], played[1::2]
    rates = [
        sum(passed_and_scored(each.outcome, each.path) for each in group) / trials for group in (clear, lossy)
    ]
    figures = {
        "robots": len(FORMATION),
        "pass_goal_rate": rates[0],
        "lossy_pass_goal_rate": rates[1],
        "automata": len(names),
        "samples": samples,
    }
    title = f"Simulated set plays by a scripted coach: pass and goal in {rates[0]:.0%} and {rates[1]:.0%}"
    rows = [{"every message arrives": clear, "a fifth are lost": lossy}]
    reading = (
        "The coach follows a scripted program and never errs, and the roles use hand-written skills. "
        "There are no opponents, and no hand-coded team to compare with."
    )
    return DemoReport(title, reading, rows, dict(figures))
