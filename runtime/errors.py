"""Errors that users see as a message, never as a traceback, and text that is safe to show."""

import traceback
from collections.abc import Iterable
from pathlib import Path
from types import FrameType

JOINERS = "\u200c\u200d"  # unseen, but part of the spelling in Persian and Indic scripts


class TouchlineError(Exception):
    """Bad input or a fault in the surroundings. The text names the cause; `code` is for programs."""

    def __init__(self, message: str, code: str = "refused") -> None:
        super().__init__(message)
        self.code = code


def describe(error: BaseException) -> str:
    """One line about any error, for a log or a reply."""
    try:
        text = str(error)
    except Exception:  # a user's class may have a fault in its __str__
        text = "its message cannot be read"
    return printable(text if isinstance(error, TouchlineError) else f"{type(error).__name__}: {text}")


def locate(error: BaseException) -> str:
    """`describe`, with the place where it was raised."""
    return f"{describe(error)} ({last_own_line(traceback.walk_tb(error.__traceback__))})"


def last_own_line(calls: Iterable[tuple[FrameType, int]]) -> str:
    """Of calls from the outermost in, the last that is outside the runtime and any library."""
    places = [(frame.f_code.co_filename, line) for frame, line in calls]
    libraries = ("<", *(str(Path(file).parent) for file in (traceback.__file__, __file__)))
    own = [place for place in places if not place[0].startswith(libraries) and "-packages/" not in place[0]]
    file, line = (own or places)[-1]
    return f"{file}, line {line}"


def printable(text: str) -> str:
    """Blanks out control characters: text from a robot or a device must not steer the terminal."""
    if text.isprintable():
        return text
    return "".join(
        character if character.isprintable() or character in JOINERS else " " for character in text
    )
