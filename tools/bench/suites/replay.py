"""Recordings: opening, replaying, exporting, and asking what would have changed."""

from collections.abc import Iterator
from functools import partial
from itertools import cycle
from pathlib import Path

from touchline.runtime.automata.bundle import pack_bundle
from touchline.tools.bench import inputs
from touchline.tools.bench.processes import Console, command, console_of, running_robot
from touchline.tools.bench.timing import Case
from touchline.tools.recordings import Recording, fetch, verify, with_bundle, with_corrections
from touchline.tools.recordings.mcap_export import export_mcap


def _play(folder: Path, seconds: int) -> Path:
    with running_robot(folder / str(seconds), "--flat-out") as robot:
        end = robot.status()["tick"] + 30 * seconds
        robot.go()
        while robot.watch()["tick"] < end:
            pass
        robot.stop()
        return fetch(robot, folder / "recordings")


def _cases_of(path: Path, console: Console) -> Iterator[Case]:
    recording = Recording(path)
    what = f"{recording.duration:.0f} s of play"
    ticks = cycle(range(recording.first_tick, recording.last_tick, 97))
    yield Case("open", "python", what, partial(Recording, path))
    yield Case("go to a tick", "python", what, partial(next, map(recording.at, ticks)))
    yield Case("replay", "python", what, partial(verify, recording))
    yield Case("replay", "command", what, partial(command, "replay", path))
    yield Case(
        "try other corrections",
        "python",
        what,
        partial(with_corrections, recording, inputs.random_corrections(63)),
    )
    bundle = pack_bundle("level 2", inputs.hierarchy(3, 3))
    yield Case("try an automaton", "python", what, partial(with_bundle, recording, bundle))
    yield Case("export as MCAP", "python", what, partial(export_mcap, recording, path.with_suffix(".mcap")))
    yield console.case("open", what, "open_recording", name=path.name)
    console.ask("open_recording", name=path.name)
    yield Case("go to a tick", "console", what, lambda: console.ask("moment", tick=next(ticks)))


def cases(folder: Path) -> Iterator[Case]:
    with console_of(folder, "--sim") as console:
        for seconds in (30, 300):
            path = _play(folder, seconds)
            yield from _cases_of(path.rename(path.with_stem(f"{seconds} s")), console)
