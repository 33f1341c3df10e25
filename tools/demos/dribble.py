"""The dribbling challenge: the hand-coded controller, with and without a scripted coach's corrections."""

from dataclasses import replace
from functools import partial
from math import atan2, cos, sin
from pathlib import Path
from tempfile import TemporaryDirectory

from touchline.runtime.bridge import Kick
from touchline.runtime.corrections import SLOT_CHOICES, Choice, MatchSettings
from touchline.runtime.dribbling.action_selection import DRIBBLE, SHOOT
from touchline.runtime.dribbling.in_play import AIM_DISTANCE
from touchline.runtime.fan import slot_bearing
from touchline.runtime.field import DEFAULT_FIELD
from touchline.tools.demos.planner import Planner
from touchline.tools.demos.report import PLAYING, SEEDS_PER_RUN, TEACHING, DemoReport, trial_seeds
from touchline.tools.experiments import (
    Behaviour,
    Comparison,
    Episode,
    Scenario,
    compare,
)
from touchline.tools.experiments.reports import Stages
from touchline.tools.files.corrections import write_corrections
from touchline.tools.simulator import Truth

TAUGHT_LAYOUTS = ("1", "2", "3")
LAYOUTS = (*TAUGHT_LAYOUTS, "unseen")
MAX_CORRECTIONS = 63  # as many as the paper's coach gave
LESSONS = 24  # trials of each layout
WORTH_CORRECTING = 1.5  # s


def _seconds_by_choice(planner: Planner, truth: Truth, point: str) -> dict[Choice, float]:
    (x, y), robot = truth.ball, truth.robot
    bearings = map(slot_bearing, SLOT_CHOICES)
    aims = [robot.to_outer((AIM_DISTANCE * cos(each), AIM_DISTANCE * sin(each))) for each in bearings]
    headings = [atan2(aim_y - y, aim_x - x) for aim_x, aim_y in aims]
    dribbles = planner.seconds(truth.ball, robot.heading, Kick.DRIBBLE, headings)
    if point == "direction":
        return dict(enumerate(dribbles))
    shots = planner.seconds(truth.ball, robot.heading, Kick.SHOT, [atan2(-y, DEFAULT_FIELD.length / 2 - x)])
    return {SHOOT: shots[0], DRIBBLE: min(dribbles)}


def coach(episode: Episode, planner: Planner) -> None:
    """Look at each decision that the robot waits with, and correct it if that saves time."""
    for decision in episode.decisions():
        seconds = _seconds_by_choice(planner, episode.truth, decision.point)
        best = min(seconds, key=seconds.__getitem__)
        saved = seconds[decision.choice] - seconds[best]
        if saved > WORTH_CORRECTING and len(episode.behaviour.corrections) < MAX_CORRECTIONS:
            episode.correct(best)


def teach(seed: int, progress: Stages) -> Behaviour:
    """Each lesson starts the robot anew, and the coach's corrections go over the link into its store."""
    planners: dict[str, Planner] = {}
    lessons, taught = TAUGHT_LAYOUTS * LESSONS, Behaviour("corrected")
    with TemporaryDirectory(prefix="touchline-") as folder:
        for number, layout in enumerate(lessons, 1):
            scene = Scenario(layout=layout, arrange=Episode.tick)  # it is on before the coach says go
            with Episode(scene, taught, seed * SEEDS_PER_RUN - number, data_dir=Path(folder)) as episode:
                if layout not in planners:
                    planners[layout] = Planner(episode.robot.body, episode.truth.blockers)
                coach(episode, planners[layout])
                taught = episode.behaviour
            progress(TEACHING, number, len(lessons))
    return taught


def _pooled(comparisons: list[Comparison]) -> Comparison:
    first = comparisons[0]
    return Comparison(
        replace(first.a, trials=[trial for each in comparisons for trial in each.a.trials]),
        replace(first.b, trials=[trial for each in comparisons for trial in each.b.trials]),
    )


def demonstrate(trials: int, seed: int, out: Path, progress: Stages) -> DemoReport:
    taught, seeds = teach(seed, progress), trial_seeds(seed, trials)
    write_corrections(out / "corrections.json", list(taught.corrections), MatchSettings())
    played = {
        layout: compare(
            layout, Behaviour(), taught, seeds, progress=partial(progress, f"{PLAYING}, layout {layout}")
        )
        for layout in LAYOUTS
    }
    layouts = {
        layout: {
            "hand_s": round(each.a.seconds.value, 2),
            "corrected_s": round(each.b.seconds.value, 2),
            "hand_goals": each.a.goals,
            "corrected_goals": each.b.goals,
        }
        for layout, each in played.items()
    }
    columns = [
        [replace(results, name=f"layout {layout}, {results.name}") for results in (each.a, each.b)]
        for layout, each in played.items()
    ]
    count = len(taught.corrections)
    title = f"Simulated dribbling, {count} corrections by a scripted coach"
    reading = (
        "The coach plans on the true field, which the robot cannot see, and taught on layouts 1 to 3.\n"
        f"Taught layouts: {_pooled([played[layout] for layout in TAUGHT_LAYOUTS]).sentence}\n"
        f"Unseen layouts: {played['unseen'].sentence}"
    )
    rows = [list(row) for row in zip(*columns, strict=True)]
    return DemoReport(title, reading, rows, {"corrections": count, "layouts": layouts})
