"""Four taught robots under a taught controller, from seeded kick-offs on an open field."""

from functools import partial
from itertools import pairwise
from math import dist
from pathlib import Path
from tempfile import TemporaryDirectory

from touchline.tools.demos.coach import export_taught, teach_course
from touchline.tools.demos.report import PLAYING, SEEDS_PER_RUN, TEACHING, DemoReport, trial_seeds
from touchline.tools.demos.stage import Stage
from touchline.tools.demos.team_course import FORMATION, kick_off, team_courses
from touchline.tools.experiments import (
    Behaviour,
    Episode,
    Radio,
    Robot,
    Scenario,
    Trial,
    run_trials,
)
from touchline.tools.experiments.reports import Stages
from touchline.tools.library import Library

ROOT = "set plays"
LOSS = 0.2  # of team messages, in the second condition
DELAY = 0.03  # s
SHORTEST_PASS = 1.0  # m


def teach(library: Library, data_dir: Path, seed: int, progress: Stages) -> None:
    with Stage(data_dir, FORMATION, layout="open", seed=seed * SEEDS_PER_RUN - 1) as stage:
        courses = list(team_courses(stage))

        def conversation() -> None:
            library.adopt(stage.client.offer())
            for number, course in enumerate(courses, 1):
                teach_course(stage.clients, library, course)
                progress(TEACHING, number, len(courses))

        stage.serve(conversation)


def passed_and_scored(trial: Trial) -> bool:
    """A goal, after a kick that rolled a metre or more and that a teammate was the next to kick."""
    return trial.scored and any(
        first.player != second.player and dist(first.start, first.end) >= SHORTEST_PASS
        for first, second in pairwise(trial.kicks)
    )


def _carry_on(episode: Episode) -> None:
    """The robots are switched on at the touchline, and then carried to their places."""
    episode.tick()
    kick_off(episode, episode.seed)


KICK_OFFS = Scenario(robots=[Robot(name=name) for name in FORMATION], arrange=_carry_on)


def demonstrate(trials: int, seed: int, out: Path, progress: Stages) -> DemoReport:
    with TemporaryDirectory(prefix="touchline-") as folder, Library(Path(folder, "laptop")) as library:
        teach(library, Path(folder, "robots"), seed, progress)
        names, samples = export_taught(library, ROOT, out / "team")
        bundle = library.bundle(ROOT)
    played = [
        run_trials(
            KICK_OFFS.replace(radio=Radio(loss, DELAY)),
            Behaviour(name, bundle=bundle),
            trial_seeds(seed, trials),
            progress=partial(progress, f"{PLAYING}: {name}"),
        )
        for name, loss in (("every message arrives", 0), ("a fifth are lost", LOSS))
    ]
    rates = [sum(map(passed_and_scored, results.trials)) / trials for results in played]
    figures = {
        "robots": len(FORMATION),
        "pass_goal_rate": rates[0],
        "lossy_pass_goal_rate": rates[1],
        "automata": len(names),
        "samples": samples,
    }
    title = f"Simulated set plays by a scripted coach: pass and goal in {rates[0]:.0%} and {rates[1]:.0%}"
    reading = (
        "The coach follows a scripted program and never errs, and the roles use hand-written skills. "
        "There are no opponents, and no hand-coded team to compare with."
    )
    return DemoReport(title, reading, [played], dict(figures))
