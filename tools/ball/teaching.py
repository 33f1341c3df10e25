"""Adapts the judge's last layer to a coach's clicks on the ball, and on things that were taken for it."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter
from threadpoolctl import threadpool_limits

from touchline.ext.ball import BallFinder
from touchline.runtime.bridge import Frame
from touchline.runtime.errors import TouchlineError
from touchline.runtime.vision.ball_weights import HEADER, numbers, shipped
from touchline.runtime.vision.taught import BALL, CLICK_BYTES, CLICK_SIDE, MAX_CLICKS
from touchline.tools.ball.layers import ONE, BallModel, pack, unpack
from touchline.tools.frames.pictures import Pixels, to_yuv, to_yuyv

Numbers = NDArray[np.float64]

RADIUS = 10  # pixels, of the thing in a click's picture
VIEWS = 60  # of each click
MARGINS = {True: 4.0, False: -4.0}  # the log odds that clicks should reach; a pose and tracking add 2
STIFFNESS = 2.0  # the cost of moving the weights


class Click(NamedTuple):
    is_ball: bool
    pixels: bytes  # YUYV, 48 x 48, around the thing

    @property
    def frame(self) -> Pixels:
        return np.frombuffer(self.pixels, np.uint8).reshape(CLICK_SIDE, CLICK_SIDE, 2)


def pack_clicks(clicks: Sequence[Click]) -> bytes:
    return b"".join(bytes([click.is_ball]) + click.pixels for click in clicks)


def unpack_clicks(samples: bytes) -> list[Click]:
    BALL.check_samples(samples)
    starts = range(0, len(samples), CLICK_BYTES)
    return [Click(bool(samples[at]), samples[at + 1 : at + CLICK_BYTES]) for at in starts]


def _circle_at(frame: Frame, column: float, row: float) -> tuple[float, float, float]:
    """The most ball-like circle that holds a pixel."""
    finder, found = BallFinder(numbers(shipped()), 1), [(-np.inf, (column, row, 8.0))]
    for radius in np.geomspace(4, max(min(frame.shape[:2]) / 3, 4), 14):
        for right, down in product((-0.5, 0, 0.5), repeat=2):
            circle = finder.judge(frame, (column + right * radius, row + down * radius, radius))[0]
            circle, score, _ = finder.judge(frame, circle)
            if np.hypot(circle[0] - column, circle[1] - row) < circle[2]:
                found.append((score, circle))
    return max(found)[1]


def click_at(frame: Frame, column: float, row: float, is_ball: bool = True) -> Click:
    """A click anywhere on the ball, or on a false one. It finds the thing's middle and size itself."""
    height, width = frame.shape[:2]
    if not (-0.5 <= column <= width - 0.5 and -0.5 <= row <= height - 0.5):
        raise TouchlineError(f"column {column}, row {row} is outside the {width}x{height} picture", "invalid")
    column, row, radius = _circle_at(frame, column, row)
    steps = (np.arange(CLICK_SIDE) - (CLICK_SIDE - 1) / 2) * radius / RADIUS
    rows, columns = (
        np.rint(middle + steps).astype(int).clip(0, side - 1)
        for middle, side in ((row, height), (column, width))
    )
    return Click(is_ball, to_yuyv(to_yuv(np.asarray(frame))[np.ix_(rows, columns)]).tobytes())


def _views(click: Click, finder: BallFinder, random: np.random.Generator) -> Iterator[Numbers]:
    """The judge's features of the thing as it may look later: tilted, blurred, dimmer, and off the middle."""
    picture, middle = Image.fromarray(to_yuv(click.frame)), (CLICK_SIDE - 1) / 2
    for _ in range(VIEWS):
        view = picture.rotate(random.normal(0, 12), Image.Resampling.BILINEAR)
        view = view.filter(ImageFilter.BoxBlur(tuple(random.random(2) ** 3 * (3, 1.5))))
        yuv = (np.asarray(view) - np.array((0, 128, 128))) * random.uniform(0.6, 1.15) + (0, 128, 128)
        right, down, larger = RADIUS * random.normal(0, 0.08, 3)
        circle = middle + right, middle + down, RADIUS + larger
        features = finder.judge(to_yuyv(yuv.clip(0, 255).astype(np.uint8)), circle, random.random() < 0.5)[2]
        yield np.frombuffer(features, np.int16) / ONE


def _fit(start: Numbers, features: Numbers, sides: Numbers, margins: Numbers, costs: Numbers) -> Numbers:
    """The weights near `start` that put each row's score on its side of its margin, by least squares."""
    weights, stiffness = start, STIFFNESS * np.eye(len(start))
    with threadpool_limits(1):  # on a busy laptop, threads that wait for one another take 40 times as long
        for _ in range(40):
            pulled = features.T * (costs * (sides * (features @ weights - margins) < 0))
            best = np.linalg.solve(pulled @ features + stiffness, pulled @ margins + stiffness @ start)
            weights = (weights + best) / 2
    return weights


def teach_ball(clicks: Sequence[Click], model: BallModel | None = None) -> bytes:
    """Weights for `Vision.use_ball` and `Client.set_ball`. It always starts from the model that ships."""
    if len(clicks) > MAX_CLICKS:
        raise TouchlineError(f"{len(clicks)} clicks are too many: the limit is {MAX_CLICKS}", "limit")
    model = model or BallModel.load()
    if not clicks:
        return model.weights
    layers, finder = unpack(numbers(model.weights)), BallFinder(numbers(model.weights), 1)
    random, last = np.random.default_rng(0), layers[-1]
    seen = np.array([view for click in clicks for view in _views(click, finder, random)])
    clicked = np.repeat([1.0 if click.is_ball else -1.0 for click in clicks], VIEWS)
    seen, balls, others = (np.c_[each, np.ones(len(each))] for each in (seen, model.balls, model.others))
    start = np.r_[last.weights[0], last.biases[0]]
    # The anchors hold it back: known balls must stay balls, and known false ones must not rise.
    weights = _fit(
        start,
        np.r_[seen, balls, others],
        np.r_[clicked, np.ones(len(balls)), -np.ones(len(others))],
        np.r_[
            np.where(clicked > 0, MARGINS[True], MARGINS[False]),
            np.minimum(balls @ start, 3),
            np.maximum(others @ start, -1.5),
        ],
        np.r_[np.full(len(seen), 4 / VIEWS), np.full(len(balls), 0.05), np.full(len(others), 0.05)],
    )
    last.weights[0], last.biases[0] = weights[:-1], weights[-1]
    return HEADER + pack(layers)
