from contextlib import closing
from functools import partial

import pytest

from tests.support.coaching import Coach
from tests.support.console import coached_until
from tests.support.doubles import OPEN, shot
from tests.support.rigs import CHOOSER, DIVER, PATIENCE, Rig, RobotProcess, wait_until
from tests.support.terminal import DOWN, ENTER, ESCAPE, LEFT, Terminal
from touchline.tools.client import Client
from touchline.tools.client.describing import DIRECTIONS
from touchline.tools.coaching.controls import steer
from touchline.tools.coaching.correcting import drop_pick
from touchline.tools.coaching.remote import follow
from touchline.tools.coaching.session import Session
from touchline.tools.library import Library
from touchline.tools.teleop.correcting import CorrectingPanel
from touchline.tools.teleop.screen import Screen


def test_driving_kicking_stopping_and_losing_the_link(opened, tmp_path):
    robot = opened(RobotProcess(tmp_path))
    terminal = opened(Terminal("teleop", "--connect", robot.endpoint))
    terminal.wait_for("STOPPED: waiting for go")
    terminal.press("w")
    terminal.wait_for("Press t to take over first")
    terminal.press("t")
    terminal.wait_for("YOU DRIVE")
    terminal.wait_for("walking +0.12", meanwhile=lambda: terminal.press("w"))
    terminal.wait_for("walking +0.00")  # the key is no longer held
    terminal.press("3")
    wait_until(lambda: robot.client.status()["busy"])
    terminal.press("g")
    terminal.wait_for("THE BEHAVIOUR DRIVES")
    terminal.press(" ")
    terminal.wait_for("STOPPED: stopped by a coach")
    robot.kill()
    terminal.wait_for("NO LINK")
    terminal.press(" " + ESCAPE)
    terminal.wait_for(f"the stop did not reach {robot.endpoint}")
    assert terminal.exit_code() == 1


def test_the_letters_that_a_terminal_sends_for_an_unknown_key_mean_nothing(opened, tmp_path):
    rig = opened(Rig(tmp_path))
    terminal = opened(Terminal("teleop", "--connect", rig.endpoint))
    terminal.wait_for("STOPPED")
    terminal.press(ESCAPE + "g")  # Alt and G
    terminal.wait_for("Press t to take over first", meanwhile=lambda: terminal.press("w"))
    terminal.press(ESCAPE)
    assert terminal.exit_code() == 0
    assert rig.client.status()["reason"] == "waiting for go"


def test_a_held_u_undoes_once(opened, tmp_path):
    rig = opened(Rig(tmp_path / "robot", CHOOSER))
    for slot in (3, 4, 5):
        rig.client.correct("direction", slot, rig.decide(OPEN, "direction")["tick"])
    coach = opened(Coach(tmp_path / "library", rig))
    screen = Screen(coach.session, CorrectingPanel)
    screen.step(["u"] * 3)
    coach.do(drop_pick)  # gestures are carried out in order
    assert rig.client.status()["corrections"] == 2


def test_correcting_the_dribbler_while_it_waits(opened, tmp_path):
    robot = opened(RobotProcess(tmp_path))
    terminal = opened(Terminal("teleop", "--connect", robot.endpoint, "--wait", 60))
    terminal.wait_for("STOPPED")
    terminal.press("g")
    terminal.wait_for("WAITING")
    if robot.client.status()["decision"]["choice"] == "shoot":
        terminal.press(DOWN)
    terminal.press(ENTER)
    assert "###" in terminal.wait_for("your choice: direction")
    proposal = robot.client.status()["decision"]["proposal"]
    terminal.press(LEFT + ENTER)
    terminal.wait_for(f"direction: {DIRECTIONS[proposal + 1]}, by the coach")
    assert robot.client.corrections().corrections[-1][:2] == ("direction", proposal + 1)
    terminal.press("u")
    terminal.wait_for("Undid")
    assert robot.client.corrections().corrections[-1].state == "undone"


