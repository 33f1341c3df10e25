"""The field of the settings reaches vision, the localiser, the world model and the simulator."""

from math import dist
from statistics import median

import pytest

from tests.support.pitch import Pitch
from touchline.runtime.assembly import open_bridge, open_runtime
from touchline.runtime.clock import SteppedClock
from touchline.runtime.geometry import Pose
from touchline.runtime.settings import read_settings
from touchline.runtime.skills.looking import LookAround
from touchline.runtime.vision import Vision
from touchline.runtime.world import Field
from touchline.tools.simulator import Outcome, SimulatedRobot


def test_the_robot_scores_on_a_field_of_9_by_6_m_and_knows_where_it_is(tmp_path):
    (file := tmp_path / "robot.toml").write_text(
        f'data_dir = "{tmp_path}"\nlisten = "tcp://127.0.0.1:*"\n[field]\nlength = 9\nwidth = 6\n'
        '[robot_options]\nlayout = "open"\nbody = "darwin"\n'
    )
    settings, clock, errors = read_settings(file), SteppedClock(), []
    robot = open_bridge(settings, clock)
    with open_runtime(settings, clock, robot) as runtime:
        robot.press_button()
        while robot.truth.outcome is None:
            runtime.tick()
            runtime.wait()
            location = runtime.world.location
            errors.append(location and dist(location.pose[:2], robot.pose[:2]))
    known = [error for error in errors if error is not None]
    assert robot.truth.outcome is Outcome.GOAL
    assert robot.truth.ball[0] > 4.5
    assert len(known) > 0.8 * len(errors)
    assert median(known) < 0.05
    assert known[-1] < 0.1


def test_vision_looks_for_a_ball_and_posts_of_the_fields_sizes():
    field = Field(ball_diameter=0.2, post_diameter=0.25, goal_height=1.3)
    robot = SimulatedRobot(SteppedClock(), layout="open", field=field)
    robot.put(Pose())
    robot.truth.place_ball((1.5, 0.0))
    senses = robot.held_towards((0.0, 0.1))
    sight, usual = (vision.see(senses.frame, senses.camera) for vision in (Vision(field=field), Vision()))
    assert sight.ball.distance == pytest.approx(1.5, rel=0.1)
    assert [(post.grounded, post.distance) for post in sight.posts] == [
        (True, pytest.approx(3.1, rel=0.1))
    ] * 2
    assert usual.ball is None
    assert not any(post.grounded for post in usual.posts)


def test_a_located_robot_takes_the_goals_from_its_location_whatever_their_colours_suggest():
    pitch = Pitch()
    pitch.start(LookAround())
    world = pitch.world
    assert pitch.play(20, lambda: world.location and world.location.confidence > 0.95)
    senses = pitch.robot.held_towards((0.0, 0.1))
    sight = Vision().see(senses.frame, senses.camera)
    assert len(sight.posts) == 2
    world.update(world.now + 0.3, senses, sight)
    mistaken = tuple(post._replace(colour="blue") for post in sight.posts)
    world.update(world.now + 0.03, senses, sight._replace(posts=mistaken))
    assert dist(world.own_goal.point, pitch.robot.pose.to_local((-3, 0))) < 0.15
    assert dist(world.goal.point, pitch.robot.pose.to_local((3, 0))) < 0.15
