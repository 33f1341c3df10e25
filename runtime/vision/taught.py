"""What a coach taught vision, in the store: the colours and the ball in force, and those before them."""

from collections.abc import Callable
from sqlite3 import Connection
from typing import NamedTuple

from touchline.runtime.data.store import has_table, require_version, sealed, unsealed
from touchline.runtime.errors import TouchlineError
from touchline.runtime.vision.ball_weights import numbers
from touchline.runtime.vision.colours import ColourTable

MAX_SAMPLES = 2000  # of colours
MAX_CLICKS, CLICK_SIDE = 50, 48  # on balls; pixels along the picture that each keeps
CLICK_BYTES = 1 + 2 * CLICK_SIDE**2
_COLUMNS = "id INTEGER PRIMARY KEY, cells BLOB, samples BLOB NOT NULL, checksum INTEGER"


class Taught(NamedTuple):
    version: int = 0  # rises with each change
    data: bytes | None = None
    samples: bytes = b""  # the clicks that `data` was made from, so that any laptop can carry on from them


class Subject(NamedTuple):
    """One thing that can be taught."""

    table: str
    name: str
    never_taught: str
    meaning: Callable[[bytes], bytes]  # refuses bad data, and gives the same for data that acts alike
    sample_bytes: int
    max_samples: int
    since: int  # the first format version of the store that holds it

    def check_samples(self, samples: bytes) -> None:
        if len(samples) % self.sample_bytes or len(samples) > self.sample_bytes * self.max_samples:
            problem = f"samples must be {self.sample_bytes} bytes each, and at most {self.max_samples}"
            raise TouchlineError(problem, "invalid")

    def _kept(self, connection: Connection, back: int) -> Taught:
        if not has_table(connection, self.table):
            return Taught()
        query = f"SELECT * FROM {self.table} ORDER BY id DESC LIMIT 1 OFFSET ?"
        if (row := connection.execute(query, (back,)).fetchone()) is None:
            return Taught()
        return Taught(row[0], *unsealed(row[1:], f"the {'earlier ' * back}{self.name}"))

    def current(self, connection: Connection) -> Taught:
        return self._kept(connection, 0)

    def put(self, connection: Connection, data: bytes | None, samples: bytes) -> int:
        """Puts data in force, and returns its version. Sending the same again keeps the way back."""
        before = self.current(connection)
        old, new = (None if each is None else self.meaning(each) for each in (before.data, data))
        if (old, before.samples) == (new, samples):
            return before.version
        version = before.version + 1
        require_version(connection, self.since)
        connection.execute(f"CREATE TABLE IF NOT EXISTS {self.table} ({_COLUMNS})")
        connection.execute(f"INSERT INTO {self.table} VALUES (?, ?, ?, ?)", (version, *sealed(data, samples)))
        connection.execute(f"DELETE FROM {self.table} WHERE id < ?", (before.version,))
        return version

    def swap_with_previous(self, connection: Connection) -> int:
        if not self.current(connection).version:
            raise TouchlineError(f"{self.never_taught}, so there is nothing to go back from")
        return self.put(connection, *self._kept(connection, 1)[1:])


COLOURS = Subject(
    "colours",
    "colour table",
    "no colours were taught",
    lambda data: ColourTable.from_bytes(data).cells,
    4,
    MAX_SAMPLES,
    since=3,
)
BALL = Subject("ball", "taught ball", "no ball was taught", numbers, CLICK_BYTES, MAX_CLICKS, since=5)
