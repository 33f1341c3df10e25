"""A striker taught from primitives, beside the hand-coded player, from random starts on an open field."""

from collections import Counter
from collections.abc import Collection
from functools import partial
from math import pi
from pathlib import Path
from tempfile import TemporaryDirectory

from touchline.runtime.automata.behaviour import TaughtBehaviour
from touchline.runtime.bridge import Motion
from touchline.runtime.field import DEFAULT_FIELD
from touchline.tools.client import Client
from touchline.tools.demos.coach import export_taught, teach_course
from touchline.tools.demos.fallible import AIDS, FRAME, FallibleCoach
from touchline.tools.demos.report import PLAYING, SEEDS_PER_RUN, TEACHING, DemoReport, trial_seeds
from touchline.tools.demos.scenes import Scenes
from touchline.tools.demos.stage import Stage
from touchline.tools.demos.striker_course import striker_courses
from touchline.tools.demos.striker_practice import practice_courses
from touchline.tools.experiments import (
    Behaviour,
    Episode,
    Robot,
    Scenario,
    compare,
)
from touchline.tools.experiments.reports import Stages
from touchline.tools.library import Library

COUNTED = "keys", "slips", "tries", "questions"
MARGIN = 0.5  # m inside the lines, and between the robot and the ball
_X, _Y = DEFAULT_FIELD.length / 2 - MARGIN, DEFAULT_FIELD.width / 2 - MARGIN
# In the plain world a robot never falls by itself, so a tenth of the trials start on the ground.
OPEN_STARTS = Scenario(
    ball=((-_X, _X), (-_Y, _Y)),
    robots=[Robot(((-_X, _X), (-_Y, _Y), (-pi, pi)), fallen=0.1)],
    clearance=MARGIN,
)


def teach(
    library: Library, data_dir: Path, seed: int, progress: Stages, coach: FallibleCoach | None = None
) -> None:
    """Without a `coach`, the exact one teaches."""
    with Stage(data_dir, layout="open", seed=seed * SEEDS_PER_RUN - 1) as stage:
        stage.stride = FRAME if coach else 1

        def conversation(robot: Client) -> None:
            courses = list(practice_courses(stage, coach) if coach else striker_courses(Scenes(stage)))
            for number, course in enumerate(courses, 1):
                (coach.teach if coach else teach_course)([robot], library, course)
                progress(TEACHING, number, len(courses))

        stage.talk(conversation)


def count_work(episode: Episode) -> Counter[str]:
    """For each automaton, the ticks in which it moved the robot or its head."""
    work: Counter[str] = Counter()
    while not episode.done:
        episode.tick()
        motion, skill = episode.runtime.agent.motion, episode.runtime.supervisor.running
        if isinstance(skill, TaughtBehaviour) and motion != Motion(driver=motion.driver):
            work.update(name for name, _ in skill.program.root.active())
    return work


def demonstrate(
    trials: int,
    seed: int,
    out: Path,
    progress: Stages,
    coach: str = "fallible",
    without: Collection[str] = (),
) -> DemoReport:
    """`without` names aids that the fallible coach may not use."""
    person = FallibleCoach(seed, [aid for aid in AIDS if aid not in without]) if coach == "fallible" else None
    with TemporaryDirectory(prefix="touchline-") as folder, Library(Path(folder, "laptop")) as library:
        teach(library, Path(folder, "robot"), seed, progress, person)
        names, samples = export_taught(library, "striker", out / "striker")
        striker = Behaviour("taught", bundle=library.bundle("striker"))
    seeds, playing = trial_seeds(seed, trials), partial(progress, PLAYING)
    played = compare(OPEN_STARTS, Behaviour(), striker, seeds, script=count_work, progress=playing)
    hand, taught = played.a, played.b
    figures = {
        "automata": len(names),
        "samples": samples,
        "goal_rate": taught.goal_rate.value,
        "mean_s": round(taught.seconds.value, 2),
        "hand_goal_rate": hand.goal_rate.value,
        "hand_mean_s": round(hand.seconds.value, 2),
        "moving_ticks": {name: sum(each.measures.get(name, 0) for each in taught.trials) for name in names},
    }
    title = f"A simulated striker: {len(names)} automata, {samples} samples by a scripted coach"
    reading = (
        "The coach follows a scripted program and never errs, on a field with no opponents. "
        "This shows that the learner recovers that program, not how well a person would teach."
    )
    if person is not None:
        minutes, tally = round(person.seconds / 60, 1), person.tally
        figures |= {"teaching_minutes": minutes, **{each: tally[each] for each in COUNTED}}
        reading = (
            f"The scripted coach reacts 0.3 s late, and slipped {tally['slips']} of {tally['keys']} keys. "
            f"It took {minutes:.0f} simulated minutes, for {tally['tries']} drills and {tally['questions']} "
            "questions. The field has no opponents."
        )
    return DemoReport(title, reading, [[hand, taught]], {"coach": coach, **figures})
