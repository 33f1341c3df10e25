"""How often weights find the ball in labelled frames, each seen afresh and with no pose."""

from collections.abc import Iterable
from math import dist
from typing import NamedTuple

from touchline.runtime.field import Field
from touchline.runtime.vision import Vision
from touchline.tools.ball.scenes import yuyv
from touchline.tools.frames.labels import Photo

LEAST_REACH = 8  # pixels; a found ball counts within its label's radius, or this


class Score(NamedTuple):
    found: int
    with_ball: int
    false: int
    frames: int

    def __str__(self) -> str:
        return f"{self.found} of {self.with_ball} balls, {self.false} false in {self.frames} frames"


def score(weights: bytes, photos: Iterable[Photo]) -> Score:
    """Counts the frames in which every ball is labelled, and none is plain yellow."""
    found = with_ball = false = frames = 0
    for photo in (each for each in photos if each.has_all_balls and each.ball_kind != "msl"):
        vision = Vision(field=Field.named("spl"))
        vision.use_ball(weights)
        ball = vision.see(yuyv(photo.open()).data).ball
        hit = bool(
            ball and any(dist(ball[:2], true[:2]) <= max(true[2], LEAST_REACH) for true in photo.balls)
        )
        found += hit
        with_ball += bool(photo.balls)
        false += bool(ball) and not hit
        frames += 1
    return Score(found, with_ball, false, frames)
