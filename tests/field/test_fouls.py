"""The scenes in which robots drew penalties, or might score an own goal, in simulated games."""

from math import atan2, cos, dist, pi, sin
from random import Random

import pytest

from tests.field.controller import PLAYER, READY, THEM
from tests.field.situation import FAR_AWAY, GOAL_LINE, Reckless, Situation
from touchline.runtime import skills
from touchline.runtime.bridge import Kick
from touchline.runtime.geometry import Pose
from touchline.runtime.skills.head import look_at
from touchline.runtime.skills.keeping import KeepSideways
from touchline.runtime.skills.passing import PlayTo
from touchline.runtime.skills.positioning import Block, StandAt
from touchline.runtime.skills.skill import on_field
from touchline.tools.match.referee import AT_THE_BALL, CLEARLY_MOVED, STUCK_ALONE, STUCK_DUEL


class Dither(skills.Skill):
    """Stands at the ball, looks up and down, and never plays it."""

    def step(self, world, motion):
        motion.look = 0.0, 0.5 if world.now % 4 < 1.5 else 1.0


class Again(skills.Skill):
    def __init__(self, skill, pitch=0.7):
        self.skill, self.runs, self.pitch = skill, False, pitch

    def step(self, world, motion):
        if not self.runs:
            self.skill.enter(world)
        motion.look = 0.0, self.pitch
        self.runs = self.skill.step(world, motion) is skills.Status.RUNNING


def longest_at_a_still_ball(situation, seconds):
    """As the referee counts it."""
    longest = count = 0
    ball = situation.truth.ball
    for _ in range(10 * seconds):
        situation.call(0.1)
        if (
            dist(ball, situation.truth.ball) > CLEARLY_MOVED
            or dist(ball, situation.robot.pose[:2]) > AT_THE_BALL
        ):
            ball, count = situation.truth.ball, 0
        count += 0.1
        longest = max(longest, count)
    return longest


def test_in_a_duel_it_moves_the_ball_in_time():
    situation = Situation((-1.2, 1, 0), (-1, 1), Dither())
    situation.add_robot((-0.45, 1.25, pi))
    assert longest_at_a_still_ball(situation, 11) < STUCK_DUEL
    assert situation.truth.ball[0] > -0.85


@pytest.mark.parametrize("pose", [(-1, 2.7, pi / 2), (0.5 - GOAL_LINE, 0.3, pi)], ids=["out", "own goal"])
def test_it_steps_back_from_a_ball_that_it_must_not_move_on(pose):
    situation = Situation(pose, ball := Pose(*pose).to_outer((0.2, 0)), Dither())
    assert longest_at_a_still_ball(situation, 31) < STUCK_ALONE
    assert situation.truth.ball == ball


def test_before_their_goal_it_reckons_with_a_keeper_that_it_cannot_see():
    situation = Situation((GOAL_LINE - 0.8, 0.7, 0.3), (GOAL_LINE - 0.6, 0.75), Dither())
    situation.add_robot((GOAL_LINE - 0.75, 0.2, pi / 2))
    assert longest_at_a_still_ball(situation, 11) < STUCK_DUEL


def test_it_takes_the_ball_from_an_opponent_who_only_stands_by():
    situation = Situation(
        (-3, 0.5, 0), ball := (-1.6, 0.5), Again(PlayTo(lambda world: on_field((1, 0), world)))
    )
    situation.add_robot((-1.4, 0.95, -pi / 2))
    assert situation.call(16, until=lambda: dist(situation.truth.ball, ball) > 0.25)


def test_a_ball_before_a_post_is_not_taken_for_an_opponent_at_the_ball():
    situation = Situation(
        (GOAL_LINE - 1.1, -0.85, 0), (GOAL_LINE - 0.21, -0.84), Again(skills.Approach(skills.ball))
    )
    assert situation.call(6, until=lambda: dist(situation.truth.ball, situation.robot.pose[:2]) < 0.3)


def test_a_ball_that_seems_to_jump_a_little_has_not_been_played():
    situation = Situation((-1.2, 1, 0), (-1, 1), Dither())
    before = longest_at_a_still_ball(situation, 16)  # it is now looking up
    situation.call(1)
    situation.truth.place_ball((-0.92, 1.25))
    assert before + 1 + longest_at_a_still_ball(situation, 16) < STUCK_ALONE


def test_a_fall_at_the_ball_does_not_make_it_forget_how_long_it_has_been_there():
    situation = Situation((-1.2, 1, 0), (-1, 1), Dither())
    before = longest_at_a_still_ball(situation, 16)
    situation.robot.knock_over()
    assert before + longest_at_a_still_ball(situation, 16) < STUCK_ALONE


def test_after_a_fall_in_a_duel_it_leaves_the_ball_at_once():
    situation = Situation((-1.2, 1, 0), (-1, 1), Dither())
    situation.add_robot((-0.45, 1.25, pi))
    situation.call(3)
    situation.truth.place_ball((-0.9, 0.75))
    situation.robot.knock_over()
    assert longest_at_a_still_ball(situation, 12) < STUCK_DUEL


