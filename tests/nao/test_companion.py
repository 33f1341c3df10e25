"""The bridge and its companion, under each Python, against the stand-in."""

import os
import signal
import time
from itertools import pairwise
from math import dist, nan
from statistics import median
from types import SimpleNamespace

import pytest

from tests.nao.rigs import LEVELS, STOPPED, Driven, StandIn, companion_of, playing
from tests.support.relay import Relay
from tests.support.rigs import wait_until
from touchline.runtime.bridge import Driver, Foot, Kick, Motion, Posture
from touchline.runtime.geometry import Pose
from touchline.runtime.skills.head import has_arrived
from touchline.runtime.vision import Vision

pytestmark = pytest.mark.nao

WALK = playing(forward=0.1)
RESTRAINED = Motion(driver=Driver.REFEREE)
CAMERA_CALLS = {"subscribeCamera", "unsubscribe", "setParameter"}


def walking(connect, **settings):
    naoqi, robot = connect(**settings)
    robot.stand().until(lambda _: naoqi.walks, WALK)
    return naoqi, robot


def test_watching_moves_nothing_and_fixes_the_metered_levels(connect):
    naoqi, robot = connect({}, life="solitary", aware=True)
    naoqi["body.robot.battery"], naoqi["body.robot.temperature"] = 0.5, 61.0
    robot.until(lambda senses: (senses.fault, senses.battery, senses.temperature) == (None, 0.5, 61.0))
    assert "switches it off" in robot.findings()["Autonomous Life"].detail
    robot.close()
    assert {name for _, name, _ in naoqi.calls()} == CAMERA_CALLS
    assert naoqi["camera_settings"] == [{"11": 0, "12": 0, "17": 120, "6": 64, "33": 4100}] * 2
    assert naoqi["subscriptions"] == {}


@pytest.mark.parametrize(("version", "offset"), [("1.14", 0.0), ("2.8", 0.0), ("2.1", 4000.0)])
def test_a_sweeping_head_sees_the_ball_in_its_place(connect, version, offset):
    """Taken as it is when the frame arrives, the pose would be 0.06 rad and more ahead."""
    naoqi, robot = connect(version=version, **{"body.clock_offset": offset})
    robot.stand()
    vision, errors = Vision(), []

    def look_at_ball(senses):
        ball = senses.frame and vision.see(senses.frame, senses.camera).ball
        if ball and abs(senses.camera.yaw) < 0.3:  # where the head is at full speed
            errors.append(abs(ball.position[1] / ball.position[0]))
        return has_arrived(senses.camera, look)

    look = 0.6, 0.5
    robot.until(look_at_ball, playing(look=look))
    errors.clear()
    while len(errors) < 20:
        look = -look[0], look[1]
        robot.until(look_at_ball, playing(look=look))
    assert median(errors) < 0.03
    assert naoqi["last_camera"] == 1


def test_both_cameras_the_heads_limits_and_a_frame_that_stays_whole(connect):
    naoqi, robot = connect()
    robot.stand()
    for look, camera in (((0.2, -0.2), 0), ((-0.4, 0.95), 1)):
        robot.until(lambda senses, look=look: has_arrived(senses.camera, look), playing(look=look))
        assert naoqi["last_camera"] == camera
    robot.until(lambda senses: senses.camera.yaw < -1.4, playing(look=(-3.0, 1.3)))
    naoqi["body.head_held"] = True
    robot.until(lambda _: naoqi["body.head_target"][0] > 0, playing(look=(1.0, 0.5)))
    robot.until(lambda _: dist(naoqi["body.head_target"], naoqi["body.head"]) < 1e-5, playing())
    assert naoqi["body.head"][0] < -1  # it holds short of where it was going

    frame = robot.until(lambda senses: senses.frame is not None).frame
    pixels, fetched = bytes(frame), naoqi["counts"]["getImageRemote"]
    wait_until(lambda: naoqi["counts"]["getImageRemote"] > fetched + 10)
    assert bytes(frame) == pixels
    assert bytes(robot.until(lambda senses: senses.frame is not None).frame) != pixels


