"""The cases, by subject. Each suite gets an empty folder."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count, cycle
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from time import sleep

import numpy as np

from touchline.runtime.automata.built_ins import make_repertoire
from touchline.runtime.automata.bundle import pack_bundle
from touchline.runtime.automata.program import Program
from touchline.runtime.bridge import Motion
from touchline.runtime.clock import PERIOD, SteppedClock
from touchline.runtime.corrections import CorrectionIndex, Corrections, MatchSettings
from touchline.runtime.field import Field
from touchline.runtime.vision import Vision
from touchline.runtime.vision.taught import MAX_CLICKS
from touchline.runtime.world import World
from touchline.tools.ball.teaching import click_at, teach_ball
from touchline.tools.bench import inputs
from touchline.tools.bench.inputs import FEATURES, STATES
from touchline.tools.bench.processes import command, console_of, running_robot
from touchline.tools.bench.timing import Case
from touchline.tools.client import Client
from touchline.tools.client.trainer import Trainer
from touchline.tools.demos.stage import Stage
from touchline.tools.experiments import Episode, Robot, Scenario, run_trials
from touchline.tools.files.corrections import write_corrections
from touchline.tools.learn import learn_transitions
from touchline.tools.library import Library
from touchline.tools.library.exchange import export_automata, import_automata
from touchline.tools.recordings import Recording, fetch, verify
from touchline.tools.simulator import SimulatedRobot

SIZES = (320, 240), (1012, 760)


def _on_link(robot: Client, feature: str, what: str, run: Callable[[], object]) -> Case:
    return Case(feature, "link", what, run, late_ticks=lambda: robot.watch()["late_ticks"])


def vision(folder: Path) -> Iterator[Case]:
    for width, height in SIZES:
        senses = SimulatedRobot(SteppedClock(), width=width, height=height).sense()
        field = np.array(senses.frame)
        noise = np.random.default_rng(0).integers(0, 256, field.shape, np.uint8)
        for name, frame in (("field", field), ("noise", noise), ("empty", np.full_like(field, 128))):
            eyes, what = Vision(), f"{width}x{height} {name}"
            yield Case("segment", "python", what, partial(eyes.segment, frame))
            yield Case("free rows", "python", what, partial(eyes.free_rows, frame))
            yield Case("see everything", "python", what, partial(eyes.see, frame, senses.camera))
            today = Vision(field=Field.named("spl"))
            yield Case("see a patterned ball", "python", what, partial(today.see, frame, senses.camera))
        clicked = partial(click_at, field.data, width / 2, height / 2)
        yield Case("click on the ball", "python", f"{width}x{height} field", clicked)
        (path := folder / f"{width}.yuyv").write_bytes(field.tobytes())
        see = partial(command, "see", path, "--size", f"{width}x{height}", "--out", folder / "seen")
        yield Case("see everything", "command", f"{width}x{height} field", see)
    for size in (10, MAX_CLICKS):
        yield Case("teach the ball", "python", f"{size} clicks", partial(teach_ball, [clicked()] * size))


def _index_cases(size: int) -> Iterator[Case]:
    index, known, new = CorrectionIndex(), inputs.random_fans(size), inputs.random_fans(100, 1)
    for number, fan in enumerate(known):
        index.add(number, *fan)
    asked = [([slot + 0.1 for slot in slots], goal_slot) for slots, goal_slot in known[:50] + new[:50]]

    def edit() -> None:
        for number, fan in enumerate(new, size):
            index.add(number, *fan)
        for number in range(size, size + len(new)):
            index.remove(number)

    yield Case(
        "look up", "python", f"{size:,} held", lambda: [index.match(*each) for each in asked], len(asked)
    )
    yield Case("add and remove one", "python", f"{size:,} held", edit, len(new))


def _named_case(size: int) -> Case:
    point, asked = inputs.taught_point(inputs.MIXED_FEATURES, size)
    name, what = "decide on named features", f"{size:,} held"
    return Case(name, "python", what, lambda: [point.decide(each, "stay") for each in asked], len(asked))


def _store_cases(folder: Path, size: int) -> Iterator[Case]:
    what, file, data_dir = f"{size:,} held", folder / f"{size}.json", folder / str(size)
    write_corrections(file, inputs.random_corrections(size), MatchSettings())
    with running_robot(data_dir) as robot:
        command("corrections", "import", file, "--connect", robot.endpoint)
        seeds = count(1)

        def edit() -> None:
            robot.import_corrections(inputs.random_corrections(1, next(seeds)))
            robot.undo()

        yield _on_link(robot, "add and undo one", what, edit)
        yield _on_link(
            robot, "disable and enable all", what, lambda: (robot.disable(None), robot.enable(None))
        )
        yield _on_link(robot, "list", what, robot.corrections)
        export = partial(command, "corrections", "export", file, "--connect", robot.endpoint)
        yield Case("export", "command", what, export)

    def start() -> None:
        with running_robot(data_dir) as robot:
            robot.status()

    yield Case("start a robot", "command", what, start)


def corrections(folder: Path) -> Iterator[Case]:
    for size in (63, 630, 10_000, 100_000):
        yield from _index_cases(size)
        yield _named_case(size)
    for size in (1_000, 10_000):
        yield from _store_cases(folder, size)


def _sample_file(folder: Path, size: int) -> Path:
    path = folder / "steer.json"
    path.write_text(json.dumps({"features": FEATURES, "samples": inputs.random_samples(size)}))
    return path


def training(folder: Path) -> Iterator[Case]:
    with running_robot(folder / "robot") as robot:
        for size in (20, 200, 2_000):
            samples, what, place = inputs.random_samples(size), f"{size:,} samples", folder / str(size)
            yield Case("learn", "python", what, partial(learn_transitions, FEATURES, samples))
            train = partial(command, "train", _sample_file(folder, size), "--library", place)
            train()
            yield Case("learn", "command", what, train)
            with Library(place) as library:
                trainer = Trainer(robot, library, "steer")
                robot.take_over()
                trainer.watch()
                correct = partial(_correct, trainer, cycle(STATES))
                case = _on_link(robot, "correct, retrain and run", what, correct)
                yield case._replace(tidy=partial(_take_back, trainer, Random(0)))


def _correct(trainer: Trainer, states: Iterator[str]) -> None:
    """Corrects, and waits for the new automaton's first tick."""
    trainer.correct(next(states))
    trainer.watch()


