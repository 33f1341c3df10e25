"""The patterned ball's kernel against its plain reference."""

import numpy as np
import pytest

from tests.ball import reference
from tests.ball.reference import in_pixels
from tests.vision.scenes import patchwork
from touchline.ext.ball import WEIGHT_BYTES, BallFinder, patch
from touchline.runtime.vision.ball_weights import numbers, shipped
from touchline.tools.ball.layers import pack, unpack

SIZES = [(32, 8), (70, 53), (320, 240), (322, 181), (832, 60), (900, 130), (100, 1700)]


def frame_and_weights(seed):
    """Every other frame is of the strongest colours, and every third has weights that overflow."""
    random, frame = np.random.default_rng(seed), patchwork(seed, SIZES[seed % len(SIZES)])
    if seed % 2:
        blocks = random.choice(np.array([0, 255], np.uint8), frame.shape)
        frame = blocks[np.ix_(np.arange(len(frame)) // 8, np.arange(frame.shape[1]) // 8)]
    return frame, numbers(shipped()) if seed % 3 else random.bytes(WEIGHT_BYTES)


@pytest.mark.parametrize("seed", range(14))
def test_blobs_and_the_sieve_equal_the_reference(seed):
    frame, weights = frame_and_weights(seed)
    expected = []
    for circle, window in reference.blobs(frame, 24):
        better, score = reference.sieve(weights, circle, window)
        expected.append((in_pixels(circle), window.astype("<i2").tobytes(), in_pixels(better), score / 256))
    assert sorted(BallFinder(weights, 0.05).blobs(frame, 24)) == sorted(expected)
    assert expected or len(frame) < 10


@pytest.mark.parametrize("seed", range(14))
def test_patches_and_the_judge_equal_the_reference(seed):
    frame, weights = frame_and_weights(seed)
    finder, random = BallFinder(weights, 0.05), np.random.default_rng(seed)
    for mirrored in (False, True) * 3:
        circle = random.integers((-50, -50, 32), (16 * frame.shape[1], 16 * len(frame), 900))
        assert patch(frame, in_pixels(circle)) == reference.patch(frame, circle).astype("<i2").tobytes()
        better, score, features = reference.judge(weights, frame, circle, mirrored)
        expected = in_pixels(better), score / 256, features.astype("<i2").tobytes()
        assert finder.judge(frame, in_pixels(circle), mirrored) == expected


def test_weights_unpack_and_pack_to_the_same_bytes():
    assert pack(unpack(numbers(shipped()))) == numbers(shipped())