def test_from_rest_it_stands_walks_shows_who_drives_and_rests(connect):
    naoqi, robot = connect(standing=False)
    robot.ready(STOPPED)
    robot.until(lambda _: naoqi["eyes"] == 0xFF0000, STOPPED)
    assert not naoqi["body.stiff"]
    start = Pose(*naoqi["body.robot.pose"])
    moved = robot.until(lambda senses: senses.odometry.x > 0.05, playing(forward=9, sideways=-9)).odometry
    places = {legs[0]: places[0] for _, _, (legs, places, *_) in naoqi.calls("setFootSteps")}
    assert places == {"RLeg": pytest.approx([0.06, -0.15, 0]), "LLeg": pytest.approx([0.06, 0.1, 0])}
    assert dist(moved[:2], start.to_local(naoqi["body.robot.pose"][:2])) < 0.15
    assert moved.y < -0.01
    robot.until(lambda _: naoqi["eyes"] == 0x00FF00, playing())
    robot.until(lambda _: not naoqi.walks and naoqi["eyes"] == 0x0000FF, Motion(nan, driver=Driver.COACH))
    robot.perform(Motion(posture=Posture.SIT), then=STOPPED)
    assert (naoqi["body.stiff"], naoqi["body.sitting"]) == (False, True)


def test_it_walks_without_a_break_and_ends_with_its_feet_together(connect):
    naoqi, robot = walking(connect)

    def is_seamless(_):
        _, starts, ends, *_ = zip(*naoqi["body.gait.steps"], strict=True)
        return len(starts) > 5 and starts[1:] == ends[:-1]

    robot.until(is_seamless, WALK)
    robot.until(lambda _: not naoqi.walks, playing())
    strides = [place[0] for _, _, _, place, *_ in naoqi["body.gait.steps"]]
    assert strides[-3:] == pytest.approx([0.05, 0.05, 0.0])


def test_with_the_network_cut_it_stands_within_two_seconds(opened, python):
    naoqi = opened(StandIn())
    relay = opened(Relay(f"tcp://127.0.0.1:{naoqi.port}"))
    robot = opened(Driven(SimpleNamespace(port=int(relay.endpoint.rsplit(":")[-1])), **LEVELS, **python))
    robot.stand().until(lambda senses: senses.odometry.x > 0.05, WALK)
    relay.cut, cut = True, time.monotonic()
    robot.fault("does not answer", WALK)
    naoqi.check_that_the_walk_ends(cut)
    assert [call for call in naoqi.calls("stopMove") if call[0] > cut] == []
    os.kill(companion_of(os.getpid()), signal.SIGKILL)  # it would wait long for its calls


def test_a_kick_follows_the_walk_and_a_stop_forestalls_the_swing(connect, python):
    naoqi, robot = walking(connect)
    robot.perform(playing(kick=Kick.PASS, foot=Foot.RIGHT))
    assert naoqi["kicks"] == [[pytest.approx(1.4, abs=0.05), "right"]]
    naoqi["hanging"], shifts = ["wbGoToBalance"], len(naoqi.calls("wbGoToBalance"))
    robot.until(lambda _: len(naoqi.calls("wbGoToBalance")) > shifts, playing(kick=Kick.SHOT))
    assert robot.bridge.sense().busy
    # Each Python takes one of the two who may call a halt.
    halt, colour = (STOPPED, 0xFF0000) if python else (RESTRAINED, 0xFFA000)
    robot.until(lambda _: naoqi["eyes"] == colour, halt)
    naoqi["hanging"] = []
    robot.ready(halt)
    assert len(naoqi["kicks"]) == 1
    assert not naoqi["balancing"]


def test_a_kick_whose_companion_died_is_ended_on_both_feet(connect):
    naoqi, robot = connect(hanging=["positionInterpolation"])
    robot.stand().until(lambda _: naoqi.calls("positionInterpolation"), playing(kick=Kick.SHOT))
    os.kill(companion_of(os.getpid()), signal.SIGKILL)
    robot.until(lambda senses: senses.fault, STOPPED)
    robot.stand()
    assert not naoqi["balancing"]


@pytest.mark.parametrize("version", ["1.14", "2.8"])
def test_a_battery_at_one_percent_is_flat(connect, version):
    assert connect(version=version, **{"body.robot.battery": 0.01})[1].ready().battery == 0.01


def test_the_light_is_metered_again_where_the_robot_first_stands_up(connect):
    naoqi, robot = connect({})
    robot.ready()
    naoqi["dimness"] = 2
    held = [{"11": 0, "12": 0, "17": 240, "6": 64, "33": 4100}] * 2
    robot.until(lambda _: naoqi["camera_settings"] == held, playing())


