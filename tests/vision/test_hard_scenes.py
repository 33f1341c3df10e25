"""One test for each kind of scene that has misled free space, the orange ball or coloured posts."""

from math import dist, hypot, radians

import numpy as np
import pytest
from PIL import Image
from PIL.ImageFilter import GaussianBlur

from tests.vision.scenes import GREY, ORANGE, WHITE, Scene, camera, to_yuyv
from tests.vision.test_free_space import ends
from touchline.runtime.vision import End, Vision
from touchline.runtime.world import Field

SKIN = (225, 150, 105)


def see(scene, field="spl-2010", posed=True):
    return Vision(field=Field.named(field)).see(scene.frame(noise=3), scene.view if posed else None)


def nearest_obstacle(sight):
    return min((hypot(*end) for end in ends(sight, End.BLOCKED)), default=np.inf)


@pytest.mark.parametrize("distance", [0.6, 0.9])
def test_a_robot_close_by_in_green_light_is_an_obstacle(distance):
    scene = Scene(camera(0.4 / distance)).player(distance, 0, GREY)
    scene.rgb[(scene.rgb == WHITE).all(-1)] = (140, 215, 150)
    assert nearest_obstacle(see(scene)) == pytest.approx(distance - 0.05, abs=0.06)


@pytest.mark.parametrize("blur", [1.5, 3])
@pytest.mark.parametrize("aside", [0.7, 0.75, 0.85])
def test_the_blurred_side_of_the_circle_is_free(aside, blur):
    scene = Scene(camera(0.45), length=20).circle((1.2, aside), 0.75)
    scene.rgb[np.roll((scene.rgb == WHITE).all(-1), 14, 1)] = (190, 195, 190)  # the head is turning
    scene.rgb[np.roll((scene.rgb == WHITE).all(-1), 7, 1)] = WHITE
    scene.rgb = np.asarray(Image.fromarray(scene.rgb.astype(np.uint8)).filter(GaussianBlur(blur)))
    assert nearest_obstacle(see(scene)) > 3


def test_the_robots_own_feet_are_no_obstacle_but_what_lies_before_them_is():
    scene = Scene(camera(1.2)._replace(x=0.05))
    for side in (-0.05, 0.05):
        scene.cylinder(0.07, side, 0.04, GREY, 0.03).ball(0.07, side, 0.04, -0.02, GREY)
    assert {end for _, _, end in np.reshape(see(scene).boundary, (-1, 3))} == {End.OPEN}
    scene.cylinder(0.3, 0, 0.12, GREY, 0.5)
    assert nearest_obstacle(see(scene)) == pytest.approx(0.18, abs=0.02)


@pytest.mark.parametrize("side", [1, -1])
def test_the_robots_own_shoulder_is_no_obstacle(side):
    view = camera(0.35, yaw=side * 1.3)._replace(x=0.018, y=side * 0.065, height=0.48)
    scene = Scene(view).ball(0, side * 0.11, 0.045, 0.38, GREY)
    assert (scene.rgb == GREY).all(-1).mean() > 0.1
    assert nearest_obstacle(see(scene)) > 3


@pytest.mark.parametrize("colour", [(205, 235, 205), (255, 255, 255)])
@pytest.mark.parametrize("posed", [True, False])
def test_carpet_that_the_sun_bleaches_is_free_up_to_a_robot(posed, colour):
    scene = Scene(camera(0.45))
    scene.rgb[abs(scene.x + 0.3 * scene.y - 0.95) < 0.25] = colour
    scene.cylinder(2, 0, 0.15, GREY, 0.55)
    feet = np.flatnonzero((scene.rgb[:, 160] == GREY).all(-1)).max()
    assert max(see(scene, posed=posed).rows) == pytest.approx(feet, abs=3)


def test_a_white_box_is_not_taken_for_sunlight():
    assert nearest_obstacle(see(Scene(camera(0.45)).cylinder(1, 0, 0.15, WHITE, 0.2))) < 0.9