def _take_back(trainer: Trainer, random: Random) -> None:
    """Undoes the correction, and waits so that the next comes at any moment of a tick, as a coach's would."""
    trainer.undo()
    trainer.watch()
    sleep(random.uniform(0, PERIOD))


def _taught_library(folder: Path, size: int) -> Library:
    """Saved automata of 20 samples each. All but the first use the first."""
    library, samples = Library(folder), inputs.random_samples(20)
    with library.together():
        for number in range(size):
            name = f"steer {number}"
            library.define(name, [each["name"] for each in FEATURES], STATES + ["steer 0"] * bool(number))
            for each in samples:
                library.record(name, each["from"], each["values"], each["to"])
            library.save(name)
    return library


def _import_afresh(path: Path) -> None:
    with TemporaryDirectory(dir=path.parent) as place, Library(place) as library:
        import_automata(library, path)


def _undone(library: Library, change: Callable[..., object], *arguments: object) -> None:
    change("steer 0", *arguments)
    library.undo("steer 0")


def _rename_and_back(library: Library) -> None:
    library.rename("steer 0", "steer")
    library.undo("steer")


def library(folder: Path) -> Iterator[Case]:
    for size in (10, 250):
        what, place = f"{size:,} automata", folder / str(size)
        with _taught_library(place, size) as held:
            yield Case("list", "python", what, held.entries)
            yield Case("list", "command", what, partial(command, "library", "list", "--library", place))
            for form, path in (("file", place / "all.json"), ("folder", place / "shared")):
                export_automata(held, None, path)
                yield Case(f"export a {form}", "python", what, partial(export_automata, held, None, path))
                yield Case(f"import a new {form}", "python", what, partial(_import_afresh, path))
                again = partial(command, "library", "import", path, "--library", place)
                yield Case(f"import a known {form}", "command", what, again)
            record = partial(_undone, held, held.record, "stand", [1.0, 0.0, True], "turn left")
            yield Case("record and undo", "python", what, record)
            yield Case(
                "add a feature and undo", "python", what, partial(_undone, held, held.add_feature, "timer")
            )
            yield Case("rename and undo", "python", what, partial(_rename_and_back, held))
            yield Case("check", "python", what, partial(held.check, "steer 2"))


