"""A simulated match in the console's own process, for the coach to watch, pause and rearrange."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from touchline.runtime.clock import PERIOD
from touchline.runtime.errors import describe, printable
from touchline.runtime.geometry import Pose
from touchline.tools.experiments.cast import collect_recordings
from touchline.tools.match import LiveMatch, Match, Team, play_live
from touchline.tools.match.match import SIDES

PATIENCE = 10.0  # s for a change, which is made between two ticks


def _for_page(event: dict[str, Any]) -> dict[str, Any]:
    team, kind = event["team"], event["kind"]
    who = "" if team is None else f" {SIDES[team]}{event['player'] or ''}"
    return event | {
        "words": printable(f"{kind.capitalize()}{who}: {event['text']}"),
        "tick": round(event["time"] / PERIOD),
        "against": 1 - team if kind == "goal" else team if kind == "own goal" else None,
    }


class SimulatedMatch:
    """Offers what a `Simulation` does, as far as a match has it."""

    def __init__(self, live: LiveMatch, match: Match) -> None:
        self.live, self.field, self.endpoints = live, live.field, live.endpoints
        self._sides = match.controller.board.sides

    def scene(self) -> dict[str, Any]:
        scene = self.live.scene()
        told = [each["words"] for each in self.timeline(max(scene["events"] - 1, 0))]
        told += [f"The match broke off: {describe(self.live.error)}"] if self.live.error else []
        return scene | {
            "blockers": [],
            "teams": [
                t | {"budget": side.budget} for t, side in zip(scene["teams"], self._sides, strict=True)
            ],
            "news": {"number": scene["events"], "text": told[-1] if told else ""},
        }

    def timeline(self, start: int = 0) -> list[dict[str, Any]]:
        return list(map(_for_page, self.live.events(start)))

    def place_ball(self, x: float, y: float) -> None:
        self.live.place_ball(x, y).result(PATIENCE)

    def place_robot(self, name: str, pose: Pose) -> None:
        self.live.place_robot(name, pose).result(PATIENCE)


@contextmanager
def simulate_match(
    a: Team, b: Team, data_dir: Path, recordings: Path, **options: Any
) -> Iterator[tuple[SimulatedMatch, Path]]:
    """Also gives the new folder in which its robots keep what they are taught. `options` are for `Match`.

    At the end, every robot's recording moves into `recordings`.
    """
    data_dir.mkdir(parents=True, exist_ok=True)
    folder = Path(mkdtemp(prefix=time.strftime("match-%Y%m%d-%H%M-"), dir=data_dir))
    try:
        with Match(a, b, data_dir=folder, recorded=True, **options) as match, play_live(match) as live:
            yield SimulatedMatch(live, match), folder
    finally:
        recordings.mkdir(parents=True, exist_ok=True)
        collect_recordings(folder, recordings, folder.name)
