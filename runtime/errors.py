"""Errors that users see as a message, never as a traceback, and text that is safe to show."""

import traceback
from pathlib import Path


class TouchlineError(Exception):
    """Bad input or a fault in the surroundings. The text names the cause; `code` is for programs."""

    def __init__(self, message: str, code: str = "refused") -> None:
        super().__init__(message)
        self.code = code


def describe(error: BaseException) -> str:
    """One line about any error, for a log or a reply."""
    return str(error) if isinstance(error, TouchlineError) else f"{type(error).__name__}: {error}"


def locate(error: BaseException) -> str:
    """`describe`, with the last line that ran outside the runtime and any library."""
    places = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    libraries = ("<", *(str(Path(file).parent) for file in (traceback.__file__, __file__)))
    own = [place for place in places if not place[0].startswith(libraries) and "-packages/" not in place[0]]
    file, line = (own or places)[-1]
    return f"{describe(error)} ({file}, line {line})"


def printable(text: str) -> str:
    """Text from a robot or a device must not steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)
