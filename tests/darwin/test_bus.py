"""Start-up, faults and safety, through the serial device."""

import fcntl
import os
from itertools import pairwise
from random import Random

import pytest

from tests.darwin.rigs import KNEE, Bench
from touchline.runtime.bridge import Driver, Foot, Kick, Motion, Posture
from touchline.runtime.errors import TouchlineError
from touchline.tools.darwin_emulator.bus import SYNC_WRITE
from touchline.tools.darwin_emulator.devices import Board, Error, Servo

WALK = {"forward": 0.15}


def is_faulty(senses):
    return senses.fault


def is_well(senses):
    return senses.fault is None


def largest_step(trace):
    return max(
        abs(new - old) for before, after in pairwise(trace) for old, new in zip(before, after, strict=True)
    )


@pytest.fixture
def walking(bench):
    bench.open().stand()
    bench.stance = bench.positions()
    assert not bench.is_still(1.3, **WALK)
    return bench


def test_start_up_names_each_missing_or_wrong_servo(bench):
    servos = bench.servos
    servos[2].connected = servos[13].connected = False
    servos[4].set_word(Servo.MODEL, 12)
    servos[6].table[Servo.FIRMWARE] = 26
    servos[8].set_word(Servo.MOST, 0)
    for servo in servos[17:]:
        servo.table[Servo.RETURN_DELAY] = 250
    with pytest.raises(TouchlineError) as refusal:
        bench.open()
    for words in (
        "no answer from servo 3 (right shoulder roll), servo 14 (left knee):",
        "; servo 5 (right elbow) is no MX-28",
        "; servo 7 (right hip yaw) has firmware older than 27",
        "; servo 9 (right hip roll) is in wheel or multi-turn mode",
        "; servo 18 (left ankle roll), servo 19 (head pan), servo 20 (head tilt) answers too late",
    ):
        assert words in str(refusal.value)
    assert not any(packet[4] == SYNC_WRITE for packet in bench.bus.heard)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda bench: bench.bus.unplug(), "bus is unplugged or missing"),
        (lambda bench: setattr(bench.board, "connected", False), "board does not answer"),
        (lambda bench: bench.board.set_word(Board.MODEL, 0x1234), "model number 0x1234"),
        (lambda bench: setattr(bench.bus, "corruption", 0.5), "bad checksums"),
    ],
)
def test_start_up_names_a_bad_bus(bench, spoil, message):
    spoil(bench)
    with pytest.raises(TouchlineError, match=message):
        bench.open()


def test_a_bus_that_is_locked_or_no_serial_device_is_left_alone(bench, opened):
    with pytest.raises(TouchlineError, match="is no serial device"):
        bench.open(device=bench.motions)
    rival = opened(os.fdopen(os.open(bench.bus.link, os.O_RDONLY | os.O_NOCTTY)))
    fcntl.flock(rival, fcntl.LOCK_EX)
    with pytest.raises(TouchlineError, match="in use by another program"):
        bench.open()
    assert bench.bus.heard == []


def test_nothing_stiffens_until_it_must_move(bench):
    bench.open()
    for posture in (Posture.HOLD, Posture.SIT):
        assert not bench.run(1, posture=posture, kick=Kick.SHOT, **WALK).busy
    assert not any(servo.strength for servo in bench.servos)
    bench.run(0.2, posture=Posture.HOLD, look=(0.3, 0.3))
    assert [bool(servo.strength) for servo in bench.servos] == [False] * 18 + [True] * 2


@pytest.mark.parametrize("seed", range(5))
def test_start_up_never_jerks_a_joint_that_a_hand_has_moved(bench, seed):
    bench.open().run(0.5, posture=Posture.HOLD)
    random = Random(seed)
    for servo in bench.servos:
        servo.set_word(Servo.POSITION, random.randrange(800, 3300))
    bench.run(0.1, posture=Posture.HOLD)
    del bench.trace[:-1]
    bench.run(4, look=(0, 0.3))
    assert largest_step(bench.trace[:4]) <= 5
    assert largest_step([positions[:18] for positions in bench.trace]) <= 10
    assert bench.positions()[KNEE] == pytest.approx(2653, abs=1)


def test_a_restart_keeps_the_goals_that_hold_a_standing_robot(bench):
    stance = bench.open().stand().positions()
    bench.robot.close()
    del bench.trace[:-1]
    bench.open().stand()
    assert largest_step(bench.trace) <= 1
    assert bench.positions() == stance


