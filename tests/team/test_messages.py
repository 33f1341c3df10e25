"""What teammates tell one another, and what a robot makes of bad or late messages and settings."""

from math import dist, sqrt
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.swarm import Swarm, automaton, bundle, fours
from touchline.runtime.errors import TouchlineError
from touchline.runtime.settings import read_settings
from touchline.runtime.team import messages
from touchline.runtime.team.messages import Directive, MemberReport, Order
from touchline.runtime.team.statistics import Sighting, Tally, combine

TOPIC = messages.topic_of(())
DIRECTIVE = Directive("plays", ["left"], 3, {"a": "walk forward"}, None, Sighting(1.0, 0.5, 0.1, 2.0))
REPORT = MemberReport(
    2,
    7,
    1.0,
    "0badf00d",
    True,
    True,
    None,
    Tally(1, signals=["ready"]),
    Order("stand", 3),
    None,
    1,
    DIRECTIVE,
)
PACKED = messages.pack(TOPIC, REPORT)


def test_a_report_arrives_whole():
    assert messages.unpack(PACKED) == (TOPIC, REPORT)


@given(st.integers(0, len(PACKED)), st.integers(0, 3), st.binary(max_size=4))
def test_a_damaged_report_is_read_or_refused(place, cut, junk):
    try:
        _, report = messages.unpack(PACKED[:place] + junk + PACKED[place + cut :])
    except TouchlineError:
        return
    assert messages.unpack(messages.pack(TOPIC, report))[1] == report


@given(st.lists(st.lists(st.tuples(st.floats(-9, 9), st.floats(-9, 9)), min_size=1, max_size=5), min_size=1))
def test_tallies_of_subgroups_give_the_statistics_of_all_their_robots(groups):
    tally = combine([combine([Tally(1, 0, 1, x, y, x * x + y * y) for x, y in group]) for group in groups])
    points = [point for group in groups for point in group]
    centroid = [fmean(axis) for axis in zip(*points, strict=True)]
    assert list(tally.centroid) == pytest.approx(centroid, abs=1e-9)
    assert tally.spread == pytest.approx(sqrt(fmean(dist(each, centroid) ** 2 for each in points)), abs=1e-5)


@pytest.mark.parametrize(
    ("data", "problem"),
    [
        (TOPIC + b"\x02" + PACKED[len(TOPIC) + 1 :], "not of version 1"),
        (PACKED[:-3], "not readable"),
        (PACKED + bytes(20_000), "the limit is"),
        (messages.pack(TOPIC, REPORT._replace(player=9)), "other team settings"),
        (messages.pack(TOPIC, REPORT._replace(player=1)), "other team settings"),
        (messages.pack(TOPIC, REPORT._replace(time=float("nan"))), "must be a number"),
    ],
)
def test_a_bad_message_is_reported_and_play_goes_on(opened, tmp_path, data, problem):
    swarm = opened(Swarm(tmp_path, fours(1)))
    swarm.install(bundle(automaton("on", {"start": "go"}, orders={"go": {"all": "walk forward"}})))
    swarm.go()
    swarm.everyone[2].agent.team.radio.send(data)
    swarm.run(2)
    assert problem in swarm.serve(swarm.clients[0].status)["team"]["problem"]
    assert swarm.walking() == [1, 2, 3, 4]


def test_a_problem_is_forgotten_once_it_has_stopped(opened, tmp_path):
    swarm = opened(Swarm(tmp_path, {"a": 1, "b": 2}))
    swarm.everyone[2].agent.team.radio.send(PACKED[:-3])
    team = swarm.everyone[1].agent.team
    swarm.seconds_until(lambda: team.problem)
    assert swarm.seconds_until(lambda: not team.problem, limit=61) > 59


@pytest.mark.parametrize("name", ["left back", "goal left"])
def test_a_robot_that_is_called_like_a_place_is_told_where_to_change_that(opened, tmp_path, name):
    with pytest.raises(TouchlineError, match=f"'{name}' is already a target.*team.formation"):
        opened(Swarm(tmp_path, {"goalie": 1, name: 2}))


def test_a_backlog_of_old_messages_does_not_pass_for_news(opened, tmp_path):
    swarm = opened(Swarm(tmp_path, fours(1)))
    swarm.run(1)

    def ages():
        return [mate["age"] for mate in swarm.serve(swarm.clients[0].status)["team"]["groups"][0]["heard"]]

    swarm.air.delay = 0.6
    swarm.run(2)
    assert len(ages()) == 3
    assert all(0.55 < age < 0.85 for age in ages())
    swarm.air.delay = 3.0
    swarm.run(6)
    assert ages() == []


PLAYERS = '[team.players]\n1 = "tcp://127.0.0.1:1"\n2 = "tcp://127.0.0.1:2"\n'


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (PLAYERS + "[team.formation]\nkeeper = 1", "player 2 must have one place"),
        (PLAYERS + "[team.formation]\na = 1\nb = {c = 2, d = 1}", "player 1 must have one place"),
        (PLAYERS + "[team.formation]\na = 1\nb = 2\nc = 3", "no address for player 3"),
        (PLAYERS + "[team.formation]\nall = 1\nb = 2", "has a meaning in orders"),
        (PLAYERS + "[team.formation]\na = 1\nb = 2\nc = {}", "1 to 20 members"),
        (PLAYERS + '3 = "tcp://127.0.0.1:2"', "repeats another's number or address"),
        (PLAYERS + 'keeper = "tcp://127.0.0.1:3"', "a player's number"),
        (PLAYERS + '3 = "10.0.0.3"', "is no endpoint"),
        (PLAYERS + "[team.formation" + ".a" * 40 + "]\nb = 1", "nested more than 32"),
    ],
)
def test_wrong_team_settings_name_their_cause(tmp_path, text, cause):
    (tmp_path / "robot.toml").write_text(text)
    with pytest.raises(TouchlineError, match=cause):
        read_settings(tmp_path / "robot.toml")