@pytest.mark.parametrize("field", ["spl", "hsl-small"])
@pytest.mark.parametrize(("pitch", "ahead"), [(0.3, 2.0), (0.5, 0.8), (1.0, 0.3)])
def test_a_patterned_ball_is_free_and_no_line(pitch, ahead, field):
    radius = Field.named(field).ball_radius
    scene = Scene(camera(pitch), length=20)
    scene.rgb[np.hypot(scene.x - ahead, scene.y) < radius] //= 4
    sight = see(scene.patterned_ball(ahead, 0, radius), field)
    assert (ends(sight, End.BLOCKED), sight.lines.tolist(), sight.robots) == ([], [], ())


def test_white_posts_and_legs_are_no_lines():
    scene = Scene(camera(0.3), length=3.2).goal(2.4, 0, WHITE).player(1.3, 0, GREY)
    assert not see(scene, "spl").lines


def test_near_lines_leave_room_for_far_ones():
    scene = Scene(camera(0.35), (640, 480))
    for ahead in (0.7, 1.0, 1.5, 3.0):
        scene.line((ahead, 0), 1.5)
    assert (np.asarray(see(scene, "spl").lines)[::2] > 2.7).sum() >= 10


def hand(scene):
    for step in range(12):  # the arm is thinner, and paler
        scene.ball(1.2, 0.03 + 0.02 * step, 0.018, 0.03 + 0.02 * step, (215, 160, 130))
    return scene.ball(1.2, 0, 0.035, colour=(235, 135, 75))


def marker(scene):
    return scene.cylinder(1.2, 0, 0.033, ORANGE, 0.06)


def box_off_the_carpet(scene):
    scene.rgb[(scene.x > 2) & (scene.x < 2.25)] = GREY  # a strip of floor, and then the next field
    return scene.cylinder(2.5, 0, 0.035, ORANGE, 0.07)


@pytest.mark.parametrize("posed", [True, False])
@pytest.mark.parametrize("thing", [hand, marker, box_off_the_carpet])
def test_other_orange_things_are_no_ball(thing, posed):
    assert see(thing(Scene(camera(0.3), (640, 480))), posed=posed).ball is None


@pytest.mark.parametrize("posed", [True, False])
def test_a_dull_ball_on_bright_carpet_is_found(posed):
    scene = Scene(camera(0.3), carpet=(90, 200, 110)).ball(1.2, 0, colour=(200, 145, 110))
    assert see(scene, posed=posed).ball.column == pytest.approx(160, abs=3)


@pytest.mark.parametrize("distance", [0.8, 1.5, 3.0])
def test_a_ball_right_in_front_of_a_yellow_post_is_found(distance):
    scene = Scene(camera(0.3)).line((distance, 0), 1.57).goal(distance, 0.7).ball(distance - 0.09, 0)
    assert dist(see(scene).ball.position, (distance - 0.09, 0)) < 0.03 * distance


@pytest.mark.parametrize("error", [-2, 2])
@pytest.mark.parametrize(("distance", "pitch"), [(2.2, 0.3), (4, 0.2), (4, 0.05), (6, 0.05)])
def test_yellow_posts_survive_a_pitch_that_is_two_degrees_off(distance, pitch, error):
    frame = to_yuyv(Scene(camera(pitch)).goal(distance).rgb, 3)
    posts = Vision().see(frame, camera(pitch + radians(error))).posts
    assert [post.distance for post in posts] == pytest.approx([hypot(distance, 0.7)] * 2, rel=0.25)


def test_a_low_black_thing_of_the_balls_size_is_an_obstacle():
    scene = Scene(camera(0.6)).cylinder(0.7, 0, 0.03, (15, 15, 20), 0.13)
    assert nearest_obstacle(see(scene)) == pytest.approx(0.67, abs=0.05)


def test_a_wooden_floor_nearby_does_not_use_up_the_search_for_the_ball():
    scene = Scene(camera(0.4)).ball(1.2, 0)
    scene.rgb[170:, 60:260] = (150, 120, 105)
    assert see(scene, posed=False).ball is not None
