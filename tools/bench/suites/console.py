"""What the page asks of the console's server."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from random import Random

from touchline.runtime.vision.taught import MAX_CLICKS
from touchline.tools.bench import inputs
from touchline.tools.bench.processes import Console, console_of, running_robot
from touchline.tools.bench.timing import Case
from touchline.tools.client import Client
from touchline.tools.library import Library
from touchline.tools.library.exchange import export_automata
from touchline.tools.library.sample_files import read_samples


def _watching(robot: Client, console: Console) -> Iterator[Case]:
    yield console.case("stop", "", "stop")
    for size in (160, 320):
        yield console.case("picture", f"{size} pixels wide", "picture", size=size)
    number = console.ask("picture", size=320)["number"]
    click = console.ask("click_ball", number=number, x=0.5, y=0.5, is_ball=True)["packed"]
    random = Random(0)
    for size in (10, MAX_CLICKS):
        what, number = f"{size} clicks", console.ask("picture", size=320)["number"]
        yield console.case("preview the ball", what, "preview_ball", number=number, clicks=[click] * size)
        colours = [[1 + each % 3, *random.randbytes(3)] for each in range(size)]
        yield console.case("preview colours", what, "preview_colours", number=number, samples=colours)
    for size in (100, 5_000):
        robot.import_corrections(inputs.random_corrections(size))
        yield console.case("list corrections", f"{size:,} held", "corrections", page=0)


def _keeping(folder: Path, console: Console, source: Library, size: int) -> Iterator[Case]:
    what, path = f"{size} automata", folder / f"{size}.json"
    export_automata(source, source.names()[:size], path)
    console.ask("merge", path=str(path))
    yield console.case("merge what it has", what, "merge", path=str(path))
    yield console.case("list automata", what, "automata")
    yield console.case("send", what, "send", root="steer 1", everyone=False)
    yield console.case("draw the robot's graph", what, "robot_graph")
    yield console.case("rename", what, "rename", name="steer 0", new_name="first")._replace(
        after=partial(console.ask, "rename", name="first", new_name="steer 0")
    )
    yield console.case("delete", what, "delete", name="steer 2")._replace(
        after=partial(console.ask, "undelete", name="steer 2")
    )
    parts = {"features": ["timer"], "states": ["no such state"], "orders": None, "one_shot": False}
    yield console.case("define, with a mistake", what, "define", title="draft", new=True, **parts)


def _teaching(folder: Path, console: Console, size: int) -> Iterator[Case]:
    what, path = f"{size:,} samples", inputs.sample_file(folder, size)
    with Library(folder / "library") as library:
        library.train(read_samples(path, "steer", library), path)
    yield console.case("show an automaton", what, "automaton", name="steer")
    yield console.case("save", what, "save", name="steer")
    console.see()
    console.ask("start_lesson", root="steer", everyone=False, level=None)
    console.see(until=lambda status: status["lesson"])
    yield console.case("why", what, "why")._replace(before=console.see)
    console.ask("stop")
    console.see(until=lambda status: status["coach"] is None)
    yield console.case("ask a question", what, "ask")._replace(before=console.see)
    console.ask("end_lesson")
    console.see(until=lambda status: not status["lesson"])


def cases(folder: Path) -> Iterator[Case]:
    with running_robot(folder / "robot") as robot, console_of(folder, "--connect", robot.endpoint) as console:
        yield from _watching(robot, console)
        with inputs.taught_library(folder / "source", 100) as source:
            for size in (10, 100):
                yield from _keeping(folder, console, source, size)
        for size in (200, 2_000):
            yield from _teaching(folder, console, size)