def test_after_a_fall_in_ready_it_leaves_their_half_even_if_it_cannot_find_itself():
    situation, call = Situation((2, 0.5, pi)), {"state": READY, "kicking": THEM, "secondary": 40}
    situation.call(1, **call)
    situation.robot.knock_over()
    situation.runtime.agent.vision.see = lambda frame, camera: None
    assert situation.call(28, until=lambda: situation.robot.pose.x < 0, **call)


def test_a_keeper_holds_its_place_while_a_kicker_hides_the_ball():
    situation = Situation((0.85 - GOAL_LINE, 0.3, -0.9), (-1.9, 0.95), KeepSideways(), keeper=PLAYER)
    situation.add_robot((-1.3, 1.2, -2.8))
    situation.call(8)
    place = situation.robot.pose
    situation.truth.place_ball(FAR_AWAY)
    situation.call(6)
    assert (situation.world.ball, situation.robot.pose) == (None, place)


def test_a_keeper_finds_a_ball_that_lies_behind_it():
    situation = Situation((0.9 - GOAL_LINE, 0, 0), (0.45 - GOAL_LINE, -0.35), KeepSideways(), keeper=PLAYER)
    assert situation.call(25, until=lambda: situation.world.ball)


def test_a_robots_feet_are_seldom_taken_for_the_ball_and_a_ball_at_them_is_seen():
    situation, random = Situation((0, 0, 0)), Random(0)
    robot, other, vision = situation.robot, situation.add_robot((0, 0, 0)), situation.runtime.agent.vision
    found = {True: 0, False: 0}
    for has_ball in [False] * 100 + [True] * 100:
        robot.put(pose := Pose(random.uniform(-3, 3), random.uniform(-2, 2), random.uniform(-pi, pi)))
        point, beyond = (random.uniform(0.4, 0.7), 0.0), random.uniform(-pi / 2, pi / 2)
        feet = Pose(*point, beyond).to_outer((0.2 * has_ball, 0))
        other.put(Pose(*pose.to_outer(feet), random.uniform(-pi, pi)))
        situation.truth.place_ball(pose.to_outer(point) if has_ball else (0, 50))
        senses = robot.held_towards(look_at(situation.world.senses.camera, point))
        ball = vision.see(senses.frame, senses.camera).ball
        found[has_ball] += ball is not None and dist(ball.position, point) < 0.2
    assert found[True] >= 70
    assert found[False] <= 10


@pytest.mark.parametrize("to_ball", [True, False])
def test_it_seldom_runs_into_a_robot_that_strays_across_its_way(to_ball):
    pushes = 0
    for seed in range(12):
        random, place = Random(seed), lambda world: on_field((1, 0), world)
        situation = Situation(
            (-3, 0, 0), (-0.5, 0), Again(PlayTo(place)) if to_ball else StandAt(place), seed=seed
        )
        heading, meeting = random.choice((-1, 1)) * random.uniform(0.7, 2.2), random.uniform(4.5, 6)
        other = situation.add_robot((0, 0, random.uniform(-pi, pi)))
        for step in range(80):
            way = 0.06 * (step / 10 - meeting)
            x, y = -3.1 + 0.23 * meeting + way * cos(heading), way * sin(heading)
            other.put(other.pose._replace(x=x, y=y))
            situation.call(0.1)
            (x, y), (forward, sideways, _) = situation.robot.pose.to_local((x, y)), situation.robot.velocity
            if dist((x, y), (0, 0)) < 0.295:
                pushes += forward * cos(atan2(y, x)) + sideways * sin(atan2(y, x)) > 0.06
                break
    assert pushes <= 1


@pytest.mark.parametrize(("x", "kick"), [(0.4 - GOAL_LINE, Kick.DRIBBLE), (-1.5, Kick.SHOT)])
def test_before_its_own_goal_it_softens_a_kick_that_a_robot_would_send_back(x, kick):
    situation = Situation((x, 0, 0), (x + 0.17, 0.05), Dither())
    situation.add_robot((x + 0.85, 0.1, pi))
    situation.call(1.2)
    situation.runtime.supervisor.behaviour = Reckless(Kick.SHOT)
    assert situation.call(1, until=lambda: situation.runtime.agent.motion.kick)
    assert situation.runtime.agent.motion.kick == kick


@pytest.mark.parametrize("seed", range(4))
def test_it_does_not_squeeze_between_its_own_post_and_a_ball_on_the_line(seed):
    ball, clear = (0.02 - GOAL_LINE, -0.6), Again(PlayTo(lambda world: on_field((0, 0), world)), pitch=1.1)
    situation = Situation((0.22 - GOAL_LINE, -0.77, 2.44), ball, clear, seed=seed)
    situation.call(9)
    assert situation.truth.ball == ball


def test_it_stands_still_while_a_slow_ball_rolls_by_on_its_goal_line():
    situation = Situation((0.2 - GOAL_LINE, 0, pi / 2), (0.25 - GOAL_LINE, 0.65), StandAt(lambda world: None))
    assert situation.call(6, until=lambda: situation.world.ball)
    situation.runtime.supervisor.behaviour = Block()
    situation.roll(-1.85, 0.66)
    situation.call(1.2)
    assert situation.call(1, until=lambda: situation.runtime.supervisor.rule == "protect our goal")
    situation.call(1)
    assert all(leg.player is None for leg in situation.truth.path)
