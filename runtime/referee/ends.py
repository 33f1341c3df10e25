"""Which goal is attacked. Packets speak of the operator's left and right, and the settings of colours."""

import json
import logging
import time
from pathlib import Path
from threading import Thread
from typing import NamedTuple

from touchline.runtime.data import schema
from touchline.runtime.data.files import read_bytes, write_whole
from touchline.runtime.errors import TouchlineError
from touchline.runtime.world import Game

log = logging.getLogger(__name__)

OTHER_SIDE = {"left": "right", "right": "left"}
LONGEST_MATCH = 2 * 3600  # s, after which a saved side is taken for another match's
MAX_FILE_BYTES = 256

_check = schema.record({"opponent": schema.integer(0, 255), "first_half_side": schema.one_of(OTHER_SIDE)}, {})


class Ends(NamedTuple):
    """The sides that we defend in one match."""

    opponent: int | None = None
    side: str | None = None
    first_half_side: str | None = None

    def after(self, game: Game, opponent: int, side: str) -> "Ends":
        """What is known once a packet has said this."""
        first = self.first_half_side if opponent == self.opponent else None
        # A shoot-out always claims to be a second half, and so does a timeout within it.
        if game.phase == "normal" or (first is None and (game.first_half or game.phase == "extra time")):
            first = side if game.first_half else OTHER_SIDE[side]
        return Ends(opponent, side, first)

    def changed(self, game: Game, presumed_side: str | None) -> bool | None:
        """Whether we have changed ends since the first half, or None if nothing tells."""
        if game.phase == "normal":
            return not game.first_half
        first = self.first_half_side or presumed_side
        return None if first is None else self.side != first


class EndsFile:
    """Keeps the first half's side for a robot that restarts in a shoot-out, whose packets do not tell it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._saved: Ends | None = None
        self._writer: Thread | None = None

    def read(self) -> Ends:
        try:
            if 0 <= time.time() - self._path.stat().st_mtime < LONGEST_MATCH:
                return Ends(**_check(json.loads(read_bytes(self._path, MAX_FILE_BYTES)), "ends"))
        except FileNotFoundError:
            pass
        except (OSError, ValueError, TouchlineError) as error:
            log.warning("ignoring %s: %s", self._path, error)
        return Ends()

    def save(self, ends: Ends) -> None:
        """Saves without waiting for the disk. While that is busy, the saving is left to the next call."""
        busy = self._writer is not None and self._writer.is_alive()
        if ends != self._saved and ends.first_half_side is not None and not busy:
            self._saved, self._writer = ends, Thread(target=self._write, args=(ends,), name="ends")
            self._writer.start()

    def close(self) -> None:
        if self._writer is not None:
            self._writer.join()

    def _write(self, ends: Ends) -> None:
        fields = {"opponent": ends.opponent, "first_half_side": ends.first_half_side}
        try:
            write_whole(self._path, json.dumps(fields))
        except TouchlineError as error:
            log.warning("%s", error)
