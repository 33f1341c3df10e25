"""Finding a patterned ball, in ray-traced scenes that training never saw, and in real frames."""

import os
import subprocess
import sys
from importlib.util import find_spec
from itertools import permutations
from math import dist
from pathlib import Path

import numpy as np
import pytest

from tests.vision.scenes import Scene, camera
from touchline.runtime.errors import TouchlineError
from touchline.runtime.vision import Vision, project
from touchline.runtime.vision.ball_weights import HEADER, numbers, shipped
from touchline.runtime.world import Field
from touchline.tools.ball.layers import BallModel, pack, unpack
from touchline.tools.ball.scoring import score
from touchline.tools.frames.labels import read_photos

SPL = Field.named("spl")
OBJECTS = Path(os.environ.get("TOUCHLINE_TEST_DATA", "/nowhere"), "objects")
needs_photos = pytest.mark.skipif(not OBJECTS.exists(), reason="TOUCHLINE_TEST_DATA has no labelled objects")
ON_A_LINE = pytest.param(1.8, 0, 0.25, marks=pytest.mark.xfail(reason="unshaded, and as white as its line"))


def cluttered(view, size=(320, 240)):
    return Scene(view, size).line((1.8, 0), 1.2).circle((2.5, 0.5)).player(2.0, -0.5, (200, 30, 30))


@pytest.mark.parametrize("gain", [0.35, 1.0])
@pytest.mark.parametrize(
    ("x", "y", "pitch"), [(0.25, 0.05, 1.0), (0.8, -0.2, 0.4), (1.8, 0.3, 0.25), ON_A_LINE, (3, 0.6, 0.2)]
)
def test_the_ball_is_placed_on_the_ground(x, y, pitch, gain):
    view = camera(pitch)
    ball = Vision(field=SPL).see(cluttered(view).patterned_ball(x, y).frame(gain), view).ball
    assert dist(ball.position, (x, y)) < 0.02 + 0.04 * x


@pytest.mark.parametrize("size", [(160, 120), (320, 240), (642, 481), (1280, 960)])
def test_it_needs_no_pose_at_any_size(size):
    view = camera(0.4)
    frame = cluttered(view, size).patterned_ball(1, 0.1).frame()
    ball = Vision(field=SPL).see(frame).ball
    assert dist(ball[:2], project(view, size, (1, 0.1), 0.05)) < ball.radius / 3 and ball.position is None
    assert Vision(field=SPL).see(np.asfortranarray(frame)).ball == ball


@pytest.mark.parametrize("seed", range(6))
def test_lines_and_robots_are_no_ball(seed):
    view, vision = camera(0.15 + 0.06 * seed, yaw=0.1 * seed - 0.3), Vision(field=SPL)
    frame = cluttered(view).line((1.2, 0), 0.1).frame(seed=seed)
    assert vision.see(frame, view).ball is vision.see(frame).ball is None


def test_the_pose_rules_out_a_ball_of_the_wrong_size():
    view = camera(0.3)
    frame = Scene(view).patterned_ball(1.5, 0, radius=0.13).frame()
    assert Vision(field=SPL).see(frame).ball and not Vision(field=SPL).see(frame, view).ball


def test_a_doubtful_ball_is_kept_through_a_turn_of_the_head_and_dropped_when_gone():
    views = [camera(0.4, yaw) for yaw in (-0.2, -0.1, 0.05, 0.15)]
    frames = [Scene(view).patterned_ball(1, 0).frame() for view in views]
    layers, empty, kept = unpack(numbers(shipped())), Scene(views[0]).frame(), 0
    for _ in range(25):  # ever more doubtful weights
        layers[-1].biases[0] -= 0.5
        for lead, then in permutations(zip(frames, views, strict=True), 2):
            fresh, following = Vision(field=SPL), Vision(field=SPL)
            for vision in (fresh, following):
                vision.use_ball(HEADER + pack(layers))
            following.see(*lead)
            kept += bool(following.see(*then).ball) and not fresh.see(*then).ball
            assert following.see(empty, views[0]).ball is None
    assert kept


@pytest.mark.parametrize("posed", [False, True])
def test_a_rolling_ball_is_followed(posed):
    view, vision = camera(0.35), Vision(field=SPL)
    for y in np.linspace(-0.3, 0.3, 20):  # 1 m/s
        ball = vision.see(Scene(view).patterned_ball(1.2, y).frame(), view if posed else None).ball
        assert dist(ball[:2], project(view, (320, 240), (1.2, y), 0.05)) < 5


@pytest.mark.parametrize(
    ("weights", "cause"), [(b"", "must start with"), (shipped()[:-1], "bytes, not")], ids=["", "cut"]
)
def test_bad_weights_are_refused(weights, cause):
    with pytest.raises(TouchlineError, match=cause):
        Vision(field=SPL).use_ball(weights)


@needs_photos
@pytest.mark.parametrize("kind", ["spl", "fifa"])
def test_real_balls(kind):
    result = score(shipped(), [photo for photo in read_photos(OBJECTS) if photo.ball_kind == kind])
    assert result.found >= 0.9 * result.with_ball and result.false <= 0.02 * result.frames


@needs_photos
@pytest.mark.skipif(not find_spec("torch"), reason="PyTorch is an extra")
def test_a_short_training_learns_something(tmp_path):
    options = "--without=nust", "--scenes=200", "--steps=300"
    command = sys.executable, "-m", "touchline.tools.ball", OBJECTS, tmp_path, *options
    assert "nust (left out): " in subprocess.run(command, capture_output=True, text=True, check=True).stdout
    result = score(BallModel.load(tmp_path).weights, read_photos(OBJECTS)[:60])
    assert result.found > result.with_ball / 2


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ("[]", "cannot read the labels"),
        ('{"frames": [{"file": "gone.jpg", "labelled": []}]}', "gone.jpg is labelled, but missing"),
        ('{"frames": [{"file": "a.jpg", "labelled": ["balls"], "ball": []}]}', "KeyError: 'balls'"),
    ],
)
def test_bad_labels_are_refused_before_training(tmp_path, labels, cause):
    (tmp_path / "frames").mkdir()
    (tmp_path / "frames/a.jpg").touch()
    (tmp_path / "labels.json").write_text(labels)
    with pytest.raises(TouchlineError, match=cause):
        read_photos(tmp_path)
