import os
import subprocess
import sys

import numpy as np
import pytest

from tests.darwin.camera_scenarios import SCENARIOS
from tests.support.rigs import ROOT
from touchline.ext.v4l2 import mean_luma, turn


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_camera(camera_library, tmp_path, scenario):
    command = [sys.executable, "-m", "tests.darwin.camera_scenarios", tmp_path, scenario]
    subprocess.run(command, env=os.environ | {"LD_PRELOAD": str(camera_library)}, cwd=ROOT, check=True)


@pytest.mark.parametrize(("height", "width"), [(1, 2), (3, 14), (240, 320)])
def test_turning_and_metering_a_frame_match_plain_references(height, width):
    def pixels(frame):
        return np.dstack([frame[:, :, 0], frame[:, ::2, 1].repeat(2, 1), frame[:, 1::2, 1].repeat(2, 1)])

    frame = np.random.default_rng(0).integers(0, 256, (height, width, 2), np.uint8)
    assert np.array_equal(pixels(np.asarray(turn(frame))), np.rot90(pixels(frame), 2))
    assert mean_luma(frame) == frame[:, :, 0].ravel()[::101].mean()


@pytest.mark.parametrize("shape", [(0, 2, 2), (2, 3, 2), (2, 2, 1), (8,)])
def test_only_frames_are_turned(shape):
    with pytest.raises(ValueError, match=r"YUYV|dimensions"):
        turn(np.zeros(shape, np.uint8))
