"""White posts, other robots and the lines of the 9 by 6 m fields, in scenes that nothing was trained on."""

from math import dist

import pytest

from tests.vision.scenes import WHITE, Scene, camera, changed
from touchline.runtime.vision import Vision
from touchline.runtime.world import Field

SPL = Field.named("spl")
JERSEYS = {
    "blue": (30, 70, 210),
    "red": (200, 30, 35),
    "yellow": (230, 210, 30),
    "black": (25, 25, 28),
    "white": WHITE,
    "green": (20, 160, 70),
    "orange": (255, 120, 10),
    "purple": (130, 40, 170),
    "brown": (110, 65, 30),
    "gray": (120, 120, 125),
}


def see(scene, gain=1.0):
    return Vision(field=SPL).see(scene.frame(gain), scene.view)


def goal(distance, view, size=(320, 240)):
    return Scene(view, size, length=distance + 0.8).line((distance, 0), 1.57).goal(distance, 0, WHITE)


@pytest.mark.parametrize("gain", [0.7, 1.2])
@pytest.mark.parametrize(
    ("distance", "pitch"), [(2.0, 0.35), (2.2, 0.05), (4.0, 0.2), (4.0, 0.05), (5.5, 0.1)]
)
def test_white_posts_are_found_where_they_stand(distance, pitch, gain):
    left, right = sorted(
        see(goal(distance, camera(pitch, roll=0.03)), gain).posts, key=lambda post: post.column
    )
    assert (left.colour, right.colour) == ("white", "white")
    assert left.side in ("left", None)
    assert right.side in ("right", None)
    assert dist(left.position, (distance, 0.7)) < 0.015 * distance**2
    assert dist(right.position, (distance, -0.7)) < 0.015 * distance**2


@pytest.mark.parametrize("change", ["none", "dark", "warm", "cold", "green", "blur"])
@pytest.mark.parametrize("size", [(320, 240), (800, 600)])
def test_white_posts_need_no_pose(size, change):
    posts = Vision(field=SPL).see(changed(goal(3, camera(0.1), size).frame(), change)).posts
    assert sorted(post.column / size[0] for post in posts) == pytest.approx([0.23, 0.77], abs=0.02)


def test_a_white_post_is_no_robot_and_no_post_of_a_coloured_goal():
    scene = goal(2.2, camera(0.2))
    assert see(scene).robots == Vision().see(scene.frame(), scene.view).posts == ()


def test_white_clutter_lines_and_robots_are_no_posts():
    scene = Scene(camera(0.15), length=3.5).line((1, 0), 0).robot(2, 0.5).cylinder(2.5, -0.3, 0.2, WHITE, 1.0)
    assert (
        see(scene.cylinder(4.5, -1.4, 0.05, WHITE, 0.85).cylinder(2.0, -0.7, 0.015, WHITE, 0.9)).posts == ()
    )


@pytest.mark.parametrize("distance", [1.0, 3.0])
@pytest.mark.parametrize("jersey", JERSEYS)
def test_a_robot_is_placed_and_its_jersey_named(jersey, distance):
    (robot,) = see(
        Scene(camera(0.25)).line((distance, 0), 1.2).player(distance, 0.1, JERSEYS[jersey]), 0.9
    ).robots
    assert dist(robot.position, (distance, 0.1)) < 0.06 + 0.02 * distance**2
    assert robot.width == pytest.approx(0.22 * 373 / distance, rel=0.35)
    assert robot.jersey == jersey


def test_a_jersey_out_of_view_is_not_guessed():
    (robot,) = see(Scene(camera(0.7)).player(0.7, 0, JERSEYS["red"])).robots
    assert robot.jersey is None


def test_robots_come_nearest_first_and_a_ball_is_none():
    scene = Scene(camera(0.25)).player(2.5, 0.6, JERSEYS["red"]).player(1.4, -0.3, JERSEYS["blue"])
    assert [robot.jersey for robot in see(scene.patterned_ball(1.0, 0.05)).robots] == ["blue", "red"]


def test_no_more_white_posts_are_reported_than_a_goal_has():
    scene = goal(3, camera(0.1)).cylinder(3, 0, 0.05, WHITE, 0.8)
    assert len(see(scene).posts) == len(Vision(field=SPL).see(scene.frame()).posts) == 2
