"""Corrections that know the way to the goal, and so carry over to other layouts."""

import json
import sqlite3
from contextlib import closing
from math import atan2, cos, hypot, pi, sin
from random import Random

import pytest

from touchline.runtime.clock import SteppedClock
from touchline.runtime.corrections import SLOT_CHOICES, Correction, Corrections, MatchSettings, table
from touchline.runtime.corrections.way import CLEAR, RAYS, SHORT_OF_THE_GOAL, mirrored, way_to_goal
from touchline.runtime.data.store import Store
from touchline.runtime.errors import TouchlineError
from touchline.runtime.fan import Fan
from touchline.tools.experiments import Behaviour, Episode, Scenario
from touchline.tools.files.corrections import read_corrections, write_corrections

WIDE, TIGHT = Fan((5.0,) * 15, 7), Fan((2.5,) * 15, 7)  # too unlike for Algorithm 3
FREE = [4.0, 0.0, *[CLEAR] * 5]
BLOCKED_ON_THE_LEFT = [4.0, 0.0, CLEAR, 0.16, 0.01, 0.0, 0.1]


def taught(point, choice, way, fan=WIDE, **settings):
    corrections = Corrections(SteppedClock(), MatchSettings(**settings))
    corrections.apply([Correction(point, choice, *fan[:2], id=1, way=way)])
    return corrections.point(point, SLOT_CHOICES if point == "direction" else ("shoot", "dribble"))


def test_a_way_measures_from_the_ball_and_ignores_the_goal_itself():
    ranges = [5.0] * 90
    ranges[40] = 3.8  # a post
    assert way_to_goal(ranges, (0.25, 0.0), (4.0, 0.0)) == FREE
    ranges[47] = 0.5  # 5 degrees to the robot's left, and twice that to the ball's
    way = way_to_goal(ranges, (0.25, 0.0), (4.0, 0.0))
    assert way[2:] == pytest.approx([CLEAR, CLEAR, 0.174, 0.174 - pi / 20, pi / 10 - 0.174], abs=0.002)
    assert way_to_goal(ranges[::-1], (0.25, 0.0), (4.0, 0.0)) == mirrored(way)


def test_the_clearances_are_those_of_a_plain_search():
    chance = Random(0)
    for _ in range(200):
        ranges = [chance.uniform(0.3, 5.0) if chance.random() < 0.15 else 9.0 for _ in range(90)]
        ranges[chance.randrange(90)] = None
        (x, y), goal = (chance.uniform(0, 0.4), chance.uniform(-0.2, 0.2)), (3.0, chance.uniform(-4, 4))
        line, near = atan2(goal[1] - y, goal[0] - x), SHORT_OF_THE_GOAL * hypot(*goal)
        swept = [((number - 44.5) * pi / 90, free) for number, free in enumerate(ranges) if free]
        blocked = [atan2(free * sin(at) - y, free * cos(at) - x) - line for at, free in swept if free < near]
        expected = [min([CLEAR, *(abs(each - ray) for each in blocked)]) for ray in RAYS]
        assert way_to_goal(ranges, (x, y), goal)[2:] == pytest.approx(expected, abs=0.00051)


def test_there_is_no_way_where_the_sweep_did_not_look():
    assert way_to_goal([5.0] * 90, (0.25, 0.0), (-1.0, 3.0)) is None
    assert way_to_goal([5.0] * 40 + [None] * 50, (0.25, 0.0), (4.0, 0.0)) is None


def test_it_fires_where_the_way_is_alike_whatever_the_rest_of_the_fan():
    action = taught("action", "shoot", FREE)
    assert action.decide(WIDE, "dribble", FREE).similarity == 1
    assert action.decide(TIGHT, "dribble", [3.0, *FREE[1:]]).similarity == pytest.approx(0.9**0.25)
    assert action.decide(WIDE, "dribble", BLOCKED_ON_THE_LEFT).source == "controller"
    assert action.decide(WIDE, "dribble", [1.0, *FREE[1:]]).source == "controller"


def test_the_settings_shorten_its_reach_too():
    action = taught("action", "shoot", FREE, scale=1.0)
    assert [action.decide(WIDE, "dribble", [far, *FREE[1:]]).choice for far in (3.4, 3.3)] == [
        "shoot",
        "dribble",
    ]


