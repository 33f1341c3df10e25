"""Trains the network that tells white posts from other uprights, and writes ext/vision/post_weights.h.

Run `python -m touchline.tools.frames.post_training DATA` in a source tree, then `make build`. The folder
holds `frames/` and `labels.json`, as docs/vision.md describes.
"""

import textwrap
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from math import dist
from pathlib import Path
from typing import Any, NamedTuple

import click
import numpy as np
from PIL import Image, ImageFilter
from sklearn.exceptions import ConvergenceWarning  # type: ignore[import-untyped]
from sklearn.neural_network import MLPClassifier  # type: ignore[import-untyped]

from touchline.runtime.field import Field
from touchline.runtime.geometry import Point
from touchline.runtime.vision import Vision
from touchline.tools.frames.drawn_goals import Random, add_goal, plain_field
from touchline.tools.frames.labels import Photo, photos_argument
from touchline.tools.frames.pictures import Pixels, to_frame

HIDDEN = 48
REACH = 25  # pixels from a labelled foot within which a post counts as found
VARIANTS, DRAWN = 1000, 3000  # pictures made of each source's frames, and with drawn goals
REAL_WEIGHT = 2  # of an example from a frame with nothing drawn on it
CAUTION = 0.35  # taken off the logarithm of the odds: a false post misleads, and a missed one does not
HEADER = """/* The network of white_posts.pxd. Written by tools/frames/post_training.py.
 * docs/vision.md credits the frames that it was trained on. */
#pragma once
#include <stdint.h>

enum {{ MEASURES = {measures}, HIDDEN = {hidden} }};
typedef struct {{
    int16_t hidden[HIDDEN][MEASURES + 1], output[HIDDEN + 1];
}} PostWeights;

static const PostWeights POST_WEIGHTS = {{{{
{rows}
}},
{output}
}};
"""


class Shot(NamedTuple):
    """A frame to train on. Places are those in the picture before it shrank."""

    source: str
    frame: Pixels
    shrink: int
    feet: Sequence[Point]
    unsure: Sequence[Point]  # the feet of posts that something drawn may hide
    known: Image.Image | None  # if not all posts are labelled: opaque where they are
    drawn: bool = True  # it has a drawn goal


class Example(NamedTuple):
    source: str
    measures: list[int]
    is_post: bool
    drawn: bool


def _moved(picture: Image.Image, feet: Sequence[Point], random: Random) -> tuple[Image.Image, list[Point]]:
    """A part of the picture, turned a little and perhaps mirrored, that holds a post if there is one."""
    size = np.array(picture.size)
    zoom, angle = np.exp(max(random.uniform(-0.4, 0.8), 0)), random.normal(0, 0.05)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]) / zoom
    turn[:, 0] *= random.choice([-1, 1])
    room = size / zoom / 2
    aim = feet[int(random.integers(len(feet)))] if feet else size / 2
    offset = np.clip(aim + random.uniform(-0.9, 0.9, 2) * room, room, size - room) - turn @ size / 2
    matrix = np.column_stack([turn, offset]).ravel().tolist()
    moved = picture.transform(picture.size, Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR)
    return moved, [tuple(np.linalg.solve(turn, foot - offset)) for foot in feet]


def _filmed(picture: Image.Image, random: Random) -> tuple[Pixels, int]:
    """The picture through another camera, and how many times smaller that makes it."""
    shrink = 2 if random.random() < 0.4 else 1
    picture = picture.reduce(shrink)
    if random.random() < 0.3:
        picture = picture.filter(ImageFilter.BoxBlur((random.uniform(0, 2), random.uniform(0, 1))))
    gains = random.uniform(0.55, 1.25) * random.normal(1, 0.06, (3, 1))
    curves = 255 * gains * np.linspace(0, 1, 256) ** random.uniform(0.75, 1.3)
    frame = to_frame(picture.point(curves.clip(0, 255).astype(int).ravel().tolist()))
    noise = int(random.integers(1, 9))
    frame = (frame + random.integers(-noise, noise + 1, frame.shape, np.int16)).clip(0, 255).astype(np.uint8)
    return frame, shrink


