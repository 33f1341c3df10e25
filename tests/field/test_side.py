"""Telling the ends of a symmetric field apart, from pixels in the simulator."""

from math import dist, pi
from statistics import median

import pytest

from tests.field.drills import error_of
from tests.field.starts import KickIns, at_touchline, attempt
from tests.support.pitch import Pitch
from touchline.runtime.assembly import make_agent
from touchline.runtime.bridge import Kick
from touchline.runtime.clock import SteppedClock
from touchline.runtime.control.loop import Runtime
from touchline.runtime.control.telemetry import Telemetry
from touchline.runtime.dribbling import Dribbler
from touchline.runtime.field import Field
from touchline.runtime.geometry import Pose
from touchline.runtime.settings import Settings
from touchline.runtime.skills import KickBall
from touchline.runtime.skills.looking import LookAround
from touchline.runtime.skills.orienting import FindSide
from touchline.runtime.team.formation import TeamSettings
from touchline.tools.client.describing import readings
from touchline.tools.simulator import Outcome, SimulatedRobot
from touchline.tools.simulator.air import Air

SPL = Field.named("spl")
NAMES = ["spl", "hsl-small"]


def knows_where_it_is(pitch, seconds=20):
    return pitch.play(seconds, lambda: pitch.world.side_known) and error_of(pitch).is_near


def standing_at(pose, skill=None):
    pitch = Pitch(field=SPL)
    pitch.truth.rules = KickIns()
    pitch.robot.put(pose)
    pitch.world.put(pose)
    pitch.start(skill or LookAround())
    pitch.play(1)
    return pitch


def fall_to(pitch, pose):
    pitch.robot.knock_over()
    pitch.truth.robots[pitch.robot.index] = pose
    assert pitch.play(12, lambda: not pitch.robot.fallen)
    pitch.play(0.1)
    assert not pitch.world.side_known


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("seed", range(100, 104))
def test_it_finds_itself_at_the_touchline_and_takes_the_goals_from_there(name, seed):
    pitch = at_touchline(name, seed)
    pitch.start(FindSide())
    assert (pitch.world.location, pitch.world.goal) == (None, None)
    assert knows_where_it_is(pitch, 10)
    end, pose = pitch.world.field.length / 2, pitch.robot.pose
    assert dist(pose.to_outer(pitch.world.goal.point), (end, 0)) < 0.4
    assert dist(pose.to_outer(pitch.world.own_goal.point), (-end, 0)) < 0.4


@pytest.mark.parametrize(
    "pose", [Pose(-2.0, 0.5, 3.0), Pose(-3.6, 0.0, 0.0), Pose(-3.8, 2.8, 1.1), Pose(-4.1, -2.9, -0.3)]
)
def test_with_no_referee_it_starts_anywhere_in_its_own_half(pose):
    """From a corner, the lines also fit some of the likelier poses fairly well."""
    pitch = Pitch(field=SPL, seed=339)
    pitch.robot.put(pose)
    pitch.start(FindSide())
    assert knows_where_it_is(pitch, 60)


@pytest.mark.trials
@pytest.mark.parametrize("name", NAMES)
def test_it_scores_from_the_touchline_through_falls(name):
    attempts = [attempt(name, seed) for seed in range(100, 106)]
    outcomes = [each.outcome for each in attempts]
    assert Outcome.OWN_GOAL not in outcomes
    assert outcomes.count(Outcome.GOAL) >= 5
    # For each start, since one that rightly waits out its ten minutes would outweigh five that score.
    medians = [median(error.position if error else 9 for error in each.errors) for each in attempts]
    assert sum(each < 0.15 for each in medians) >= 5


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (Pose(2.0, 1.0, 0.0), Pose(2.2, 0.8, 3.0)),  # far from the centre, any twist
        (Pose(-0.2, 0.0, 0.0), Pose(0.1, 0.1, 0.6)),  # across the centre, a small one
    ],
)
def test_it_keeps_its_side_through_a_fall(before, after):
    pitch = standing_at(before, FindSide())
    pitch.start(LookAround())
    fall_to(pitch, after)
    assert knows_where_it_is(pitch)


@pytest.fixture
def unsure():
    """A quarter turn on the centre spot fits both ways round."""
    pitch = standing_at(Pose(0.0, 0.0, 0.0))
    pitch.truth.place_ball((-0.05, 0.17))
    fall_to(pitch, Pose(0.0, 0.0, pi / 2))
    pitch.start(FindSide())
    assert pitch.play(40, lambda: pitch.world.side == "unsure")
    return pitch


