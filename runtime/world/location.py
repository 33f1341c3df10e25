"""Where the robot is on the field."""

from typing import NamedTuple

from touchline.runtime.geometry import Pose

LOCATED = 0.3  # the least confidence with which a robot acts on its location, and shares it


class Location(NamedTuple):
    """A pose on the field. The origin is the centre spot, and the attacked goal is at positive x."""

    pose: Pose
    confidence: float  # the estimated chance that the pose is within 0.25 m and 10 degrees of the truth
