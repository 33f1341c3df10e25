"""Small ray-traced scenes with known answers, drawn without any of the code under test."""

import numpy as np
from PIL.ImageFilter import GaussianBlur

from touchline.runtime.bridge import Camera
from touchline.tools.frames.pictures import to_picture

GREEN, WHITE, GREY, WALL = (40, 130, 50), (235, 235, 235), (120, 120, 125), (110, 90, 90)
ORANGE, YELLOW, BLUE = (255, 110, 10), (230, 210, 30), (30, 70, 210)
TO_YUV = np.array([[0.299, 0.587, 0.114], [-0.1687, -0.3313, 0.5], [0.5, -0.4187, -0.0813]])


def camera(pitch=0.25, yaw=0.0, roll=0.0):
    return Camera(0.0, 0.0, 0.46, yaw, pitch, roll, 0.81, 0.62)


def to_yuyv(rgb, noise=0.0, seed=0):
    yuv = np.asarray(rgb, float) @ TO_YUV.T + (0, 128, 128)
    frame = yuv[..., :2].copy()
    frame[:, 0::2, 1] = (yuv[:, 0::2, 1] + yuv[:, 1::2, 1]) / 2
    frame[:, 1::2, 1] = (yuv[:, 0::2, 2] + yuv[:, 1::2, 2]) / 2
    frame += np.random.default_rng(seed).normal(0, noise, frame.shape)
    return frame.round().clip(0, 255).astype(np.uint8)


class Scene:
    """A carpet that ends `length` metres ahead, with a wall-coloured world beyond it."""

    def __init__(self, view, size=(320, 240), length=7.0, carpet=GREEN):
        self.view = view
        width, height = size
        left = np.tan(view.horizontal_view / 2) * (width - 1 - 2 * np.arange(width)) / width
        up = np.tan(view.vertical_view / 2) * (height - 1 - 2 * np.arange(height)) / height
        x, y, z = np.broadcast_arrays(1.0, left[None, :], up[:, None])
        y, z = turn(y, z, view.roll)
        z, x = turn(z, x, view.pitch)
        x, y = turn(x, y, view.yaw)
        self.rays = np.stack([x, y, z], -1)
        self.origin = np.array([view.x, view.y, view.height])
        self.depth = view.height / np.maximum(-z, 1e-9)
        self.x, self.y = view.x + self.depth * x, view.y + self.depth * y
        self.rgb = np.where((np.hypot(self.x, self.y) < length)[..., None], carpet, WALL)

    def line(self, point, direction):
        across = (self.y - point[1]) * np.cos(direction) - (self.x - point[0]) * np.sin(direction)
        self.rgb[(abs(across) < 0.025) & (self.depth < 6)] = WHITE
        return self

    def circle(self, centre, radius=0.6):
        self.rgb[abs(np.hypot(self.x - centre[0], self.y - centre[1]) - radius) < 0.025] = WHITE
        return self

    def ball(self, x, y, radius=0.0325, lift=0.0, colour=ORANGE):
        return self._draw(self._meet((x, y, radius + lift), radius), colour)

    def cylinder(self, x, y, radius, colour, top, bottom=0.0):
        depth = self._meet((x, y), radius)
        level = self.view.height + depth * self.rays[..., 2]
        return self._draw(np.where((bottom <= level) & (level <= top), depth, np.nan), colour)

    def robot(self, x, y):
        self.cylinder(x, y, 0.15, WHITE, 0.28).cylinder(x, y, 0.15, BLUE, 0.33, 0.28)
        return self.cylinder(x, y, 0.15, WHITE, 0.58, 0.33)

    def player(self, x, y, jersey):
        """A robot of a NAO's size that faces the camera."""
        for side in (-0.06, 0.06):
            self.cylinder(x, y + side, 0.05, WHITE, 0.04).cylinder(x, y + side, 0.04, WHITE, 0.27)
            self.cylinder(x, y + side, 0.042, GREY, 0.16, 0.13).cylinder(
                x, y + 2.2 * side, 0.025, WHITE, 0.42, 0.24
            )
        return self.cylinder(x, y, 0.09, jersey, 0.43, 0.27).cylinder(x, y, 0.06, WHITE, 0.57, 0.43)

    def patterned_ball(self, x, y, radius=0.05):
        depth = self._meet((x, y, radius), radius)
        surface = (self.origin + depth[..., None] * self.rays - (x, y, radius)) / radius
        dark = np.sin(4 * surface + (1, 2, 0.5)).prod(-1) > 0.25
        return self._draw(np.where(dark, depth, np.nan), (20, 20, 20))._draw(depth, WHITE)

    def goal(self, x, y=0.0, colour=YELLOW):
        for side in (-0.7, 0.7):
            self.cylinder(x, y + side, 0.05, colour, 0.85)
        depth = (x - self.view.x) / self.rays[..., 0]
        _, across, level = np.moveaxis(self.origin + depth[..., None] * self.rays, -1, 0)
        return self._draw(np.where((abs(across - y) < 0.7) & (abs(level - 0.825) < 0.025), depth, -1), colour)

    def frame(self, gain=1.0, noise=6.0, seed=0):
        return to_yuyv((self.rgb * gain).clip(0, 255), noise, seed)

    def _meet(self, centre, radius):
        rays, offset = self.rays[..., : len(centre)], centre - self.origin[: len(centre)]
        square, along = (rays**2).sum(-1), rays @ offset
        inside = along**2 - square * (offset @ offset - radius**2)
        return (along - np.sqrt(np.where(inside >= 0, inside, np.nan))) / square

    def _draw(self, depth, colour):
        nearer = (depth > 0) & (depth < self.depth)
        self.rgb[nearer], self.depth[nearer] = colour, depth[nearer]
        return self


def turn(a, b, angle):
    return a * np.cos(angle) - b * np.sin(angle), a * np.sin(angle) + b * np.cos(angle)


def patchwork(seed, size=None):
    """A noisy carpet under random light, strewn with rectangles of any colour."""
    random = np.random.default_rng(seed)
    width, height = size or (2 * random.integers(1, 350), random.integers(1, 420))
    rgb = np.full((height, width, 3), random.uniform((0, 80, 0), (70, 190, 70)))
    for _ in range(25):
        top, left = random.integers(height), random.integers(width)
        tall, wide = (1 + (random.random(2) ** 3 * (height, width))).astype(int)
        colours = [WHITE, WHITE, GREY, ORANGE, YELLOW, BLUE, random.integers(0, 256, 3)]
        rgb[top : top + tall, left : left + wide] = colours[random.integers(len(colours))]
    return to_yuyv(rgb * random.uniform(0.7, 1.0, 3), random.uniform(0, 12), seed)


def _gain(*gains):
    return lambda picture: np.asarray(picture) * gains


CHANGES = {
    "dark": _gain(0.6, 0.6, 0.6),
    "bright": _gain(1.35, 1.35, 1.35),
    "warm": _gain(1.15, 1, 0.85),
    "cold": _gain(0.85, 1, 1.15),
    "green": _gain(0.88, 1.05, 0.88),
    "magenta": _gain(1.1, 0.95, 1.1),
    "blur": lambda picture: np.asarray(picture.filter(GaussianBlur(picture.height / 160))),
}


def changed(frame, change):
    """The frame under other light, out of focus, with more noise, or as it is."""
    if change == "noise":
        return (
            (frame + np.random.default_rng(0).normal(0, 6, frame.shape)).round().clip(0, 255).astype(np.uint8)
        )
    return frame if change == "none" else to_yuyv(CHANGES[change](to_picture(frame)).clip(0, 255))
