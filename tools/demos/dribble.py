"""The dribbling challenge: the hand-coded controller, with and without a scripted coach's corrections."""

from dataclasses import replace
from functools import partial
from math import atan2, cos, sin
from pathlib import Path
from tempfile import TemporaryDirectory

from touchline.runtime.bridge import Kick
from touchline.runtime.corrections import SLOT_CHOICES, Choice, Decision, MatchSettings
from touchline.runtime.corrections.correction import correction_from, situation_of
from touchline.runtime.dribbling.action_selection import DRIBBLE, SHOOT
from touchline.runtime.dribbling.in_play import AIM_DISTANCE
from touchline.runtime.fan import slot_bearing
from touchline.runtime.field import DEFAULT_FIELD
from touchline.runtime.geometry import Point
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
# The layout of each lesson. A random one comes from the lesson's seed, which no trial of the run has.
LESSONS = {"layouts": TAUGHT_LAYOUTS * 24, "random": ("unseen",) * 150}
WORTH_A_LOOK, WORTH_CORRECTING = 1.5, 5.0  # s saved in the decision at hand, and in all that would change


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


class Coach:
    """Corrects a decision if that saves time, there and in the earlier decisions that it would change.

    Those are what the console's preview lists for a person.
    """

    def __init__(self) -> None:
        self._planners: dict[tuple[Point, ...], Planner] = {}
        # Each decision so far, with the choice that the robot would now make, and what each choice costs.
        self._seen: dict[Decision, dict[Choice, float]] = {}

    def watch(self, episode: Episode) -> None:
        blockers = tuple(episode.truth.blockers)
        if blockers not in self._planners:
            self._planners[blockers] = Planner(episode.robot.body, blockers)
        for decision in episode.decisions():
            seconds = _seconds_by_choice(self._planners[blockers], episode.truth, decision.point)
            self._consider(episode, decision, seconds)
            self._seen[decision] = seconds

    def _consider(self, episode: Episode, decision: Decision, seconds: dict[Choice, float]) -> None:
        best = min(seconds, key=seconds.__getitem__)
        saved = seconds[decision.choice] - seconds[best]
        if saved <= WORTH_A_LOOK or len(episode.behaviour.corrections) >= MAX_CORRECTIONS:
            return
        correction = correction_from(
            {"point": decision.point, "choice": best} | situation_of(decision.report())
        )
        changes = episode.runtime.corrections.changed_by(correction, self._seen)
        saved += sum(self._seen[each][each.choice] - self._seen[each][new] for each, new in changes)
        if saved > WORTH_CORRECTING:
            episode.correct(best)
            for each, new in changes:
                each.choice = new


def teach(seed: int, progress: Stages, teach_on: str = "layouts") -> Behaviour:
    """Each lesson starts the robot anew, and the coach's corrections go over the link into its store."""
    coach, lessons, taught = Coach(), LESSONS[teach_on], Behaviour("corrected")
    with TemporaryDirectory(prefix="touchline-") as folder:
        for number, layout in enumerate(lessons, 1):
            scene = Scenario(layout=layout, arrange=Episode.tick)  # it is on before the coach says go
            with Episode(scene, taught, seed * SEEDS_PER_RUN - number, data_dir=Path(folder)) as episode:
                coach.watch(episode)
                taught = episode.behaviour
            progress(TEACHING, number, len(lessons))
    return taught


def _pooled(comparisons: list[Comparison]) -> Comparison:
    first = comparisons[0]
    return Comparison(
        replace(first.a, trials=[trial for each in comparisons for trial in each.a.trials]),
        replace(first.b, trials=[trial for each in comparisons for trial in each.b.trials]),
    )


def demonstrate(trials: int, seed: int, out: Path, progress: Stages, teach_on: str = "layouts") -> DemoReport:
    taught, seeds = teach(seed, progress, teach_on), trial_seeds(seed, trials)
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
    where, fixed = "layouts 1 to 3", "Taught layouts"
    if teach_on == "random":
        where, fixed = f"{len(LESSONS[teach_on])} random layouts, of which none is played", "Layouts 1 to 3"
    reading = (
        f"The coach plans on the true field, which the robot cannot see, and taught on {where}.\n"
        f"{fixed}: {_pooled([played[layout] for layout in TAUGHT_LAYOUTS]).sentence}\n"
        f"Unseen layouts: {played['unseen'].sentence}"
    )
    rows = [list(row) for row in zip(*columns, strict=True)]
    return DemoReport(title, reading, rows, {"corrections": count, "layouts": layouts})
