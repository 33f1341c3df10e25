"""The suite for any bridge, and the doctor, against the stand-in."""

import json
from contextlib import closing

import pytest

from tests.nao.rigs import PYTHONS, StandIn, write_settings
from tests.support.rigs import touchline
from touchline.naoqi_bridge import Nao
from touchline.runtime.checkup import Operator, Verdict, check_bridge
from touchline.runtime.clock import RealClock
from touchline.runtime.geometry import Pose

pytestmark = [pytest.mark.nao, pytest.mark.timeout(600)]


class StageHand(Operator):
    def __init__(self, naoqi):
        self.naoqi = naoqi

    def allows(self, motion):
        return True

    def press_button(self):
        self.naoqi.press_button()
        return True

    def lay_down(self):
        self.naoqi.do("body.fall")
        return True

    def locate(self):
        return Pose(*self.naoqi["body.robot.pose"])


def test_the_checkup(opened):
    naoqi = opened(StandIn(version="2.8", standing=False, layout="1", settings={"life": "solitary"}))
    bridge = opened(closing(Nao(RealClock(), port=naoqi.port, **PYTHONS["python2"])))
    findings = list(check_bridge(bridge, RealClock(), StageHand(naoqi), slack=10))
    assert [finding for finding in findings if finding.verdict is not Verdict.PASSED] == []
    lengths, feet = zip(*naoqi["kicks"], strict=True)
    assert feet == ("left",) * 3 + ("right",) * 3
    assert lengths == pytest.approx(sorted(bridge.body.kick_lengths.values()) * 2, abs=0.05)


def test_doctor_moves_nothing(opened, tmp_path):
    naoqi = opened(StandIn(settings={"life": "solitary"}))
    settings = write_settings(tmp_path / "nao.toml", naoqi, PYTHONS["python3"])
    done = touchline("doctor", "--config", settings, "--data-dir", tmp_path, "--json")
    verdicts = {finding["check"]: finding["verdict"] for finding in json.loads(done.stdout)["findings"]}
    assert {verdicts[check] for check in ("NAOqi", "camera settings", "frames", "battery")} == {"passed"}
    assert {name for _, name, _ in naoqi.calls()} == {"subscribeCamera", "setParameter", "unsubscribe"}
