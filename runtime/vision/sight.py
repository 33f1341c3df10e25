"""What one frame shows. Positions are metres in the robot's ground frame, and None without a camera."""

from enum import IntEnum
from typing import Literal, NamedTuple

from touchline.ext.ball import BallFinder
from touchline.ext.vision import Scanner
from touchline.runtime.bridge import Camera, Frame
from touchline.runtime.data.tuples import maker
from touchline.runtime.field import DEFAULT_FIELD, Field
from touchline.runtime.geometry import Point
from touchline.runtime.vision.ball_weights import numbers, shipped
from touchline.runtime.vision.colours import ColourTable
from touchline.runtime.vision.feet import CLEARLY_A_BALL, has_leg
from touchline.runtime.vision.own_detector import BallDetector, detect_ball

COLUMN_STEP = 5  # pixels between scanlines
Jersey = Literal["blue", "red", "yellow", "black", "white", "green", "orange", "purple", "brown", "gray"]


class End(IntEnum):
    """How a scanline's free space ends."""

    UNKNOWN = 0
    BLOCKED = 1
    OPEN = 2  # free at least that far: the scanline left the picture or reached the range limit


class Ball(NamedTuple):
    column: float
    row: float
    radius: float  # pixels
    position: Point | None
    distance: float | None


class Post(NamedTuple):
    colour: Literal["yellow", "blue", "white"]  # if not white, a hint of which goal it belongs to
    column: float
    row: float  # of the foot, or of the lowest part in view
    side: Literal["left", "right"] | None  # as the crossbar tells it
    position: Point | None
    distance: float | None
    grounded: bool  # the foot was seen on the field; otherwise the distance comes from the width


class Robot(NamedTuple):
    """Another robot, by the middle of its feet."""

    column: float
    row: float
    width: float  # pixels
    position: Point | None
    distance: float | None
    jersey: Jersey | None  # None if it does not show


class Sight(NamedTuple):
    """The next `see` overwrites `rows`, `boundary` and `lines`; copy them to keep them."""

    ball: Ball | None
    posts: tuple[Post, ...]
    rows: "memoryview[int]"  # as `Vision.free_rows`
    boundary: "memoryview[float]"  # float32 x, y and `End` of each scanline
    lines: "memoryview[float]" = memoryview(b"").cast("f")  # float32 x, y of points on field lines
    robots: tuple[Robot, ...] = ()  # nearest first


_ball, _post, _robot, _sight = maker(Ball), maker(Post), maker(Robot), maker(Sight)


class Vision(Scanner):
    """Finds a field's things in frames. It learns the carpet's colour from each frame that shows enough."""

    def __init__(self, colours: ColourTable | None = None, field: Field = DEFAULT_FIELD) -> None:
        super().__init__(field)
        self.ball_detector: BallDetector | None = None  # a user's own
        self._patterned = None
        if field.ball_look == "patterned":
            self._patterned = BallFinder(numbers(shipped()), field.ball_radius)
        self.use_colours(colours)

    def use_ball(self, weights: bytes | None) -> None:
        """From the next frame on, these weights judge a patterned ball. None stands for those that ship."""
        checked = numbers(shipped() if weights is None else weights)
        if self._patterned is not None:
            self._patterned.set_weights(checked)

    def use_colours(self, table: ColourTable | None) -> None:
        """From the next frame on, the table decides the classes that it holds. None forgets it."""
        if table is None:
            self.set_table(None, 0)
        else:
            self.set_table(table.cells, sum(1 << colour for colour in table.colours))

    def see(self, frame: Frame, camera: Camera | None = None) -> Sight:
        """The robot's path: reads a small share of the pixels, and allocates no buffer."""
        finder = self._patterned if self.ball_detector is None else None
        patterned = None if finder is None else finder.find(frame, camera)
        if finder and patterned and finder.trust < CLEARLY_A_BALL and has_leg(frame, camera, patterned):
            patterned = None
        ball, posts, rows, boundary, lines, robots = self.scan(frame, camera, patterned)
        if self.ball_detector is not None:
            ball = detect_ball(self.ball_detector, frame, camera)
        found = tuple(map(_post, posts)) if posts else ()
        others = tuple(map(_robot, robots)) if robots else ()
        return _sight((_ball(ball) if ball else None, found, rows, boundary, lines, others))
