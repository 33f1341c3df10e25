"""Draws white goals, and things that look like them, on real frames or plain fields, to train on."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from touchline.runtime.geometry import Point
from touchline.runtime.vision import COLUMN_STEP, Vision
from touchline.tools.frames.pictures import to_frame

Random = np.random.Generator


def plain_field(random: Random) -> Image.Image:
    """A carpet under a wall with boards and boxes of any shade."""
    edge, slope = random.uniform(-100, 330), random.normal(0, 50)
    picture = Image.new("RGB", (640, 480), tuple(random.integers(30, 190) + random.integers(-20, 20, 3)))
    draw = ImageDraw.Draw(picture)
    if random.random() < 0.4:  # white boards around the field
        top, white = edge - random.uniform(15, 150), (int(random.integers(130, 256)),) * 3
        draw.polygon([(0, top - slope), (640, top + slope), (640, 600), (0, 600)], white)
    for _ in range(random.integers(40)):
        left, bottom = random.uniform(-50, 640), edge + random.uniform(-70, 60)
        width, height = np.exp(random.uniform((1.0, 2.0), 5))
        shade = random.integers(20, 240) + random.integers(-1, 2, 3) * random.integers(40)
        draw.rectangle((left, bottom - height, left + width, bottom), tuple(shade.clip(0, 255)))
    carpet = tuple((random.uniform((20, 100, 30), (70, 150, 80)) * random.uniform(0.6, 1.2)).astype(int))
    draw.polygon([(0, edge - slope), (640, edge + slope), (640, 600), (0, 600)], carpet)
    return picture


class _Painter:
    def __init__(self, picture: Image.Image, random: Random) -> None:
        self.random, self.layer = random, Image.new("RGBA", picture.size)
        self.draw = ImageDraw.Draw(self.layer)
        small = np.asarray(picture.reduce(8), float).reshape(-1, 3)
        light = small[np.argsort(small.sum(1))[-100:]].mean(0)
        level = max(light.max() * random.uniform(0.7, 1.05), 1.5 * np.median(small[:, 1]))
        self.white = (light + 60) / (light.max() + 60) * min(level, 270)
        self.lean = random.normal(0, 0.06)

    def shade(self, share: float) -> tuple[int, ...]:
        return tuple((self.white * share).clip(0, 255).astype(int))

    def bar(self, x: float, y: float, width: float, height: float, share: float = 1.0) -> None:
        """A cylinder that is lit from one side, standing on (x, y)."""
        lit, depth = self.random.uniform(-0.5, 0.5), self.random.uniform(0, 0.45)
        shift = self.lean * height
        for part in np.linspace(-0.5, 0.5, 6, endpoint=False):
            left, right = x + part * width, x + (part + 1 / 6) * width
            corners = [(left, y), (right, y), (right + shift, y - height), (left + shift, y - height)]
            self.draw.polygon(corners, self.shade(share * (1 - depth * abs(part - lit))))

    def goal(self, feet: list[Point], width: float) -> None:
        random, draw = self.random, self.draw
        (x, y), (other_x, other_y) = feet
        height = width * random.choice([8.5, 8.5, 12.5, 16])
        across, down = other_x - x, other_y - y
        line = (x - 3 * across, y - 3 * down, other_x + 3 * across, other_y + 3 * down)
        draw.line(line, self.shade(random.uniform(0.7, 1)), int(1 + width * random.uniform(0, 0.25)))
        if random.random() < 0.4:  # the net's frame
            back, up = random.uniform(-5, 5) * width, random.uniform(0.2, 0.8) * width
            thin = width * random.uniform(0.2, 0.45)
            for each_x, each_y in feet:
                draw.line(
                    (each_x, each_y - 2, each_x + back, each_y - up), self.shade(0.8), int(1 + width / 3)
                )
                self.bar(each_x + back, each_y - up, thin, 0.9 * height, random.uniform(0.8, 1))
                for part in np.linspace(0, 1, random.integers(12)):
                    at = each_x + part * back
                    draw.line((at, each_y - up, at, each_y - height), (*self.shade(0.8), 110))
        if random.random() < 0.3:  # a board or a dense net behind the goal
            up, low = random.uniform(0.2, 1) * width, random.uniform(0.1, 1) * height
            board = [(x, y - up), (other_x, other_y - up), (other_x, other_y - low), (x, y - low)]
            draw.polygon(board, (*self.shade(random.uniform(0.5, 0.95)), int(random.integers(100, 256))))
        shift = self.lean * height
        crossbar = (x + shift, y - height, other_x + shift, other_y - height)
        draw.line(crossbar, self.shade(random.uniform(0.7, 1)), int(width * random.uniform(0.5, 1) + 1))
        for foot in feet:
            self.bar(*foot, width, height)

    def person(self, x: float, y: float, unit: float) -> None:
        """Two legs, between which a wall looks like a post."""
        cloth, apart = (
            tuple(self.random.integers(0, 110) + self.random.integers(0, 30, 3)),
            self.random.uniform(1, 2),
        )
        for side in (-1, 1):
            hip = x + side * unit * self.random.uniform(0.7, apart) + 9 * unit * self.lean, y - 9 * unit
            self.draw.line([(x + side * apart * unit, y), hip], cloth, int(1.3 * unit))

    def robot(self, x: float, y: float, unit: float) -> None:
        """`unit` is a tenth of a metre."""
        random = self.random
        turn = max(random.uniform(-0.3, 1), 0)  # 1 when it faces the camera
        joint, thickness = random.uniform(0.5, 1), random.uniform(0.08, 0.3)

        def part(across: float, level: float, width: float, height: float, share: float) -> None:
            left = x + (across + self.lean * level) * unit
            self.bar(left, y - level * unit, width * unit, height * unit, share)

        for side in (-0.55 * turn, 0.55 * turn):
            level = 0.0
            for width, height in ((random.uniform(0.9, 1.6 - 0.6 * turn), 0.45), (0.7, 1.0), (0.75, 1.2)):
                across = side + random.normal(0, 0.05)
                part(across, level, width, height, random.uniform(0.8, 1))
                level += height
                part(across, level - thickness, 0.7 * joint, thickness, random.uniform(0.3, 0.85))
        part(0, 4.3, 1.2, 1.3, 1.0)
        left, half = x + 3.5 * self.lean * unit, (0.55 + 0.35 * turn) * unit
        jersey = tuple(random.integers(0, 220, 3))
        self.draw.rectangle((left - half, y - 4.4 * unit, left + half, y - 2.7 * unit), jersey)
        for side in (-1.2 * turn, 1.2 * turn):
            part(side, 2.3, 0.5, 2.1, 1.0)
            part(side, 2.2, 0.35, 0.4, random.uniform(0.3, 0.9))


def add_goal(picture: Image.Image, random: Random) -> tuple[Image.Image, list[Point], Image.Image]:
    """Adds a goal, robots, a person, a pole and a line. Also gives the posts' feet and a mask of all."""
    rows = Vision().free_rows(to_frame(picture))
    painter, width = _Painter(picture, random), float(np.exp(random.uniform(1.0, 4.1)))

    def under_edge(x: float, drop: float) -> Point:
        scanline = int(np.clip(x // COLUMN_STEP, 0, len(rows) - 1))
        return x, float(np.quantile(rows[max(scanline - 12, 0) : scanline + 13], 0.3)) + drop

    x, drop = random.uniform(20, picture.width - 20), width * random.uniform(0.2, 1.2) * (0.4 + width / 25)
    drop += random.uniform(0, 2) * width * (random.random() < 0.3)  # a wide border, or a high camera
    feet = [under_edge(x, drop), under_edge(x + random.choice([-1, 1]) * random.uniform(5, 18) * width, drop)]
    start = under_edge(random.uniform(0, picture.width), random.uniform(0, 40))
    end, half = start[0] + random.normal(0, 150), random.uniform(1, 7)
    stripe = [
        (start[0] - half, start[1]),
        (start[0] + half, start[1]),
        (end + 4 * half, 600),
        (end - 4 * half, 600),
    ]
    painter.draw.polygon(stripe, painter.shade(0.9))
    painter.goal(feet, width)
    for thing in ("pole", "person", "robot", "robot"):
        unit = float(np.exp(random.uniform(1.8, 4.7)))  # pixels in a tenth of a metre
        drop = unit * (random.uniform(-1, -0.1) if thing == "pole" else random.uniform(0.2, 3))
        place = under_edge(random.uniform(0, picture.width), drop)
        if any(abs(place[0] - foot[0]) < 2 * unit + width for foot in feet):
            continue
        if thing == "robot":
            painter.robot(*place, unit)
        elif thing == "person":
            painter.person(*place, unit / 2)
        else:
            painter.bar(*place, min(unit, 60) * random.uniform(0.3, 1), unit * random.uniform(3, 20))
    layer = painter.layer.convert("RGBa").filter(ImageFilter.BoxBlur(random.uniform(0.3, 1))).convert("RGBA")
    picture = picture.copy()
    picture.paste(layer, mask=layer)
    return picture, feet, layer.getchannel("A")
