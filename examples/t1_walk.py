"""Runs the walking policy that rcsssmj's authors trained for the Booster T1. See docs/rcsssmj.md."""

from math import pi, tau

import numpy as np

STEP = 0.02  # s
MOTORS = ["he1", "he2"]
MOTORS += [f"{side}ae{number}" for side in "lr" for number in range(1, 5)] + ["te1"]
MOTORS += [f"{side}le{number}" for side in "lr" for number in range(1, 7)]
AT_EASE = np.array([0, 0, 0, -1.4, 0, -0.4, 0, 1.4, 0, 0.4, 0, *[-0.4, 0, 0, 0.8, -0.4, 0] * 2])  # rad


def elu(x):
    return np.where(x > 0, x, np.expm1(np.minimum(x, 0)))


def sigmoid(x):
    return 0.5 + 0.5 * np.tanh(x / 2)


class Walk:
    def __init__(self, weights: str) -> None:
        with np.load(weights, allow_pickle=False) as file:
            self._weights = dict(file)
        self.reset()

    def reset(self) -> None:
        """Call it whenever the robot has been put somewhere."""
        self._hidden, self._action, self._steps = np.zeros(64, np.float32), np.zeros(len(MOTORS)), 0

    def _dense(self, name, x):
        return self._weights[f"{name}.weight"] @ x + self._weights.get(f"{name}.bias", 0)

    def _normed(self, name, x):
        x = x - x.sum() / len(x)
        x = x / np.sqrt(x @ x / len(x) + 1e-6)
        return elu(x * self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"])

    def step(self, angles, speeds, gyro, down, command):
        """The motors' targets. All is in radians, and `down` is gravity's direction in the torso's frame."""
        self._steps += 1
        phases = tau * STEP * self._steps - np.array([0, pi])
        parts = (angles - AT_EASE) / 3.14, speeds / 100, self._action / 10, np.clip(gyro / 50, -1, 1)
        seen = np.concatenate([*parts, command, np.sin(phases), np.cos(phases), down], dtype=np.float32)
        seen, dense, normed, hidden = np.clip(seen, -10, 10), self._dense, self._normed, self._hidden
        present = normed("obs_encoder_ln", dense("obs_encoder_dense", seen))
        news = normed("gru_obs_encoder_ln", dense("gru_obs_encoder_dense", seen))
        reset = sigmoid(dense("gru.ir", news) + dense("gru.hr", hidden))
        keep = sigmoid(dense("gru.iz", news) + dense("gru.hz", hidden))
        fresh = np.tanh(dense("gru.in_proj", news) + reset * dense("gru.hn", hidden))
        self._hidden = (1 - keep) * fresh + keep * hidden
        x = normed("torso_ln1", dense("torso_dense1", np.append(present, normed("gru_ln", self._hidden))))
        self._action = dense("mean_head", elu(dense("torso_dense3", elu(dense("torso_dense2", x)))))
        return AT_EASE + 0.5 * self._action
