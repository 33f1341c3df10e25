"""The error that users see as a message, never as a traceback."""


class TouchlineError(Exception):
    """Bad input or a fault in the surroundings. The text names the cause."""
