"""Makes training scenes: a part of a real frame, with drawn balls and clutter, through a random camera."""

import io
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter

from touchline.tools.ball import designs
from touchline.tools.frames.labels import Circle, Photo
from touchline.tools.frames.pictures import Pixels

WIDTH, HEIGHT = 320, 240
_BILINEAR = Image.Resampling.BILINEAR


class Scene(NamedTuple):
    frame: Pixels
    balls: list[Circle]
    ignored: list[Circle]
    has_all_balls: bool
    source: str


def yuyv(image: Image.Image) -> Pixels:
    """Unlike `to_frame` it keeps one pixel's chroma, as in the scenes that the shipped weights saw."""
    yuv = np.asarray(image.convert("YCbCr"))[:, : image.width & ~1]
    frame = yuv[..., :2].copy()
    frame[:, 1::2, 1] = yuv[:, 1::2, 2]
    return frame


def _log_uniform(random: Generator, least: float, most: float) -> float:
    return float(least * (most / least) ** random.random())


def _greenness(image: Image.Image) -> designs.Floats:
    red, green, blue = np.moveaxis(np.asarray(image, np.float32), -1, 0)
    return np.asarray((green - 0.6 * red - 0.4 * blue) / (green + 20))


def _least_greenness(image: Image.Image) -> float:
    """Of this frame's carpet, which is sought in its lower half. In green light, walls are greenish too."""
    return max(0.7 * float(np.percentile(_greenness(image.reduce(8))[image.height // 16 :], 65)), 0.06)


def _crop(random: Generator, photo: Photo, image: Image.Image) -> tuple[Image.Image, list[Circle]]:
    zoom = _log_uniform(random, 0.25 if photo.ball_kind == "fifa" else 0.5, 1.3)
    size = max(round(image.width * zoom), 2), max(round(image.height * zoom * random.uniform(0.92, 1.08)), 2)
    zooms = np.divide(size, image.size)
    # A frame that has shrunk below the scene's size is continued by its mirror images.
    margins = (0, max(HEIGHT - size[1], 0)), (0, max(WIDTH - size[0], 0)), (0, 0)
    pixels = np.pad(np.asarray(image.resize(size, _BILINEAR)), margins, "symmetric")
    left, top = random.integers(pixels.shape[1] - WIDTH + 1), random.integers(pixels.shape[0] - HEIGHT + 1)
    balls = [
        (column - left, row - top, radius * zoom)
        for x, y, radius in photo.balls
        for column in (x * zooms[0], 2 * size[0] - x * zooms[0])
        for row in (y * zooms[1], 2 * size[1] - y * zooms[1])
    ]
    return Image.fromarray(pixels[top : top + HEIGHT, left : left + WIDTH]), balls


def _cut_out(random: Generator, photo: Photo, image: Image.Image) -> Image.Image:
    """A robot of the frame, without the carpet around it."""
    left, top, right, bottom = photo.robots[random.integers(len(photo.robots))]
    robot = image.crop((left, top, right, bottom))
    robot.putalpha(
        Image.fromarray(_greenness(robot) < _least_greenness(image))
        .convert("L")
        .filter(ImageFilter.BoxBlur(1))
    )
    return robot


class _Stage:
    """Sets things on a picture's carpet, in its light."""

    def __init__(self, random: Generator, image: Image.Image, taken: list[Circle], green: float) -> None:
        self.random, self.image, self.taken = random, image, list(taken)
        small = image.reduce(4)
        self._small = np.asarray(small, np.float32)
        carpet = _greenness(small) > green
        self._places = np.argwhere(carpet)
        luma = self._small.mean(-1)
        rough = np.maximum(abs(luma - np.roll(luma, 2, 0)), abs(luma - np.roll(luma, 2, 1))) > 30
        self._busy_places = np.argwhere(carpet & rough)  # beside a line, a robot or the carpet's edge
        bright = self._small[luma >= np.percentile(luma, 98)].mean(0) + 1
        self._white, self._tint = float(bright.max()), (bright / bright.max()) ** random.uniform(0.2, 0.9)

    def place(self, radius: float) -> tuple[float, float] | None:
        """A free spot on the carpet."""
        places = self._busy_places if self.random.random() < 0.35 else self._places
        if len(places) < 30:
            return None
        row, column = 4 * (places[self.random.integers(len(places))] + self.random.random(2))
        free = all(np.hypot(column - x, row - y) > 1.8 * (radius + r) for x, y, r in self.taken)
        return (column, row) if free else None

    def put(self, thing: Image.Image, column: float, foot: float, width: float, height: float) -> Circle:
        random = self.random
        size = max(round(width), 2), max(round(height), 2)
        left, top = round(column - size[0] / 2), round(foot - size[1])
        ground = self._small[int(np.clip(foot // 4, 0, HEIGHT // 4 - 1)), int(column // 4) % (WIDTH // 4), 1]
        white = max(self._white * random.uniform(0.5, 1.25), min(ground * random.uniform(1.1, 2), 300))
        pixels = np.asarray(thing.resize(size, _BILINEAR), np.float32)
        pixels[..., :3] = pixels[..., :3] * (white / 255 * self._tint) + random.uniform(0, 0.25) * ground
        lit = Image.fromarray(pixels.clip(0, 255).astype(np.uint8))
        self.image.paste(lit, (left, top), lit)
        return left + (size[0] - 1) / 2, top + (size[1] - 1) / 2, sum(size) / 4

    def shade(self, column: float, foot: float, radius: float) -> None:
        random = self.random
        size = round(radius * random.uniform(2, 3.6)), round(radius * random.uniform(0.8, 2))
        spot = Image.radial_gradient("L").resize(size, Image.Resampling.NEAREST)
        depth = random.uniform(0, 2.2)
        mask = Image.fromarray(((170.0 - np.asarray(spot)) * depth).clip(0, 200).astype(np.uint8))
        corner = round(column + radius * random.normal(0, 0.3) - size[0] / 2), round(foot - 0.65 * size[1])
        self.image.paste((0, 0, 0), corner, mask)


def _paint_line(random: Generator, image: Image.Image, column: float, row: float, radius: float) -> None:
    angle, reach = random.normal(0, 0.7), random.uniform(6, 30) * radius
    x, y, grey = reach * np.cos(angle), reach * np.sin(angle), int(random.integers(130, 256))
    width = max(round(radius * random.uniform(0.2, 1.0)), 1)
    ink = grey, grey, grey, int(random.integers(110, 256))
    ImageDraw.Draw(image, "RGBA").line((column - x, row - y, column + x, row + y), ink, width)


def _through_camera(random: Generator, image: Image.Image) -> Pixels:
    """Patches of shadow, blur, a colour cast, exposure, noise and compression."""
    if random.random() < 0.25:
        patches = Image.fromarray(
            (random.random((5, 6)) < 0.4).astype(np.uint8) * random.integers(60, 170, dtype=np.uint8)
        )
        image.paste((0, 0, 0), mask=patches.resize((30, 20), 0).resize(image.size, _BILINEAR))
    blur = random.random()
    if blur < 0.2:
        image = image.filter(ImageFilter.BoxBlur((random.uniform(0, 4), random.uniform(0, 1.5))))
    elif blur < 0.75:
        image = image.filter(ImageFilter.BoxBlur(random.uniform(0.1, 0.9)))
    image = ImageEnhance.Color(image).enhance(_log_uniform(random, 0.45, 1.4))
    exposure = _log_uniform(random, 0.2, 0.7) if random.random() < 0.3 else _log_uniform(random, 0.7, 1.5)
    curve = np.linspace(0, 1, 256) ** _log_uniform(random, 0.7, 1.4)
    gains, haze = exposure * np.exp(random.normal(0, (0.14, 0.05, 0.17))), random.uniform(0, 1) ** 3 * 45
    image = image.point((255 * np.outer(gains, curve) + haze).clip(0, 255).astype(int).ravel().tolist())
    if random.random() < 0.4:
        file = io.BytesIO()
        image.save(file, "JPEG", quality=int(random.integers(35, 92)))
        image = Image.open(file)
    spread = round(_log_uniform(random, 1, 12))
    noise = random.integers(-spread, spread + 1, (HEIGHT, WIDTH, 2), np.int16)
    return np.asarray((yuyv(image) + noise).clip(0, 255), np.uint8)


def make_scenes(photos: list[Photo], count: int, seed: int) -> Iterator[Scene]:
    """Each scene holds pixels of one source only, so that a source can be left out afterwards."""
    random = np.random.default_rng(seed)
    balls = [designs.ball(random) for _ in range(count // 4 + 1)]
    limbs = [designs.limbs(random) for _ in range(count // 16 + 1)]
    sources = [photo.source for photo in photos]
    # Small sources count for more, and so do robots, which are the commonest false balls.
    shares = np.array([sources.count(p.source) ** -0.6 * (3 if p.robots else 1) for p in photos])
    for photo, repeats in zip(photos, random.multinomial(count, shares / shares.sum()), strict=True):
        whole = photo.open()
        green = _least_greenness(whole)
        for _ in range(repeats):
            image, real = _crop(random, photo, whole)
            stage, drawn = _Stage(random, image, real, green), []
            for _ in range(random.integers(7)):
                size, kind = _log_uniform(random, 8, 70), random.random()
                if kind < 0.35:
                    thing, size = designs.marking(random), 0.7 * size
                elif kind < 0.7 and photo.robots:
                    thing, size = _cut_out(random, photo, whole), 1.6 * size
                else:
                    thing, size = limbs[random.integers(len(limbs))], 2 * size
                    thing = thing.rotate(random.normal(0, 50 if kind > 0.9 else 8), _BILINEAR, expand=True)
                if spot := stage.place(size):
                    stage.put(thing, *spot, size, size * thing.height / thing.width)
            for _ in range(7):
                radius = _log_uniform(random, 3.5, 18 if random.random() < 0.8 else 70)
                if not (spot := stage.place(radius)):
                    continue
                column, foot = spot[0], spot[1] + radius * random.random()
                if random.random() < 0.12:
                    _paint_line(random, image, column, foot - radius * random.uniform(0, 1.5), radius)
                if random.random() < 0.12:
                    leg = limbs[random.integers(len(limbs))]
                    stage.put(
                        leg, column + radius * random.normal(0, 2), foot - radius / 2, 7 * radius, 9 * radius
                    )
                stage.shade(column, foot, radius)
                stretch = np.exp(random.normal(0, 0.07))  # as at the rim of a fisheye lens
                thing = balls[random.integers(len(balls))]
                drawn.append(stage.put(thing, column, foot, 2 * radius * stretch, 2 * radius / stretch))
                stage.taken.append(drawn[-1])
                if random.random() < 0.08:
                    leg = limbs[random.integers(len(limbs))].crop((24, 0, 72, 128))
                    aside = random.choice((-1, 1)) * radius * random.uniform(1.1, 1.8)
                    stage.put(leg, column + aside, foot + radius / 2, 2.5 * radius, 7 * radius)
            sought, ignored = (drawn, real) if photo.ball_kind == "msl" else (drawn + real, [])
            yield Scene(_through_camera(random, image), sought, ignored, photo.has_all_balls, photo.source)
