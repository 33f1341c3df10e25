from math import cos, pi, sin, tan
from random import Random

import numpy as np
import pytest

from touchline.ext.render import Figure, Pattern, Renderer, Shape
from touchline.runtime.bridge import Camera
from touchline.runtime.clock import SteppedClock
from touchline.runtime.errors import TouchlineError
from touchline.runtime.field import Field
from touchline.runtime.geometry import Pose
from touchline.tools.simulator import SimulatedRobot

WIDTH, HEIGHT = 160, 120
BACKDROP = (10, 128, 128)


def cast_rays(camera, shapes, width=WIDTH, height=HEIGHT):
    """The luma of the first shape that each pixel's ray meets."""
    right = (np.arange(width) + 0.5 - width / 2) * 2 * tan(camera.horizontal_view / 2) / width
    down = (np.arange(height) + 0.5 - height / 2) * 2 * tan(camera.vertical_view / 2) / height
    right, down = np.meshgrid(right, down)
    ahead = cos(camera.pitch) - down * sin(camera.pitch)
    dx, dy = (
        ahead * cos(camera.yaw) + right * sin(camera.yaw),
        ahead * sin(camera.yaw) - right * cos(camera.yaw),
    )
    dz = -sin(camera.pitch) - down * cos(camera.pitch)
    luma, nearest = np.full(dz.shape, BACKDROP[0]), np.full(dz.shape, np.inf)
    for kind, x, y, third, fourth, bottom, top, colour, _, _ in shapes:
        ox, oy = camera.x - x, camera.y - y
        low, high = (bottom - camera.height) / dz, (top - camera.height) / dz
        low, high = np.minimum(low, high), np.maximum(low, high)
        if kind == Shape.PATCH:
            px, py = camera.x + low * dx, camera.y + low * dy
            depth, hit = low, (x <= px) & (px <= third) & (y <= py) & (py <= fourth)
        elif kind == Shape.RING:
            radius = np.hypot(ox + low * dx, oy + low * dy)
            depth, hit = low, (fourth <= radius) & (radius <= third)
        elif kind == Shape.WALL:
            across = dx * (fourth - y) - dy * (third - x)
            depth, share = (oy * (third - x) - ox * (fourth - y)) / across, (oy * dx - ox * dy) / across
            hit = (share >= 0) & (share <= 1) & (low <= depth) & (depth <= high)
        else:
            oz, rise = (camera.height - third, dz) if kind == Shape.SPHERE else (0, 0)
            a, b = dx**2 + dy**2 + rise**2, ox * dx + oy * dy + oz * rise
            square = b**2 - a * (ox**2 + oy**2 + oz**2 - third**2)
            root = np.sqrt(np.maximum(square, 0))
            depth = np.maximum((-b - root) / a, low)
            hit = (square > 0) & (depth <= np.minimum((-b + root) / a, high))
        hit &= (depth > 0) & (depth <= nearest)
        luma[hit], nearest[hit] = colour, depth[hit]
    return luma


SHAPES = np.array(
    [
        (Shape.PATCH, -2, -1.5, 2, 1.5, 0, 0, 40, 128, 128),
        (Shape.PATCH, -1, 0.2, 1.5, 0.3, 0, 0, 70, 128, 128),
        (Shape.RING, 0.2, 0, 0.7, 0.6, 0, 0, 100, 128, 128),
        (Shape.PILLAR, 1.2, 0.4, 0.15, 0, 0, 0.3, 130, 128, 128),
        (Shape.PILLAR, -1.2, -0.4, 0.05, 0, 0.1, 0.9, 160, 128, 128),
        (Shape.WALL, -1, 3, 2, 2.5, 0.2, 0.8, 190, 128, 128),
        (Shape.SPHERE, 0, -0.9, 0.1, 0, 0, 0.2, 220, 128, 128),
    ],
    float,
)
FIGURES = [(Figure(SHAPES), Pose())]


@pytest.mark.parametrize(("width", "height"), [(WIDTH, HEIGHT), (2048, 11), (6, 2048)])
def test_spans_agree_with_ray_casting(width, height):
    random, renderer, seen = Random(1), Renderer(width, height, 0, 0), set()
    frame = np.zeros((height, width, 2), np.uint8)
    for _ in range(80):
        x, y, yaw = random.uniform(-0.9, 0.9), random.uniform(-0.7, 0.7), random.uniform(-4, 4)
        camera = Camera(x, y, 0.45, yaw, random.uniform(0, 1.1), 0, 1.06, 0.83)
        renderer.render(frame, camera, FIGURES, BACKDROP)
        assert np.count_nonzero(frame[..., 0] != cast_rays(camera, SHAPES, width, height)) <= 2
        seen.update(np.unique(frame[..., 0]))
    assert len(seen) == len(SHAPES) + 1


