"""Bundles in the store. Version 0 stands for none: the behaviour of the settings."""

from sqlite3 import Connection
from typing import NamedTuple
from zlib import crc32

from touchline.runtime.data.store import sealed, store_setting, stored_settings, unsealed
from touchline.runtime.errors import TouchlineError

VERSIONS_KEPT = 100


class Installed(NamedTuple):
    version: int = 0
    data: bytes = b""
    previous: int = 0  # the version that it replaced


def checksum(data: bytes) -> str:
    """Tells whether two robots, or a robot and a laptop, hold the same bundle."""
    return f"{crc32(data):08x}"


def by_version(connection: Connection, version: int) -> Installed:
    if version == 0:
        return Installed()
    row = connection.execute(
        "SELECT data, previous, checksum FROM bundles WHERE id = ?", (version,)
    ).fetchone()
    if row is None:
        raise TouchlineError(
            f"the robot holds no bundle of version {version}; it keeps the last {VERSIONS_KEPT}"
        )
    return Installed(version, *unsealed(row, f"bundle {version}"))


def current(connection: Connection) -> Installed:
    return by_version(connection, stored_settings(connection).get("bundle", 0))


def make_current(connection: Connection, version: int) -> None:
    store_setting(connection, "bundle", version)


def add(connection: Connection, data: bytes) -> int:
    """Store a bundle as the current one, unless it already is. Returns its version."""
    before = current(connection)
    if before.data == data:
        return before.version
    row = sealed(data, before.version)
    version = connection.execute("INSERT INTO bundles VALUES (NULL, ?, ?, ?)", row).lastrowid
    assert version is not None
    connection.execute(
        "DELETE FROM bundles WHERE id <= ? AND id != ?", (version - VERSIONS_KEPT, before.version)
    )
    make_current(connection, version)
    return version