def test_a_fallen_robot_lies_until_told_and_gives_up_after_three_tries(connect):
    naoqi, robot = walking(connect)
    naoqi.do("body.fall")
    senses = robot.until(lambda senses: senses.fallen and senses.camera.height < 0.1 and senses.frame, WALK)
    Vision().see(senses.frame, senses.camera)  # an unusable frame would keep it from getting up
    robot.during(0.5, WALK)
    assert not naoqi["body.stiff"]
    naoqi["slippery"], tries = True, len(naoqi.calls("goToPosture"))
    rise = playing(posture=Posture.GET_UP)
    assert "could not stand up" in robot.fault("press the chest button", rise)
    assert len(naoqi.calls("goToPosture")) == tries + 3
    naoqi["chest_pressed"] = True
    assert robot.until(lambda senses: senses.button, rise).fault is None


def test_a_hand_on_the_head_stops_a_robot_and_never_releases_a_penalised_one(connect):
    naoqi, robot = connect()
    robot.perform(RESTRAINED, then=RESTRAINED)
    naoqi["head_touched"] = True
    assert not any(senses.button for senses in robot.during(0.7, RESTRAINED))
    robot.until(lambda senses: senses.button, WALK)


def test_a_call_that_hangs_holds_up_neither_tick_nor_stop(connect):
    naoqi, robot = walking(connect)
    naoqi["hanging"] = ["setAngles", "getImageRemote"]
    robot.until(lambda _: naoqi.calls("setAngles"), playing(forward=0.1, look=(0.5, 0.5)))
    companion = companion_of(os.getpid())
    robot.until(lambda _: not naoqi.walks, STOPPED)
    assert companion_of(os.getpid()) == companion
    robot.fault("does not return", STOPPED)
    naoqi["hanging"] = []
    robot.until(lambda _: naoqi.walks, WALK)


@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGSTOP])
def test_a_dead_or_frozen_companion_is_replaced(connect, blow):
    naoqi, robot = walking(connect)
    os.kill(companion_of(os.getpid()), blow)
    robot.until(lambda senses: senses.fault, WALK)
    robot.ready(STOPPED)
    robot.until(lambda _: not naoqi.walks, STOPPED)
    assert len(naoqi["subscriptions"]) == 2
    robot.until(lambda _: naoqi.walks, WALK)


def test_a_frozen_naoqi_is_a_fault_and_is_stopped_when_it_thaws(connect):
    naoqi, robot = walking(connect)
    naoqi.process.send_signal(signal.SIGSTOP)
    try:
        robot.fault("does not answer", WALK)
        robot.during(0.5, STOPPED)
    finally:
        naoqi.process.send_signal(signal.SIGCONT)
    robot.until(lambda senses: senses.fault is None and not naoqi.walks, STOPPED)


def test_a_restarted_naoqi_is_found_again_and_odometry_carries_on(connect, opened):
    naoqi, robot = walking(connect)
    robot.until(lambda senses: senses.odometry.x > 0.1, WALK)
    naoqi.kill()
    before = robot.until(lambda senses: "cannot reach NAOqi" in (senses.fault or ""), STOPPED).odometry
    reborn = opened(StandIn(naoqi.port))
    seen = [robot.ready(STOPPED).odometry]
    assert seen[0] == pytest.approx(before, abs=0.005)
    robot.until(lambda senses: seen.append(senses.odometry) or senses.odometry.x > before.x + 0.05, WALK)
    assert all(later.x >= earlier.x - 0.002 for earlier, later in pairwise(seen))
    robot.until(lambda _: reborn["eyes"] == 0x00FF00, WALK)


def test_a_second_touchline_touches_nothing_until_the_first_has_gone(connect, opened, python):
    naoqi, robot = walking(connect)
    second = opened(Driven(naoqi, **LEVELS, **python))

    def is_turned_away(_):
        return "another touchline" in second.during(0, STOPPED)[-1].fault

    robot.until(is_turned_away, WALK)
    assert len(naoqi.calls("subscribeCamera")) == 2
    assert not naoqi.calls("unsubscribe")
    robot.close()
    assert not naoqi.walks
    second.ready(STOPPED)
