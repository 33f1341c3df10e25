"""The taught team in short simulated games. benchmarks/taught_match.py plays the whole ones."""

import pytest

from tests.support.rigs import touchline_json
from touchline.runtime.bridge import Kick
from touchline.tools.demos.match import LEAGUE, lose_half, penalise_leader, taught_team
from touchline.tools.demos.match_course import ROOT
from touchline.tools.demos.match_shots import count_saves
from touchline.tools.experiments import Behaviour
from touchline.tools.match import play_match

pytestmark = [pytest.mark.trials, pytest.mark.timeout(900)]
SEED = 100  # those below are kept for the figures


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    out = tmp_path_factory.mktemp("match")
    return out, touchline_json("demo", "match", "--half", 30, "--seed", SEED, "--out", out)


def test_the_taught_team_plays_a_legal_game(demo):
    out, result = demo
    (game,) = result["games"]
    assert game["score"][1] == game["own_goals"] == game["penalties"] == 0
    assert 0 < game["messages"] <= 1200
    assert 0 < game["largest_message"] <= 128
    assert "full time" in (out / f"seed-{game['seed']}.txt").read_text()
    assert (out / f"seed-{game['seed']}.png").is_file()


def test_the_taught_keeper_stops_half_of_the_shots(demo):
    saves, shots = count_saves(Behaviour.of(f"keeper@{demo[0] / 'match.json'}"), range(SEED, SEED + 50))
    assert shots >= 30
    assert saves >= shots / 2


def test_the_team_plays_on_without_its_leader_and_half_of_its_messages(demo):
    def hinder(match):
        lose_half(match)
        penalise_leader(match)

    team = taught_team(Behaviour.of(f"{ROOT}@{demo[0] / 'match.json'}").bundle)
    game = play_match(team, "hand-coded", SEED, league=LEAGUE, half=75, script=hinder)
    assert game.teams[0].offences["pick-up"] >= 1
    assert not game.errors
    kickers = {leg.player for half in game.halves for leg in half.path if leg.cause in set(Kick)}
    assert len(kickers & {1, 2, 3}) >= 2  # its field players
