"""The simulated field."""

from collections.abc import Iterator
from pathlib import Path

from touchline.tools.bench.inputs import SIZES
from touchline.tools.bench.timing import Case
from touchline.tools.demos.stage import Stage


def cases(folder: Path) -> Iterator[Case]:
    for players, (width, height) in ((1, SIZES[0]), (1, SIZES[1]), (10, SIZES[0])):
        formation = {str(each): each for each in range(1, players + 1)} if players > 1 else None
        with Stage(folder / f"{players}", formation, width=width, height=height) as stage:
            for runtime in stage.runtimes:
                runtime.supervisor.go()
            yield Case("render and tick", "python", f"{players} at {width}x{height}", stage.tick)
