"""What vision finds in one frame, as a picture for people and a record for programs."""

from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from touchline.runtime.bridge import Camera
from touchline.runtime.vision import COLUMN_STEP, Colour, End, Vision, project
from touchline.tools.frames.pictures import Pixels, to_picture

PALETTE = np.array(
    [(0, 0, 0), (0, 190, 0), (255, 255, 255), (255, 120, 0), (255, 235, 0), (0, 90, 255)], np.uint8
)
FREE_END, BALL, POST, ROBOT, LINE = "red", "magenta", "cyan", "yellow", "blue"


def _rounded(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_rounded(each) for each in value]
    return round(value, 3) if isinstance(value, float) else value


def _record(found: Any) -> dict[str, Any]:
    return {name: _rounded(value) for name, value in found._asdict().items()}


class Findings:
    def __init__(self, vision: Vision, frame: Pixels, camera: Camera | None) -> None:
        self._frame, self._camera = frame, camera
        self._size = frame.shape[1], frame.shape[0]
        self._classes = np.asarray(vision.segment(frame))
        self._sight = vision.see(frame, camera)
        self._lines = list(zip(self._sight.lines[0::2], self._sight.lines[1::2], strict=True))

    def record(self) -> dict[str, Any]:
        sight, boundary = self._sight, self._sight.boundary
        counts = np.bincount(self._classes.ravel(), minlength=len(Colour))
        ends = [
            {"end": End(int(end)).name.lower(), "position": _rounded((x, y)) if end else None}
            for x, y, end in zip(boundary[0::3], boundary[1::3], boundary[2::3], strict=True)
        ]
        return {
            "width": self._size[0],
            "height": self._size[1],
            "pixels": {colour.name.lower(): int(counts[colour]) for colour in Colour},
            "free_rows": sight.rows.tolist(),
            "ball": _record(sight.ball) if sight.ball else None,
            "posts": [_record(post) for post in sight.posts],
            "robots": [_record(robot) for robot in sight.robots],
            "boundary": ends if self._camera else None,
            "lines": _rounded(tuple(self._lines)) if self._camera else None,
        }

    def classes(self) -> Image.Image:
        """A picture whose palette indices are the classes."""
        picture = Image.fromarray(self._classes)
        picture.putpalette(PALETTE.tobytes())
        return picture

    def overlay(self) -> Image.Image:
        picture = Image.blend(to_picture(self._frame), self.classes().convert("RGB"), 0.35)
        draw, pen = ImageDraw.Draw(picture), max(1, self._size[1] // 160)
        rows = (min(row, self._size[1] - 1) for row in self._sight.rows)
        draw.line([(COLUMN_STEP * scanline, row) for scanline, row in enumerate(rows)], FREE_END, pen)

        def ring(column: float, row: float, radius: float, colour: str) -> None:
            draw.ellipse((column - radius, row - radius, column + radius, row + radius), None, colour, pen)

        for point in self._lines:
            if self._camera and (pixel := project(self._camera, self._size, point)):
                ring(*pixel, pen, LINE)
        for post in self._sight.posts:
            ring(post.column, post.row, 4 * pen, POST)
        for column, row, width, *_, jersey in self._sight.robots:
            draw.rectangle(
                (column - width / 2, row - 2 * pen, column + width / 2, row + 2 * pen), jersey, ROBOT, pen
            )
        if ball := self._sight.ball:
            ring(ball.column, ball.row, ball.radius + 2 * pen, BALL)
        return picture
