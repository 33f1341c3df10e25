"""Draws balls of many designs, and things that are not balls, as small pictures with a mask."""

from itertools import product

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image, ImageDraw

Floats = NDArray[np.float32]

SIDE = 64  # pixels across a drawn ball
_GOLDEN = (1 + 5**0.5) / 2


def _unit(vectors: object) -> Floats:
    array = np.asarray(vectors, np.float32)
    return np.asarray(array / np.linalg.norm(array, axis=-1, keepdims=True))


def _cycled(first: float, second: float) -> list[Floats]:
    signs = product((1, -1), repeat=2)
    return [np.roll(_unit((0, a * first, b * second)), turn) for a, b in signs for turn in range(3)]


_CUBE = _unit(list(product((1, -1), repeat=3)))
_PENTAGONS = _unit(_cycled(1, _GOLDEN))
_HEXAGONS = _unit([*_CUBE, *_cycled(_GOLDEN, 1 / _GOLDEN)])
_LAYOUTS = (_CUBE[[0, 3, 5, 6]], _unit([*np.eye(3), *-np.eye(3)]), _CUBE, _PENTAGONS, _HEXAGONS)
_ACROSS, _DOWN = np.meshgrid(*[np.linspace(-1, 1, SIDE, dtype=np.float32)] * 2)
_OUTWARD = np.sqrt(np.maximum(1 - _ACROSS**2 - _DOWN**2, 0))
_NORMALS = np.dstack([_ACROSS, _DOWN, _OUTWARD])


def _waves(random: Generator, points: Floats, frequency: float) -> Floats:
    """Smooth noise on the sphere, of about unit spread."""
    phases = points @ random.normal(0, frequency, (3, 6)) + random.uniform(0, 7, 6)
    return np.asarray(np.sin(phases.astype(np.float32)).sum(-1) / 1.7)


def _ink(random: Generator) -> Floats:
    kind = random.random()
    if kind < 0.55:
        return np.full(3, random.uniform(0.03, 0.2 if kind < 0.35 else 0.6), np.float32)
    return random.random(3, np.float32) ** 2 * 0.9


def _black_and_white(random: Generator, points: Floats) -> Floats:
    pentagon, hexagons = (points @ _PENTAGONS.T).max(-1), np.sort(points @ _HEXAGONS.T)
    colour = np.ones((SIDE, SIDE, 3), np.float32)
    colour[hexagons[..., -1] - hexagons[..., -2] < 0.012] = random.uniform(0.6, 1)
    colour[pentagon * random.uniform(0.975, 0.995) > hexagons[..., -1]] = random.uniform(0.03, 0.25)
    return colour


def _patterned(random: Generator, points: Floats) -> Floats:
    """Spots, rings, seams, stripes and blotches, most of them repeated as a ball's panels are."""
    colour = np.ones((SIDE, SIDE, 3), np.float32)
    if random.random() < 0.1:
        colour[:] = (1, random.uniform(0.4, 1), random.uniform(0.1, 0.8))
    layout = _LAYOUTS[random.integers(len(_LAYOUTS))]
    warped = _unit(points + random.uniform(0, 0.25) * np.sin(random.uniform(2, 6) * np.roll(points, 1, -1)))
    angles = np.arccos(np.clip(np.sort(warped @ layout.T)[..., -2:], -1, 1)) * len(layout) ** 0.5 / 2
    nearest, seam = angles[..., 1], angles[..., 0] - angles[..., 1]
    colour[seam < 0.04] *= random.uniform(0.5, 1)
    for _ in range(random.integers(1, 4)):
        shape = (
            nearest < random.uniform(0.3, 0.65),
            abs(nearest - random.uniform(0.4, 0.8)) < random.uniform(0.04, 0.14),
            seam < random.uniform(0.06, 0.25),
            abs(_waves(random, points, 1.6)) < random.uniform(0.1, 0.3),
            _waves(random, points, random.uniform(2, 5)) > random.uniform(0.6, 1.4),
        )[random.integers(5)]
        if random.random() < 0.5:
            shape &= _waves(random, points, random.choice((2, 4, 14))) > random.uniform(-0.8, 0.2)
        colour[shape] = _ink(random)
    return colour


