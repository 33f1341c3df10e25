"""The simulated robots' dimensions and abilities."""

from math import cos, radians, sin
from typing import NamedTuple

from touchline.runtime.bridge import Body, Camera, Kick
from touchline.runtime.data.tuples import maker
from touchline.runtime.geometry import clamp


class KickSpread(NamedTuple):
    length: float  # m
    length_spread: float  # one standard deviation, as a share of the length
    angle_spread: float  # one standard deviation


KICKS = {
    Kick.DRIBBLE: KickSpread(1.0, 0.20, radians(8)),
    Kick.PASS: KickSpread(2.5, 0.15, radians(6)),
    Kick.SHOT: KickSpread(5.0, 0.15, radians(4)),
}
KICK_TIME, KICK_CONTACT_TIME = 3.0, 1.5  # s from its start
KICK_SPOT = (0.17, 0.05)
KICK_TOLERANCE = (0.035, 0.03)  # how far from the spot, forward and sideways, the foot still meets the ball
FEET_RADIUS = 0.10  # what pushes the ball
BODY_RADIUS = 0.14  # what touches a blocker
BLOCKER_RADIUS = 0.15
HEAD_SPEED = 1.5  # rad/s about each axis
MAX_PITCH = radians(65)  # the lowest image row then looks straight down
SIT_TIME, GET_UP_TIME = 2.0, 6.0  # s
_camera = maker(Camera)


class BodyModel(NamedTuple):
    body: Body
    neck_height: float
    lens: tuple[float, float]  # forward and up from the neck, with the head level
    lens_pitch: float  # with the head level
    view: tuple[float, float]
    pitch_lost_per_yaw: float  # the chin meets the shoulder as the head turns

    def reachable(self, yaw: float, pitch: float) -> tuple[float, float]:
        """The nearest direction that the camera can look in."""
        yaw = clamp(yaw, self.body.max_look_yaw)
        lowest = min(MAX_PITCH, self.lens_pitch + 0.515 - self.pitch_lost_per_yaw * abs(yaw))
        return yaw, max(self.lens_pitch - 0.672, min(pitch, lowest))

    def camera(self, yaw: float, pitch: float, drop: float = 0.0) -> Camera:
        """The camera of a robot whose neck is `drop` lower than when it stands."""
        cosine, sine = cos(pitch - self.lens_pitch), sin(pitch - self.lens_pitch)
        forward, up = self.lens
        reach = cosine * forward + sine * up
        height = self.neck_height - drop + cosine * up - sine * forward
        return _camera((reach * cos(yaw), reach * sin(yaw), height, yaw, pitch, 0.0, *self.view))


_LENGTHS = {kick: spread.length for kick, spread in KICKS.items()}
MODELS = {
    "nao": BodyModel(
        Body("nao", 0.12, 0.05, 0.35, 2.0857, KICK_SPOT, _LENGTHS),
        neck_height=0.44,
        lens=(0.05071, 0.01774),
        lens_pitch=radians(39.7),
        view=(radians(60.9), radians(47.6)),
        pitch_lost_per_yaw=0.205,
    ),
    "darwin": BodyModel(
        Body("darwin", 0.24, 0.05, 0.35, radians(90), KICK_SPOT, _LENGTHS),
        neck_height=0.35,
        lens=(0.0332, 0.0344),
        lens_pitch=radians(40),
        view=(radians(58), radians(46)),
        pitch_lost_per_yaw=0.0,
    ),
}
