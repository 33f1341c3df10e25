"""What needs neither libqi nor Python 2."""

import sys
from collections import Counter
from contextlib import closing
from itertools import cycle, islice
from math import asin, atan2, cos, pi, radians, sin
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.nao.stand_in.body import pitch_range
from tests.nao.stand_in.legs import JOINT_SPEED, PREVIEW, Gait, swing_speeds
from tests.support.rigs import wait_until
from touchline.naoqi_bridge import Nao
from touchline.naoqi_bridge.buttons import Buttons
from touchline.naoqi_bridge.companion.poses import FRAME_DELAY, FrameClock, History, Poses
from touchline.naoqi_bridge.companion.walker import RENEWAL, STEP_TIME, Walker, footstep
from touchline.naoqi_bridge.head import Head
from touchline.naoqi_bridge.kicks import KICKS, SHORTEST_SWING, kick_calls
from touchline.naoqi_bridge.options import BOTTOM, TOP, read_options
from touchline.naoqi_bridge.posture import Health, Stance
from touchline.runtime.bridge import Kick, Motion
from touchline.runtime.clock import PERIOD, RealClock
from touchline.runtime.errors import TouchlineError

MOUNTS = radians(1.2), radians(39.7)


def head(cameras=(TOP, BOTTOM), lean=0.0):
    made = Head(cameras)
    made.mounts, made.lean = MOUNTS, lean
    return made


@given(st.floats(-9, 9), st.floats(-9, 9), st.floats(-0.3, 0.3), st.sampled_from([(TOP, BOTTOM), (TOP,)]))
def test_the_head_never_meets_a_shoulder(yaw, pitch, lean, cameras):
    yaw, pitch = head(cameras, lean).aim(yaw, pitch)
    least, greatest = pitch_range(yaw)
    assert abs(yaw) <= 2.0857
    assert least - 1e-3 <= pitch <= greatest + 1e-3


@given(st.floats(-0.9, 0.9), st.floats(0.4, 0.95), st.floats(-0.05, 0.12))
def test_the_camera_looks_where_it_should_however_the_torso_leans(yaw, pitch, lean):
    turn, nod = head(lean=lean).aim(yaw, pitch)
    nod += MOUNTS[BOTTOM]
    ahead, left, down = cos(nod) * cos(turn), cos(nod) * sin(turn), sin(nod)
    ahead, down = cos(lean) * ahead - sin(lean) * down, cos(lean) * down + sin(lean) * ahead
    assert (atan2(left, ahead), asin(down)) == pytest.approx((yaw, pitch), abs=0.01)


@given(st.floats(-0.03, 0.06), st.floats(-0.035, 0.035), st.floats(-0.35, 0.35))
def test_two_footsteps_make_the_speeds_that_were_asked_for(forward, sideways, turn):
    gait, walk = Gait(), (forward, sideways, turn)
    for leg, side in (("LLeg", 1), ("RLeg", -1)):
        gait.add(0.0, leg, footstep(side, walk), STEP_TIME)
    assert gait.steps[-1].velocity == pytest.approx(walk, abs=0.005)


class PlannedWalk:
    """A walker and the stand-in's gait, on a clock of their own."""

    def __init__(self):
        self.now, self.walk, self.gait, self.calls, self.steps = 100.0, None, Gait(), Counter(), {}
        self.walker = Walker(self._call, lambda: self.walk, lambda: self.now)

    def _call(self, service, method, *arguments):
        self.calls[method] += 1
        if method == "getFootSteps":
            return self.gait.listed(self.now)
        self.gait.clear(self.now)
        if method == "setFootSteps":
            self.gait.add(self.now, *(each[0] for each in arguments[:3]))
            self.steps[self.gait.steps[-1].start] = self.gait.steps[-1], self.now
        return None

    def tick(self, walk, seconds=PERIOD):
        self.now, self.walk = self.now + seconds, walk
        self.walker.follow()