def test_noise_has_the_given_spread_and_saturates():
    frame, camera = np.zeros((HEIGHT, WIDTH, 2), np.uint8), Camera(0, 0, 0.45, 0, 0, 0, 1, 0.8)
    renderer = Renderer(WIDTH, HEIGHT, 6, 0)
    renderer.render(frame, camera, [], (254, 100, 1))
    assert frame[:, ::2, 1].std() == pytest.approx(6, abs=0.2)
    assert frame[:, ::2, 1].mean() == pytest.approx(100, abs=0.2)
    assert frame[..., 0].min() > 200
    assert frame[:, 1::2, 1].max() < 50


def test_wrong_buffers_and_cameras_are_refused():
    frame, camera = np.zeros((HEIGHT, WIDTH, 2), np.uint8), Camera(0, 0, 0.45, 0, 0, 0, 1, 0.8)
    for arguments in (
        (frame[1:], camera, FIGURES),
        (frame, camera, FIGURES * 200),
        (frame, camera._replace(pitch=float("nan")), FIGURES),
    ):
        with pytest.raises(ValueError, match="must"):
            Renderer(WIDTH, HEIGHT, 0, 0).render(*arguments, BACKDROP)


def test_a_figure_is_drawn_where_it_is_placed():
    frame, camera = np.zeros((HEIGHT, WIDTH, 2), np.uint8), Camera(-1.5, 0, 0.45, 0, 0.2, 0, 1.06, 0.83)
    place, moved = Pose(0.7, 0.2, -1.2), SHAPES[2:].copy()
    for shape in moved:
        for at in (1, 3) if shape[0] == Shape.WALL else (1,):
            shape[at : at + 2] = place.to_outer(shape[at : at + 2])
    Renderer(WIDTH, HEIGHT, 0, 0).render(frame, camera, [(Figure(SHAPES[2:]), place)], BACKDROP)
    assert np.count_nonzero(frame[..., 0] != cast_rays(camera, moved)) <= 2
    assert len(np.unique(frame[..., 0])) > 4


@pytest.mark.parametrize(("quarters", "dark_share"), [(0, 0.85), (1, 0.15), (2, 0.15), (3, 0.85), (4, 0.85)])
def test_a_pattern_turns_as_its_ball_rolls_away(quarters, dark_share):
    """The upper half is dark at first. From 45 degrees above, a half that faces the camera fills 85%."""
    a, b = abs((np.mgrid[:128, :128] + 0.5) / 64 - 1)
    pattern = Pattern(
        np.dstack([np.where(a + b < 1, 60, 250), *np.full((2, 128, 128), 128)]).astype(np.uint8)
    )
    pattern.roll_to(quarters * 0.1 * pi / 2, 0, 0.1)
    ball = Figure(np.array([(Shape.BALL, 0, 0, 0.1, 0, 0, 0.2, 0, 0, 0)], float))
    frame, camera = np.zeros((HEIGHT, WIDTH, 2), np.uint8), Camera(-3, 0, 3.1, 0, pi / 4, 0, 0.08, 0.06)
    Renderer(WIDTH, HEIGHT, 0, 0).render(frame, camera, [(ball, Pose())], BACKDROP, pattern)
    luma = frame[..., 0][frame[..., 0] != BACKDROP[0]]
    assert np.mean(luma < 100) == pytest.approx(dark_share, abs=0.03)


def test_each_robot_is_seen_in_its_own_jersey():
    watcher = SimulatedRobot(SteppedClock(), layout="open", field=Field.named("spl"))
    watcher.put(Pose())
    for jersey, y in (("red", 0.3), ("blue", -0.3)):
        SimulatedRobot(SteppedClock(), beside=watcher, jersey=jersey).put(Pose(1.0, y, pi))
    frame = watcher.held_towards((0.0, 0.1)).frame
    left, right = (frame[110:125, at : at + 8].reshape(-1, 4).mean(axis=0) for at in (70, 242))
    assert left[3] > 160 > left[1]
    assert right[1] > 160 > right[3]
    with pytest.raises(TouchlineError, match="jersey"):
        SimulatedRobot(SteppedClock(), jersey="pink")
