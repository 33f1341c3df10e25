"""The automatic referee's calls, each for a scene on bare physics."""

from math import pi
from random import Random

import pytest
from pytest import approx

from tests.match.field import Game
from touchline.runtime.bridge import Motion

RIGHT_GOAL, LEFT_GOAL = (6.0, 0.7), (-6.0, 0.7)
BEFORE_RIGHT, BEFORE_LEFT = (3.5, 0.7), (-3.5, 0.7)


def test_a_game_runs_through_its_states_and_changes_ends():
    game, states = Game(half=20), []
    while not game.referee.done:
        shown = game.controller.shown
        if not states or states[-1][0] != shown.state:
            states.append((shown.state, game.clock.now(), shown.kicking, game.robots[0, 1].pose.x > 0))
        game.wait(0.05)
    half = ["ready", "set", "playing", "finished"]
    assert [each[0] for each in states] == [*half, "initial", *half]
    assert states[2][1] - states[1][1] == approx(5 + 10, abs=0.2)  # Set, and the whistle's lag
    assert states[3][1] - states[2][1] == approx(20 - 10, abs=0.2)
    assert (states[0][2:], states[5][2:]) == ((0, False), (1, True))
    assert game.penalties == []


def test_ready_takes_its_whole_time_while_a_robot_walks():
    game = Game()
    game.robots[0, 2].act(Motion(turn=0.3))
    assert game.until(lambda: game.board.state == "set") == approx(45, abs=0.1)


@pytest.mark.parametrize(
    ("who", "place", "legal"),
    [
        ((0, 2), (0.4, 0.3), True),  # the one who kicks off
        ((0, 2), (0.4, 1.0), False),
        ((0, 2), (-0.05, 0.0), False),  # on the ball's spot
        ((1, 2), (0.6, 0.0), False),
        ((1, 2), (0.8, 0.0), True),
        ((1, 2), (-0.2, 2.0), False),
        ((1, 2), (2.0, 3.3), False),
        ((1, 1), (4.7, 0.0), True),  # in its own goal
    ],
)
def test_places_at_a_kick_off(who, place, legal):
    game = Game()
    game.put(who, *place)
    assert game.kick_off().penalties == [("illegal position", *who)] * (not legal)


def test_only_one_robot_may_cross_for_the_kick_off():
    game = Game()
    game.put((0, 2), 0.5, 0.3)
    game.put((0, 3), 0.3, -0.2)
    assert game.kick_off().penalties == [("illegal position", 0, 2)]


@pytest.mark.parametrize(("seconds", "legal"), [(9, False), (10.2, True)])
def test_defenders_wait_ten_seconds_for_a_kick_off(seconds, legal):
    game = Game().kick_off()
    game.wait(seconds)
    game.put((1, 2), 0.5, 0.0)
    game.wait(0.2)
    assert bool(game.penalties) != legal


def test_motion_in_set_is_served_in_place_while_play_runs():
    game = Game()
    game.walk((0, 2))
    game.walk((0, 3))
    game.to_set().wait(1.5)
    game.walk((0, 3), 0)  # it was slow to hear, which is no offence
    game.until(lambda: game.penalties)
    game.walk((0, 2), 0)
    pose = game.robots[0, 2].pose
    game.until(lambda: game.board.state == "playing")
    assert game.until(lambda: (0, 2) in game.referee.playing()) == approx(15, abs=0.1)
    assert (game.penalties, game.robots[0, 2].pose) == ([("motion in set", 0, 2)], pose)


@pytest.mark.parametrize("league", ["hsl-small", "spl"])
def test_a_goal_after_a_kick_off_needs_two_robots(league):
    game = Game(league).kick_off()
    game.kick((0, 2), (1.0, 0.0))
    game.kick((0, 2), RIGHT_GOAL, BEFORE_RIGHT)
    assert (game.score, game.calls("restart")) == ((0, 0), [("goal kick", 1, None)])
    game = Game(league).kick_off()
    game.kick((0, 2), (1.0, 0.0))
    game.kick((0, 3), RIGHT_GOAL, BEFORE_RIGHT)
    assert game.calls("goal") == [("1:0", 0, 3)]
    assert (game.board.state, game.board.kicking) == ("ready", 1)


@pytest.mark.parametrize(("league", "score"), [("hsl-small", (0, 1)), ("spl", (0, 0))])
def test_whether_the_other_team_may_score_at_once(league, score):
    game = Game(league).kick_off()
    game.kick((0, 2), (1.0, 0.0))
    game.kick((1, 2), LEFT_GOAL, BEFORE_LEFT)
    assert game.score == score


def test_a_team_of_two_needs_only_a_touch_outside_the_circle():
    game = Game().kick_off()
    game.referee.penalise((0, 3), "pick-up")
    game.referee.penalise((0, 4), "pick-up")
    game.kick((0, 2), (0.3, 0.0))
    assert game.referee.objection(0)
    game.kick((0, 2), RIGHT_GOAL, BEFORE_RIGHT)
    assert game.score == (1, 0)