def test_a_decision_without_a_way_is_compared_by_its_fan():
    action = taught("action", "shoot", FREE)
    assert [action.decide(fan, "dribble").choice for fan in (WIDE, TIGHT)] == ["shoot", "dribble"]


def test_a_direction_follows_the_goal_changes_sides_and_keeps_off_blockers():
    direction = taught("direction", 5, BLOCKED_ON_THE_LEFT)
    assert direction.decide(WIDE, 0, [4.0, pi / 5, *BLOCKED_ON_THE_LEFT[2:]]).choice == 8
    assert direction.decide(WIDE, 0, mirrored(BLOCKED_ON_THE_LEFT)).choice == 9
    crowded = Fan((5.0,) * 5 + (1.0,) * 3 + (5.0,) * 7, 7)
    assert direction.decide(crowded, 0, BLOCKED_ON_THE_LEFT).choice == 4
    meant = taught("direction", 5, BLOCKED_ON_THE_LEFT, crowded)
    assert meant.decide(crowded, 0, BLOCKED_ON_THE_LEFT).choice == 5


def test_noise_in_a_symmetric_layout_does_not_change_the_coachs_side():
    way = [4.0, 0.002, 0.0, 0.09, CLEAR, 0.12, 0.0]
    assert taught("direction", 4, way).decide(WIDE, 0, mirrored(way)).choice == 4


def test_a_correction_without_a_way_fires_the_same_whatever_the_decisions_way():
    random, direction, fired = Random(0), taught("direction", 5, None, TIGHT), set()
    for _ in range(200):
        fan = Fan(tuple(random.uniform(1.7, 3.3) for _ in range(15)), random.randint(-1, 15))
        plain, beside = (
            direction.decide(fan, 0, way) for way in (None, random.choice([FREE, BLOCKED_ON_THE_LEFT]))
        )
        assert (plain.choice, plain.similarity) == (beside.choice, beside.similarity)
        fired.add(plain.source)
    assert fired == {"correction", "controller"}


def test_a_new_correction_overrides_an_old_one_until_it_is_disabled_or_undone():
    action = taught("action", "shoot", None)
    new = Correction("action", "dribble", *WIDE[:2], id=2, way=FREE)
    for state, choice in (
        ("active", "dribble"),
        ("disabled", "shoot"),
        ("active", "dribble"),
        ("undone", "shoot"),
    ):
        action.apply(new._replace(state=state))
        assert [action.decide(WIDE, "shoot", way).choice for way in (FREE, None)] == [choice] * 2


@pytest.mark.parametrize("way", [FREE[1:], [float("nan"), *FREE[1:]], "left"])
def test_a_bad_way_is_refused(way):
    with pytest.raises(TouchlineError, match="the way of 'action'"):
        taught("action", "shoot", FREE).decide(WIDE, "shoot", way)


def test_the_dribblers_correction_keeps_its_way_in_the_store_and_in_a_file(tmp_path):
    with Episode(Scenario(blockers=[(1.2, 0.1)]), data_dir=tmp_path) as episode:
        seen = episode.step()
        assert seen.choice == "shoot"
        episode.correct("dribble")
        (correction,) = episode.behaviour.corrections
    assert correction.way == seen.way
    write_corrections(path := tmp_path / "taught.json", [correction], MatchSettings())
    assert (read_corrections(path)[0], json.loads(path.read_text())["version"]) == ([correction], 2)
    other_layout = Scenario(blockers=[(1.5, -0.1), (-0.6, 1.0), (-0.8, -1.0)])
    with Episode(other_layout, Behaviour.of(path), data_dir=tmp_path / "other") as episode:
        assert episode.step().choice == "dribble"
    assert (
        Episode(other_layout, Behaviour(corrections=[correction._replace(way=None)])).step().choice == "shoot"
    )

    (file,) = tmp_path.glob("*/touchline.db")
    with closing(Store(file.parent)) as store:
        assert store.read(lambda connection: list(table.active(connection))) == [correction]
    with closing(sqlite3.connect(file)) as connection, connection:
        assert connection.execute("PRAGMA user_version").fetchone() == (3,)
        connection.execute("UPDATE correction_ways SET way = ?", (json.dumps(FREE),))
    with (
        closing(Store(file.parent)) as store,
        pytest.raises(TouchlineError, match="correction 1 has changed"),
    ):
        store.read(lambda connection: list(table.active(connection)))
