"""The field, the robots and the clutter around them, as shapes for the renderer."""

from collections.abc import Sequence
from itertools import chain, repeat
from math import copysign, cos, pi, sin
from random import Random
from typing import Any

import numpy as np

from touchline.ext.render import Figure, Pattern, Renderer, Shape
from touchline.runtime.bridge import Camera, Frame
from touchline.runtime.data import schema
from touchline.runtime.field import ENDS, Field
from touchline.runtime.geometry import Point, Pose
from touchline.tools.simulator.ball_patterns import ball_pattern
from touchline.tools.simulator.bodies import BLOCKER_RADIUS

Colour = tuple[int, int, int]  # red, green, blue at a gain of 1
Row = tuple[float, ...]

PIXEL_NOISE = 6.0
ORIGIN = 0.0, 0.0, 0.0
CARPET, FLOOR, HALL = (48, 125, 58), (112, 102, 96), (140, 138, 145)
WHITE, GREY, PINK = (215, 215, 215), (120, 122, 128), (215, 85, 135)
ORANGE, YELLOW, SKY_BLUE = (235, 105, 25), (220, 195, 40), (35, 115, 190)
CLUTTER = [(30, 30, 34), GREY, WHITE, (150, 35, 40), (45, 55, 95), (195, 150, 125), (105, 75, 50)]
DECOYS = [(220, 115, 45), (205, 185, 65)]  # clothes and boards in nearly the ball's and the goal's colours
CLUTTER_COUNT, DECOY_COUNT = 36, 4
PENALTY_CROSS_SIZE = 0.1
SHADOW, SHELL, JOINT = (30, 80, 38), (200, 202, 205), (70, 72, 78)
WORN_STRETCHES, WORN_ARCS, LITTER_COUNT, WHITE_CLUTTER_COUNT = 30, 3, 12, 12
GOAL_DEPTH = 0.5
JERSEYS = {
    "blue": (35, 75, 190),
    "red": (195, 35, 40),
    "yellow": (225, 200, 40),
    "black": (28, 28, 32),
    "white": (220, 220, 220),
    "green": (30, 150, 70),
    "orange": (235, 120, 30),
    "purple": (120, 50, 160),
    "brown": (110, 70, 40),
    "gray": (125, 125, 128),
}
OWN_JERSEY, BLOCKER_JERSEY = "blue", "red"

# Robots, as upright cylinders: x, y, radius, bottom, top, and a colour or None for the jersey's. A part with
# a y is there on both sides.
Part = tuple[float, float, float, float, float, Colour | None]
BLOCKER: list[Part] = [  # crouching, with the waistband of 2010
    (0, 0, BLOCKER_RADIUS, 0, 0.05, WHITE),
    (0, 0, 0.14, 0.05, 0.08, GREY),
    (0, 0, BLOCKER_RADIUS, 0.08, 0.17, WHITE),
    (0, 0, 0.13, 0.17, 0.22, PINK),
    (0, 0, 0.14, 0.22, 0.31, WHITE),
    (0, 0, 0.14, 0.31, 0.35, GREY),
    (0, 0, 0.06, 0.35, 0.47, WHITE),
]
PLAYER: list[Part] = [  # standing, as large as a NAO
    (0.05, 0.055, 0.045, 0, 0.03, SHELL),
    (0, 0.055, 0.048, 0, 0.045, WHITE),
    (0, 0.055, 0.03, 0.045, 0.07, JOINT),
    (0, 0.055, 0.043, 0.07, 0.14, SHELL),
    (0, 0.055, 0.036, 0.14, 0.165, GREY),
    (0, 0.055, 0.042, 0.165, 0.25, WHITE),
    (0, 0, 0.055, 0.25, 0.28, GREY),
    (0, 0, 0.078, 0.28, 0.43, None),
    (0, 0.115, 0.022, 0.21, 0.25, JOINT),
    (0, 0.115, 0.03, 0.25, 0.43, SHELL),
    (0, 0, 0.025, 0.43, 0.46, JOINT),
    (0, 0, 0.06, 0.46, 0.57, WHITE),
]


def _to_yuv(red: Any, green: Any, blue: Any) -> tuple[Any, Any, Any]:
    """Of numbers, or of arrays."""
    luma = 0.299 * red + 0.587 * green + 0.114 * blue
    return luma, 128 + 0.564 * (blue - luma), 128 + 0.713 * (red - luma)


def line_rectangles(field: Field) -> list[tuple[float, float, float, float]]:
    """Every straight white line, as its least x and y and its greatest x and y."""
    half_length, half_width = field.length / 2, field.width / 2
    middles = [(0.0, -half_width, 0.0, half_width)]
    arm = (PENALTY_CROSS_SIZE - field.line_width) / 2
    for side in (1, -1):
        end, cross = side * half_length, side * (half_length - field.cross_distance)
        middles += [
            (-half_length, side * half_width, half_length, side * half_width),
            (end, -half_width, end, half_width),
            (cross - arm, 0.0, cross + arm, 0.0),
            (cross, -arm, cross, arm),
        ]
        for depth, width in field.areas:
            front, area = side * (half_length - depth), width / 2
            middles += [
                (front, -area, front, area),
                (min(end, front), area, max(end, front), area),
                (min(end, front), -area, max(end, front), -area),
            ]
    half = field.line_width / 2
    return [(x - half, y - half, x2 + half, y2 + half) for x, y, x2, y2 in middles]


