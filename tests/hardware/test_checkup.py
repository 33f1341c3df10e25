"""The simulator passes the checkup, and each way of breaking it is caught by the right check."""

import os
import pty
from dataclasses import replace
from select import select

import numpy as np
import pytest

from tests.support.checkup import SimulatedOperator, not_passed
from touchline.runtime.bridge import Motion, Posture
from touchline.runtime.checkup import Finding, Operator, Person, Verdict, check_bridge
from touchline.runtime.clock import SteppedClock
from touchline.runtime.geometry import Pose
from touchline.tools.simulator import SimulatedRobot


class Altered:
    """The simulator, with its readings or its orders changed on their way."""

    def __init__(self, sense=lambda self, senses: senses, act=lambda self, motion: motion, **options):
        self.clock = SteppedClock()
        self.robot = SimulatedRobot(self.clock, width=160, height=120, **options)
        self.body, self._sense, self._act = self.robot.body, sense, act
        self.motions = []

    def sense(self):
        return self._sense(self, self.robot.sense())

    def act(self, motion):
        self.motions.append(motion)
        self.robot.act(self._act(self, motion))

    def check(self, operator=SimulatedOperator):
        return list(check_bridge(self, self.clock, operator and operator(self.robot)))


def failures(findings):
    return [finding.check for finding in findings if finding.verdict is Verdict.FAILED]


def reports(**readings):
    return {"sense": lambda self, senses: senses._replace(**readings)}


def shows(change):
    def sense(self, senses):
        return senses if senses.frame is None else senses._replace(frame=change(np.asarray(senses.frame)))

    return {"sense": sense}


def slowly(self, senses):
    self.clock.wait_needed(self.clock.now() + 0.02)
    return senses


def never_stops(self, motion):
    return next((each for each in reversed(self.motions) if each.forward), motion)


def mirrored_odometry(self, senses):
    x, y, heading = senses.odometry
    return senses._replace(odometry=Pose(x, -y, heading))


def mirrored_sideways(self, motion):
    return replace(motion, sideways=-motion.sideways)


@pytest.mark.parametrize("body", ["nao", "darwin"])
def test_the_simulator_passes_and_is_measured(body):
    findings = Altered(body=body).check()
    assert not_passed(findings) == []
    figures = {finding.check: finding.figures for finding in findings}
    assert figures["frame rate"]["frames_per_s"] == pytest.approx(30, abs=1)
    assert figures["latency"]["latency_s"] == pytest.approx(1 / 30, abs=0.001)
    assert figures["head"]["seen_rad"] == pytest.approx(0.3, abs=0.03)
    assert figures["walk backward"]["odometry_m"] < -0.1
    assert figures["turn to its left: stop"]["stop_s"] == 0
    assert figures["right kicks"]["shot_s"] == pytest.approx(3, abs=0.1)


@pytest.mark.parametrize(
    ("check", "fault"),
    [
        ("readings", reports(fault="the cable is out")),
        ("frames", reports(frame=None)),
        ("frames", shows(lambda frame: np.full_like(frame, 100))),
        ("frames", shows(lambda frame: frame.reshape(-1))),
        ("battery", reports(battery=87.0)),
        ("battery", reports(battery=float("nan"))),
        ("joint heat", reports(temperature=80.0)),
        ("upright", reports(fallen=True)),
        ("button", reports(button=False)),
        ("button", reports(button=True)),
        ("call time", {"sense": slowly}),
        ("head", shows(lambda frame: np.ascontiguousarray(frame[:, ::-1]))),
        ("head", {"act": lambda self, motion: replace(motion, look=None)}),
        ("head holds", {"act": lambda self, motion: replace(motion, look=motion.look or (1.0, 0.3))}),
        ("walk forward", {"act": lambda self, motion: replace(motion, forward=0.0)}),
        ("walk forward: stop", {"act": never_stops}),
        ("step to its left", {"sense": mirrored_odometry}),
        ("step to its left", {"sense": mirrored_odometry, "act": mirrored_sideways}),
        ("turn to its left", {"act": lambda self, motion: replace(motion, turn=-motion.turn)}),
        ("left kicks", reports(busy=False)),
        ("get up", reports(fallen=False)),
        ("sit", {"act": lambda self, motion: Motion() if motion.posture is Posture.SIT else motion}),
    ],
)
def test_a_fault_fails_its_check_with_a_cure(check, fault):
    findings = Altered(**fault).check()
    assert failures(findings)[0] == check
    assert all(finding.cure for finding in findings if finding.verdict is Verdict.FAILED)


