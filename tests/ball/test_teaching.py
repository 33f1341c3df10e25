"""Teaching the ball by clicks, and keeping it on the robot."""

from math import dist

import pytest

from tests.support.rigs import Rig, RobotProcess
from tests.vision.scenes import Scene, camera
from touchline.runtime.errors import TouchlineError
from touchline.runtime.vision import Vision, project
from touchline.runtime.vision.ball_weights import HEADER, numbers, shipped
from touchline.runtime.vision.taught import CLICK_BYTES, MAX_CLICKS
from touchline.runtime.world import Field
from touchline.tools.ball.layers import pack, unpack
from touchline.tools.ball.teaching import click_at, pack_clicks, teach_ball, unpack_clicks

SPL, VIEW = Field.named("spl"), camera(0.35)
CLICKED, OTHERS = [(0.8, 0.1), (1.1, -0.2), (1.6, 0.3)], [(0.9, -0.15), (1.0, 0.2), (1.3, 0), (1.5, -0.3)]


def clicks_on(draw, is_ball):
    return [click_at(draw(*at), *project(VIEW, (320, 240), at, 0.06), is_ball) for at in CLICKED]


def found(draw, weights):
    visions = [Vision(field=SPL) for _ in OTHERS]
    for vision in visions:
        vision.use_ball(weights)
    balls = [vision.see(draw(*at), VIEW).ball for vision, at in zip(visions, OTHERS, strict=True)]
    return sum(bool(ball) and dist(ball.position, at) < 0.1 for ball, at in zip(balls, OTHERS, strict=True))


def patterned(x, y):
    return Scene(VIEW).patterned_ball(x, y).frame()


def plain(x, y):
    return Scene(VIEW).ball(x, y, 0.05, colour=(150, 60, 160)).frame()


def test_clicks_decide_whether_a_strange_thing_is_the_ball():
    yes, no = (
        teach_ball(clicks_on(plain, is_ball) + clicks_on(patterned, True)) for is_ball in (True, False)
    )
    assert (found(plain, yes), found(plain, no)) == (len(OTHERS), 0)
    assert found(patterned, yes) == found(patterned, no) == len(OTHERS)


def test_teaching_repeats_and_no_clicks_teach_nothing():
    clicks = clicks_on(plain, True)
    assert teach_ball(unpack_clicks(pack_clicks(clicks))) == teach_ball(clicks) != shipped() == teach_ball([])


def test_bad_clicks_are_refused():
    with pytest.raises(TouchlineError, match="outside the 320x240"):
        click_at(plain(1, 0), 320, 5)
    with pytest.raises(TouchlineError, match="limit is 50"):
        teach_ball(clicks_on(plain, True) * 17)


def blind():
    layers = unpack(numbers(shipped()))
    layers[-1].biases[0] = -100
    return HEADER + pack(layers)


def test_a_taught_ball_takes_effect_and_can_be_taken_back(tmp_path, opened):
    rig = opened(Rig(tmp_path, robot="tests.ball.watcher:Watcher", field=SPL))

    def sees_ball():
        rig.tick()
        return rig.client.picture().ball is not None

    with pytest.raises(TouchlineError, match="no ball was taught"):
        rig.client.previous_ball()
    assert sees_ball()
    assert rig.client.set_ball(blind()) == rig.client.set_ball(blind()) == 1
    assert not sees_ball()
    rig.client.previous_ball()
    assert sees_ball()
    rig.client.previous_ball()
    assert not sees_ball()
    for weights, samples in ((b"", b""), (shipped()[:-2], b""), (shipped(), b"abc")):
        with pytest.raises(TouchlineError, match="must"):
            rig.client.set_ball(weights, samples)
    assert rig.client.ball() == (3, blind(), b"")


def test_a_taught_ball_with_the_most_clicks_survives_a_kill(tmp_path, opened):
    first, samples = opened(RobotProcess(tmp_path)), bytes(CLICK_BYTES * MAX_CLICKS)
    first.client.set_ball(blind(), samples)
    first.kill()
    assert opened(RobotProcess(tmp_path)).client.ball() == (1, blind(), samples)