def test_offsets_are_added_last_and_hidden_from_the_camera(bench, tmp_path, opened):
    (folder := tmp_path / "other").mkdir()
    (config := folder / "config.ini").write_text("[Offset]\nID_13=40\nID_20=-100\n")
    other = opened(Bench(folder, bench.motions)).open(config=config)
    for each in (bench.open(), other):
        each.stand().run(2, look=(0.2, 0.5))
    differences = [b - a for a, b in zip(bench.positions(), other.positions(), strict=True)]
    assert differences == pytest.approx([0] * 12 + [40] + [0] * 6 + [-100], abs=1)
    assert other.motor.camera_at(1e9) == pytest.approx(bench.motor.camera_at(1e9), abs=0.003)


def test_a_frame_gets_the_pose_of_its_own_time_or_none(bench):
    bench.open().stand().run(1, look=(0, 0.3))
    bench.run(0.3, look=(1.5, 0.3))
    now = len(bench.trace) * 0.008
    turned = bench.motor.camera_at(now - 0.05)[3] - bench.motor.camera_at(now - 0.13)[3]
    assert turned == pytest.approx(2.5 * 0.08, abs=0.03)
    assert bench.motor.camera_at(now - 0.3) is None


def test_goals_stay_within_a_servos_own_limits(bench):
    bench.servos[18].set_word(Servo.MOST, 2300)
    bench.open().stand().run(1, look=(1.5, 0.3))
    assert bench.positions()[18] == 2300


@pytest.mark.parametrize("order", [{"silent": True}, {"forward": float("nan")}, {"posture": Posture.HOLD}])
def test_without_a_fresh_order_it_finishes_its_step_and_stands(walking, order):
    walking.run(0.7, **order)
    assert walking.positions() == walking.stance
    assert walking.is_still(**order)
    assert not walking.is_still(**WALK)


def test_a_silent_servo_is_named_and_the_robot_stands_until_it_is_back(walking):
    walking.servos[4].connected = False
    assert "no answer from servo 5 (right elbow):" in walking.run(0.2, is_faulty, **WALK).fault
    walking.run(0.5, **WALK)
    assert walking.positions() == walking.stance
    assert walking.is_still(2, **WALK)
    assert "no answer from servo 5 (right elbow):" in walking.senses.fault
    walking.servos[4].connected = True
    assert is_well(walking.run(1, is_well, **WALK))
    assert not walking.is_still(**WALK)


def test_a_little_noise_is_ridden_out(walking):
    walking.bus.corruption, walking.bus.chatter = 0.02, b"\xff\xff\x07\x30\x00"
    walking.board.table[Board.PANEL] = 0
    assert is_well(walking.run(3, is_faulty, **WALK))
    assert walking.motor.report().garbled > 300
    assert (walking.senses.temperature, walking.senses.fallen) == (38, False)


def test_bad_checksums_are_named_and_the_robot_stands_until_they_end(walking):
    walking.bus.corruption = 0.3
    assert "bad checksums" in walking.run(0.3, is_faulty, **WALK).fault
    walking.run(0.5, **WALK)
    assert walking.positions() == walking.stance
    assert walking.is_still(3, **WALK)
    walking.bus.corruption = 0
    assert is_well(walking.run(5, is_well, **WALK))


def test_an_unplugged_bus_is_named_and_comes_back_without_a_jerk(walking):
    walking.bus.unplug()
    assert "unplugged" in walking.run(0.1, is_faulty, **WALK).fault
    assert walking.is_still(**WALK)
    del walking.trace[:-1]
    walking.bus.plug()
    assert is_well(walking.run(1.5, is_well, posture=Posture.HOLD))
    walking.stand()
    assert largest_step(walking.trace) <= 10
    assert walking.positions() == walking.stance


def test_heat_is_reported_but_not_one_stray_reading(walking):
    walking.servos[KNEE].heat_to(79)
    walking.wait(20 * 0.008)
    walking.servos[KNEE].heat_to(38)
    assert walking.run(1, lambda senses: senses.temperature > 38).temperature == 38
    walking.servos[KNEE].heat_to(76)
    assert walking.run(0.5).temperature == 76


@pytest.mark.parametrize(
    ("spoil", "cure", "message"),
    [
        (lambda knee: knee.heat_to(81), lambda knee: knee.heat_to(50), "(right knee) overheated"),
        (lambda knee: knee.shut_down(Error.OVERLOADED), Servo.boot, "(right knee) was overloaded"),
    ],
)
def test_after_a_shutdown_only_the_button_lets_it_move(walking, spoil, cure, message):
    spoil(walking.servos[KNEE])
    assert message in walking.run(0.1, is_faulty, **WALK).fault
    assert message in walking.run(2, **WALK).fault
    cure(walking.servos[KNEE])
    assert walking.is_still(2, **WALK)
    assert "press the start button" in walking.senses.fault
    assert walking.press() == 0  # the runtime would take it for a stop
    assert walking.stand().positions() == walking.stance


