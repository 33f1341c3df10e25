"""The SQLite file that holds what was taught. A write that has returned is on the disk."""

import fcntl
import os
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeVar
from zlib import crc32

import msgpack

from touchline.runtime.errors import TouchlineError

T = TypeVar("T")

RECEIPTS_KEPT = 1000
SHARED_WAIT = 30.0  # s for another program's change to end

MIGRATIONS = {
    3: """
    CREATE TABLE settings (name TEXT PRIMARY KEY, value NOT NULL, checksum INTEGER);
    CREATE TABLE receipts (id INTEGER PRIMARY KEY, request TEXT NOT NULL UNIQUE, result BLOB NOT NULL);
    CREATE TABLE corrections (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        point TEXT NOT NULL,
        choice NOT NULL,
        slots TEXT NOT NULL,
        goal_slot INTEGER NOT NULL,
        created REAL NOT NULL,
        state TEXT NOT NULL,
        checksum INTEGER
    );
    CREATE INDEX corrections_by_slots ON corrections (slots);
    CREATE TABLE correction_changes (
        change INTEGER NOT NULL,
        correction INTEGER NOT NULL,
        state_before TEXT NOT NULL,
        PRIMARY KEY (change, correction)
    ) WITHOUT ROWID;
    CREATE TABLE bundles (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        data BLOB NOT NULL,
        previous INTEGER NOT NULL,
        checksum INTEGER
    );
    CREATE TABLE colours (id INTEGER PRIMARY KEY, cells BLOB, samples BLOB NOT NULL, checksum INTEGER);
    """,
    4: "",  # in a correction over named features, `slots` is a JSON object of them and `goal_slot` is 0
    5: "",  # the first taught ball makes a table `ball`, with the columns of `colours`
}


class Layout(NamedTuple):
    """A kind of SQLite file."""

    file_name: str
    application_id: int
    # Each script makes its format version from the one before, or from nothing. Released ones never change.
    # An empty one only allows new content, and waits for `require_version`: until then, the release before
    # still opens the file.
    migrations: dict[int, str]
    shared: bool = False  # whether several programs may have it open
    # By version: what moves the data into the tables that its script has made.
    conversions: Mapping[int, Callable[[sqlite3.Connection], None]] = {}


ROBOT = Layout("touchline.db", 0x54434C4E, MIGRATIONS)  # "TCLN"


def _checksum_of(*values: object) -> int:
    return crc32(msgpack.packb(values))


def sealed(*values: object) -> tuple[object, ...]:
    """A row with a checksum after it. SQLite notices a damaged page, but not a changed value."""
    return (*values, _checksum_of(*values))


def unsealed(row: Sequence[Any], what: str) -> Any:
    if _checksum_of(*row[:-1]) != row[-1]:
        raise sqlite3.DatabaseError(f"{what} has changed on the disk")
    return row[:-1]


def require_version(connection: sqlite3.Connection, version: int) -> None:
    """Mark the file as one that earlier releases must refuse, as part of the change under way."""
    if connection.execute("PRAGMA user_version").fetchone()[0] < version:
        connection.execute(f"PRAGMA user_version = {version}")


def has_table(connection: sqlite3.Connection, name: str) -> bool:
    """Some tables are made only with their first row."""
    return connection.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (name,)).fetchone() is not None


def stored_settings(connection: sqlite3.Connection) -> dict[str, Any]:
    return dict(unsealed(row, "a setting") for row in connection.execute("SELECT * FROM settings"))


def store_setting(connection: sqlite3.Connection, name: str, value: object) -> None:
    connection.execute("REPLACE INTO settings VALUES (?, ?, ?)", sealed(name, value))


