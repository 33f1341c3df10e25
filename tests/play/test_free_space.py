"""The sweep and obstacle kernels, beside plain references."""

from array import array
from math import atan2, cos, hypot, pi, sin
from random import Random
from statistics import median_low

import pytest

from touchline.ext.free_space import Obstacles, Sweep
from touchline.runtime.geometry import Pose


def boundary(points):
    return memoryview(array("f", [number for point in points for number in point]))


def random_points(random, count, reach):
    values = boundary(
        (random.uniform(-1, reach), random.uniform(-reach, reach), random.randrange(3)) for _ in range(count)
    )
    return [tuple(values[index : index + 3]) for index in range(0, len(values), 3)]


@pytest.mark.parametrize("seed", range(20))
def test_a_slot_is_the_nearest_median_of_its_bins(seed):
    random, sweep, bins = Random(seed), Sweep(), [[] for _ in range(90)]
    for _ in range(random.randrange(1, 12)):
        pose, points = Pose(*(random.gauss(0, 0.2) for _ in range(3))), random_points(random, 64, 5)
        sweep.add(boundary(points), *pose)
        for x, y in (pose.to_outer(point) for point in points if point[2]):
            if x > 0:
                bins[int((atan2(y, x) / pi + 0.5) * 90)].append(hypot(x, y))
    medians = [
        [median_low(each[:31]) for each in bins[slot * 6 : slot * 6 + 6] if each] for slot in range(15)
    ]
    assert sweep.slots() == pytest.approx(
        [min(each) if len(each) > 3 else None for each in medians], abs=1e-5
    )


@pytest.mark.parametrize("seed", range(40))
def test_the_detour_is_the_smallest_with_a_clear_corridor(seed):
    random, obstacles = Random(seed), Obstacles()
    pose = Pose(*(random.uniform(-30, 30) for _ in range(3)))
    points = random_points(random, 6, 1)
    for frame in range(3):
        obstacles.update(frame / 30, pose, boundary(points))
    near = [(x, y) for x, y, kind in points if kind == 1 and 0.16 < hypot(x, y) < 0.8]
    wanted = random.uniform(-1, 1)

    def is_clear(bearing):
        return not any(
            x * cos(bearing) + y * sin(bearing) > 0 and abs(y * cos(bearing) - x * sin(bearing)) < 0.2
            for x, y in near
        )

    detour = min(abs(turn) for turn in range(-18, 19) if is_clear(wanted + turn * pi / 30)) * pi / 30
    found = obstacles.free_bearing(wanted, 0.8, 0.2)
    assert is_clear(found)
    assert abs(found - wanted) == pytest.approx(detour)


def test_an_obstacle_needs_three_frames_and_is_forgotten():
    obstacles, ahead = Obstacles(), boundary([(0.5, 0.0, 1)])
    detours = []
    for now, seen in [(0.0, ahead), (0.1, ahead), (0.2, ahead), (9.0, None), (11.0, None)]:
        obstacles.update(now, Pose(), seen)
        detours.append(obstacles.free_bearing(0.0, 0.8, 0.2) != 0)
    assert detours == [False, False, True, True, False]


def test_readings_that_are_not_finite_leave_no_trace():
    nonsense = boundary([(float("nan"), 0.3, 1), (float("inf"), float("-inf"), 1)] * 8)
    sweep, obstacles = Sweep(), Obstacles()
    for frame in range(4):
        sweep.add(nonsense, 0, 0, 0)
        obstacles.update(frame, Pose(), nonsense)
    assert sweep.slots() == [None] * 15
    assert obstacles.free_bearing(0.0, 0.8, 0.2) == 0
    with pytest.raises(ValueError, match="odometry"):
        obstacles.update(5, Pose(float("nan")), None)