def test_after_the_reset_button_it_stays_limp(walking):
    walking.board.table[Board.POWER] = 0
    assert "press the start button" in walking.run(3, **WALK).fault
    assert not any(servo.strength for servo in walking.servos)


def test_a_frozen_cycle_is_a_fault(walking):
    walking.robot.sense()
    walking.clock.wait_needed(walking.clock.now() + 0.3)
    assert "motion cycle has stopped" in walking.robot.sense().fault


def test_it_does_not_walk_until_the_gyro_is_zeroed(bench, monkeypatch):
    random, serve = Random(0), bench.bus.serve
    monkeypatch.setattr(
        bench.bus, "serve", lambda: (bench.board.set_word(40, random.randrange(490, 530)), serve())
    )
    assert bench.open().is_still(**WALK)
    assert "leave the robot still" in bench.senses.fault
    monkeypatch.undo()
    assert is_well(bench.run(2, is_well))


def test_a_kick_is_busy_at_once_and_plays_once(walking):
    walking.run(1)
    walking.robot.act(Motion(kick=Kick.SHOT, foot=Foot.RIGHT))
    walking.robot.act(Motion())  # before the cycle has seen the first
    assert walking.robot.sense().busy
    del walking.trace[:-1]
    walking.run(0.5, kick=Kick.SHOT)
    assert not walking.run(3, lambda senses: not senses.busy).busy
    assert min(positions[KNEE] for positions in walking.trace) == 2348
    assert walking.is_still()


def test_a_stop_drops_a_kick_that_has_not_begun(walking):
    assert walking.run(0, kick=Kick.SHOT).busy
    del walking.trace[:-1]
    assert not walking.run(2, posture=Posture.HOLD, driver=Driver.SAFETY).busy
    assert min(positions[KNEE] for positions in walking.trace) > 2400


@pytest.mark.parametrize("force", [(-1, 0, 0), (1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, -1)])
def test_a_fall_in_any_direction_freezes_the_gait(walking, force):
    walking.tilt(*force)
    assert walking.run(0.3, lambda senses: senses.fallen, **WALK).fallen
    assert walking.is_still(look=(1, 1), kick=Kick.SHOT, **WALK)
    assert not walking.is_still(posture=Posture.GET_UP)


def test_it_gives_up_getting_up_after_three_tries(walking):
    walking.tilt(-1, 0, 0)
    assert "failed to get up three times" in walking.run(10, is_faulty, posture=Posture.GET_UP).fault
    assert walking.is_still(posture=Posture.GET_UP)
    assert walking.press() == 0
    assert "failed to get up" in walking.run(10, is_faulty, posture=Posture.GET_UP).fault
    walking.tilt(0, 0, 1)
    assert is_well(walking.run(1, posture=Posture.HOLD))


def test_a_silent_board_leaves_no_lean_behind(walking):
    walking.board.set_word(Board.GYRO + 2, 540)
    walking.run(0.1, **WALK)
    walking.board.connected = False
    assert "board does not answer" in walking.run(0.6, **WALK).fault
    assert walking.positions() == walking.stance


def test_it_balances_while_it_walks_but_not_in_somebodys_hands(walking):
    walking.board.set_word(Board.GYRO + 4, 530)
    walking.run(0.5)
    assert walking.positions() != walking.stance
    walking.run(0.7)
    assert walking.positions() == walking.stance


def test_buttons_lights_and_battery(bench):
    bench.open().run(0.1, silent=True)
    assert (bench.press(), bench.press(Board.MODE_BUTTON)) == (1, 0)
    for driver, eyes in {Driver.SAFETY: 31, Driver.BEHAVIOUR: 31 << 5, Driver.COACH: 31 << 10}.items():
        bench.run(0.3, driver=driver, posture=Posture.HOLD)
        assert (bench.board.word(Board.EYE_LIGHT), bench.board.word(Board.HEAD_LIGHT)) == (eyes, 31 << 5)
    bench.board.table[Board.VOLTAGE] = 102
    assert bench.run(0.3).battery > 0.6  # a dip under load is no flat battery
    assert bench.run(12).battery < 0.05
    assert bench.board.table[Board.PANEL] == 1