@pytest.mark.parametrize("operator", [None, lambda robot: Operator()])
def test_nothing_moves_without_leave(operator):
    bridge = Altered()
    assert failures(bridge.check(operator)) == []
    assert bridge.motions == []


def test_nothing_moves_after_a_failure_at_rest():
    bridge = Altered(**reports(temperature=80.0))
    assert Finding("motion", Verdict.SKIPPED, "an earlier check failed") in bridge.check()
    assert bridge.motions == []


def test_walking_and_kicking_need_their_own_leave():
    class Wary(SimulatedOperator):
        def allows(self, motion):
            return "stand up" in motion

    bridge = Altered()
    assert failures(bridge.check(Wary)) == []
    assert any(motion.look for motion in bridge.motions)
    assert not any(
        motion.forward or motion.sideways or motion.turn or motion.kick for motion in bridge.motions
    )


def test_kicks_begin_with_the_gentlest_and_each_harder_one_needs_leave():
    class Wary(SimulatedOperator):
        def allows(self, motion):
            return "pass" not in motion

    bridge = Altered()
    assert failures(bridge.check(Wary)) == []
    assert [motion.kick for motion in bridge.motions if motion.kick] == ["dribble", "dribble"]


def test_the_button_ends_all_motion():
    def press_while_walking(self, motion):
        if motion.forward:
            self.robot.press_button()
        return motion

    bridge = Altered(act=press_while_walking)
    assert not_passed(bridge.check())[0][:3] == ("walk forward", Verdict.FAILED, "stopped by the button")
    assert [motion.forward > 0 for motion in bridge.motions[-3:]] == [False, True, False]
    assert bridge.motions[-1] == Motion(posture=Posture.HOLD)


@pytest.mark.parametrize("laid_down", [False, True])
def test_the_button_also_keeps_it_from_getting_up_and_sitting(laid_down):
    class Alarmed(SimulatedOperator):
        def lay_down(self):
            self.robot.press_button()
            return laid_down and super().lay_down()

    bridge = Altered()
    assert failures(bridge.check(Alarmed)) == ["get up" if laid_down else "sit"]
    assert not {motion.posture for motion in bridge.motions} & {Posture.GET_UP, Posture.SIT}


def test_a_yes_that_was_typed_before_the_question_allows_nothing(monkeypatch):
    keyboard, terminal = pty.openpty()
    with os.fdopen(terminal) as stdin, os.fdopen(keyboard, "wb", buffering=0) as keys:

        class Screen:
            def write(self, text):
                pass

            def flush(self):
                keys.write(b"n\n")

        keys.write(b"y\n")
        select([stdin], [], [])
        with monkeypatch.context() as patch:
            patch.setattr("sys.stdin", stdin)
            patch.setattr("sys.stderr", Screen())
            assert not Person().allows("It will kick.")


def test_a_robot_is_not_tried_on_what_its_body_lacks():
    bridge = Altered(act=lambda self, motion: replace(motion, look=None, sideways=0.0))
    bridge.body = bridge.body._replace(max_sideways=0.0, max_look_yaw=0.0, kick_spot=(0.15, 0.0))
    assert [finding[:2] for finding in not_passed(bridge.check())] == [
        (check, Verdict.SKIPPED) for check in ("head", "head holds", "step to its left", "step to its right")
    ]


def test_a_person_who_saw_otherwise_fails_the_walk():
    class Watcher(SimulatedOperator):
        def locate(self):
            return None

        def saw(self, what):
            return "backward" not in what

    assert failures(Altered().check(Watcher)) == ["walk backward"]


def test_a_bridge_adds_its_own_findings_even_when_it_has_a_fault():
    bridge = Altered(**reports(fault="no servo answers"))
    bridge.diagnose = lambda: [Finding("bus", Verdict.FAILED, "silent", "plug it in")]
    assert failures(bridge.check()) == ["readings", "bus"]
