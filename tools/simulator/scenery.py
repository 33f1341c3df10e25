"""The field, the robots and the clutter around them, as shapes for the renderer."""

from random import Random

import numpy as np

from touchline.ext.render import Renderer, Shape
from touchline.runtime.bridge import Camera, Frame
from touchline.runtime.field import ENDS, Field
from touchline.runtime.geometry import Point
from touchline.tools.simulator.bodies import BLOCKER_RADIUS

Colour = tuple[int, int, int]  # red, green, blue at a gain of 1
Row = tuple[float, ...]

PIXEL_NOISE = 6.0
CARPET, FLOOR, HALL = (48, 125, 58), (112, 102, 96), (140, 138, 145)
WHITE, GREY, PINK = (215, 215, 215), (120, 122, 128), (215, 85, 135)
ORANGE, YELLOW, SKY_BLUE = (235, 105, 25), (220, 195, 40), (35, 115, 190)
CLUTTER = [(30, 30, 34), GREY, WHITE, (150, 35, 40), (45, 55, 95), (195, 150, 125), (105, 75, 50)]
DECOYS = [(220, 115, 45), (205, 185, 65)]  # clothes and boards in nearly the ball's and the goal's colours
CLUTTER_COUNT, DECOY_COUNT = 36, 4
PENALTY_CROSS_SIZE = 0.1

# A crouching robot from the ground up, as radius, top and colour.
BLOCKER = [
    (BLOCKER_RADIUS, 0.05, WHITE),
    (0.14, 0.08, GREY),
    (BLOCKER_RADIUS, 0.17, WHITE),
    (0.13, 0.22, PINK),
    (0.14, 0.31, WHITE),
    (0.14, 0.35, GREY),
    (0.06, 0.47, WHITE),
]


def line_rectangles(field: Field) -> list[tuple[float, float, float, float]]:
    """Every straight white line, as its least x and y and its greatest x and y."""
    half_length, half_width = field.length / 2, field.width / 2
    middles = [(0.0, -half_width, 0.0, half_width)]
    arm = (PENALTY_CROSS_SIZE - field.line_width) / 2
    for side in (1, -1):
        end, front = side * half_length, side * (half_length - field.area_depth)
        cross, area = side * (half_length - field.cross_distance), field.area_width / 2
        middles += [
            (-half_length, side * half_width, half_length, side * half_width),
            (end, -half_width, end, half_width),
            (front, -area, front, area),
            (min(end, front), area, max(end, front), area),
            (min(end, front), -area, max(end, front), -area),
            (cross - arm, 0.0, cross + arm, 0.0),
            (cross, -arm, cross, arm),
        ]
    half = field.line_width / 2
    return [(x - half, y - half, x2 + half, y2 + half) for x, y, x2, y2 in middles]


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
        self._gain: float = gain if beside is None else beside._gain
        self._renderer = Renderer(width, height, PIXEL_NOISE, random.getrandbits(64))
        self._frame = np.zeros((height, width, 2), np.uint8)
        self._backdrop = self._yuv(HALL)
        ball = self._shape(Shape.SPHERE, (0, 0, field.ball_radius, 0), ORANGE, top=field.ball_diameter)
        self._fixed: list[Row] = (
            beside._fixed
            if beside
            else [ball, *self._ground(field), *self._goals(field), *self._clutter(field, random)]
        )
        self._blockers: list[Point] = []
        self._shapes = np.array(self._fixed)

    def render(self, camera: Camera, ball: Point, blockers: list[Point]) -> Frame:
        """The view from a camera in field coordinates. The next call overwrites it."""
        if len(blockers) != len(self._blockers):
            self._shapes = np.array(self._fixed + [row for place in blockers for row in self._blocker(place)])
        elif blockers != self._blockers:
            self._shapes[len(self._fixed) :, 1:3] = np.array(blockers).repeat(len(BLOCKER), axis=0)
        self._blockers = list(blockers)
        self._shapes[0, 1], self._shapes[0, 2] = ball
        self._renderer.render(self._frame, camera, self._shapes, self._backdrop)
        return self._frame

    def _yuv(self, colour: Colour) -> Colour:
        red, green, blue = (min(255.0, self._gain * channel) for channel in colour)
        luma = 0.299 * red + 0.587 * green + 0.114 * blue
        return round(luma), round(128 + 0.564 * (blue - luma)), round(128 + 0.713 * (red - luma))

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
            colour = YELLOW if x > 0 else SKY_BLUE
            rows.append(self._shape(Shape.PILLAR, (x, y, field.post_diameter / 2, 0), colour, top=top))
            rows.append(self._shape(Shape.WALL, (x, y, x, 0), colour, field.goal_height, top))
        return rows

    def _blocker(self, place: Point) -> list[Row]:
        rows, bottom = [], 0.0
        for radius, top, colour in BLOCKER:
            rows.append(self._shape(Shape.PILLAR, (*place, radius, 0), colour, bottom, top))
            bottom = top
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
