"""From YUYV frames to free space, the ball and goal posts."""

from touchline.runtime.vision.projection import project, unproject
from touchline.runtime.vision.sight import COLUMN_STEP, Ball, Colour, End, Post, Sight, Vision

__all__ = ["COLUMN_STEP", "Ball", "Colour", "End", "Post", "Sight", "Vision", "project", "unproject"]