def test_an_own_goal_is_kicked_and_not_deflected():
    game = Game().open_play()
    game.kick((0, 2), LEFT_GOAL, BEFORE_LEFT)
    game.open_play().put((0, 1), -4.2, 0.55)
    game.kick((1, 2), (-9.0, 0.7), BEFORE_LEFT)
    assert (game.calls("own goal"), game.calls("goal")) == ([("0:1", 0, 2)], [("0:2", 1, 2)])
    assert game.referee.restart.last == (0, 1)


@pytest.mark.parametrize(
    ("who", "start", "to", "kind", "team", "spot"),
    [
        ((0, 2), (0.5, 2.5), (0.5, 4.0), "throw-in", 1, (0.5, 2.975)),
        ((1, 2), (-1.0, -2.5), (-1.0, -4.0), "throw-in", 0, (-1.0, -2.975)),
        ((0, 2), (4.0, -2.0), (5.0, -2.0), "goal kick", 1, (3.475, -1.5)),
        ((1, 2), (4.0, -2.0), (5.0, -2.0), "corner kick", 0, (4.475, -2.975)),
        ((0, 2), (-4.0, 2.0), (-5.0, 2.0), "corner kick", 1, (-4.475, 2.975)),
    ],
)
def test_a_ball_that_goes_out_is_put_back(who, start, to, kind, team, spot):
    game = Game().open_play()
    game.kick(who, to, start)
    shown = game.controller.shown
    assert (shown.set_play, shown.kicking, shown.stopped) == (kind, team, True)
    game.resumed()
    assert game.truth.ball == approx(spot) and not game.truth.ball_held
    assert game.until(lambda: game.board.set_play == "none") == approx(45, abs=0.1)


def kick_in(league="hsl-small"):
    """For team 1, at (0, 3)."""
    game = Game(league).open_play()
    game.kick((0, 2), (0.0, 4.0), (0.0, 2.8))
    return game


def test_a_kick_in_is_indirect_and_a_corner_is_not():
    game = kick_in()
    game.resumed()
    game.kick((1, 2), LEFT_GOAL, BEFORE_LEFT)
    assert (game.score, game.calls("restart")[-1]) == ((0, 0), ("goal kick", 0, None))
    game.resumed()
    game.kick((0, 2), LEFT_GOAL, BEFORE_LEFT)  # straight into its own goal
    assert (game.score, game.calls("restart")[-1]) == ((0, 0), ("corner kick", 1, None))
    game.resumed()
    game.kick((1, 2), LEFT_GOAL, BEFORE_LEFT)
    assert game.score == (0, 1)


def test_the_taker_may_not_touch_the_ball_twice():
    game = kick_in()
    game.resumed()
    game.kick((1, 2), (0.0, 2.0))
    game.kick((1, 2), (0.0, 1.0))
    assert game.calls("restart")[-1] == ("indirect free kick", 0, None)
    assert game.truth.ball == approx((0.0, 2.0), abs=0.02)


def test_opponents_get_ten_seconds_to_leave_a_free_kick_and_may_not_come_back():
    game = kick_in()
    game.put((0, 2), 0.0, 2.5)
    game.resumed()
    game.wait(5)
    game.put((0, 3), 0.6, 2.9)
    game.put((1, 2), -0.3, 2.9)
    game.wait(0.2)
    assert game.penalties == [("illegal position", 0, 3)]
    assert game.until(lambda: len(game.penalties) == 2) == approx(4.8, abs=0.3)


def test_a_goal_kick_clears_the_penalty_area():
    game = Game().open_play()
    game.put((0, 2), 3.0, 1.5)
    game.put((0, 3), 4.0, 1.0, pi)
    game.kick((0, 2), (5.0, -2.0), (4.0, -2.0))
    game.resumed()
    game.walk((0, 3), 0.1)  # slowly, but away
    game.wait(16)
    assert game.penalties == [("illegal position", 0, 2)]


def test_motion_in_a_stop():
    game = kick_in()
    game.walk((1, 3))
    game.resumed()
    assert game.penalties == [("motion in stop", 1, 3)]


def test_a_fourth_robot_may_not_enter_its_goal_area():
    game = Game().open_play()
    for number, y in (4, 1.0), (3, -1.0), (2, 0.5):
        assert not game.penalties
        game.put((0, number), -3.8, y)
        game.wait(0.2)
    assert game.penalties == [("illegal position", 0, 2)]


def test_leaving_the_carpet_costs_more_each_time_and_ends_at_the_touchline():
    game = Game().open_play()
    for seconds in 45, 55:
        game.put((1, 2), -1.0, 3.9, pi / 2)
        game.walk((1, 2))
        game.until(lambda: (1, 2) not in game.referee.playing())
        game.walk((1, 2))  # it has not heard yet
        game.put((0, 2), 0.9, 0.6)  # so that the game is not stuck
        assert game.until(lambda: (1, 2) in game.referee.playing()) == approx(3 + seconds, abs=0.3)
        assert game.robots[1, 2].pose == approx((2.975, 3.125, -pi / 2))
    assert game.penalties == [("leaving the field", 1, 2)] * 2


