"""The real bridge moves the MuJoCo model, through the serial device. The truth is the physics'."""

from math import atan2, dist, hypot, pi, radians, tau
from random import Random

import pytest

from tests.darwin.rigs import KNEE, Field
from tests.support.checkup import not_passed
from tests.support.rigs import WALKER, Rig
from touchline.runtime.assembly import bare_runtime
from touchline.runtime.bridge import Foot, Kick, Posture
from touchline.runtime.checkup import Operator, check_bridge
from touchline.runtime.geometry import Pose, wrap_angle
from touchline.runtime.settings import Settings
from touchline.runtime.vision import Vision
from touchline.tools.simulator import Outcome

pytestmark = pytest.mark.darwin


def test_it_walks_three_metres_in_twenty_seconds(field):
    start, counted = field.physics.robot, field.senses.odometry
    odometry = field.run(20, forward=field.robot.body.max_forward).odometry
    ahead, aside = start.to_local(field.physics.robot[:2])
    print(f"{ahead:.2f} m ahead, {aside:.2f} m aside")
    assert ahead >= 3 and abs(aside) < 0.5 and not field.fell
    assert dist(counted.to_local(odometry[:2]), (ahead, aside)) < 0.1 * ahead


@pytest.mark.parametrize("side", [1, -1])
def test_it_turns_a_full_circle_on_the_spot(field, side):
    start = field.physics.robot
    field.run(12, lambda senses: abs(field.turned) >= tau, turn=side * field.robot.body.max_turn)
    assert side * field.turned >= tau and not field.fell
    assert dist(start[:2], field.physics.robot[:2]) < 0.1
    assert abs(wrap_angle(field.senses.odometry.heading - field.turned)) < 0.15


def test_no_sequence_of_speeds_topples_it(field):
    random, body = Random(0), field.robot.body
    limits = {"forward": body.max_forward, "sideways": body.max_sideways, "turn": body.max_turn}
    for _ in range(30):
        speeds = {
            name: random.choice((-top, 0, top, random.uniform(-top, top))) for name, top in limits.items()
        }
        field.run(random.uniform(0.1, 2), **speeds)
    assert not field.fell


@pytest.mark.parametrize(
    "tuning", ["step_forward_back_ratio=-0.3", "step_forward_back_ratio=-1", "arm_swing_gain=9"]
)
def test_an_unusual_tuning_does_not_topple_it(files, tmp_path, opened, tuning):
    (config := tmp_path / "config.ini").write_text(f"[Walking Config]\n{tuning}")
    field = opened(Field(**files | {"config": config})).stand()
    start = field.physics.robot
    field.run(10, forward=0.2)
    assert dist(start[:2], field.physics.robot[:2]) > 0.5 and not field.fell


@pytest.mark.parametrize("foot", Foot)
@pytest.mark.parametrize("kick", Kick)
def test_it_kicks_as_far_as_it_says(field, kick, foot):
    start, (x, y) = field.physics.robot, field.robot.body.kick_spot
    y *= 1 if foot is Foot.LEFT else -1
    field.physics.place_ball(start.to_outer((x, y)))
    field.run(0, kick=kick, foot=foot)
    field.run(5)
    ahead, aside = start.to_local(field.physics.ball)
    length = hypot(ahead - x, aside - y)
    print(f"{kick} with the {foot} foot: {length:.2f} m")
    assert length == pytest.approx(field.robot.body.kick_lengths[kick], rel=0.15)
    assert length >= 1.5 or kick is not Kick.SHOT
    assert abs(atan2(aside - y, ahead - x)) < radians(8) and not field.fell


def test_a_kick_from_a_walk_is_taken_where_it_was_ordered(field):
    field.run(3, sideways=0.05, turn=-0.4)
    ordered = field.physics.robot
    field.run(0, kick=Kick.SHOT, foot=Foot.RIGHT)
    assert field.run(5, lambda senses: field.bus.servos[16].word(30) > 2190).busy  # it leans to kick
    assert dist(ordered[:2], field.physics.robot[:2]) < 0.03
    assert abs(wrap_angle(field.physics.robot.heading - ordered.heading)) < 0.1