def test_correcting_named_features_shows_what_would_change(opened, tmp_path):
    rig = opened(Rig(tmp_path, DIVER))
    ticks = [rig.decide(shot(y, side=None), "dive")["tick"] for y in (0.1, 0.9, 0.0)]
    terminal = opened(Terminal("teleop", "--connect", rig.endpoint))
    terminal.wait_for("ball y 0, heading 0, side missing")
    terminal.press(LEFT)
    terminal.wait_for(f"This changes 1 of the 2 other recent decisions: tick {ticks[0]}, stay to right.")
    terminal.press(ENTER)
    terminal.wait_for("Stored correction 1 on")
    assert rig.client.corrections().corrections[0].features == shot(side=None)


def test_a_robot_that_does_not_answer_holds_up_no_stop_for_another(opened, tmp_path):
    away, near = (opened(Rig(tmp_path / name)) for name in ("away", "near"))
    rigs = {"away": away, "near": near}
    robots = opened(
        follow({name: partial(Client, rig.endpoint, PATIENCE) for name, rig in rigs.items()}, 0.04)
    )
    for robot in robots.values():
        robot.await_link(PATIENCE)
    screen = Screen(opened(closing(Session(robots, tmp_path / "library", 0))))
    near.client.go()
    away.ticking = True

    def press_space():  # `away` serves nothing for as long as this runs
        screen.step([" "])
        wait_until(lambda: near.client.status()["reason"] == "stopped by a coach")
        return screen.step([]).lines

    assert away.between_ticks(press_space)[0] == "Still trying to stop away."  # a small window shows it too
    wait_until(lambda: "Still trying to stop away." not in screen.step([]).lines)
    assert away.client.status()["reason"] == "stopped by a coach"


def test_a_lesson_is_paused_tried_overruled_explained_and_undone(opened, tmp_path):
    rig = opened(Rig(tmp_path))
    with Library(tmp_path / "library") as library:
        library.define("spin", [], ["turn left", "stand"])
    arguments = "--connect", rig.endpoint, "--teach", "spin", "--library", tmp_path / "library"
    terminal = opened(Terminal("teleop", *arguments))
    terminal.wait_for("STOPPED")
    for keys, shown in [("l", "Take over to try it"), ("t", "YOU DRIVE")]:
        terminal.press(keys)
        terminal.wait_for(shown)
    play_on = partial(coached_until, rig, lambda: True)
    play_on()
    terminal.wait_for(f"tick {rig.runtime.ticks} ")
    for keys, shown in [
        ("p1", "pause, in turn left"),  # the pick is made before any status has told of the pause
        (".", "the strip has no such moment"),
        (",", "Moved the pick to"),
        ("l", "went to turn left when in start"),
        ("w", "start -> turn left always  [samples 3]"),
        ("\x7f", "It went from start to turn left"),
        ("2", "That contradicts samples 3."),
        ("r", "Retired sample 3."),
        ("u", "Undid the latest change, to sample 3."),
        ("?", "Was sample 3 meant?"),
        ("2", "Answered: stand."),
    ]:
        terminal.press(keys)
        terminal.wait_for(shown, meanwhile=play_on)
    terminal.press(ESCAPE)
    assert terminal.exit_code() == 0
    status = rig.client.status()
    assert (status["driver"], status["lesson"]) == ("safety", None)


def test_held_keys_and_sticks_add_up_within_the_limits():
    assert steer("sq", (0, 0.5, 1, 0, 0), None, 0.1) == (-0.1, 0.05, 0.6, None)
    assert steer("wsj", (0, 0, 0, 0, -1), None, 0.1) == (0, 0, 0, pytest.approx((0.12, 0.23)))
    assert steer("jk", (0, 0, 0, 0, 0), (1.95, 1.15), 0.1)[3] == (2.0, 1.2)
