"""Team play within a league's limits, under a scripted stand-in for the GameController."""

from contextlib import closing
from random import Random

import pytest

from tests.field.controller import PLAYING, SET
from tests.support.league import CHASE, FLOOD, Chase, Match
from tests.support.swarm import above, automaton, bundle, fours, when
from touchline.runtime.geometry import Pose
from touchline.runtime.team.status import describe_team
from touchline.runtime.world import World
from touchline.runtime.world.location import Location

TIMER = "timer", "continuous"
PHASES = bundle(
    automaton(
        "phases",
        {"start": "early", "early": above(3.0, "late", "early")},
        [TIMER],
        {"early": {"all": "turn left"}, "late": {"d": "walk forward", "all": "turn right"}},
    )
)


@pytest.fixture
def new_match(opened, tmp_path):
    """Robots tick ten times a second here, which is as often as they consider a message."""
    return lambda data, **options: opened(closing(Match(tmp_path, data, period=0.1, **options)))


def is_legal(match):
    return match.counted <= match.budget and max(map(len, match.packets)) <= 128


@pytest.mark.parametrize(("loss", "obeyed", "right"), [(0.1, 0.85, 0.55), (0.5, 0.6, 0.35)])
def test_a_whole_game_of_changing_orders_is_legal_and_played(new_match, loss, obeyed, right):
    match = new_match(CHASE, loss=loss, seed=11)
    match.play_game(chase := Chase(match))
    assert is_legal(match)
    assert chase.obeyed > obeyed * chase.ticks
    assert chase.right > right * chase.ticks
    assert chase.alone < 0.02 * chase.ticks


