"""This computer's keys."""

import os
from pathlib import Path


def key_folder() -> Path:
    return Path(os.environ.get("TOUCHLINE_KEYS") or "~/.config/touchline/keys").expanduser()