def _picture(colour: Floats, mask: NDArray[np.bool_]) -> Image.Image:
    return Image.fromarray((255 * np.dstack([colour.clip(0, 1), mask])).astype(np.uint8))


def ball(random: Generator) -> Image.Image:
    """A ball that is lit from above, with some of the carpet's green on its underside."""
    points = _NORMALS @ np.linalg.qr(random.normal(size=(3, 3)))[0].astype(np.float32)
    colour = (_black_and_white if random.random() < 0.35 else _patterned)(random, points)
    lamp = _unit((random.normal(0, 0.5), -1, random.uniform(-0.2, 1.2)))
    ambient, wrap = random.uniform(0.15, 0.8), random.uniform(0.1, 0.9)
    light = ambient + (1 - ambient) * np.clip((_NORMALS @ lamp + wrap) / (1 + wrap), 0, 1)
    underside = np.clip(_DOWN + 0.3, 0, 1)[..., None] * random.uniform(0, 0.6) * np.array((0.9, 0.5, 1))
    gloss = random.uniform(0, 0.5) * np.maximum(_NORMALS @ _unit(lamp + np.array((0, 0, 1))), 0) ** 30
    return _picture(colour * light[..., None] * (1 - underside) + gloss[..., None], _OUTWARD > 0)


def marking(random: Generator) -> Image.Image:
    """Paint on the carpet, as seen at a slant: a penalty mark, a piece of a line, or a junction."""
    picture = Image.new("RGBA", (SIDE, SIDE), (255, 255, 255, 0))
    pen, white, middle = ImageDraw.Draw(picture), (235, 235, 235, int(random.integers(130, 256))), SIDE / 2
    if random.random() < 0.35:
        pen.ellipse((4, 4, SIDE - 4, SIDE - 4), white)
    else:
        start, width = random.uniform(0, 7), int(random.integers(8, 24))
        for turn in random.permutation(4)[: random.integers(2, 5)]:
            angle = start + turn * np.pi / 2
            pen.line(
                (middle, middle, middle * (1 + np.cos(angle)), middle * (1 + np.sin(angle))), white, width
            )
    return picture.resize((SIDE, int(SIDE * random.uniform(0.2, 0.7))))


def limbs(random: Generator) -> Image.Image:
    """Rounded shells with dark joints, one upon another, as in a robot's leg or arm, or a shoe."""
    across, down = np.meshgrid(np.arange(96, dtype=np.float32), np.arange(128, dtype=np.float32))
    colour, mask = np.zeros((128, 96, 3), np.float32), np.zeros((128, 96), bool)
    dark, ambient = random.choice((0.15, 0.15, 0.7)), random.uniform(0.3, 0.8)

    def shell(x: float, y: float, wide: float, high: float, paint: Floats | float) -> None:
        power = random.uniform(2, 4)
        depth = 1 - abs((across - x) / wide) ** power - abs((down - y) / high) ** power
        inside = depth > 0
        lit = np.clip(0.7 * np.sqrt(depth[inside]) - 0.5 * (down[inside] - y) / high, 0, 1)
        colour[inside], mask[inside] = (ambient + (1 - ambient) * lit)[:, None] * paint, True

    for x in ((48.0,), (30.0, 66.0))[random.integers(2)]:
        y = 118.0
        shell(x, y, random.uniform(14, 24), random.uniform(5, 10), _ink(random) if dark > 0.5 else 1)
        for _ in range(random.integers(2, 7)):
            wide, high = random.uniform(7, 15), random.uniform(10, 20)
            x, y = x + random.normal(0, 4), y - high * random.uniform(0.9, 1.4)
            shell(x, y, wide, high, _ink(random) if random.random() < dark else 1)
            for _ in range(random.integers(3)):
                size = random.uniform(2, 7, 2)
                shell(x + random.normal(0, 6), y + random.normal(0, 9), size[0], size[1], _ink(random))
    return _picture(colour, mask)