def _mixed(first: Colour, second: Colour, share: float) -> Colour:
    red, green, blue = (round(a + share * (b - a)) for a, b in zip(first, second, strict=True))
    return red, green, blue


class Scenery:
    """One camera's view of the field, under one trial's light and among its clutter."""

    def __init__(
        self,
        field: Field,
        width: int,
        height: int,
        gain: float,
        random: Random,
        beside: "Scenery | None" = None,
    ) -> None:
        self._renderer = Renderer(width, height, PIXEL_NOISE, random.getrandbits(64))
        self._frame = np.zeros((height, width, 2), np.uint8)
        self._venue: _Venue = beside._venue if beside else _Venue(field, gain, random)
        self._index = len(self._venue.players)
        self._venue.players.append(self._venue.robot(OWN_JERSEY))

    def wear(self, jersey: str) -> None:
        """Set the colour in which the others see this camera's robot."""
        if jersey not in JERSEYS:
            raise schema.unknown("jersey", jersey, JERSEYS)
        self._venue.players[self._index] = self._venue.robot(jersey)

    def render(
        self, camera: Camera, ball: Point, blockers: list[Point], robots: Sequence[Pose] = ()
    ) -> Frame:
        """The view from a camera in field coordinates. The next call overwrites it.

        `robots` are in the order in which their sceneries were made, this one's included. Any more wear the
        blockers' jersey.
        """
        venue = self._venue
        players = list(zip(chain(venue.players, repeat(venue.blocker)), robots, strict=False))
        del players[self._index : self._index + 1]
        figures = [(venue.ground, ORIGIN), (venue.ball, (*ball, 0.0)), (venue.standing, ORIGIN)]
        for x, y in blockers:
            figures.append((venue.blocker, (x, y, pi)))
        figures += players
        if venue.pattern:
            venue.pattern.roll_to(*ball, venue.field.ball_radius)
        self._renderer.render(self._frame, camera, figures, venue.backdrop, venue.pattern)
        return self._frame