@given(st.lists(st.floats(0.025, 0.04), min_size=1, max_size=7))
def test_each_step_follows_the_last_with_a_fresh_speed_from_few_calls(periods):
    legs = PlannedWalk()
    for tick, period in enumerate(islice(cycle(periods), 300)):
        legs.tick((0.01 + tick / 5000, 0.0, 0.0), period)
    steps, planned = zip(*list(legs.steps.values())[:-1], strict=True)
    assert [step.start for step in steps[1:]] == [step.end for step in steps[:-1]]
    ages = [step.start - PREVIEW - moment for step, moment in zip(steps, planned, strict=True)]
    assert max(ages) <= RENEWAL + max(periods)
    assert legs.calls["getFootSteps"] < 3.5 * len(steps)


def test_a_steady_walk_sends_each_step_once_and_resumes_at_once_after_a_stop():
    legs = PlannedWalk()
    for _ in range(100):
        legs.tick((0.1, 0.0, 0.0))
        assert len(legs.gait.steps) - len(legs.gait.fixed(legs.now)) <= 1
    assert legs.calls["setFootSteps"] == len(legs.steps)
    for stops in range(1, 16):
        legs.tick(None)
        sent = legs.calls["setFootSteps"]
        legs.tick((0.1, 0.0, 0.0))
        assert (legs.calls["stopMove"], legs.calls["setFootSteps"]) == (stops, sent + 1)


@pytest.mark.parametrize(("age", "readings"), [(0.001, 60), (0.04, 30), (0.2, 30)])
def test_odometry_is_read_as_seldom_as_interpolation_allows(monkeypatch, age, readings):
    clock, calls = SimpleNamespace(now=100.0), Counter()
    monkeypatch.setattr(
        "touchline.naoqi_bridge.companion.poses.time", SimpleNamespace(time=lambda: clock.now)
    )

    def call(service, method, *arguments):
        calls[method] += 1
        return [clock.now] * 16 if method == "getTransform" else [clock.now, 0.0, 0.0]

    poses = Poses(call, BOTTOM)
    calls.clear()
    for _ in range(60):
        clock.now += PERIOD
        taken = clock.now - age
        assert poses.at(taken) == (pytest.approx([taken] * 13 + [0, 0], abs=1e-6) if taken >= 100 else None)
    assert calls == {"getTransform": 60, "getRobotPosition": readings}


@pytest.mark.parametrize("swing_times", [{}, dict.fromkeys(Kick, SHORTEST_SWING)])
def test_no_swing_is_faster_than_the_joints(swing_times):
    for kick, foot in KICKS:
        *_, path, _, times, _ = kick_calls(kick, foot, swing_times)[0][-1]
        assert swing_speeds(path[0], path[1], times[1] - times[0])[1] <= JOINT_SPEED


def test_the_camera_changes_only_when_it_must():
    both, used = head(), []
    for pitch in (0.3, 0.0, -0.2, 0.3, 0.55, 0.9, 0.3):
        both.aim(0.0, pitch)
        used.append(both.camera)
    assert used == [BOTTOM, BOTTOM, TOP, TOP, TOP, BOTTOM, BOTTOM]


@pytest.mark.parametrize(
    ("halted", "chest", "presses"),
    [  # one character for each tenth of a second
        (False, "##..........", [0]),
        (False, "##..##..........", [0]),
        (False, "#" * 40 + "........", [0]),
        (False, "##......##......", [0, 15]),
        (True, "##..........", [7]),
        (True, "##..##..........", []),
        (True, "#" * 40 + "........", []),
    ],
)
def test_any_press_stops_and_only_a_single_short_one_starts(halted, chest, presses):
    buttons, found = Buttons(), []
    for tenth, state in enumerate(chest):
        # As in the loop, a stop halts the robot.
        if buttons.pressed(tenth * 0.1001, state == "#", False, halted != (len(found) % 2 == 1)):
            found.append(tenth)
    assert found == presses


def test_a_hand_on_the_head_stops_and_never_starts():
    assert Buttons().pressed(0.0, False, True, halted=False)
    assert not Buttons().pressed(0.0, False, True, halted=True)


