"""A reckless behaviour under a referee keeps the rules. One robot in the rough world, from pixels."""

from math import dist, hypot, pi

import pytest

from tests.field.controller import PLAYER, READY, SET, THEM, US
from tests.field.situation import (
    DIRECT,
    FIELD,
    GOAL_KICK,
    GOAL_LINE,
    MARK,
    PENALTY_KICK,
    PUSHING,
    THROW_IN,
    Reckless,
    Situation,
)
from touchline.runtime import skills
from touchline.runtime.bridge import Kick
from touchline.runtime.geometry import Pose
from touchline.runtime.skills.passing import PlayTo
from touchline.runtime.skills.positioning import StandAt
from touchline.runtime.skills.skill import on_field
from touchline.tools.client import describing


@pytest.mark.parametrize(
    ("kicking", "wish", "place"),
    [(US, None, (-0.5, 0)), (THEM, None, (-1.16, 0)), (THEM, (-2, 1), (-2, 1)), (US, (2, 1.5), (-0.3, 1.5))],
)
def test_in_ready_it_takes_its_own_place_or_the_legal_one_nearest_to_its_wish(kicking, wish, place):
    situation = Situation((-1.8, 1.5, -0.7), behaviour=wish and StandAt(lambda world: on_field(wish, world)))
    situation.call(22, READY, kicking=kicking, secondary=45)
    assert dist(situation.robot.pose[:2], place) < 0.25
    assert situation.rules == {"take a legal place"}
    assert describing.driver(situation.runtime.telemetry.status()).endswith("(rule: take a legal place)")


@pytest.mark.parametrize("keep_rules", [True, False])
def test_it_waits_out_their_kick_off(keep_rules):
    situation = Situation((-1.6, 0, 0), (0, 0), keep_rules=keep_rules)
    situation.call(1, SET, kicking=THEM)
    situation.call(6, kicking=THEM, secondary=9)
    assert all(hypot(x, y) > 0.85 and x < 0 for x, y, _ in situation.trail) == keep_rules
    situation.call(1)
    assert situation.runtime.supervisor.rule is None


def test_it_starts_when_the_ball_rolls_from_its_spot_but_not_when_it_is_put_there():
    situation = Situation((-1.3, 0, 0), (0.3, 1.0))
    situation.call(4, SET, kicking=THEM)
    situation.roll(-1.87, 0.91)
    situation.call(6, SET, kicking=THEM)
    assert dist(situation.truth.ball, (0, 0)) < 0.2
    assert (situation.world.game.state, situation.robot.pose.x) == ("set", -1.3)
    situation.roll(1.0, 0.9)
    assert situation.call(1.5, SET, kicking=THEM, until=lambda: situation.runtime.agent.motion.forward)
    assert situation.call(18, SET, kicking=THEM, until=lambda: situation.world.game.state == "set")


@pytest.mark.parametrize(
    ("pose", "ball"),
    [((-1.5, 1, 0), (-1.1, 1)), ((-1.2, 3.3, -pi / 2), (-1.2, 2.975))],
    ids=["in", "outside"],
)
def test_it_leaves_their_free_kick_and_stays_away(pose, ball):
    situation = Situation(pose, ball)
    situation.call(20, set_play=DIRECT, kicking=THEM, secondary=40)
    assert all(dist(each[:2], ball) > 0.75 for each in situation.trail[-15:])
    assert situation.truth.ball == ball


def test_it_clears_their_penalty_area_for_a_goal_kick():
    situation = Situation((3.2, 0, 0), (GOAL_LINE - 1, 1.5))
    situation.call(12, set_play=GOAL_KICK, kicking=THEM, secondary=40)
    assert situation.robot.pose.x < GOAL_LINE - FIELD.area_depth


def test_it_re_enters_and_then_stays_on_the_field():
    situation = Situation((-3, 3.3, 0.3))
    situation.call(0.2, penalty=PUSHING)
    situation.call(0.1)
    situation.put((-3, 3.3, -0.9))
    assert situation.call(8, until=lambda: not situation.world.game.returning)
    situation.put((-3.3, 2.2, 2.2))
    situation.call(14)
    assert max(y for _, y, _ in situation.trail) < FIELD.carpet_corner[1] - 0.3
    assert {"re-enter the field", "stay on the field"} <= situation.rules