class _Venue:
    """The figures that all cameras on one field share."""

    def __init__(self, field: Field, gain: float, random: Random) -> None:
        self.field, self._gain = field, gain
        self._today = field.symmetric
        self.backdrop = self._yuv(HALL)
        ground, standing = self._ground(field), self._goals(field) + self._clutter(field, random)
        ball = [self._shape(Shape.BALL, (0, 0, field.ball_radius, 0), ORANGE, top=field.ball_diameter)]
        self.pattern = None
        if self._today:
            ground += self._wear(field, random) + self._litter(field, random)
            standing += self._goal_frames(field) + self._white_clutter(field, random)
        if field.ball_look == "patterned":
            ball.append(self._shape(Shape.RING, (0, 0, 0.9 * field.ball_radius, 0), SHADOW))
            colours = np.minimum(255, gain * ball_pattern(field.ball_diameter))
            self.pattern = Pattern(np.dstack(_to_yuv(*colours.transpose(2, 0, 1))).round().astype(np.uint8))
            for _ in range(2):  # so that any side may be up
                self.pattern.roll_to(random.random(), random.random(), field.ball_radius)
        self.ground, self.ball, self.standing = (Figure(np.array(rows)) for rows in (ground, ball, standing))
        self.blocker = self.robot(BLOCKER_JERSEY)
        self.players: list[Figure] = []

    def robot(self, jersey: str) -> Figure:
        rows = [self._shape(Shape.RING, (0, 0, 0.13, 0), SHADOW)] if self._today else []
        for x, y, radius, bottom, top, colour in PLAYER if self._today else BLOCKER:
            for side in (y, -y) if y else (y,):
                place = x, side, radius, 0
                rows.append(self._shape(Shape.PILLAR, place, colour or JERSEYS[jersey], bottom, top))
        return Figure(np.array(rows))

    def _yuv(self, colour: Colour) -> Colour:
        y, u, v = _to_yuv(*(min(255.0, self._gain * channel) for channel in colour))
        return round(y), round(u), round(v)

    def _shape(self, kind: Shape, place: Row, colour: Colour, bottom: float = 0.0, top: float = 0.0) -> Row:
        return (kind, *place, bottom, top, *self._yuv(colour))

    def _ground(self, field: Field) -> list[Row]:
        (x, y), radius, half_line = field.carpet_corner, field.circle_diameter / 2, field.line_width / 2
        circle = (0, 0, radius + half_line, radius - half_line)
        return [
            self._shape(Shape.PATCH, (-x - 4, -y - 4, x + 4, y + 4), FLOOR),
            self._shape(Shape.PATCH, (-x, -y, x, y), CARPET),
            self._shape(Shape.RING, circle, WHITE),
            *(self._shape(Shape.PATCH, line, WHITE) for line in line_rectangles(field)),
        ]

    def _goals(self, field: Field) -> list[Row]:
        rows, top = [], field.post_height
        for x, y in field.posts(*ENDS):
            colour = WHITE if self._today else YELLOW if x > 0 else SKY_BLUE
            rows.append(self._shape(Shape.PILLAR, (x, y, field.post_diameter / 2, 0), colour, top=top))
            rows.append(self._shape(Shape.WALL, (x, y, x, 0), colour, field.goal_height, top))
        return rows

    def _goal_frames(self, field: Field) -> list[Row]:
        """What holds the nets: thin white uprights behind the posts, and bars along the ground."""
        rows = []
        for x, y in field.posts(*ENDS):
            back = x + copysign(min(GOAL_DEPTH, field.border), x)
            rows.append(self._shape(Shape.PILLAR, (back, y, 0.015, 0), WHITE, top=field.goal_height))
            rows.append(self._shape(Shape.WALL, (x, y, back, y), WHITE, top=0.03))
            rows.append(self._shape(Shape.WALL, (back, y, back, 0), WHITE, top=0.03))
        return rows

    def _wear(self, field: Field, random: Random) -> list[Row]:
        """Stretches of line that have faded, some of them to nothing."""
        rows, lines = [], line_rectangles(field)
        lengths = [x2 - x + y2 - y for x, y, x2, y2 in lines]
        for x, y, x2, y2 in random.choices(lines, lengths, k=WORN_STRETCHES):
            length, share = random.uniform(0.1, 0.6), random.random()
            if x2 - x > y2 - y:
                x += share * max(0, x2 - x - length)
                x2 = min(x2, x + length)
            else:
                y += share * max(0, y2 - y - length)
                y2 = min(y2, y + length)
            colour = _mixed(WHITE, CARPET, min(1, random.uniform(0.3, 1.2)))
            rows.append(self._shape(Shape.PATCH, (x, y, x2, y2), colour))
        for _ in range(WORN_ARCS):
            angle, radius = random.uniform(-pi, pi), field.circle_diameter / 2
            place = radius * cos(angle), radius * sin(angle), random.uniform(0.04, 0.12), 0
            rows.append(self._shape(Shape.RING, place, CARPET))
        return rows

    def _litter(self, field: Field, random: Random) -> list[Row]:
        """Scraps of tape on the field, and sheets of paper on its border."""
        rows, (_, carpet_y) = [], field.carpet_corner
        for index in range(LITTER_COUNT):
            x, y = random.uniform(-0.5, 0.5) * field.length, random.uniform(-0.5, 0.5) * field.width
            length, width = random.uniform(0.03, 0.12), random.uniform(0.02, 0.05)
            if index % 2:
                y, length, width = copysign(carpet_y - 0.2, y) - 0.1, 0.3, 0.21
            rows.append(self._shape(Shape.PATCH, (x, y, x + length, y + width), WHITE))
        return rows

    def _white_clutter(self, field: Field, random: Random) -> list[Row]:
        """Poles, boards and bags, up to 0.6 m beyond the carpet."""
        rows, (carpet_x, carpet_y) = [], field.carpet_corner
        for index in range(WHITE_CLUTTER_COUNT):
            side, beyond, along = random.choice((1, -1)), random.uniform(0.1, 0.6), random.uniform(-1, 1)
            if index % 2:
                x, y = side * (carpet_x + beyond), along * carpet_y
                end = x, y + 1
            else:
                x, y = along * carpet_x, side * (carpet_y + beyond)
                end = x + 1, y
            radius = random.uniform(0.03, 0.08)
            kind, place, top = (
                (Shape.PILLAR, (x, y, radius, 0), random.uniform(0.6, 1.6)),
                (Shape.WALL, (x, y, *end), random.uniform(0.3, 0.8)),
                (Shape.SPHERE, (x, y, 2 * radius, 0), 4 * radius),
            )[index % 3]
            rows.append(self._shape(kind, place, WHITE, top=top))
        return rows

    def _clutter(self, field: Field, random: Random) -> list[Row]:
        """Spectators, boards and bags, 0.4 to 2 m beyond the carpet."""
        rows, (carpet_x, carpet_y) = [], field.carpet_corner
        for index in range(CLUTTER_COUNT):
            colour = DECOYS[index % 2] if index < DECOY_COUNT else random.choice(CLUTTER)
            side, beyond, along = random.choice((1, -1)), random.uniform(0.4, 2.0), random.uniform(-1.2, 1.2)
            if random.random() < 0.42:
                x, y = side * (carpet_x + beyond), along * carpet_y
                end = x, y + random.uniform(0.4, 1.2)
            else:
                x, y = along * carpet_x, side * (carpet_y + beyond)
                end = x + random.uniform(0.4, 1.2), y
            kind, radius = random.choice((Shape.PILLAR, Shape.WALL, Shape.SPHERE)), random.uniform(0.1, 0.25)
            place = (x, y, *end) if kind is Shape.WALL else (x, y, radius, 0)
            top = 2 * radius if kind is Shape.SPHERE else random.uniform(0.3, 1.8)
            rows.append(self._shape(kind, place, colour, top=top))
        return rows