def shots(photos: Sequence[Photo], random: Random) -> Iterator[Shot]:
    complete: dict[str, list[Photo]] = {}
    for each in photos:
        if each.feet is not None:
            complete.setdefault(each.source, []).append(each)
    for source, own in sorted(complete.items()):
        for each in own:
            picture = each.open()
            for _ in range(min(VARIANTS // len(own), 30)):
                moved, feet = _moved(picture, each.feet or [], random)
                yield Shot(source, *_filmed(moved, random), feet, [], None, drawn=False)
    for _ in range(DRAWN):
        kind = random.random()
        if kind < 0.35:
            picture, feet, _ = add_goal(plain_field(random), random)
            yield Shot("plain", *_filmed(picture, random), feet, [], None)
            continue
        among = photos if kind < 0.6 else complete[random.choice(sorted(complete))]
        each = among[int(random.integers(len(among)))]
        picture, unsure = _moved(each.open(), each.feet or [], random)
        picture, feet, drawn = add_goal(picture, random)
        yield Shot(each.source, *_filmed(picture, random), feet, unsure, drawn if each.feet is None else None)


def examples_in(shot: Shot) -> Iterator[Example]:
    for *place, measures in Vision().post_candidates(shot.frame):
        x, y, width = (each * shot.shrink for each in place)
        near = [each for each in (*shot.feet, *shot.unsure) if dist(each, (x, y)) < max(REACH, width)]
        inside = int(x), max(int(y - width) - 3, 0)
        if any(abs(each[0] - x) < 4 + 0.7 * width for each in near if each in shot.feet):
            yield Example(shot.source, measures, True, shot.drawn)
        elif not near and (shot.known is None or shot.known.getpixel(inside) == 255):
            yield Example(shot.source, measures, False, shot.drawn)


def fit(examples: Sequence[Example]) -> tuple[Any, Any]:
    """The hidden and the output weights, as `PostWeights` holds them."""
    network = MLPClassifier(
        (HIDDEN,), alpha=0.02, batch_size=512, n_iter_no_change=100, random_state=0, warm_start=True
    )
    measures = np.array([each.measures for each in examples], np.float32) / 64
    weights = np.array([1 if each.drawn else REAL_WEIGHT for each in examples], np.float32)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        for rate, rounds in ((0.004, 70), (0.0004, 25)):
            network.set_params(learning_rate_init=rate, max_iter=rounds)
            network.fit(measures, [each.is_post for each in examples], sample_weight=weights)
    hidden = np.column_stack([network.coefs_[0].T, network.intercepts_[0]])
    output = np.append(network.coefs_[1], network.intercepts_[1] - CAUTION)
    return (256 * hidden).round().astype(np.int16), (256 * output).round().astype(np.int16)


def score(photos: Iterable[Photo], weights: tuple[Any, Any]) -> str:
    count: Counter[str] = Counter()
    for each in photos:
        if each.feet is not None:
            vision = Vision(field=Field.named("spl"))
            vision.set_post_weights(b"".join(part.tobytes() for part in weights))
            posts = [(post.column, post.row) for post in vision.see(to_frame(each.open())).posts]
            near = np.array([dist(foot, post) <= REACH for foot in each.feet for post in posts])
            near = near.reshape(len(each.feet), len(posts))
            count.update(
                feet=len(each.feet), posts=len(posts), found=near.any(1).sum(), right=near.any(0).sum()
            )
    return "{found} of {feet} found, {right} of {posts} right".format_map(count)


def _braced(numbers: Iterable[int]) -> str:
    return textwrap.fill(
        f"{{{', '.join(map(str, numbers))}}},", 110, initial_indent="    ", subsequent_indent="     "
    )


@click.command(help=__doc__)
@photos_argument
@click.option("--out", default="ext/vision/post_weights.h", type=click.Path(dir_okay=False, path_type=Path))
def main(photos: list[Photo], out: Path) -> None:
    examples = [each for shot in shots(photos, np.random.default_rng(0)) for each in examples_in(shot)]
    hidden, output = weights = fit(examples)
    rows = "\n".join(map(_braced, hidden))
    out.write_text(
        HEADER.format(measures=hidden.shape[1] - 1, hidden=HIDDEN, rows=rows, output=_braced(output))
    )
    for source in sorted({each.source for each in photos}):
        own = [each for each in photos if each.source == source]
        without = fit([each for each in examples if each.source != source])
        click.echo(f"{source}: {score(own, weights)}; trained without it, {score(own, without)}")


if __name__ == "__main__":
    main()