def test_poses_are_interpolated_the_short_way_round_and_never_guessed():
    poses = History(ends_in_angle=True)
    poses.add(10.0, [0.0, pi - 0.1])
    poses.add(10.1, [1.0, -pi + 0.1])
    assert poses.at(10.025) == pytest.approx([0.25, pi - 0.05])
    assert poses.at(9.9) is None
    poses.add(5.0, [2.0, 0.0])  # the date was set back
    assert (poses.at(4.9), poses.at(10.05)) == (None, [2.0, 0.0])


def test_stamps_of_another_clock_are_placed_by_the_freshest_frame():
    clock = FrameClock(is_local=False)
    for stamp, asked, arrived in ((100.0, 0.02, 0.03), (100.1, 0.0, 0.01), (100.2, -0.1, 0.03)):
        taken = clock.taken(stamp, stamp + 5000 + asked, stamp + 5000 + arrived)
    assert taken == pytest.approx(5100.2 - FRAME_DELAY)
    assert clock.taken(7.0, 5100.3, 5100.31) == pytest.approx(
        5100.3 - FRAME_DELAY
    )  # the robot's clock was set


def test_stamps_of_our_own_clock_are_believed():
    assert FrameClock(is_local=True).taken(5000.0, 5000.1, 5000.11) == 5000.0


@pytest.mark.parametrize(
    "option",
    [
        {"hots": "nao.local"},
        {"host": "nao.local:9559"},
        {"host": "tcp://nao"},
        {"port": "9559"},
        {"camera": "left"},
        {"resolution": 320},
        {"exposure": -1},
        {"step_length": 6},
        {"swing_times": {"shot": 0.1}},
        {"kick_lengths": {"lob": 1}},
        {"kick_spot": [0.17]},
        {"environment": {"A=B": "c"}},
        {"python": "/no/such/python"},
    ],
)
def test_a_bad_option_is_named(option):
    with pytest.raises(TouchlineError, match=next(iter(option))):
        Nao(RealClock(), **option)


def test_options_as_people_type_them():
    options = read_options({"host": " Nao.local ", "camera": "Bottom", "resolution": "640X480"})
    assert (options.host, options.camera, options.size) == ("Nao.local", "bottom", (640, 480))


def fault_under(python, opened, text, **options):
    bridge = Nao(RealClock(), python=str(python), **options)
    opened(closing(bridge))
    return wait_until(lambda: text in bridge.sense().fault and bridge.sense().fault)


def test_another_python_inherits_nothing_of_ours(opened, tmp_path, monkeypatch):
    for name in ("PYTHONHOME", "PYTHONPATH", "LD_LIBRARY_PATH", "GLIBC_TUNABLES", "NOTIFY_SOCKET"):
        monkeypatch.setenv(name, "/bundle")
    python = tmp_path / "python"
    python.write_text(f"#!/bin/sh\nenv >> {tmp_path}/seen\necho 'Fatal: no such thing' >&2\n")
    python.chmod(0o755)
    assert "companion ended" in fault_under(python, opened, "Fatal: no such thing", environment={"A": "b"})
    seen = (tmp_path / "seen").read_text()
    assert "/bundle" not in seen
    assert {"A=b", "PYTHONPATH=/opt/aldebaran/lib/python2.7/site-packages"} <= set(seen.splitlines())


def test_a_python_without_naoqi_is_named_with_the_cure(opened, tmp_path):
    (tmp_path / "qi.py").write_text("raise ImportError('libqi.so is missing')")
    fault = fault_under(
        sys.executable, opened, "libqi.so is missing", environment={"PYTHONPATH": str(tmp_path)}
    )
    assert "[robot_options.environment]" in fault


def test_motors_that_were_cut_stay_off_until_a_fall_would_be_over():
    stance, stiff = Stance(), Health(1, True, True, False, 0.1, 1.0, 30.0)
    stance.follow(Motion(), 0.0)
    stance.note_health(stiff, 1.0)
    assert stance.standing
    stance.note_health(stiff._replace(stiff=False), 5.0)
    stance.follow(Motion(), 6.9)
    assert not stance.busy
    stance.follow(Motion(), 7.1)
    assert stance.busy