def test_it_does_not_walk_into_a_robot():
    situation = Situation((-3, 0.5, 0))
    situation.add_robot((-2, 0.5, pi))
    situation.call(9)
    assert min(dist(each[:2], (-2, 0.5)) for each in situation.trail) > 0.3
    assert "do not push" in situation.rules


@pytest.mark.parametrize(("team", "enters"), [((1, 2, PLAYER), True), ((1, 2, PLAYER, 4), False)])
def test_the_fourth_robot_keeps_out_of_its_goal_area(team, enters):
    situation = Situation((-2.6, 0, pi), team=team, keeper=4)
    situation.call(6)
    assert (situation.robot.pose.x < FIELD.goal_area_depth - GOAL_LINE) == enters


@pytest.mark.parametrize(
    ("heading", "kick", "is_played"), [(pi, Kick.SHOT, False), (pi, Kick.DRIBBLE, True), (0, Kick.SHOT, True)]
)
def test_it_never_kicks_the_ball_as_far_as_its_own_goal(heading, kick, is_played):
    situation = Situation((-1, 0, heading), Pose(-1, 0, heading).to_outer((0.17, 0.05)), Reckless(kick))
    assert situation.call(2, until=lambda: situation.world.senses.busy) == is_played


def test_it_does_not_walk_the_ball_into_its_own_goal():
    situation = Situation((-3.3, 0, pi), ball := (0.2 - GOAL_LINE, 0))
    situation.call(6)
    assert situation.truth.ball == ball


def test_it_leaves_the_ball_to_an_opponent_who_was_first():
    situation = Situation((-3, 0.5, 0), (-1.6, 0.5))
    situation.add_robot((-1.55, 0.72, -pi / 2))
    situation.call(6)
    assert min(dist(each[:2], (-1.6, 0.5)) for each in situation.trail) > 0.7


def test_a_lost_robot_stands_and_looks():
    situation = Situation((-1, 0, 0))
    situation.world.forget()
    situation.call(0.6)
    assert (situation.rules, situation.robot.pose.x) == ({"find where it is"}, -1)


def test_it_takes_a_penalty():
    situation = Situation((MARK - 0.5, 0, 0), (MARK, 0))
    call = {"set_play": PENALTY_KICK, "kicking": US, "secondary": 30}
    assert situation.call(20, until=lambda: situation.truth.ball[0] > GOAL_LINE, **call)
    assert 0.2 < abs(situation.truth.ball[1]) < FIELD.goal_width / 2


def test_a_keeper_stays_on_its_line_for_a_penalty():
    situation = Situation((0.6 - GOAL_LINE, 0, 0), (-MARK, 0), keeper=PLAYER)
    situation.call(10, READY, set_play=PENALTY_KICK, kicking=THEM, secondary=30)
    situation.call(3, set_play=PENALTY_KICK, kicking=THEM, secondary=30)
    assert situation.robot.pose.x < 0.25 - GOAL_LINE


def test_after_its_own_throw_in_a_goal_counts_once_another_robot_has_played():
    spot = -1.2, 2.975
    situation = Situation((-1.2, 3.3, -pi / 2), spot, StandAt(lambda world: None))
    call = {"set_play": THROW_IN, "kicking": US, "secondary": 40}
    assert situation.call(9, until=lambda: situation.world.ball, **call)
    situation.runtime.supervisor.behaviour = PlayTo(lambda world: on_field((-1.2, 2), world))
    assert situation.call(20, until=lambda: dist(situation.truth.ball, spot) > 0.2, **call)
    situation.runtime.supervisor.behaviour = StandAt(skills.ball)
    situation.call(7)
    assert (situation.world.game.goal_counts, situation.world.game.may_touch) == (False, False)
    assert "leave the ball to another robot" in situation.rules
    situation.roll(-1.2, 0.8)
    situation.call(2)
    assert (situation.world.game.goal_counts, situation.world.game.may_touch) == (True, True)
