"""Errors that users see as a message, never as a traceback."""


class TouchlineError(Exception):
    """Bad input or a fault in the surroundings. The text names the cause; `code` is for programs."""

    def __init__(self, message: str, code: str = "refused") -> None:
        super().__init__(message)
        self.code = code


def describe(error: BaseException) -> str:
    """One line about any error, for a log or a reply."""
    return str(error) if isinstance(error, TouchlineError) else f"{type(error).__name__}: {error}"
