"""When the robot must not move, and how fast it may move otherwise."""

from enum import StrEnum
from math import isfinite
from typing import Annotated, NamedTuple

from touchline.runtime.bridge import Body, Foot, Kick, Motion, Posture, Senses
from touchline.runtime.data import schema
from touchline.runtime.data.state import Stateful
from touchline.runtime.errors import TouchlineError
from touchline.runtime.geometry import clamp

MAX_FRAME_AGE = 0.5  # s
# A reading must come back by this much, so that noise at the limit cannot toggle the hazard.
COOLING = 5.0  # degrees Celsius
RECHARGING = 0.05  # share of a full charge
_STAND = Posture.STAND  # an enum's member is slow to look up


class SafetyLimits(NamedTuple):
    max_temperature: Annotated[float, schema.number(30, 90)] = 75.0  # degrees Celsius
    min_battery: Annotated[float, schema.number(0, 0.9)] = 0.08  # share of a full charge


class Response(StrEnum):
    PAUSE = "pause"  # stand still, and carry on when it has passed
    GET_UP = "get up"  # move only to get up
    REST = "rest"  # sit down, and stay stopped afterwards


class Hazard(NamedTuple):
    reason: str
    response: Response


class Safety(Stateful):
    """Finds the hazard in each tick's readings."""

    _hot: Annotated[bool, "hot"] = False
    _flat: Annotated[bool, "flat"] = False

    def __init__(self, limits: SafetyLimits) -> None:
        self._limits = limits

    def hazard(self, senses: Senses, frame_age: float) -> Hazard | None:
        if senses.fault is not None:
            return Hazard(senses.fault, Response.PAUSE)
        # Written so that a NaN reading counts as past the limit.
        self._hot = not senses.temperature < self._limits.max_temperature - COOLING * self._hot
        self._flat = not senses.battery >= self._limits.min_battery + RECHARGING * self._flat
        if self._hot:
            return Hazard("a joint is too hot", Response.REST)
        if self._flat:
            return Hazard("the battery is flat", Response.REST)
        if frame_age > MAX_FRAME_AGE:
            return Hazard("the camera delivers no usable frames or sightings", Response.PAUSE)
        if senses.fallen:
            return Hazard("fallen", Response.GET_UP)
        return None


def limit_motion(motion: Motion, body: Body) -> None:
    """Bring a skill's wishes within what the body can do, or refuse them if they make no sense."""
    yaw, pitch = motion.look or (0.0, 0.0)
    if not isfinite(motion.forward + motion.sideways + motion.turn + yaw + pitch):
        raise TouchlineError(f"it asked for a motion that is not finite: {motion}")
    motion.forward = clamp(motion.forward, body.max_forward)
    motion.sideways = clamp(motion.sideways, body.max_sideways)
    motion.turn = clamp(motion.turn, body.max_turn)
    if motion.kick is not None:
        motion.kick, motion.foot = Kick(motion.kick) if body.kick_lengths else None, Foot(motion.foot)
    if motion.posture is not _STAND:
        motion.posture = Posture(motion.posture)