def test_a_flood_is_paced_to_the_end_of_the_game(new_match):
    match, counts = new_match(FLOOD), []
    match.play_game(lambda: counts.append(match.counted))
    assert is_legal(match)
    assert 450 < counts[len(counts) // 2] < 650
    assert counts[-1] - counts[-600] > 20  # in the last minute


@pytest.mark.parametrize("seed", range(4))
def test_no_restarts_silences_or_delays_exceed_the_budget(new_match, seed):
    random = Random(seed)
    match = new_match(FLOOD, budget=random.choice([150, 400, 1200]), lag=random.choice([0, 2.5]), seed=seed)
    match.seconds = 150.0
    match.first_half = 0
    match.kick_off()
    while match.seconds > -60:
        match.deaf = set(random.sample([1, 2, 3, 4], random.randint(0, 4)))
        match.air.apart = set(random.sample([1, 2, 3, 4], random.randint(0, 2)))
        match.start(player := random.randint(1, 4))
        for _ in range(2):
            match.agents[player].referee.press_button(match.agents[player].world)
        match.run(random.uniform(1, 25))
    assert match.counted > 40
    assert is_legal(match)


@pytest.mark.parametrize("deaf", [{1}, {1, 2, 3, 4}])
def test_robots_that_no_longer_hear_the_referee_keep_talking_within_the_budget(new_match, deaf):
    match = new_match(FLOOD, budget=400)
    match.first_half, match.seconds = 0, 300.0
    match.kick_off()
    match.deaf, before = deaf, match.agents[1].team.sent
    match.run(400)
    assert match.agents[1].team.sent > before + 50
    assert is_legal(match)


def test_a_robot_that_restarts_in_a_match_is_silent_until_it_hears_the_count(new_match):
    match = new_match(FLOOD)
    match.kick_off()
    match.deaf = {2}
    match.start(2)
    match.run(20)
    team = match.agents[2].team
    assert team.sent == 0
    assert "until a GameController" in describe_team(team)["problem"]
    match.deaf = set()
    assert match.seconds_until(lambda: team.groups[0].order) < 15


def test_a_robot_that_knows_of_no_match_is_silent_until_it_is_started(new_match):
    match = new_match(FLOOD)
    match.deaf = {1, 2, 3, 4}
    match.run(30)
    assert [agent.team.sent for agent in match.agents.values()] == [0] * 4
    assert "until a GameController" in describe_team(match.agents[1].team)["problem"]


def test_a_team_practises_with_the_button_and_no_gamecontroller(new_match):
    match = new_match(PHASES)
    match.deaf = {1, 2, 3, 4}
    for agent in [*match.agents.values()] * 2:
        agent.referee.press_button(agent.world)
    assert match.seconds_until(lambda: match.walking() == [4] and len(match.leaders()) == 1) < 45


@pytest.mark.parametrize("loss", [0.0, 0.5])
def test_a_penalised_leader_is_replaced_at_once_and_says_nothing(new_match, loss):
    match = new_match(PHASES, loss=loss)
    match.kick_off()
    match.run(30)
    (leader,) = match.leaders()
    match.penalised = {leader}
    assert match.seconds_until(lambda: match.leaders() not in ([], [leader])) < 3
    sent, walking = match.agents[leader].team.sent, set()
    match.run(45, each=lambda: walking.add(tuple(match.walking())))
    assert (walking, match.agents[leader].team.sent) == ({(4,)}, sent)
    (successor,) = match.leaders()
    assert match.agents[successor].team.tally.playing == 3
    match.penalised = set()
    match.seconds_until(lambda: match.agents[successor].team.tally.playing == 4, limit=60 if loss else 2)
    assert match.leaders() == [successor]


@pytest.mark.parametrize(("dead", "limit"), [(1, 31), (3, 73)])
def test_a_robot_that_dies_unpenalised_is_noticed_in_the_end(new_match, dead, limit):
    match = new_match(PHASES)
    match.kick_off()
    del match.agents[dead]
    assert match.seconds_until(lambda: match.agents[2].team.tally.playing == 3) < limit
    match.run(2)
    assert (len(match.leaders()), match.walking()) == (1, [4])


def test_a_quiet_team_only_shows_that_it_is_there(new_match):
    match = new_match(PHASES)
    match.kick_off()
    match.run(20)
    before = match.counted
    match.run(60)
    assert match.counted - before <= 60 / 5 + 3 * 60 / 12 + 1


def test_a_robot_that_is_not_located_gets_a_fresh_ball_to_find_its_side_by(new_match, monkeypatch):
    location = Location(Pose(1.0, 0.5, 0.0), 1.0)
    match, balls = new_match(PHASES), []
    seer, lost = match.agents[3], match.agents[2]
    monkeypatch.setattr(World, "location", property(lambda world: location if world is seer.world else None))
    match.distances = {3: 1.0}
    match.kick_off()
    match.run(30)
    match.run(30, each=lambda: balls.append(lost.team.ball))
    assert {ball[:2] for ball in balls} == {(2.0, 0.5)}
    assert sum(ball.age < 3.0 for ball in balls) > 0.8 * len(balls)  # the usual renewal would give 0.6


def test_after_set_the_same_leader_starts_its_controller_afresh(new_match):
    match = new_match(PHASES)
    match.kick_off()
    match.run(10, SET)
    match.run(2, PLAYING)
    assert [agent.team.groups[0].order.behaviour for agent in match.agents.values()] == ["turn left"] * 4
    match.run(3)
    assert (match.leaders(), match.walking()) == ([1], [4])


@pytest.mark.parametrize("loss", [0.0, 0.5])
def test_signals_and_outcomes_reach_a_controller_of_subgroups(new_match, loss):
    call = automaton("call", {"start": "signal ready", "signal ready": "stand"})
    once = automaton("once", {"start": "done"})
    pair = automaton(
        "pair",
        {"start": "ask", "ask": when(True, "end", "ask"), "end": when(True, "done", "end", feature=1)},
        [("heard ready", "category"), ("done", "category")],
        {"ask": {"b": "call", "all": "stand"}, "end": {"all": "once"}},
    )
    top = automaton(
        "top",
        {"start": "first", "first": when(True, "then", "first")},
        [("done", "category")],
        {"first": {"all": "pair"}, "then": {"back": "walk forward", "all": "stand"}},
    )
    formation = {"front": {"a": 1, "b": 2}, "back": {"a": 3, "b": 4}}
    match = new_match(bundle(call, once, pair, top), formation=formation, loss=loss)
    match.kick_off()
    match.seconds_until(lambda: match.walking() == [3, 4])
    assert is_legal(match)


def test_twenty_members_and_deeply_nested_controllers_fit(new_match):
    nested = [automaton("0", {"start": "go"}, orders={"go": {"all": "walk forward"}})]
    nested += [automaton(f"{level + 1}", {"start": f"{level}"}, orders={}) for level in range(30)]
    match = new_match(bundle(*nested), formation={f"m{n}": n for n in range(1, 21)}, budget=12_000)
    match.kick_off()
    match.seconds_until(
        lambda: len(match.leaders()) == 1 and not any(a.team.solo for a in match.agents.values())
    )
    assert len(match.walking()) == 20
    assert max(map(len, match.packets)) in range(120, 129)


def test_a_robot_with_another_formation_is_told_so(new_match):
    match = new_match(PHASES)
    match.formation = fours(1) | {"a": 2, "b": 1}
    match.start(2)
    match.kick_off()
    assert "player 2 has other team settings" in match.agents[1].team.problem
