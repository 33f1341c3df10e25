"""The networks' layers as numbers, to and from the bytes that ext/ball/networks.h reads."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

ONE, WEIGHT_ONE = 256, 1024  # the fixed points of values and of weights
SIEVE = (96, 16), (16, 16), (16, 8)  # each layer's inputs and outputs
JUDGE = (54, 24), (216, 24), (216, 48), (48, 8)


class Layer(NamedTuple):
    weights: NDArray[np.float64]  # a row for each output
    biases: NDArray[np.float64]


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
