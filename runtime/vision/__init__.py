"""From YUYV frames to free space, the ball, goal posts and field lines. See docs/vision.md."""

from touchline.runtime.vision.colours import Colour, ColourTable
from touchline.runtime.vision.projection import project, unproject
from touchline.runtime.vision.sight import COLUMN_STEP, Ball, End, Post, Robot, Sight, Vision

__all__ = [
    "COLUMN_STEP",
    "Ball",
    "Colour",
    "ColourTable",
    "End",
    "Post",
    "Robot",
    "Sight",
    "Vision",
    "project",
    "unproject",
]
