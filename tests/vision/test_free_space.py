from math import atan2, dist, hypot

import numpy as np
import pytest

from tests.vision.scenes import CHANGES, GREY, WALL, WHITE, Scene, camera, changed, to_yuyv
from touchline.runtime.clock import SteppedClock
from touchline.runtime.geometry import Pose
from touchline.runtime.vision import End, Vision
from touchline.tools.simulator import SimulatedRobot


def ends(sight, kind):
    return [(x, y) for x, y, end in np.reshape(sight.boundary, (-1, 3)) if end == kind]


@pytest.mark.parametrize("change", ["none", "noise", *CHANGES])
@pytest.mark.parametrize("distance", [1.0, 2.5])
@pytest.mark.parametrize("colour", [WHITE, GREY])
def test_a_robot_on_a_line_ends_free_space_at_its_foot(colour, distance, change):
    scene = Scene(camera(0.4)).line((distance, 0), 1.57).cylinder(distance, 0, 0.15, colour, 0.55)
    sight = Vision().see(changed(scene.frame(), change), scene.view)
    middle = np.reshape(sight.boundary, (-1, 3))[30:35]
    assert all(abs(dist((x, y), (distance, 0)) - 0.15) < 0.05 * distance for x, y, _ in middle)
    assert all(abs(y / x) < 0.2 / distance or x > 4 for x, y in ends(sight, End.BLOCKED))


@pytest.mark.parametrize("direction", [0.0, 0.05, 0.2, 0.5, 1.0, 1.57])
@pytest.mark.parametrize(("pitch", "ahead"), [(0.35, 1.2), (0.7, 0.55), (1.1, 0.23)])
def test_lines_and_the_ball_are_free_and_the_lines_are_placed(pitch, ahead, direction):
    scene = Scene(camera(pitch), length=20).line((ahead, 0), direction).ball(ahead, 0.2 * ahead)
    sight = Vision().see(scene.frame(), scene.view)
    assert not ends(sight, End.BLOCKED)
    assert len(ends(sight, End.OPEN)) == 64
    x, y = np.reshape(sight.lines, (-1, 2)).T
    assert len(x) >= 10
    assert (abs(y * np.cos(direction) - (x - ahead) * np.sin(direction)) < 0.02 + 0.015 * x).all()


def test_a_robot_gives_no_line_points():
    scene = Scene(camera(0.4)).robot(1.2, 0)
    assert not Vision().see(scene.frame(), scene.view).lines


def test_green_reflections_do_not_hide_a_robot():
    scene = Scene(camera(0.4))
    for bottom in (0.0, 0.1, 0.2, 0.3):
        scene.cylinder(1.2, 0, 0.1, WHITE, bottom + 0.08, bottom)
    x, _, end = Vision().see(scene.frame(), scene.view).boundary[96:99]
    assert (x, end) == (pytest.approx(1.1, abs=0.03), End.BLOCKED)


@pytest.mark.parametrize("width", [0.1, 0.25])
def test_a_shadow_is_free(width):
    scene = Scene(camera(0.5))
    scene.rgb[abs(scene.x - 0.9) < width] //= 2
    assert not ends(Vision().see(scene.frame(noise=2), scene.view), End.BLOCKED)


@pytest.mark.parametrize("colour", [WHITE, GREY, WALL, (0, 0, 0), (30, 70, 210)])
def test_no_field_gives_no_free_space(colour):
    assert set(Vision().free_rows(to_yuyv(np.full((240, 320, 3), colour), noise=3))) == {240}


def test_nothing_is_known_of_the_ground_when_looking_over_it():
    scene = Scene(camera(-0.4))
    assert len(ends(Vision().see(scene.frame(), scene.view), End.UNKNOWN)) == 64


@pytest.mark.parametrize("seed", range(8))
def test_the_simulated_field(seed):
    robot = SimulatedRobot(SteppedClock(), layout="open", seed=seed)
    robot.truth.robot, robot.truth.blockers = Pose(0, 0, 0), [(1.2, 0.5)]
    robot.truth.place_ball((1.0, -0.2))
    senses = robot.sense()
    sight = Vision().see(senses.frame, senses.camera)
    assert dist(sight.ball.position, (1.0, -0.2)) < 0.08
    assert sorted(post.position[1] for post in sight.posts) == pytest.approx([-0.7, 0.7], abs=0.15)
    near = [end for end in ends(sight, End.BLOCKED) if hypot(*end) < 2.5]
    assert len(near) >= 8
    assert all(x > 1 and abs(atan2(y, x) - atan2(0.5, 1.2)) < 0.16 for x, y in near)
