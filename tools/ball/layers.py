"""The networks' layers as numbers, to and from the bytes that ext/ball/networks.h reads."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from touchline.runtime.vision import ball_weights

ONE, WEIGHT_ONE = 256, 1024  # the fixed points of values and of weights
SIEVE = (96, 16), (16, 16), (16, 8)  # each layer's inputs and outputs
JUDGE = (54, 24), (216, 24), (216, 48), (48, 8)
_ANCHOR_ONE = 64


class Layer(NamedTuple):
    weights: NDArray[np.float64]  # a row for each output
    biases: NDArray[np.float64]


class BallModel(NamedTuple):
    """Weights, and the features of things whose scores teaching must keep."""

    weights: bytes
    balls: NDArray[np.float64]
    others: NDArray[np.float64]

    @staticmethod
    def load(folder: Path | None = None) -> "BallModel":
        """From a folder that `save` wrote, or else the one that ships."""
        weights = (folder / "ball.weights").read_bytes() if folder else ball_weights.shipped()
        with np.load((folder or Path(__file__).parent) / "ball.anchors.npz") as anchors:
            return BallModel(weights, anchors["balls"] / _ANCHOR_ONE, anchors["others"] / _ANCHOR_ONE)

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "ball.weights").write_bytes(self.weights)
        balls, others = (np.rint(each * _ANCHOR_ONE).astype(np.int16) for each in self[1:])
        np.savez_compressed(folder / "ball.anchors.npz", balls=balls, others=others)


def pack(layers: list[Layer]) -> bytes:
    parts = []
    for weights, biases in layers:
        pairs = weights.reshape(len(biases), -1, 2).swapaxes(0, 1)
        # Half a step more, since the kernel rounds down.
        parts.append(np.rint((biases * ONE + 0.5) * WEIGHT_ONE).astype("<i4").tobytes())
        parts.append(np.rint(pairs * WEIGHT_ONE).clip(-32767, 32767).astype("<i2").tobytes())
    return b"".join(parts)


def unpack(data: bytes) -> list[Layer]:
    layers, at = [], 0
    for inputs, outputs in (*SIEVE, *JUDGE):
        biases = np.frombuffer(data, "<i4", outputs, at)
        pairs = np.frombuffer(data, "<i2", inputs * outputs, at + biases.nbytes).reshape(-1, outputs, 2)
        weights = pairs.swapaxes(0, 1).reshape(outputs, inputs)
        layers.append(Layer(weights / WEIGHT_ONE, (biases / WEIGHT_ONE - 0.5) / ONE))
        at += biases.nbytes + pairs.nbytes
    return layers
