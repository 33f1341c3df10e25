"""The GameController's packets, against those that the league's own made for a scripted game."""

import json
import re
from copy import deepcopy

import pytest

from touchline.runtime.errors import TouchlineError
from touchline.runtime.referee.packets import read_control
from touchline.tools.match import LEAGUES, GameController

TEAMS = {"us": 0, "them": 1}
NAMES = {
    "requestForPickUp": "pick-up",
    "incapableRobot": "incapable",
    "playingWithArmsHands": "playing with arms",
    "caution": "cautioned",
    "sendOff": "sent off",
    "throwIn": "throw-in",
}
CALLS = {
    r"start|timer: .*": lambda game: None,
    r"ready, .*": GameController.ready,
    r"whistle": GameController.whistle,
    r"ball free": GameController.ball_free,
    r"resume": GameController.resume,
    r"stop play": GameController.stop,
    r"global game stuck": GameController.dropped_ball,
    r"finish half|shot missed": GameController.finish,
    r"start extra time|switch half": GameController.next_half,
    r"set, shot by .*": GameController.next_shot,
    r"start shoot-out on the (\w+) goal": lambda game, side: game.shoot_out(side == "left"),
    r"select (\w+) (\d) to .*": GameController.select,
    r"penalise (\w+) (\d): (\w+)": GameController.penalise,
    r"(\w+) (\d) placed, timer starts": GameController.placed,
    r"release (\w+) (\d)": GameController.release,
    r"goal for (\w+).*": GameController.goal,
    r"penaltyKick for (\w+)": GameController.penalty_kick,
    r"(\w+) for (\w+)": GameController.free_kick,
    r"timeout taken by (\w+)": GameController.timeout,
    r"substitute our goalkeeper (\d) by (\d)": lambda game, *numbers: game.substitute(0, *numbers),
    r"we send (\d+) team messages": lambda game, count: send(game, count),
    r"we use up the message budget": lambda game: send(game, game.board.sides[0].budget),
    r"we send one message past the budget": lambda game: send(game, 1),
}


def send(game, count, size=100):
    for _ in range(count):
        game.message(0, size)


def wait(game, seconds):
    for _ in range(round(30 * seconds)):
        game.advance(1 / 30)


def meaning(word):
    if word.isdecimal():
        return int(word)
    return TEAMS.get(word, NAMES.get(word, re.sub("[A-Z]", lambda found: f" {found[0].lower()}", word)))


def playing(league="hsl-small"):
    game = GameController(LEAGUES[league])
    game.ready()
    game.set()
    game.whistle()
    wait(game, 15)
    return game


def told(game, player=1):
    return read_control(game.shown.packet(0), 1, player).game


def test_every_byte_of_a_scripted_game_is_the_real_game_controllers(test_data):
    lines = (test_data / "referee" / "v20-left.jsonl").read_text().splitlines()
    game, now, earlier = GameController(LEAGUES["hsl-small"], (12, 5)), 0, {}
    for line in map(json.loads, lines):
        wait(game, line["t"] - now)
        now, event = line["t"], line["event"]
        if event == "finish half":
            earlier["undo to the last half's play"] = deepcopy(game)
        elif event.startswith("start shoot-out"):
            earlier["undo to before the shoot-out"] = deepcopy(game)
        if event in earlier:
            game = earlier[event]
        else:
            found, call = next((m, each) for key, each in CALLS.items() if (m := re.fullmatch(key, event)))
            call(game, *map(meaning, found.groups()))
        assert list(game.shown.packet(2 * now)) == list(bytes.fromhex(line["hex"])), (now, event)
        assert game.board.state == line.get("true", {}).get("state", game.shown.state)
    assert len(lines) == 148


def test_packets_come_twice_a_second():
    game, counters = playing(), []
    game.due_packet()
    for _ in range(300):
        game.advance(1 / 30)
        counters += (game.due_packet() or b"")[5:6]
    assert counters == list(range(1, 21))


@pytest.mark.parametrize(("league", "largest"), [("hsl-small", 512), ("spl", 128)])
def test_a_message_too_large_zeroes_the_score_for_good(league, largest):
    game = playing(league)
    send(game, 1, largest)
    game.goal(0)
    assert game.board.sides[0].score == 1
    send(game, 1, largest + 1)
    game.set()
    game.whistle()
    game.goal(0)
    assert game.board.sides[0].score == 0


def test_messages_before_ready_are_free():
    game = GameController(LEAGUES["spl"])
    send(game, 2000, 1000)
    assert (told(game).message_budget, game.board.sides[0].overran) == (1200, False)


def test_the_standard_platform_league_tells_of_a_goal_late():
    game = playing("spl")
    game.goal(0)
    wait(game, 14.9)
    assert (told(game).state, told(game).score) == ("playing", (0, 0))
    wait(game, 0.1)
    assert (told(game).state, told(game).score, told(game).secondary_seconds) == ("ready", (1, 0), 30)


def test_the_standard_platform_leagues_penalty_times():
    game = playing("spl")
    for number, offence in enumerate(["illegal position", "incapable", "pushing"], 1):
        game.penalise(0, number, offence)
    game.dropped_ball()
    game.set()
    game.penalise(0, 4, "illegal position")
    for number in range(1, 5):
        game.placed(0, number)
    wait(game, 5)  # in Set
    assert [told(game, number).penalty_seconds for number in range(1, 5)] == [45, 45, 55, 15]


def test_a_second_caution_sends_off():
    game = playing()
    game.penalise(0, 1, "cautioned")
    game.penalise(0, 1, "cautioned")
    assert told(game).penalty == "sent off"
    with pytest.raises(TouchlineError, match="cannot be released"):
        game.release(0, 1)


def test_a_call_that_does_not_fit_changes_nothing():
    game = GameController(LEAGUES["hsl-small"])
    before = game.shown.packet(0)
    with pytest.raises(TouchlineError, match="a goal needs the state playing, and it is initial"):
        game.goal(0)
    assert game.shown.packet(0) == before
