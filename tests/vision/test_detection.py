from math import atan2, dist

import pytest

from tests.vision.scenes import BLUE, CHANGES, ORANGE, WHITE, YELLOW, Scene, camera, changed
from touchline.runtime.vision import Vision

GAINS = [0.7, 1.0, 1.3]


def see(scene, gain=1.0):
    return Vision().see(scene.frame(gain), scene.view)


@pytest.mark.parametrize("gain", GAINS)
@pytest.mark.parametrize("distance", [0.15, 0.4, 1.0, 2.5, 4.0, 5.0])
def test_the_ball_is_found_where_it_lies(distance, gain):
    scene = Scene(camera(atan2(0.46, distance) + 0.1, roll=0.05)).line((distance, 0), 1.2)
    ball = see(scene.ball(distance, 0.05), gain).ball
    assert dist(ball.position, (distance, 0.05)) < 0.01 + 0.008 * distance**2
    assert ball.distance == pytest.approx(dist(ball.position, (0, 0)))


@pytest.mark.parametrize("gain", GAINS)
@pytest.mark.parametrize("distance", [2.2, 4.0, 6.3])
@pytest.mark.parametrize(("name", "colour"), [("yellow", YELLOW), ("blue", BLUE)])
def test_both_posts_are_found_with_their_sides(name, colour, distance, gain):
    posts = see(Scene(camera(0.05)).line((distance, 0), 1.57).goal(distance, 0, colour), gain).posts
    left, right = sorted(posts, key=lambda post: post.column)
    assert [(post.colour, post.grounded) for post in posts] == [(name, True)] * 2
    assert (left.side, right.side) == ("left", "right")
    assert dist(left.position, (distance, 0.7)) < 0.05 * distance
    assert dist(right.position, (distance, -0.7)) < 0.05 * distance


def test_an_orange_pillar_is_no_ball():
    assert see(Scene(camera()).cylinder(2, 0, 0.04, ORANGE, 0.4)).ball is None


@pytest.mark.parametrize("change", ["noise", *CHANGES])
@pytest.mark.parametrize(("name", "colour"), [("yellow", YELLOW), ("blue", BLUE)])
def test_ball_and_goal_hold_up_under_other_light(name, colour, change):
    scene = Scene(camera(0.15)).goal(3, 0, colour).ball(1.6, 0.1)
    sight = Vision().see(changed(scene.frame(), change), scene.view)
    assert dist(sight.ball.position, (1.6, 0.1)) < 0.05
    assert [(post.colour, post.distance) for post in sight.posts] == [
        (name, pytest.approx(3.08, abs=0.2))
    ] * 2


@pytest.mark.parametrize("posed", [True, False])
def test_what_stands_off_the_carpet_is_ignored(posed):
    scene = Scene(camera(0.1), length=2.5).ball(2.9, 0.5).ball(2.0, -0.2, lift=0.4)
    scene.cylinder(2.9, 0, 0.05, YELLOW, 0.85).cylinder(2.9, -0.7, 0.05, BLUE, 0.85)
    sight = Vision().see(scene.frame(), scene.view if posed else None)
    assert (sight.ball, sight.posts) == (None, ())


def test_things_of_the_wrong_size_on_the_carpet_are_ignored():
    sight = see(
        Scene(camera(0.1)).ball(2, 0.4, radius=0.11).cylinder(2.5, -0.4, 0.2, YELLOW, 1.6).robot(3, 0)
    )
    assert (sight.ball, sight.posts) == (None, ())


def test_a_post_behind_a_robot_is_ranged_by_its_crossbar():
    posts = see(Scene(camera(0.05)).goal(3).cylinder(1.5, 0.35, 0.15, WHITE, 0.47)).posts
    hidden = next(post for post in posts if not post.grounded)
    assert hidden.side == "left"
    assert dist(hidden.position, (3, 0.7)) < 0.3
