"""From samples to trees: files, the learner, its questions, and a lesson."""

from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from itertools import cycle
from math import pi
from pathlib import Path
from random import Random
from time import sleep

from touchline.runtime.clock import PERIOD
from touchline.tools.bench import inputs
from touchline.tools.bench.inputs import FEATURES, STATES
from touchline.tools.bench.processes import command, on_link, running_robot
from touchline.tools.bench.timing import Case
from touchline.tools.client import Client
from touchline.tools.client.interview import Interview
from touchline.tools.client.trainer import Trainer
from touchline.tools.learn import learn_transitions
from touchline.tools.learn.rules import all_rules
from touchline.tools.library import Library
from touchline.tools.library.sample_files import read_samples


def _learning(folder: Path, size: int) -> Iterator[Case]:
    samples, what = inputs.random_samples(size), f"{size:,} samples"
    yield Case("learn", "python", what, partial(learn_transitions, FEATURES, samples))
    with Library(place := folder / str(size)) as library:
        path = inputs.sample_file(folder, size, ".csv")
        read = partial(read_samples, path, "steer", library)
        yield Case("read a CSV file", "python", what, read)
        library.train(read(), path)
        yield Case(
            "train from a CSV file", "command", what, partial(command, "train", path, "--library", place)
        )
        yield Case("list the rules", "python", what, partial(all_rules, library.model("steer")))
        yield Case("check", "python", what, partial(library.check, "steer"))
        yield Case("ask a question", "python", what, Interview(library, "steer").ask)


def _wide_case(width: int) -> Case:
    random = Random(0)
    features = [{"name": f"feature {n}", "kind": ("continuous", "angle")[n % 2]} for n in range(width)]
    rows = ([random.uniform(-pi, pi) for _ in features] for _ in range(500))
    samples = [
        {"from": "stand", "values": row, "to": STATES[(row[0] > row[1]) + (row[2] > 1)]} for row in rows
    ]
    return Case(
        "learn from 500 samples", "python", f"{width} features", partial(learn_transitions, features, samples)
    )


def _imitating(size: int) -> Case:
    from sklearn.neighbors import KNeighborsClassifier  # type: ignore[import-untyped]

    samples = [each | {"from": "stand"} for each in inputs.random_samples(size)]
    fitted = KNeighborsClassifier().fit(
        [each["values"] for each in samples], [each["to"] for each in samples]
    )
    imitate = partial(learn_transitions(FEATURES, samples).with_classifier, "stand", fitted)
    return Case("imitate a classifier", "python", f"{size:,} samples", imitate)


def _lesson(robot: Client, library: Library, what: str) -> Iterator[Case]:
    trainer, states, random = Trainer(robot, library, "steer"), cycle(STATES), Random(0)

    def wait() -> None:
        """So that the next pick comes at any moment of a tick, as a coach's would."""
        robot.take_over()
        while trainer.watch()["coach"] != robot.name:
            robot.take_over()
        sleep(random.uniform(0, PERIOD))

    def correct() -> None:
        trainer.correct(next(states))
        trainer.watch()

    def pick() -> None:
        wait()
        trainer.pick(next(states))

    case = on_link(robot, "correct, retrain and run", what, correct)
    yield case._replace(before=wait, after=trainer.undo)
    case = on_link(robot, "move a pick", what, partial(trainer.move_pick, 0))
    yield case._replace(before=pick, after=trainer.undo)


def cases(folder: Path) -> Iterator[Case]:
    for size in (200, 2_000, 10_000):
        yield from _learning(folder, size)
    yield from map(_wide_case, (3, 60))
    yield from map(_imitating, (20, 2_000) if find_spec("sklearn") else ())
    with running_robot(folder / "robot") as robot:
        for size in (200, 2_000):
            with Library(folder / str(size)) as library:
                yield from _lesson(robot, library, f"{size:,} samples")