def automata(folder: Path) -> Iterator[Case]:
    robot = SimulatedRobot(SteppedClock())
    world, motion = World(robot.body), Motion()
    world.update(0.0, robot.sense(), None)
    for depth in (3, 30):
        data = pack_bundle(f"level {depth - 1}", inputs.hierarchy(depth, depth))
        root = Program(data, make_repertoire(Corrections(SteppedClock()))).root
        root.enter(world)
        yield Case("pulse", "python", f"{depth} levels", partial(root.step, world, motion))
    with running_robot(folder) as client:
        for size in (20, 200):
            bundles = cycle([pack_bundle(f"level {top}", inputs.hierarchy(size, 10)) for top in (9, 19)])
            yield _on_link(client, "send a bundle", f"{size} automata", partial(_send, client, bundles))


def _send(robot: Client, bundles: Iterator[bytes]) -> None:
    robot.install(next(bundles))


def link(folder: Path) -> Iterator[Case]:
    yield Case("start up", "command", "--version", partial(command, "--version"))
    yield Case("start up", "command", "--help", partial(command, "--help"))
    with running_robot(folder) as robot:
        robot.go()
        for _ in range(10):
            robot.watch()
        yield Case("status", "command", "", partial(command, "status", "--connect", robot.endpoint))
        yield _on_link(robot, "status", "", robot.status)
        robot.take_over()
        yield _on_link(robot, "drive", "", partial(robot.drive, turn=0.1))


def console(folder: Path) -> Iterator[Case]:
    with running_robot(folder / "robot") as robot, console_of(robot, folder / "library") as ask:
        while not ask("see")["robots"][0]["status"]:
            pass
        yield Case("stop", "console", "", partial(ask, "stop"))
        for size in (160, 320):
            yield Case("picture", "console", f"{size} pixels wide", partial(ask, "picture", size=size))
        for size in (100, 1_000):
            robot.import_corrections(inputs.random_corrections(size))
            yield Case("list corrections", "console", f"{size:,} held", partial(ask, "corrections", page=0))
        for size in (20, 200):
            command("train", _sample_file(folder, size), "--library", folder / "library")
            yield Case(
                "show an automaton", "console", f"{size} samples", partial(ask, "automaton", name="steer")
            )


def replay(folder: Path) -> Iterator[Case]:
    for seconds in (30, 300):
        with running_robot(folder / str(seconds), "--flat-out") as robot:
            end = robot.status()["tick"] + 30 * seconds
            robot.go()
            while robot.watch()["tick"] < end:
                pass
            robot.stop()
            path = fetch(robot, folder / f"fetched {seconds}")
        recording = Recording(path)
        what = f"{recording.duration:.0f} s of play"
        ticks = cycle(range(recording.first_tick, recording.last_tick, 97))
        yield Case("open", "python", what, partial(Recording, path))
        yield Case("go to a tick", "python", what, partial(next, map(recording.at, ticks)))
        yield Case("replay", "python", what, partial(verify, recording))
        yield Case("replay", "command", what, partial(command, "replay", path))


def simulator(folder: Path) -> Iterator[Case]:
    for players, (width, height) in ((1, SIZES[0]), (1, SIZES[1]), (10, SIZES[0])):
        formation = {str(each): each for each in range(1, players + 1)} if players > 1 else None
        with Stage(folder / f"{players}", formation, width=width, height=height) as stage:
            for runtime in stage.runtimes:
                runtime.supervisor.go()
            yield Case("render and tick", "python", f"{players} at {width}x{height}", stage.tick)


def experiments(folder: Path) -> Iterator[Case]:
    seeds, four = count(), [Robot(side=side) for side in ("ours", "theirs") for _ in range(4)]
    match = Scenario(field=Field.named("hsl-small"), rough=True, robots=four, seconds=10)
    for what, scenario in (("1 robot", Scenario(layout="unseen")), ("8 robots, rough", match)):
        yield Case("reset", "python", what, partial(next, map(Episode(scenario).reset, seeds)))
    yield Case("a trial", "python", "unseen layouts", partial(run_trials, "unseen", seeds=4, workers=1), 4)
    yield Case("a trial", "python", "8 robots, 10 s", partial(run_trials, match, seeds=1))
    for size in (1, 16):
        trials = partial(command, "trials", "unseen", "--trials", size, "--out", folder, "--worst", 0)
        yield Case("a trial", "command", f"{size} on every core", trials, size)


SUITES = {
    suite.__name__: suite
    for suite in (
        vision,
        corrections,
        training,
        library,
        automata,
        link,
        console,
        replay,
        simulator,
        experiments,
    )
}
