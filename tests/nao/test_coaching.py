"""Runtime, companion and stand-in as three processes, playing in real time."""

import time

import pytest

from tests.nao.rigs import PYTHONS, StandIn, write_settings
from tests.support.rigs import RobotProcess, wait_until
from touchline.tools.client.trainer import Trainer
from touchline.tools.library import Library

pytestmark = [pytest.mark.nao, pytest.mark.timeout(600)]

ATTEMPTS = 3  # kicks scatter, and real time makes each game differ


def test_it_takes_a_correction_scores_from_pixels_and_runs_a_taught_automaton(opened, tmp_path):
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
    for _ in range(ATTEMPTS):
        while (outcome := naoqi["body.robot.truth.outcome"]) is None:
            time.sleep(0.2)
        if outcome == "goal":
            break
        naoqi.do("body.set_scene")
    assert (outcome, naoqi["kicks"][0][0]) == ("goal", "shot")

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
