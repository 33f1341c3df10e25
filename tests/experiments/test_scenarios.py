from itertools import combinations
from math import dist

import numpy as np
import pytest

from tests.support.rigs import ROOT
from touchline.runtime.errors import TouchlineError
from touchline.runtime.field import Field
from touchline.tools.experiments import Episode, Radio, Robot, Scenario, run_trials
from touchline.tools.experiments.scenario import MAX_FIGURES


@pytest.fixture
def read(tmp_path):
    def read(text):
        (path := tmp_path / "scenario.toml").write_text(text)
        return Scenario.of(path)

    return read


def test_the_shortest_file_is_the_same_as_the_object(read):
    scenario = read("ball = [1, 0.5]\nblockers = [[2, 0]]\n[[robots]]\npose = [0, 0, 1.5]")
    assert scenario == Scenario(ball=np.array([1, 0.5]), blockers=[(2, 0)], robots=[Robot((0, 0, 1.5))])
    truth = Episode(scenario).truth
    assert (truth.ball, truth.blockers, truth.robots) == ((1, 0.5), [(2, 0)], [(0, 0, 1.5)])


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("bal = [0, 0]", "unknown key in scenario: 'bal'"),
        ("ball = [0]", r"scenario.ball must be \[x, y\]"),
        ("ball = [3.5, 0]", "the x of scenario.ball must be from -3 to 3 m"),
        ("ball = [0, [0, nan]]", r"scenario.ball\[1\]\[1\]"),
        ("blockers = [0, 1]", r"scenario.blockers\[0\]"),
        ("ball = [1, 0]\nblockers = [[1.1, 0]]", r"scenario.ball and scenario.blockers\[0\] overlap"),
        ("[[robots]]\npose = [0, 0, 90]", r"heading of scenario.robots\[0\].pose .* radians"),
        ("[[robots]]\nside = 'left'", r"scenario.robots\[0\].side must be one of ours, theirs"),
        ("[[robots]]\nbehaviour = 'gone.json'", r"scenario.robots\[0\].behaviour: cannot read .*gone.json"),
        ("[[robots]]\nball = [0, 0]", "'ball' must stand above the first"),
        ("[robots]\npose = [0, 0, 0]", r"write \[\[robots\]\]"),
        ("[[robots]]\nname = 'a'\n[[robots]]\nname = 'a'", "scenario.robots: two of ours"),
        ("[[robots]]\n" * 15, "scenario.robots"),
        (f"blockers = {[[1, 1]] * 11}\nlayout = 1", "scenario.blockers"),
        ("field = 'moon'", "scenario.field: unknown field 'moon'"),
        ("[field]\nlength = 0", "scenario.field.length"),
        ("rough = 'yes'", "scenario.rough"),
        ("seconds = 0", "scenario.seconds"),
        ("[radio]\nloss = 10", "scenario.radio.loss"),
        ("arrange = 'os:system'", "unknown key"),
        ("ball = [0, 0", "scenario.toml"),
        ("", "empty"),
    ],
)
def test_a_bad_scenario_gets_a_message_that_names_the_key(read, text, named):
    with pytest.raises(TouchlineError, match=named):
        read(text)


def test_random_places_follow_the_seed_and_keep_their_distance():
    square = (-0.7, 0.7), (-0.7, 0.7)
    scenario = Scenario(
        ball=square, blockers=[square, (0, 0)], robots=[Robot((*square, (-1, 1)), fallen=0.5)]
    )

    def start(seed):
        episode = Episode(scenario, seed=seed)
        places = episode.truth.ball, episode.robot.pose[:2], *episode.truth.blockers
        assert all(dist(*pair) >= 0.5 for pair in combinations(places, 2))
        assert all(abs(each) <= 0.7 for place in places for each in place)
        return places, episode.robot.fallen

    starts = [start(seed) for seed in range(30)]
    assert len(set(starts)) == 30
    assert starts[7] == start(7)
    assert 5 < sum(fallen for _, fallen in starts) < 25
    with pytest.raises(TouchlineError, match=r"scenario.ball finds no place"):
        run_trials(scenario.replace(clearance=3))


def test_the_world_and_the_sides_are_the_scenarios(read):
    scenario = read(
        "rough = true\ndelay = 2\n[field]\nname = 'SPL'\nlength = 8\n[[robots]]\n[[robots]]\nside = 'Theirs'"
    )
    episode = Episode(scenario)
    assert episode.truth.field == episode.runtime.world.field == Field.named("spl")._replace(length=8)
    assert [each.world.attacked for each in episode.runtimes] == ["yellow", "blue"]
    assert all(1.4 <= robot.delay <= 2.6 and robot.delay != 2 for robot in episode.robots)
    assert len(Scenario.of(ROOT / "examples/duel.toml").robots) == 2


def test_an_opponent_scores_in_our_goal():
    robots = [Robot((2, 1, 0), behaviour="still"), Robot((-1.5, 0, 3.14), "theirs", "darwin")]
    assert Episode(Scenario(ball=(-2, 0), robots=robots, seconds=30)).finish().outcome == "own goal"


def test_only_teammates_hear_one_another_and_the_radio_loses_what_it_should():
    def received(**world):
        robots = [Robot(), Robot(), Robot(side="theirs")]
        episode = Episode(Scenario(robots=robots, seconds=12, camera=(32, 24), **world), "still")
        episode.finish()
        return [each.agent.team.received for each in episode.runtimes]

    plain = received()
    assert plain[0] > 30
    assert plain[2] == 0
    assert 0 < sum(received(rough=True)) < sum(plain) - 4
    assert received(radio=Radio(loss=1)) == [0, 0, 0]


@pytest.mark.parametrize("field", ["spl-2010", "spl", "hsl-small"])
def test_the_fullest_field_can_be_played(field):
    in_view = [Robot((each // 3 / 2, each % 3 / 2 - 0.5, 0)) for each in range(MAX_FIGURES - 1)]
    scenario = Scenario(field=field, robots=[Robot((-3, 0, 0)), *in_view], seconds=0.1)
    assert Episode(scenario).finish().outcome == "timeout"


@pytest.mark.parametrize(
    ("rules", "heading", "outcome", "ball_returned"),
    [
        ({}, 1.57, "out", False),
        ({"ball_out": "returns"}, 1.57, "timeout", True),
        ({}, 0, "timeout", True),
        ({"blocker_touched": "nothing"}, 0, "timeout", False),
    ],
)
def test_when_a_trial_ends(rules, heading, outcome, ball_returned):
    episode = Episode(Scenario(ball=(0, 1), blockers=[(1, 1)], seconds=2, camera=(32, 24), **rules), "still")
    episode.truth.kick_ball("shot", heading, 5)
    trial = episode.finish()
    assert (trial.outcome, trial.seconds, episode.truth.ball == (0, 1)) == (outcome, 2, ball_returned)
    assert (trial.played < 1) == (outcome == "out")


def test_a_mistyped_layout_gets_the_list_of_layouts():
    with pytest.raises(TouchlineError, match=r"no file 4, and no such layout.*unseen"):
        Scenario.of(4)
