"""Whole games, one in this process or several on every core or on any executor."""

from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from touchline.runtime.errors import TouchlineError, describe
from touchline.tools.experiments.cast import collect_recordings
from touchline.tools.experiments.workers import Progress, chosen_seeds, play_all
from touchline.tools.match.match import Match
from touchline.tools.match.results import MatchResult
from touchline.tools.match.teams import Team, TeamLike

# Gets the match before its first tick, and plays as much of it as it likes.
Script = Callable[[Match], object]


def play_match(
    a: TeamLike,
    b: TeamLike,
    seed: int = 0,
    *,
    recordings: Path | str | None = None,
    script: Script | None = None,
    **options: Any,
) -> MatchResult:
    """Play one game. `recordings` is a folder for every robot's, and `options` are those of `Match`."""
    if recordings is None:
        with Match(a, b, seed, **options) as match:
            return _finish(match, script)
    folder = Path(recordings)
    folder.mkdir(parents=True, exist_ok=True)
    # On the disk that they are meant for, which has the room.
    with TemporaryDirectory(prefix=".touchline-", dir=folder) as scratch:
        try:
            with Match(a, b, seed, **options, data_dir=Path(scratch), recorded=True) as match:
                result = _finish(match, script)
        finally:
            paths = collect_recordings(Path(scratch), folder, f"seed-{seed}")
    return result._replace(recordings=paths)


def _finish(match: Match, script: Script | None) -> MatchResult:
    if script is not None:
        script(match)
    return match.finish()


def play_matches(
    a: TeamLike,
    b: TeamLike,
    seeds: Iterable[int] | int = 1,
    *,
    executor: Executor | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> list[MatchResult]:
    """Play a game for each seed; a number stands for that many, from 0. `options` are those of `play_match`.

    They run on `executor`, or else in `workers` processes: by default one a core, and with 1 this process.
    If any game is lost, the others are played first, and the error has their results as `results`.
    """
    chosen, play = chosen_seeds(seeds), partial(play_match, Team.of(a), Team.of(b), **options)
    results, lost = [], []
    with closing(play_all(play, [(seed,) for seed in chosen], executor, workers)) as played:
        for done, (seed, result) in enumerate(zip(chosen, played, strict=True), 1):
            if isinstance(result, Exception):
                lost.append(f"seed {seed}: {describe(result)}")
            else:
                results.append(result)
            if progress is not None:
                progress(done, len(chosen))
    if lost:
        raise GamesLost("\n".join(lost), results)
    return results


class GamesLost(TouchlineError):
    """Some games could not be played to their end. `results` are those of the others."""

    def __init__(self, message: str, results: list[MatchResult]) -> None:
        super().__init__(message)
        self.results = results
