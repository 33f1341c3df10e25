from math import atan2, dist

import pytest

from tests.vision.scenes import BLUE, ORANGE, YELLOW, Scene, camera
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
