"""The dribbling challenge: the hand-coded controller, with and without a scripted coach's corrections."""

from functools import partial
from math import atan2, cos, sin
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import NamedTuple

from touchline.runtime.assembly import bare_runtime
from touchline.runtime.bridge import Kick
from touchline.runtime.clock import SteppedClock
from touchline.runtime.corrections import SLOT_CHOICES, Choice, Correction, MatchSettings
from touchline.runtime.dribbling.action_selection import DRIBBLE, SHOOT
from touchline.runtime.dribbling.dribbler import AIM_DISTANCE
from touchline.runtime.fan import slot_bearing
from touchline.runtime.field import DEFAULT_FIELD
from touchline.tools.client import Client
from touchline.tools.demos.planner import Planner
from touchline.tools.demos.stage import Stage
from touchline.tools.demos.trials import (
    SEEDS_PER_RUN,
    DemoReport,
    Progress,
    Trial,
    margin_of,
    play_out,
    run_trials,
    summarise,
)
from touchline.tools.files.corrections import write_corrections
from touchline.tools.simulator import SimulatedRobot, Truth, challenge

TAUGHT_LAYOUTS = ("1", "2", "3")
LAYOUTS = (*TAUGHT_LAYOUTS, "unseen")
MAX_CORRECTIONS = 63  # as many as the paper's coach gave
LESSONS = 24  # trials of each layout
WORTH_CORRECTING = 1.5  # s
FEWEST_PAIRS = 10  # with fewer, the normal approximation is far too sure of itself


class Comparison(NamedTuple):
    hand: list[Trial]
    corrected: list[Trial]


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


def _judge(planner: Planner, truth: Truth, robot: Client) -> None:
    """Look at the decision that the robot waits with, and correct it if that saves time."""
    status = robot.status()
    decision = status["decision"]
    assert decision is not None
    seconds = _seconds_by_choice(planner, truth, decision["point"])
    best = min(seconds, key=seconds.__getitem__)
    if (
        seconds[decision["choice"]] - seconds[best] > WORTH_CORRECTING
        and status["corrections"] < MAX_CORRECTIONS
    ):
        robot.correct(decision["point"], best, decision["tick"])
    else:
        robot.accept(decision["tick"])


def teach(seed: int, progress: Progress) -> list[Correction]:
    """Each lesson starts the robot anew, so what it was taught before comes from its store."""
    planners: dict[str, Planner] = {}
    lessons = TAUGHT_LAYOUTS * LESSONS
    with TemporaryDirectory(prefix="touchline-") as folder:
        for number, layout in enumerate(lessons, 1):
            with Stage(Path(folder), layout=layout, seed=seed * SEEDS_PER_RUN - number) as stage:
                truth = stage.robot.truth
                if layout not in planners:
                    planners[layout] = Planner(stage.robot.body, truth.blockers)
                stage.talk(lambda robot: robot.attend(wait=10, lease=challenge.TIME_LIMIT))
                stage.talk(Client.go)
                while truth.outcome is None:
                    stage.tick()
                    if stage.runtime.corrections.pending:
                        stage.talk(partial(_judge, planners[layout], truth))
                taught = stage.talk(Client.corrections).corrections
            progress("The scripted coach is teaching", number, len(lessons))
    return taught


def play(job: tuple[str, int, list[Correction]]) -> Trial:
    layout, seed, taught = job
    clock = SteppedClock()
    robot = SimulatedRobot(clock, layout=layout, seed=seed)
    runtime = bare_runtime(robot, clock)
    runtime.corrections.apply(taught)
    return play_out(runtime, robot.truth)


def compare(taught: list[Correction], trials: int, seed: int, progress: Progress) -> dict[str, Comparison]:
    """Both controllers play the same seeds."""
    seeds = range(seed * SEEDS_PER_RUN, seed * SEEDS_PER_RUN + trials)
    jobs = [(layout, each, given) for layout in LAYOUTS for each in seeds for given in ([], taught)]
    played = run_trials(play, jobs, progress)
    groups = (played[start : start + 2 * trials] for start in range(0, len(played), 2 * trials))
    return {
        layout: Comparison(group[::2], group[1::2]) for layout, group in zip(LAYOUTS, groups, strict=True)
    }


def verdict(comparisons: list[Comparison]) -> str:
    """What the corrections changed, trial by trial. A change within its 95% interval is not claimed."""
    pairs = [pair for comparison in comparisons for pair in zip(*comparison, strict=True)]
    changes = [corrected.seconds - hand.seconds for hand, corrected in pairs]
    if len(changes) < FEWEST_PAIRS:
        return "too few trials to tell"
    change, margin = fmean(changes), margin_of(changes)
    figure = f"{change:+.1f} ± {margin:.1f} s a trial"
    if abs(change) <= margin:
        return f"no reliable change ({figure})"
    return f"{'faster' if change < 0 else 'slower'} with these corrections ({figure})"


def demonstrate(trials: int, seed: int, out: Path, progress: Progress) -> DemoReport:
    taught = teach(seed, progress)
    write_corrections(out / "corrections.json", taught, MatchSettings())
    comparisons = compare(taught, trials, seed, progress)
    layouts = {}
    for layout, comparison in comparisons.items():
        hand, corrected = map(summarise, comparison)
        layouts[layout] = {
            "hand_s": round(hand.mean, 2),
            "corrected_s": round(corrected.mean, 2),
            "hand_goals": hand.goals,
            "corrected_goals": corrected.goals,
        }
    rows = [
        {f"layout {layout}, {controller}": pair[index] for layout, pair in comparisons.items()}
        for index, controller in enumerate(("hand-coded", "corrected"))
    ]
    title = f"Simulated dribbling, {len(taught)} corrections by a scripted coach"
    reading = (
        "The coach plans on the true field, which the robot cannot see, and taught on layouts 1 to 3.\n"
        f"Taught layouts: {verdict([comparisons[layout] for layout in TAUGHT_LAYOUTS])}.\n"
        f"Unseen layouts: {verdict([comparisons['unseen']])}."
    )
    return DemoReport(title, reading, rows, {"corrections": len(taught), "layouts": layouts})
