"""Runtime, companion and stand-in as three processes, playing in real time."""

import time

import pytest

from tests.nao.rigs import PYTHONS, StandIn, write_settings
from tests.support.rigs import RobotProcess, wait_until
from touchline.naoqi_bridge.kicks import LENGTHS
from touchline.runtime.bridge import Kick
from touchline.tools.client.trainer import Trainer
from touchline.tools.library import Library

pytestmark = [pytest.mark.nao, pytest.mark.timeout(600)]

KICK_TIME = 60.0  # s to walk up to a near ball, line up and kick


@pytest.fixture
def corrected(opened, tmp_path):
    """The stand-in, and a client of a robot that meant to dribble and has been told to shoot."""
    naoqi = opened(StandIn(layout="1", standing=False))
    settings = write_settings(tmp_path / "nao.toml", naoqi, PYTHONS["python2"])
    robot = opened(RobotProcess(tmp_path / "robot", "--config", settings)).client

    def pending():
        robot.attend(wait=10, lease=10)
        decision = robot.status()["decision"]
        return decision and decision["seconds_left"] > 0 and decision

    robot.go()
    decision = wait_until(pending)
    assert (decision["point"], decision["choice"]) == ("action", "dribble")
    correction = robot.correct("action", "shoot", decision["tick"])
    robot.attend(wait=0, lease=0.1)
    assert [each.id for each in robot.corrections().corrections] == [correction]
    return naoqi, robot


def within(seconds, condition):
    give_up = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > give_up:
            raise TimeoutError
        time.sleep(0.2)
    return result


def test_it_kicks_as_corrected_and_scores_from_pixels(corrected):
    naoqi, robot = corrected
    assert within(KICK_TIME, lambda: naoqi["kicks"])[0][0] == pytest.approx(LENGTHS[Kick.SHOT], abs=0.05)
    wait_until(lambda: not robot.status()["busy"])
    naoqi.do("body.set_scene", (1.6, 0, 0), (2.2, 0))  # so near that a kick's scatter cannot miss
    assert within(2 * KICK_TIME, lambda: naoqi["body.robot.truth.outcome"]) == "goal"


def test_it_takes_a_correction_and_runs_a_taught_automaton(corrected, opened, tmp_path):
    naoqi, robot = corrected
    robot.stop()
    wait_until(lambda: not robot.status()["busy"])
    library = opened(Library(tmp_path / "library"))
    library.adopt(robot.offer())
    library.define("come near", ["distance(ball)"], ["walk forward", "done"])
    trainer = Trainer(robot, library, "come near")

    def ball_within(near, far):
        trainer.keep_up(status := robot.status())
        return status["ball"] and near < status["ball"][0] < far

    def put_back():
        while naoqi.walks:
            trainer.keep_up(robot.status())
            time.sleep(0.05)
        naoqi.do("body.set_scene", (-2.1, 0, 0))
        wait_until(lambda: robot.drive(look=(0, 0.7)) or ball_within(0.5, 0.7))

    robot.take_over()
    put_back()
    trainer.pick("walk forward")
    wait_until(lambda: ball_within(0, 0.4))
    trainer.pick("done")
    put_back()
    trainer.close()
    trainer.save()
    robot.install(library.bundle("come near"))
    robot.go()
    wait_until(lambda: robot.status()["reason"] == "the behaviour is done")
    assert -1.95 < naoqi["body.robot.pose"][0] < -1.7
