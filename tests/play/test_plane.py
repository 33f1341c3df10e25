"""The plane kernels against complex numbers and the camera's projection."""

import cmath
from array import array
from math import dist, inf, isnan, nan
from random import Random

import pytest

from tests.vision.scenes import camera
from touchline.ext.automata import any_within
from touchline.ext.plane import direction_from, in_plain_view, within
from touchline.runtime.geometry import Pose, clamp
from touchline.runtime.vision import project, unproject


def test_frames_of_reference():
    random = Random(0)
    for _ in range(200):
        x, y, heading, *point = (random.uniform(-9, 9) for _ in range(5))
        outer = complex(x, y) + complex(*point) * cmath.rect(1, heading)
        assert Pose(x, y, heading).to_outer(point) == pytest.approx((outer.real, outer.imag))
        assert Pose(x, y, heading).to_local((outer.real, outer.imag)) == pytest.approx(point)


def test_clamping():
    assert [clamp(value, 2) for value in (-inf, -2.5, -2, 0.5, 2, 3)] == [-2, -2, -2, 0.5, 2, 2]
    assert isnan(clamp(nan, 2))


def test_the_points_within_reach():
    random = Random(0)
    for _ in range(50):
        centre, *poses = (Pose(*(random.uniform(-1, 1) for _ in range(3))) for _ in range(9))
        expected = [index for index, pose in enumerate(poses) if dist(pose[:2], centre[:2]) < 0.8]
        assert within(poses, centre, 0.8) == expected


@pytest.mark.parametrize("point", [(1.0, 0.2), (-0.6, 0.01), (0.3, -0.5)])
def test_looking_at_a_point(point):
    yaw, pitch = direction_from(camera()._replace(x=0, y=0), point)
    view = camera(pitch)._replace(x=0, y=0, yaw=yaw)
    assert project(view, (321, 241), point) == pytest.approx((160, 120))
    assert in_plain_view(view._replace(yaw=yaw - 6.4), point)
    for corner in ((0, 120), (320, 120), (160, 240), (160, 20)):
        assert not in_plain_view(view, unproject(view, (321, 241), corner))


def test_any_within():
    random = Random(0)
    for size in (1, 2, 5) * 100:
        point, *points = ([random.random() for _ in range(size)] for _ in range(random.randrange(1, 9)))
        flat = array("d", [value for each in points for value in each]).tobytes()
        assert any_within(flat, point, 0.3) == any(dist(point, each) <= 0.3 for each in points)