class Store:
    """Used by one thread at a time."""

    def __init__(self, folder: Path, layout: Layout = ROBOT) -> None:
        self.path, self._layout = folder / layout.file_name, layout
        with ExitStack() as resources, self._errors_named():
            resources.enter_context(_use_of(folder, layout.shared))
            self._connection = sqlite3.connect(
                self.path,
                SHARED_WAIT if layout.shared else 5.0,
                isolation_level=None,
                check_same_thread=False,
            )
            resources.callback(self._connection.close)
            self._prepare()
            self._resources = resources.pop_all()

    def _ask(self, question: str) -> Any:
        return self._connection.execute(question).fetchone()[0]

    def _version(self) -> int:
        ask = self._ask
        application_id, migrations = self._layout.application_id, self._layout.migrations
        version: int = ask("PRAGMA user_version")
        if ask("PRAGMA application_id") != application_id and ask("SELECT count(*) FROM sqlite_master"):
            raise TouchlineError(f"{self.path} is not a touchline store; it was left untouched", "store")
        if version and version not in migrations:
            raise TouchlineError(
                f"{self.path} has format version {version}, and this touchline reads "
                f"{', '.join(map(str, migrations))}: upgrade it. The file was left untouched",
                "store",
            )
        return version

    def _prepare(self) -> None:
        layout = self._layout
        with self.transaction(writing=False):
            version = self._version()
        self._connection.execute("PRAGMA cache_size = -128")  # KiB; the system caches the file as well
        # Pages of 4 KiB that a change may hold. Each time it has to write some early, it waits for the disk.
        self._connection.execute("PRAGMA cache_spill = 500")
        if (verdict := self._ask("PRAGMA quick_check(1)")) != "ok":
            raise sqlite3.DatabaseError(verdict)
        # A rollback journal keeps everything in one file, which also opens on a read-only disk.
        self._connection.executescript("PRAGMA journal_mode = TRUNCATE; PRAGMA synchronous = FULL")
        needed = max(made for made, script in layout.migrations.items() if script)
        if version >= needed:
            return
        with self.transaction() as connection:
            version = self._version()  # another program may have been quicker
            for made in (each for each in layout.migrations if version < each <= needed):
                for statement in layout.migrations[made].split(";"):  # executescript would commit
                    connection.execute(statement)
                if made in layout.conversions:
                    layout.conversions[made](connection)
                connection.execute(f"PRAGMA user_version = {made}")
            connection.execute(f"PRAGMA application_id = {layout.application_id}")

    @contextmanager
    def _errors_named(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            raise TouchlineError(f"cannot use {self.path}: {error}; nothing was changed", "store") from error
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            raise TouchlineError(
                f"{self.path} is damaged ({error}) and was left untouched. Move it away to start "
                "afresh; the .recover command of sqlite3 may save its contents",
                "store",
            ) from error

    @contextmanager
    def transaction(self, writing: bool = True) -> Iterator[sqlite3.Connection]:
        """Whole or not at all, and undisturbed by other programs. One may lie within another."""
        connection = self._connection
        with self._errors_named():
            if not connection.in_transaction:
                with connection:
                    connection.execute("BEGIN IMMEDIATE" if writing and self._layout.shared else "BEGIN")
                    yield connection
            elif not writing:
                yield connection
            else:
                connection.execute("SAVEPOINT part")
                try:
                    yield connection
                except BaseException:
                    if connection.in_transaction:  # a full disk ends it
                        connection.execute("ROLLBACK TO part")
                    raise
                finally:
                    if connection.in_transaction:
                        connection.execute("RELEASE part")

    def read(self, query: Callable[[sqlite3.Connection], T]) -> T:
        with self._errors_named():
            return query(self._connection)

    def write(self, change: Callable[[sqlite3.Connection], T], request: str | None = None) -> T:
        """Make a change whole or not at all. With `request`, its result is kept for `receipt`."""
        with self.transaction() as connection:
            if request is not None and self.receipt(request) is not None:
                raise TouchlineError("this request was carried out long ago, and has been replayed", "late")
            result = change(connection)
            if request is not None:
                row = connection.execute(
                    "INSERT INTO receipts (request, result) VALUES (?, ?)", (request, msgpack.packb(result))
                ).lastrowid
                connection.execute("DELETE FROM receipts WHERE id <= ? - ?", (row, RECEIPTS_KEPT))
            return result

    def receipt(self, request: str) -> Any:
        """The result of a request that was already stored, even before a restart; otherwise None."""
        with self._errors_named():
            found = self._connection.execute("SELECT result FROM receipts WHERE request = ?", (request,))
            row = found.fetchone()
        return None if row is None else msgpack.unpackb(row[0])

    def close(self) -> None:
        self._resources.close()


@contextmanager
def _use_of(folder: Path, shared: bool) -> Iterator[None]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(folder, os.O_RDONLY)
    except OSError as error:
        raise TouchlineError(f"cannot use {folder} as the data folder: {error.strerror}", "store") from error
    try:
        try:
            if not shared:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise TouchlineError(f"another touchline is using {folder}", "store") from None
        yield
    finally:
        os.close(descriptor)
