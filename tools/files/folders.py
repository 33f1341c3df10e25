"""Where the laptop keeps things unless it is told otherwise."""

from pathlib import Path

DEFAULT_LIBRARY = Path("~/.local/share/touchline/library")
