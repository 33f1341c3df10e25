"""Whole matches: a team that the fallible coach has taught, against the hand-coded one."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from touchline.runtime.errors import TouchlineError
from touchline.tools.demos.coach import export_taught
from touchline.tools.demos.fallible import FallibleCoach
from touchline.tools.demos.match_course import FORMATION, ROOT, controller_course, player_courses
from touchline.tools.demos.match_drills import MatchDrills, PracticeField
from touchline.tools.demos.report import SEEDS_PER_RUN, TEACHING, trial_seeds
from touchline.tools.experiments import Behaviour
from touchline.tools.experiments.reports import Stages
from touchline.tools.library import Library
from touchline.tools.match import Match, MatchResult, Team, play_matches
from touchline.tools.match.controller import PLAYING
from touchline.tools.match.leagues import HSL_SMALL, SPL
from touchline.tools.match.report import event_line, summary, totals, write_report

# The small division's game, with the stricter league's limits on messages.
LEAGUE = HSL_SMALL._replace(messages=SPL.messages, message_bytes=SPL.message_bytes)
PAIR = {"pupil": 1, "teammate": 2}
READING = (
    "Simulated. A is taught by a scripted coach that is late and slips: it follows a fixed plan, and the "
    "automata choose among hand-written skills. B is a keeper and three dribblers that have no roles."
)


class MatchReport(NamedTuple):
    games: list[MatchResult]
    figures: dict[str, Any]  # for programs
    lines: list[str]  # for people

    def require_no_errors(self) -> None:
        if faults := [f"seed {game.seed}: {event_line(each)}" for game in self.games for each in game.errors]:
            raise TouchlineError("\n".join(faults))


def teach(library: Library, data_dir: Path, seed: int, progress: Stages) -> FallibleCoach:
    """The roles on one robot, and then the controller on all four. Returns the coach, with its tally."""
    coach, field_seed = FallibleCoach(seed, whole_round=True), seed * SEEDS_PER_RUN - 1
    with PracticeField(data_dir / "pair", PAIR, field_seed) as field:
        courses = list(player_courses(MatchDrills(field, coach.random)))

        def teach_roles() -> None:
            library.adopt(field.client.offer())
            field.clients[1].go()
            for number, course in enumerate(courses, 1):
                coach.teach([field.client], library, course)
                progress(TEACHING, number, len(courses) + 1)

        field.serve(teach_roles)
    with PracticeField(data_dir / "team", FORMATION, field_seed) as field:

        def teach_controller() -> None:
            library.adopt(field.client.offer())
            coach.teach(field.clients, library, controller_course(MatchDrills(field, coach.random)))
            progress(TEACHING, len(courses) + 1, len(courses) + 1)

        field.serve(teach_controller)
    return coach


def taught_team(bundle: bytes) -> Team:
    return Team("taught", [Behaviour("taught", bundle=bundle)], FORMATION)


def lose_half(match: Match) -> None:
    """A script for a game: each listener of team A misses half of its messages."""
    match.airs[0].loss = 0.5


def penalise_leader(match: Match) -> None:
    """A script for a game: team A's leader is taken off as play begins, and again every two minutes."""
    due = 0.0
    while not match.done:
        match.tick()
        if match.truth.time >= due and match.controller.board.state == PLAYING:
            for who in match.referee.playing(0):
                team = match.players[who].agent.team
                if team.group.term is not None:
                    match.referee.penalise(who, "pick-up")
                    due = match.truth.time + 120


def game_figures(game: MatchResult) -> dict[str, Any]:
    """All but the score are the taught team's."""
    taught = game.teams[0]
    return {
        "seed": game.seed,
        "score": list(game.score),
        "messages": taught.messages,
        "largest_message": taught.largest_message,
        "penalties": taught.penalties,
        "own_goals": taught.own_goals,
    }


def demonstrate(
    trials: int, seed: int, out: Path, progress: Stages, half: float | None = None
) -> MatchReport:
    with TemporaryDirectory(prefix="touchline-") as folder, Library(Path(folder, "laptop")) as library:
        coach = teach(library, Path(folder), seed, progress)
        names, samples = export_taught(library, ROOT, out / "match")
        team = taught_team(library.bundle(ROOT))
    games = play_matches(
        team,
        "hand-coded",
        trial_seeds(seed, trials),
        progress=lambda done, count: progress("Playing games", done, count),
        league=LEAGUE,
        half=half,
    )
    for game in games:
        write_report(out, game)
    minutes = round(coach.seconds / 60)
    figures = {
        "games": [game_figures(game) for game in games],
        "automata": len(names),
        "samples": samples,
        "coach_minutes": minutes,
    }
    lines = [
        f"The coach taught {len(names)} automata with {samples} samples, in {minutes} minutes of its time.",
        *(line for game in games for line in summary(game)),
        totals(games),
        READING,
        f"See {out} for each game's timeline and picture, and match.json for the automata.",
    ]
    return MatchReport(games, figures, lines)
