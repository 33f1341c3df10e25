"""What came of a match."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from touchline.runtime.geometry import Point
from touchline.tools.match.leagues import League
from touchline.tools.match.referee import Event
from touchline.tools.simulator.truth import Leg


class TeamResult(NamedTuple):
    name: str
    score: int  # by the GameController, so zero after a message too many or too large
    messages: int  # that the referee counted
    largest_message: int  # bytes
    penalties: int
    own_goals: int  # goals against it that one of its robots kicked or pushed last
    overran: bool  # whether its messages zeroed its score
    offences: Mapping[str, int]  # its penalties by their kind


class Half(NamedTuple):
    """For the picture. Team 0 attacks positive x in the first half."""

    path: Sequence[Leg]  # the ball's
    trails: Mapping[tuple[int, int], Sequence[Point]]  # by team and player: its place in each second of play


class MatchResult(NamedTuple):
    league: League
    seed: int
    teams: tuple[TeamResult, TeamResult]
    events: Sequence[Event]
    halves: Sequence[Half]
    seconds: float  # simulated
    processor_seconds: float
    recordings: Sequence[Path] = ()

    @property
    def score(self) -> tuple[int, int]:
        return self.teams[0].score, self.teams[1].score

    @property
    def errors(self) -> list[Event]:
        """Behaviours that raised. Their robots stood still from then on."""
        return [event for event in self.events if event.kind == "error"]

    def figures(self) -> dict[str, Any]:
        """As plain data, for JSON."""
        return {
            "seed": self.seed,
            "score": list(self.score),
            "teams": [team._asdict() for team in self.teams],
            "timeline": [event._asdict() for event in self.events],
            "seconds": self.seconds,
            "processor_seconds": self.processor_seconds,
            "recordings": list(map(str, self.recordings)),
        }
