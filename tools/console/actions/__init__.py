"""What a page can ask of the console, by subject."""

from touchline.tools.console.actions import (
    arranging,
    colours,
    correcting,
    driving,
    lessons,
    library,
    replaying,
    seeing,
)
from touchline.tools.console.actions.registry import ACTIONS

__all__ = [
    "ACTIONS",
    "arranging",
    "colours",
    "correcting",
    "driving",
    "lessons",
    "library",
    "replaying",
    "seeing",
]
