"""The localiser among things that look like white posts."""

from array import array

import pytest

from touchline.ext.localisation import Localiser
from touchline.runtime.field import Field
from touchline.runtime.geometry import Pose
from touchline.runtime.vision.sight import Post, Sight
from touchline.tools.simulator.bodies import MODELS


def test_two_robots_on_a_line_are_no_goal_that_overturns_a_pose_which_fits_the_lines():
    pose, localiser = Pose(-2.0, 1.9), Localiser(Field.named("hsl-small"))
    localiser.place(pose, 0.05, 0.05)
    halfway = array("f", [value for step in range(16) for value in (2.0, 1 - step / 4)])
    posts = tuple(Post("white", 0, 0, None, (2.0, y), 2.2, True) for y in (-0.95, 0.95))
    sight = Sight(None, posts, None, None, memoryview(halfway))
    for tick in range(900):
        localiser.update(tick / 30, Pose(), MODELS["darwin"].camera(0.0, 0.3), sight, {})
        x, y, _, confidence = localiser.estimate()
        assert (x, y) == pytest.approx(pose[:2], abs=0.3)
        assert confidence > 0.3