def test_an_unsure_robot_says_so_and_neither_kicks_nor_walks(unsure):
    status = unsure.runtime.telemetry.status()
    assert (status["side"], status["location"], status["goal"]) == ("unsure", None, None)
    assert any("unsure of its side" in line for line in readings(status))
    for skill in (KickBall(Kick.SHOT), Dribbler(unsure.corrections)):
        unsure.start(skill)
        assert not unsure.play(10, lambda: unsure.runtime.agent.motion.kick)
    assert (unsure.truth.ball, unsure.robot.pose[:2]) == ((-0.05, 0.17), (0.0, 0.0))


def test_a_new_start_by_the_button_in_its_own_half_makes_it_sure(unsure):
    unsure.robot.press_button()
    unsure.play(1)
    unsure.robot.put(Pose(-2.0, 3.0, -pi / 2))
    unsure.robot.press_button()
    unsure.play(0.1)
    assert knows_where_it_is(unsure)


def test_a_pause_by_the_button_in_the_other_half_changes_nothing():
    pitch = standing_at(Pose(2.5, 0.5, 0.2))
    for _ in range(2):
        pitch.robot.press_button()
        pitch.play(0.5)
    assert knows_where_it_is(pitch)


def test_a_robot_that_is_carried_far_unawares_does_not_guess():
    pitch = standing_at(Pose(-3.0, -3.0, pi / 2))
    pitch.robot.put(Pose(2.0, 0.3, 0.0))
    assert pitch.play(30, lambda: pitch.world.side == "unsure")
    assert not pitch.play(15, lambda: pitch.world.side_known)


class Team:
    """Robots that stand around a ball, and watch it."""

    class Watch(FindSide):
        def step(self, world, motion):
            motion.look = 0.0, 0.35
            if not world.side_known:
                super().step(world, motion)

    def __init__(self, count):
        poses = [Pose(1.4, 0.6, 0.2), Pose(2.2, -0.6, 1.2), Pose(3.6, 1.6, -2.5)][:count]
        self.robots, self.runtimes, air = [], [], Air.rough(0)
        formation = {f"player {number}": number for number in range(1, count + 1)}
        for player, pose in enumerate(poses, 1):
            clock = SteppedClock()
            robot = SimulatedRobot(clock, layout="open", field=SPL, beside=next(iter(self.robots), None))
            settings = Settings(player=player, team=TeamSettings({}, formation), field=SPL)
            agent = make_agent(settings, clock, lambda robot=robot: robot, radio=air.radio(player, clock))
            robot.put(pose)
            agent.world.put(pose)
            agent.supervisor.behaviour = self.Watch()
            agent.supervisor.go()
            self.robots.append(robot)
            self.runtimes.append(Runtime(agent, Telemetry(agent)))
        robot.truth.place_ball((2.7, 0.9))
        self.worlds = [runtime.world for runtime in self.runtimes]

    def play(self, seconds):
        for _ in range(30 * seconds):
            for runtime in self.runtimes:
                runtime.tick()
                runtime.wait()

    def is_right(self):
        return all(
            world.side_known and dist(world.location.pose[:2], robot.pose[:2]) < 0.3
            for world, robot in zip(self.worlds, self.robots, strict=True)
        )


def test_two_teammates_put_a_mirrored_robot_right():
    team = Team(3)
    team.worlds[0].put(team.robots[0].pose.mirrored())
    team.play(5)
    assert team.is_right()


def test_one_teammate_puts_right_a_robot_that_came_out_of_a_fall_mirrored():
    team = Team(2)
    team.worlds[0].put(team.robots[0].pose.mirrored())
    team.runtimes[1].supervisor.stop("it tells nothing yet")
    team.play(1)
    team.robots[0].knock_over()
    team.play(20)
    assert dist(team.worlds[0].location.pose[:2], team.robots[0].pose.mirrored()[:2]) < 0.3
    team.runtimes[1].supervisor.go()
    team.play(8)
    assert team.is_right()


def test_one_teammate_tells_an_unsure_robot():
    team = Team(2)
    team.worlds[0].put(Pose(-3.5, 2.5, 0.0))
    team.worlds[0].forget()
    team.play(40)
    assert team.is_right()


def test_two_equally_sure_robots_that_disagree_both_hold_fire():
    team = Team(2)
    team.worlds[0].put(team.robots[0].pose.mirrored())
    team.play(8)
    assert [(world.side, world.goal) for world in team.worlds] == [("disputed", None)] * 2
