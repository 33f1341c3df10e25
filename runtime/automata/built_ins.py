"""Fills a repertoire with touchline's features, skills and targets, and then with a user's own."""

from collections.abc import Sequence

from touchline.runtime.automata.match_features import add_match
from touchline.runtime.automata.repertoire import Repertoire
from touchline.runtime.automata.soccer_features import add_features
from touchline.runtime.automata.soccer_skills import add_skills
from touchline.runtime.automata.team_features import add_team, add_teammates
from touchline.runtime.corrections import Corrections
from touchline.runtime.process import own_code
from touchline.runtime.team.team import Team


def make_repertoire(
    corrections: Corrections, extensions: Sequence[str] = (), team: Team | None = None
) -> Repertoire:
    repertoire = Repertoire(team)
    add_features(repertoire)
    add_skills(repertoire, corrections)
    add_team(repertoire)
    add_match(repertoire, corrections)
    add_teammates(repertoire)
    repertoire.finish_built_ins()
    for extension in extensions:
        own_code.make(extension, repertoire)
    return repertoire
