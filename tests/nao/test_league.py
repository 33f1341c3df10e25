"""The league's conventions for the chest light and the head buttons."""

import time

import pytest

from touchline.runtime.bridge import Driver, Motion, Posture

pytestmark = pytest.mark.nao


def held(call, driver=Driver.REFEREE):
    return Motion(posture=Posture.HOLD, driver=driver, call=call)


def test_the_chest_shows_the_game_and_the_head_sits_the_robot_down_until_a_chest_press(connect):
    naoqi, robot = connect()
    robot.stand().during(0.2, held(None))
    assert naoqi["chest"] is None
    colours = {"standby": 0x00FFFF, "ready": 0xFF, "set": 0xFFFF00, "finished": 0, "playing": 0xFF00}
    for call, colour in (colours | {"penalised": 0xFF0000}).items():
        robot.until(lambda _, colour=colour: naoqi["chest"] == colour, held(call))

    touched = time.monotonic()
    naoqi["head_touched"] = True
    robot.until(lambda senses: senses.button or "head buttons" in (senses.fault or ""), held("penalised"))
    assert not robot.senses.button
    assert time.monotonic() - touched >= 1
    naoqi["head_touched"], paused = False, held("penalised", Driver.SAFETY)
    for colour in (0xFF, 0, 0xFF):
        robot.until(lambda _, colour=colour: naoqi["chest"] == colour, paused)
    assert not naoqi["body.stiff"]

    naoqi.press_button()
    robot.until(lambda senses: senses.button or senses.fault is None)
    assert not robot.senses.button  # which would lift the penalty
    robot.until(lambda senses: naoqi["chest"] == 0xFF0000 and not senses.busy, held("penalised"))
    assert naoqi["body.stiff"]
    assert not naoqi["body.sitting"]
