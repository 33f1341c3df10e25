"""Whole matches in the simulator, and a referee to practise with. See docs/matches.md."""

from touchline.tools.match.controller import GameController
from touchline.tools.match.leagues import LEAGUES, League
from touchline.tools.match.live import LiveMatch, play_live
from touchline.tools.match.match import Match
from touchline.tools.match.referee import AutomaticReferee, Event
from touchline.tools.match.results import MatchResult, TeamResult
from touchline.tools.match.running import GamesLost, play_match, play_matches
from touchline.tools.match.teams import Team

__all__ = [
    "LEAGUES",
    "AutomaticReferee",
    "Event",
    "GameController",
    "GamesLost",
    "League",
    "LiveMatch",
    "Match",
    "MatchResult",
    "Team",
    "TeamResult",
    "play_live",
    "play_match",
    "play_matches",
]