@pytest.mark.parametrize("direction", [0, 180, 90, -90])
def test_it_gets_up_however_it_fell(field, direction):
    field.physics.shove(radians(direction))
    assert field.run(2, posture=Posture.HOLD).fallen and not field.physics.is_upright
    field.run(15, lambda senses: not senses.fallen and not senses.busy, posture=Posture.GET_UP)
    start, field.fell = field.physics.robot, False
    field.run(2, forward=0.15)
    assert start.to_local(field.physics.robot[:2])[0] > 0.15 and not field.fell


@pytest.mark.parametrize(("look", "ball"), [((0.3, 1.1), (0.14, 0.05)), ((1.2, 0.3), (0.4, 1.0))])
def test_the_ball_is_seen_where_it_is_while_the_robot_sways(field, look, ball):
    field.run(1.5, look=look, turn=0.01)
    field.physics.place_ball(field.physics.robot.to_outer(ball))
    vision, field.robot.steps.sees, errors = Vision(), True, []
    for _ in range(20):
        senses = field.run(0, look=look, turn=0.01)
        if senses.frame is not None:
            seen = vision.see(senses.frame, senses.camera).ball.position
            errors.append(dist(seen, field.physics.robot.to_local(field.physics.ball)))
    assert len(errors) > 15 and max(errors) < 0.01 + 0.07 * hypot(*ball)


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda bus: setattr(bus.servos[18], "connected", False), "no answer from servo 19 (head pan)"),
        (lambda bus: setattr(bus, "corruption", 0.3), "bad checksums"),
        (lambda bus: bus.servos[KNEE].heat_to(77), "a joint is too hot"),
    ],
)
def test_a_fault_in_full_stride_leaves_it_upright_and_the_runtime_says_why(field, spoil, reason):
    field.robot.steps.sees = True
    runtime = bare_runtime(field.robot, field.clock, Settings(behaviour=WALKER))

    def play(seconds):
        start = field.physics.robot
        for _ in range(seconds * 30):
            runtime.tick()
            runtime.wait()
        return dist(start[:2], field.physics.robot[:2])

    runtime.supervisor.go()
    assert play(2) > 0.1
    spoil(field.bus)
    play(3)
    assert play(1) < 0.002 and field.physics.is_upright
    assert reason in runtime.supervisor.reason
    assert (runtime.world.senses.camera.height < 0.33) == ("hot" in reason)  # it sits to cool


def test_it_survives_the_gap_until_a_killed_cycle_is_replaced(field):
    steps, motor = field.robot.steps, field.robot.steps.motor
    for ticks in range(18):  # every phase of the gait
        field.run(2 + ticks / 30, forward=field.robot.body.max_forward)
        steps.motor = None
        field.run(2 / 30, silent=True)
        steps.motor = motor
        field.run(1.5, posture=Posture.HOLD)
        assert not field.fell
        field.emulator.put(Pose(-2, 0, 0))


class Watcher(Operator):
    def __init__(self, emulator):
        self.emulator = emulator

    def allows(self, motion):
        return True

    def press_button(self):
        self.emulator.press_button()
        return True

    def lay_down(self):
        self.emulator.physics.shove(pi)
        return True

    def locate(self):
        return self.emulator.physics.robot


def test_it_passes_the_checkup_that_every_bridge_must(files, opened):
    field = opened(Field(sees=True, **files))
    findings = list(check_bridge(field.robot, field.clock, Watcher(field.emulator)))
    assert not_passed(findings) == []
    assert {"servos", "get up", "left kicks", "sit"} <= {finding.check for finding in findings}


def test_the_runtime_finds_the_ball_from_pixels_and_scores(files):
    """benchmarks/darwin_scoring.py plays ten starts."""
    from touchline.tools.darwin_emulator.scoring import try_to_score

    assert any(try_to_score(seed=seed, **files).outcome is Outcome.GOAL for seed in range(2))


def test_from_kneeling_to_a_first_correction(files, tmp_path, opened):
    dribbler = "touchline.runtime.dribbling:Dribbler"
    rig = opened(Rig(tmp_path, dribbler, robot="darwin-emulator", robot_options=files))
    rig.client.go()
    for _ in range(30):
        rig.tick(30)
        if decisions := rig.client.decisions():
            break
    first = decisions[0]
    other = "dribble" if first["choice"] == "shoot" else "shoot"
    rig.client.correct("action", other, first["tick"])
    assert [each.choice for each in rig.client.corrections().corrections] == [other]
    assert rig.bridge.emulator.physics.robot.x > -2  # it stood up and walked to the ball
