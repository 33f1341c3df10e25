"""Short matches between real runtimes, from pixels."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from math import dist

import pytest

from tests.support.rigs import PATIENCE, ROOT, touchline, wait_until
from tests.support.swarm import automaton, bundle, when
from touchline.runtime.errors import TouchlineError
from touchline.runtime.geometry import Pose
from touchline.runtime.skills import Skill
from touchline.tools.client import Client
from touchline.tools.experiments import Behaviour
from touchline.tools.match import LEAGUES, GamesLost, Match, Team, play_live, play_match, play_matches
from touchline.tools.recordings import Recording, verify

SHORT = {"league": LEAGUES["hsl-small"]._replace(half=4, ready=2, whistle_lag=1), "players": 2}


class Broken(Skill):
    def __init__(self, corrections):
        pass

    def step(self, world, motion):
        raise ValueError("no legs")


def play_until(match, condition):
    while not condition():
        assert not match.done, match.referee.events
        match.tick()


def test_a_robot_scores_from_pixels_in_each_half_and_hears_of_it():
    match = Match("hand-coded", "still", 1, league=SHORT["league"], half=90, players=1)
    board, world = match.controller.board, match.players[0, 1].world
    for goals, end in (1, 1), (2, -1):
        play_until(match, lambda: world.game.state == "playing" == board.state and board.set_play == "none")
        match.referee.move_ball((3.2 * end, 0.0))
        match.referee.move_robot((0, 1), pose := Pose(2.5 * end, 0.0, 0.0 if end > 0 else 3.14))
        world.put(pose if end > 0 else pose.mirrored())
        play_until(match, lambda: world.game.score == (goals, 0))  # noqa: B023
        match.controller.finish()
    result = match.finish()
    assert result.score == (2, 0)
    assert [(each.half, each.player) for each in result.events if each.kind == "goal"] == [(1, 1), (2, 1)]
    assert all(half.path for half in result.halves)


def test_a_game_depends_only_on_its_seed():
    with ThreadPoolExecutor(2) as executor:
        first, second = play_matches("hand-coded", "hand-coded", [3, 4], executor=executor, **SHORT)
    again = play_match("hand-coded", "hand-coded", 4, **SHORT)
    assert (again.teams, again.events, again.halves) == (second.teams, second.events, second.halves)
    assert first.halves != second.halves
    assert all(team.messages > 0 and 0 < team.largest_message <= 128 for team in first.teams)


def test_the_referee_overhears_the_teams_radio():
    def shout(match):
        play_until(match, lambda: match.controller.board.state == "ready")
        match.airs[1].radio(9, match.runtimes[0].clock).send(bytes(513))

    a, b = play_match("still", "still", script=shout, **SHORT).teams
    assert (a.overran, b.overran, b.largest_message) == (False, True, 513)


def test_a_controller_plays_under_the_names_that_it_uses():
    walker = automaton("walker", {"start": "walk forward"})
    plays = automaton("plays", {"start": "go"}, orders={"go": {"attacker": "walker", "keeper": "stand"}})
    match = Match(Behaviour("plays", bundle=bundle(walker, plays)), "still", **SHORT | {"half": 30})
    assert list(match.names.values()) == ["A1 keeper", "A2 attacker", "B1", "B2"]
    play_until(match, lambda: match.players[0, 2].world.game.state == "playing")
    before = list(match.truth.robots)
    play_until(match, lambda: match.controller.board.clock < 22)
    assert [dist(a[:2], b[:2]) > 0.5 for a, b in zip(before, match.truth.robots)][:2] == [False, True]  # noqa: B905


def test_names_are_also_taken_from_targets_and_from_my_name():
    tree = when("Goalie", "stand", "go to(Back)")
    team = Team.of(Behaviour(bundle=bundle(automaton("flat", {"start": tree}, [("my name", "category")]))))
    assert team.formation_of(3) == {"Goalie": 1, "Back": 2, "player 3": 3}
    with pytest.raises(TouchlineError, match=r"more than the match's 1 players \(Goalie, Back\)"):
        team.formation_of(1)


def test_a_lost_game_does_not_cost_the_others():
    def fail(match):
        assert match.seed, "seed 0"

    with pytest.raises(GamesLost, match="seed 0: AssertionError") as lost:
        play_matches("still", "still", 2, workers=1, script=fail, **SHORT | {"players": 1})
    assert [each.seed for each in lost.value.results] == [1]


def test_a_live_match_can_be_read_paused_and_changed(tmp_path):
    with Match("still", "still", data_dir=tmp_path, **SHORT | {"half": 600}) as match:
        play_until(match, lambda: match.controller.board.state == "playing")
        with play_live(match, speed=100, paused=True) as live:
            live.place_robot("B2", Pose(1.0, 2.0, 0.5))
            live.place_ball(-1.0, 1.0)
            live.penalise("A1").result(PATIENCE)
            with pytest.raises(TouchlineError, match="already out of play"):
                live.penalise("A1").result(PATIENCE)
            scene = json.loads(json.dumps(live.scene()))
            with Client(live.endpoints["A2"], timeout=PATIENCE) as client:
                assert client.status()["tick"] == client.status()["tick"]
            assert live.scene()["time"] == scene["time"]
            assert (scene["ball"], scene["robots"]["B2"]) == ([-1.0, 1.0], [1.0, 2.0, 0.5])
            assert (scene["players"]["A1"]["penalty"], live.events()[-1]["text"]) == ("pick-up", "pick-up")
            live.paused = False
            wait_until(lambda: live.scene()["time"] > scene["time"])
            live.paused = True
            assert live.do(lambda match: match.truth.time).result(PATIENCE) == live.scene()["time"]
        with pytest.raises(TouchlineError, match="closed"):
            live.place_ball(0, 0).result(PATIENCE)


def test_a_cancelled_change_is_not_made_and_the_match_goes_on():
    with play_live(Match("still", "still", **SHORT), paused=True) as live:
        cancelled = live.do(lambda match: live.place_robot("A1", Pose(1.0, 1.0)).cancel())
        assert cancelled.result(PATIENCE)
        assert live.do(lambda match: match.robots[0, 1].pose).result(PATIENCE) != Pose(1.0, 1.0)


def test_the_hand_coded_team_replays_without_trust(tmp_path):
    def briefly(match):
        play_until(match, lambda: match.controller.board.state == "set")
        match.referee.abandon()

    result = play_match("hand-coded", "still", recordings=tmp_path, script=briefly, **SHORT)
    assert [verify(Recording(path)).differing_ticks for path in result.recordings] == [0] * 4


def test_the_command_reports_records_and_names_a_behaviour_that_raised(tmp_path):
    options = "--half", 2, "--players", 1, "--out", tmp_path, "--json"
    done = touchline("match", "hand-coded", f"{__name__}:Broken", *options)
    assert done.returncode == 1 and re.search(
        "B1 +error: the behaviour failed: ValueError: no legs", done.stderr
    )
    (game,) = json.loads(done.stdout)["games"]
    assert game["score"] == [0, 0] and game["timeline"][-1]["text"] == "full time"
    assert "half-time" in (tmp_path / "seed-0.txt").read_text()
    assert (tmp_path / "seed-0.png").read_bytes().startswith(b"\x89PNG")
    assert game["recordings"][0] == str(tmp_path / "recordings" / "seed-0-A1.rec")
    assert touchline("replay", game["recordings"][0]).returncode == 0


def test_the_manuals_example_runs():
    exec((ROOT / "docs/matches.md").read_text().split("```python")[1].split("```")[0], {})
