"""Trains the sieve and the judge on scenes. The one module that needs PyTorch."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from touchline.ext.ball import WEIGHT_BYTES, BallFinder, patch
from touchline.runtime.vision.ball_weights import HEADER
from touchline.tools.ball.layers import JUDGE, ONE, SIEVE, BallModel, Layer, pack
from touchline.tools.ball.scenes import HEIGHT, WIDTH, Scene

Numbers = NDArray[np.float64]

BATCH = 256
CAUTION = 1.0  # log odds off each score: a third of the examples are balls, but few of a frame's blobs
SMALLEST = 3.2  # pixels of radius


class Examples(NamedTuple):
    inputs: Tensor  # int16, as the kernel gives them
    targets: Tensor  # 1 for a ball, then its offsets and extra radius


def _label(scene: Scene, circles: Numbers, reach: float, scale: float) -> tuple[Numbers, NDArray[np.bool_]]:
    """Each circle's targets, and whether they are certain. `reach` and `scale` bound a ball's misfit."""
    balls = np.array([*scene.balls, *scene.ignored, (-1e4, -1e4, 1)])
    apart = np.linalg.norm(circles[:, None, :2] - balls[:, :2], axis=-1) / balls[:, 2]
    index = apart.argmin(1)
    ball, apart = balls[index], apart.min(1)
    shown = (index < len(scene.balls)) & (ball[:, 2] > SMALLEST)
    shown &= (abs(ball[:, :2] - (WIDTH / 2, HEIGHT / 2)) < (WIDTH / 2, HEIGHT / 2)).all(1)
    misfit = abs(np.log(ball[:, 2] / circles[:, 2]))
    hit = shown & (apart < reach) & (misfit < np.log(scale))
    miss = ((apart > 1.15) & scene.has_all_balls) | ((apart <= 1.15) & (misfit > np.log(2.6)))
    return np.c_[hit, hit[:, None] * (ball - circles) / circles[:, 2:]], hit | miss


def _examples(parts: Iterable[tuple[list[bytes], Numbers]]) -> Examples:
    inputs, targets = bytearray(), []
    for some_inputs, some_targets in parts:
        inputs += b"".join(some_inputs)
        targets.append(some_targets)
    joined = torch.from_numpy(np.concatenate(targets)).float()
    return Examples(torch.frombuffer(inputs, dtype=torch.int16).view(len(joined), -1), joined)


def _windows(finder: BallFinder, scene: Scene) -> tuple[list[bytes], Numbers]:
    blobs = finder.blobs(scene.frame, 48)
    targets, certain = _label(scene, np.array([blob[0] for blob in blobs]).reshape(-1, 3), 0.8, 2.0)
    return [blobs[index][1] for index in np.flatnonzero(certain)], targets[certain]


def _patches(finder: BallFinder, scene: Scene, random: np.random.Generator) -> tuple[list[bytes], Numbers]:
    """What the sieve lets through, and each ball a little off its middle."""
    blobs = sorted(finder.blobs(scene.frame, 80), key=lambda blob: -blob[3])
    balls = np.array(scene.balls).reshape(-1, 3)
    balls = balls + balls[:, 2:] * random.normal(0, 0.13, balls.shape).clip(-0.4, 0.4)
    circles = np.r_[balls, np.array([blob[2] for blob in blobs[:36]]).reshape(-1, 3)]
    targets, certain = _label(scene, circles, 0.55, 1.55)
    return [patch(scene.frame, circle) for circle in circles[certain].tolist()], targets[certain]


class _Judge(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        (_, first), (_, second), third, fourth = JUDGE
        self.layers = nn.Sequential(
            *(nn.Conv2d(6, first, 3, 2), nn.BatchNorm2d(first), nn.ReLU()),
            *(nn.Conv2d(first, second, 3), nn.BatchNorm2d(second), nn.ReLU()),
            *(nn.Conv2d(second, third[1], 3), nn.BatchNorm2d(third[1]), nn.ReLU()),
            *(nn.Flatten(), nn.Linear(*fourth)),
        )

    def forward(self, patches: Tensor) -> Tensor:
        out: Tensor = self.layers(patches.view(-1, 11, 11, 6).permute(0, 3, 1, 2))
        return out


def _layers(network: nn.Module) -> list[Layer]:
    """With each batch normalisation folded into the layer before it."""
    layers = []
    for part in network.modules():
        if isinstance(part, nn.Linear | nn.Conv2d) and part.bias is not None:
            weights = part.weight.detach().movedim(1, -1).flatten(1)
            layers.append(Layer(weights.double().numpy(), part.bias.detach().double().numpy()))
        elif isinstance(part, nn.BatchNorm1d | nn.BatchNorm2d):
            state = {name: value.double().numpy() for name, value in part.state_dict().items()}
            gain = state["weight"] / np.sqrt(state["running_var"] + part.eps)
            last = layers.pop()
            biases = (last.biases - state["running_mean"]) * gain + state["bias"]
            layers.append(Layer(last.weights * gain[:, None], biases))
    return layers


_MIRRORED = torch.arange(726).view(11, 11, 6).flip(1)[..., [1, 0, 3, 2, 4, 5]].flatten()


def _vary(patches: Tensor, targets: Tensor) -> None:
    """Mirrors half of the patches, and gives each its own contrast, hue and colour cast."""
    half, count = len(patches) // 2, len(patches)
    patches[:half] = patches[:half, _MIRRORED]
    targets[:half, 1] *= -1
    mix = torch.eye(6) * (1 + 0.12 * torch.randn(count, 1, 1))
    mix[:, 4:, 4:] += 0.12 * torch.randn(count, 2, 2)
    cast = functional.pad(0.12 * torch.randn(count, 1, 2), (4, 0))
    patches[:] = torch.baddbmm(cast, patches.view(count, -1, 6), mix).flatten(1)


def _loss(out: Tensor, targets: Tensor) -> Tensor:
    wrong = functional.binary_cross_entropy_with_logits(out[:, 0], targets[:, 0], reduction="none")
    off = functional.smooth_l1_loss(out[:, 1:4], targets[:, 1:], reduction="none", beta=0.1).sum(1)
    return wrong + targets[:, 0] * off


def _outputs(network: nn.Module, inputs: Tensor) -> Tensor:
    network.eval()
    with torch.no_grad():
        return torch.cat([network(part.float() / ONE) for part in inputs.split(1024)])


def _fit(
    network: nn.Module, examples: Examples, steps: int, vary: Callable[[Tensor, Tensor], None] | None
) -> None:
    """In rounds. After each, the false balls that score highest are drawn more often."""
    rounds, is_ball = 5, examples.targets[:, 0] > 0
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 8e-3, total_steps=steps, pct_start=0.1)
    shares = torch.ones(len(is_ball))
    for turn in range(rounds):
        if turn:
            shares = 0.04 + torch.sigmoid(_outputs(network, examples.inputs)[:, 0] + 1)
        shares[is_ball] = 0.55 * shares[~is_ball].sum() / is_ball.sum()
        network.train()
        for batch in torch.multinomial(shares, steps // rounds * BATCH, replacement=True).split(BATCH):
            inputs, targets = examples.inputs[batch].float() / ONE, examples.targets[batch]
            if vary:
                vary(inputs, targets)
            optimiser.zero_grad()
            torch.autograd.backward(_loss(network(inputs), targets).mean())
            optimiser.step()
            schedule.step()


def _anchors(judge: _Judge, examples: Examples) -> tuple[Numbers, Numbers]:
    """The features of some balls, and of the other things that are most like one."""
    scores, is_ball = _outputs(judge, examples.inputs)[:, 0], examples.targets[:, 0] > 0
    balls = torch.multinomial((is_ball & (scores > 0)).float(), min(500, len(scores) // 50))
    others = scores.masked_fill(is_ball, -1000).topk(min(1500, len(scores) // 50)).indices
    judge.layers[-1] = nn.Identity()
    return _outputs(judge, examples.inputs[balls]).numpy(), _outputs(judge, examples.inputs[others]).numpy()


def train(scenes: list[Scene], steps: int, seed: int) -> BallModel:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(seed)
    random, finder = np.random.default_rng(seed), BallFinder(bytes(WEIGHT_BYTES), 1)
    hidden = [part for size in SIEVE[:-1] for part in (nn.Linear(*size), nn.BatchNorm1d(size[1]), nn.ReLU())]
    sieve, judge = nn.Sequential(*hidden, nn.Linear(*SIEVE[-1])), _Judge()
    _fit(sieve, _examples(_windows(finder, scene) for scene in scenes), steps // 2, None)
    finder.set_weights(pack(_layers(sieve) + _layers(judge)))
    examples = _examples(_patches(finder, scene, random) for scene in scenes)
    _fit(judge, examples, steps, _vary)
    layers = _layers(sieve) + _layers(judge)
    layers[-1].biases[0] -= CAUTION
    return BallModel(HEADER + pack(layers), *_anchors(judge, examples))
