"""Penalty kicks between robots that were taught nothing, from pixels: in a game, and in a shoot-out."""

from math import pi

import pytest

from touchline.runtime.clock import PERIOD
from touchline.runtime.geometry import Pose
from touchline.tools.match import LEAGUES, Match
from touchline.tools.match.places import is_on_goal_line, penalty_mark
from touchline.tools.simulator import Outcome, Rules
from touchline.tools.simulator.truth import outcome_at


def run(match, seconds, until=lambda: False, each=lambda: None):
    for _ in range(round(seconds / PERIOD)):
        each()
        match.tick()
        if until():
            return True
    return False


def penalty_in_a_game(league, seed, taker=0, players=2):
    """Returns the game once the shot has run its course, and the referee's record of the kick."""
    match = Match("still", "still", seed, league=LEAGUES[league]._replace(ready=1), players=players)
    board, field, goal = match.controller.board, match.league.field, 1 - 2 * taker
    assert run(match, 30, lambda: all(each.world.game.state == "playing" for each in match.players.values()))
    for (team, number), player in match.players.items():  # as after a foul before the goal
        x = field.length / 2 - (0.7 if number == 1 and team != taker else 1.2 + 0.6 * number)
        pose = Pose(goal * x, 0.6 * (number - 1) * (1 - 2 * team) + 0.3 * (team == taker), pi * team)
        match.referee.move_robot((team, number), pose)
        player.world.put(pose.mirrored() if team else pose)
    match.controller.penalty_kick(taker)
    assert run(match, 60, lambda: board.state == "playing")
    kick = match.referee.restart
    run(match, match.league.penalty_kick, lambda: kick.touches)
    run(match, 5, lambda: match.referee.restart is not kick)
    return match, kick


def shoot_out(league, seed, shots=2):
    """A person works the GameController and places the robots. Gives each shot's end, and if it was fair."""
    match = Match("still", "still", seed, league=LEAGUES[league]._replace(ready=1), players=2)
    controller, truth, field = match.controller, match.truth, match.league.field
    run(match, 5)
    truth.rules = Rules()

    def play(seconds, until=lambda: False):
        return run(match, seconds, until, lambda: controller.advance(PERIOD))

    controller.finish()
    controller.next_half()
    controller.ready()
    play(2)
    controller.finish()
    controller.shoot_out(on_the_left=False)
    play(2)
    mark, results = penalty_mark(field, 1), []
    for shot in range(shots):
        taker, keeper = (shot % 2, 2), (1 - shot % 2, 1)
        controller.next_shot()
        for place, robot in enumerate(match.robots.values()):
            robot.put(Pose(-place, field.width / 2 + 0.5, -pi / 2))
        play(2)
        match.robots[taker].put(Pose(field.length / 2 - field.area_depth - 0.1, 0.0, 0.0))
        match.robots[keeper].put(Pose(field.length / 2, 0.0, pi))
        truth.place_ball(mark)
        controller.select(*taker)
        controller.select(*keeper)
        play(6)
        controller.whistle()
        play(match.league.penalty_kick, lambda: truth.ball != mark)
        is_fair = is_on_goal_line(field, 1, match.robots[keeper].pose) and controller.board.clock > 0
        play(5, lambda: outcome_at(truth.ball, field))
        results.append((outcome_at(truth.ball, field), is_fair))
        controller.finish()
        play(2)
    return results


@pytest.mark.parametrize(("league", "taker"), [("hsl-small", 0), ("spl", 1)])
def test_in_a_game_the_last_player_shoots_and_nobody_breaks_a_rule(league, taker):
    match, kick = penalty_in_a_game(league, 100, taker)
    assert kick.touchers == {(taker, 2)}
    assert match.result().score[taker] == 1
    assert [each.penalties for each in match.result().teams] == [0, 0]


@pytest.mark.parametrize("league", LEAGUES)
def test_in_a_shoot_out_both_teams_shoot_in_time_at_the_one_goal(league):
    assert shoot_out(league, 100) == [(Outcome.GOAL, True)] * 2
