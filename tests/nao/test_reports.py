"""Troubles that users of NAOqi have reported, each under the address of its report."""

import pytest

from tests.nao.rigs import LEVELS, STOPPED, playing
from touchline.runtime.checkup import Verdict
from touchline.runtime.skills.head import has_arrived

pytestmark = pytest.mark.nao


def test_leaked_subscriptions_and_null_images(connect):
    """github.com/aldebaran/libqi/issues/19"""
    leaked = {f"touchlineCameraTop_{count}": 0 for count in range(6)}
    naoqi, robot = connect(subscriptions=leaked | {"monitor_0": 0})
    robot.ready()
    assert sorted(naoqi["subscriptions"]) == ["monitor_0", "touchlineCameraBottom_0", "touchlineCameraTop_0"]
    for flaw, fault in (("null_images", "delivers no frames"), ("short_images", "not what was asked for")):
        naoqi[flaw] = True
        robot.fault(fault)
        naoqi[flaw] = False
        robot.until(lambda senses: senses.fault is None and senses.frame is not None)
    assert len(naoqi["subscriptions"]) == 3


def test_an_empty_handle_is_one_steady_fault_whose_cure_works(connect):
    """github.com/ros-naoqi/naoqi_driver/issues/57"""
    naoqi, robot = connect(broken_cameras=[0])
    fault = robot.fault("refuses a subscription to CameraTop")
    assert "`camera` in [robot_options]" in fault
    faults = set()
    robot.until(lambda senses: faults.add(senses.fault) or len(naoqi.calls("subscribeCamera")) > 2)
    assert faults == {fault}  # the supervisor logs a fault only when it changes
    assert "getImageRemote" not in naoqi["counts"]
    connect(LEVELS | {"camera": "bottom"}, broken_cameras=[0])[1].ready()


def test_memory_is_polled_and_never_subscribed_to(connect):
    """github.com/aldebaran/libqi-python/issues/18"""
    naoqi, robot = connect()
    robot.stand()
    naoqi["chest_pressed"] = True
    robot.until(lambda senses: senses.button, playing())
    assert "subscriber" not in naoqi["counts"]


@pytest.mark.parametrize("version", ["2.1", "2.8"])
def test_awareness_is_switched_off_and_checked(connect, version):
    """github.com/ros-naoqi/naoqi_bridge/issues/93"""
    naoqi, robot = connect(version=version, standing=False, life="solitary", aware=True)
    look = playing(look=(0.4, 0.6))
    robot.until(lambda senses: has_arrived(senses.camera, look.look), look)
    assert (naoqi["life"], naoqi["aware"]) == ("disabled", False)
    naoqi["stubborn"] = naoqi["aware"] = True
    robot.fault("awareness stays on", look)


def test_a_camera_that_rejects_settings_keeps_the_others(connect):
    """github.com/ros-naoqi/naoqi_bridge/pull/19"""
    naoqi, robot = connect(version="1.14")
    robot.ready()
    assert naoqi["camera_settings"] == [{"11": 0, "17": 100, "6": 50}] * 2
    finding = robot.findings()["camera settings"]
    assert finding.verdict is Verdict.WARNING
    assert "automatic white balance refused; white_balance refused" in finding.detail


def test_missing_keys_are_asked_for_once(connect):
    """github.com/ros-naoqi/nao_virtual/issues/32"""
    naoqi, robot = connect(version="1.14", missing=["Battery/Charge", "Head/Touch/Rear"])
    assert robot.ready().temperature == 35
    asked = naoqi["counts"]["getData"]
    robot.during(1.0)
    assert naoqi["counts"]["getData"] == asked
    assert robot.findings()["sensors"][1:3] == (Verdict.WARNING, "22 joint temperatures, no battery gauge")


@pytest.mark.parametrize("version", ["2.1", "2.8"])
def test_motors_that_do_not_start_are_a_fault(connect, version):
    """github.com/ros-naoqi/naoqi_driver/issues/160"""
    naoqi, robot = connect(version=version, standing=False, dead_motors=True)
    robot.fault("the motors do not start", playing(forward=0.1))
    robot.during(0.2, STOPPED)
    assert not naoqi.calls("goToPosture", "setFootSteps")