def test_robots_that_wait_together_stand_apart_and_are_not_penalised_in_set():
    game = Game()
    for number in 2, 4:
        game.referee.penalise((0, number), "pick-up")
    game.robots[0, 3].act(Motion(turn=0.3))
    game.wait(4)
    for number in 2, 4:
        game.controller.player(0, number).left = 0.5
    game.wait(1)
    game.walk((0, 3), 0)
    assert len(game.kick_off().penalties) == 2 == len(game.calls("return"))
    assert abs(game.robots[0, 2].pose.x - game.robots[0, 4].pose.x) == approx(0.4)


@pytest.mark.parametrize(
    ("other", "walks", "pushes"), [((1, 2), False, True), ((1, 2), True, False), ((0, 3), False, False)]
)
def test_walking_into_an_opponent_for_five_seconds_is_pushing(other, walks, pushes):
    game = Game().open_play()
    game.put((0, 2), 1.0, -2.0, 0.0)
    game.put(other, 1.3, -2.0, pi)
    game.walk((0, 2))
    game.walk(other, 0.2 * walks)
    game.wait(4.5)
    assert not game.penalties
    game.wait(1)
    assert (game.penalties, game.calls("restart")) == ([("pushing", 0, 2)] * pushes, [])


class Unlucky(Random):
    """Every collision topples the robot that was run into."""

    def random(self):
        return 0.0

    def choice(self, among):
        return among[1]


@pytest.mark.parametrize(("x", "kind"), [(-1.0, "direct free kick"), (-3.2, "penalty kick")])
def test_knocking_an_opponent_over_at_the_ball_is_a_foul(x, kind):
    game = Game().open_play()
    game.truth.rough = Unlucky()
    game.truth.place_ball((x, 0.4))
    game.put((0, 2), x, 0.0, 0.0)
    game.put((1, 2), x + 0.4, 0.0, 0.0)
    game.walk((0, 2))
    game.wait(1)
    assert (game.penalties, game.calls("restart")) == ([("pushing", 0, 2)], [(kind, 1, None)])


def test_a_penalty_kick():
    game = Game().open_play()
    game.controller.penalty_kick(0)
    game.put((0, 2), 2.6, 0.0)
    game.put((0, 3), 3.0, 1.2)
    game.put((1, 1), 3.9, -0.4)
    game.put((1, 2), 2.0, 1.0)
    game.put((1, 3), 3.5, -2.5)  # beside the area, but not behind the mark
    game.kick_off()
    assert game.penalties == [("illegal position", 0, 3), ("illegal position", 1, 3)]
    assert (game.truth.ball, game.robots[1, 1].pose[:2]) == (approx((2.975, 0)), approx((4.475, -0.4)))
    game.kick((0, 2), RIGHT_GOAL)
    assert game.score == (1, 0)


@pytest.mark.parametrize(("contested", "seconds"), [(True, 10), (False, 30)])
def test_the_nearest_robot_goes_when_the_ball_is_stuck(contested, seconds):
    game = Game().open_play()
    game.put((0, 2), -0.3, 0.6)
    game.put((1, 2), 0.5 if contested else 2.0, 0.6)
    assert game.until(lambda: game.penalties) == approx(seconds, abs=0.3)
    assert game.penalties == [("local game stuck", 0, 2)]


def test_a_ball_that_nobody_goes_to_is_dropped_and_may_go_straight_in():
    game = Game().kick_off()
    assert game.until(lambda: game.board.state == "ready") == approx(10 + 30, abs=0.3)
    game.put((0, 2), -0.5, 0.0)
    game.kick_off().kick((0, 3), RIGHT_GOAL, BEFORE_RIGHT)
    assert (game.penalties, game.score) == ([("illegal position", 0, 2)], (1, 0))


def test_a_robot_that_stays_down_is_incapable():
    game = Game().kick_off()
    game.robots[1, 3].knock_over()
    assert game.until(lambda: game.penalties) == approx(20, abs=0.3)
    assert game.penalties == [("incapable", 1, 3)]


def test_a_shot_that_rolls_at_the_final_second_counts():
    game = Game(half=10).open_play()
    game.until(lambda: game.board.clock < 0.2)
    game.kick((0, 2), RIGHT_GOAL, BEFORE_RIGHT)
    game.wait(0.2)
    assert (game.score, game.board.state) == ((1, 0), "finished")


def test_a_message_too_many_is_in_the_timeline():
    game = Game("spl").open_play()
    game.kick((0, 2), RIGHT_GOAL, BEFORE_RIGHT)
    for _ in range(1200):
        game.controller.message(0, 128)
    assert game.score == (1, 0)
    game.controller.message(0, 20)
    game.wait(0.2)
    assert game.score == (0, 0)
    assert game.calls("messages") == [("sent one message too many, and its score stays zero", 0, None)]
