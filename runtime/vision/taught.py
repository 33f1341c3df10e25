"""Taught colours in the store: those in force, and those before them."""

from sqlite3 import Connection
from typing import NamedTuple

from touchline.runtime.data.store import sealed, unsealed
from touchline.runtime.errors import TouchlineError
from touchline.runtime.vision.colours import ColourTable

MAX_SAMPLES = 2000


class TaughtColours(NamedTuple):
    version: int = 0  # rises with each change
    table: ColourTable | None = None
    samples: bytes = b""  # class, Y, U and V of each click, so that any laptop can carry on from them


def current(connection: Connection) -> TaughtColours:
    row = connection.execute("SELECT * FROM colours ORDER BY id DESC LIMIT 1").fetchone()
    if row is None:
        return TaughtColours()
    cells, samples = unsealed(row[1:], "the colour table")
    return TaughtColours(row[0], cells and ColourTable.from_bytes(cells), samples)


def put(connection: Connection, table: bytes | None, samples: bytes) -> int:
    """Puts colours in force, and returns their version. Sending the same again keeps the way back."""
    before = current(connection)
    cells = None if table is None else ColourTable.from_bytes(table).cells
    if (before.table and before.table.cells, before.samples) == (cells, samples):
        return before.version
    version = before.version + 1
    connection.execute("INSERT INTO colours VALUES (?, ?, ?, ?)", (version, *sealed(table, samples)))
    connection.execute("DELETE FROM colours WHERE id < ?", (before.version,))
    return version


def swap_with_previous(connection: Connection) -> int:
    rows = connection.execute("SELECT cells, samples, checksum FROM colours ORDER BY id DESC").fetchall()
    if not rows:
        raise TouchlineError("no colours were taught, so there are none to go back from")
    return put(connection, *(unsealed(rows[1], "the earlier colour table") if len(rows) > 1 else (None, b"")))
