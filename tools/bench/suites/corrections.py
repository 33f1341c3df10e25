"""Corrections on the fan and over named features: in memory, and in a robot."""

from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path
from random import Random

from touchline.runtime.clock import SteppedClock
from touchline.runtime.corrections import CorrectionIndex, Corrections, MatchSettings
from touchline.runtime.corrections.way import DIRECTION_REACHES
from touchline.runtime.fan import SLOTS, Fan
from touchline.tools.bench import inputs
from touchline.tools.bench.processes import command, on_link, running_robot
from touchline.tools.bench.timing import Case
from touchline.tools.files.corrections import write_corrections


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
        robot.import_corrections(inputs.random_corrections(size))
        seeds = count(1)

        def edit() -> None:
            robot.import_corrections(inputs.random_corrections(1, next(seeds)))
            robot.undo()

        yield on_link(robot, "add and undo one", what, edit)
        yield on_link(
            robot, "disable and enable all", what, lambda: (robot.disable(None), robot.enable(None))
        )
        yield on_link(robot, "list", what, robot.corrections)
        export = partial(command, "corrections", "export", file, "--connect", robot.endpoint)
        yield Case("export", "command", what, export)
        again = partial(command, "corrections", "import", file, "--connect", robot.endpoint)
        yield Case("import what it has", "command", what, again)

    def start() -> None:
        with running_robot(data_dir) as robot:
            robot.status()

    yield Case("start a robot", "command", what, start)


def _carrying_case(size: int) -> Case:
    corrections, random = Corrections(SteppedClock()), Random(0)
    point = corrections.point("direction", range(SLOTS))
    ways = [
        [random.uniform(1, 6), *(random.uniform(-1, 1) for _ in DIRECTION_REACHES[1:])]
        for _ in range(size + 50)
    ]
    known = zip(inputs.random_corrections(size), ways, strict=False)
    corrections.apply(each._replace(id=number, way=way) for number, (each, way) in enumerate(known))
    fans = [Fan(tuple(slots), goal_slot) for slots, goal_slot in inputs.random_fans(100, 1)]
    asked = list(zip(fans, ways[:50] + ways[size:], strict=True))

    def decide() -> None:
        for fan, way in asked:
            point.decide(fan, 7, way)

    return Case("decide with carry-over", "python", f"{size:,} held", decide, len(asked))


def _named_store_cases(folder: Path, size: int) -> Iterator[Case]:
    what, seeds = f"{size:,} held", count(1)
    with running_robot(folder / f"keeper {size}", "--behaviour", f"{inputs.__name__}:Keeper") as robot:
        robot.import_corrections(inputs.named_corrections(size))
        robot.go()
        while len(robot.decisions()) < 20:
            robot.watch()
        robot.stop()
        robot.watch()
        tick = robot.decisions()[-1]["tick"]
        yield on_link(robot, "preview, named", what, partial(robot.preview, "dive", "left", tick))
        yield on_link(
            robot,
            "correct and undo, named",
            what,
            lambda: (robot.correct("dive", "left", tick), robot.undo()),
        )
        yield on_link(robot, "list, named", what, robot.corrections)

        def take_in() -> None:
            robot.import_corrections(inputs.named_corrections(100, next(seeds)))
            robot.undo()

        yield on_link(robot, "import 100 and undo, named", what, take_in)


def cases(folder: Path) -> Iterator[Case]:
    for size in (63, 630, 10_000, 100_000):
        yield from _index_cases(size)
        yield _named_case(size)
    for size in (63, 10_000):
        yield _carrying_case(size)
    for size in (1_000, 10_000):
        yield from _store_cases(folder, size)
        yield from _named_store_cases(folder, size)
