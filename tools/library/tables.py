"""The library's SQLite file. Samples are never deleted, and each change to them can be undone."""

import json
from collections.abc import Iterable, Sequence
from sqlite3 import Connection
from typing import NamedTuple, NotRequired, TypedDict, cast

from touchline.runtime.automata.bundle import Automaton, FeatureSpec, Orders
from touchline.runtime.automata.repertoire import Offer
from touchline.runtime.data import schema
from touchline.runtime.data.store import Layout
from touchline.runtime.errors import TouchlineError
from touchline.tools.learn import Sample
from touchline.tools.learn.samples import MAX_SAMPLES

MIGRATIONS = {
    1: """
    CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE automata (
        name TEXT PRIMARY KEY,
        definition TEXT NOT NULL,
        saved TEXT,
        revision INTEGER NOT NULL DEFAULT 0,
        unsaved INTEGER NOT NULL DEFAULT 1
    );
    CREATE TABLE samples (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        automaton TEXT NOT NULL,
        state TEXT NOT NULL,
        features TEXT NOT NULL,
        next_state TEXT NOT NULL,
        source TEXT NOT NULL,
        active INTEGER NOT NULL
    );
    CREATE INDEX samples_by_automaton ON samples (automaton);
    CREATE TABLE changes (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        automaton TEXT NOT NULL,
        activated TEXT NOT NULL,
        retired TEXT NOT NULL
    );
    """,
}
LIBRARY = Layout("library.db", 0x54434C42, MIGRATIONS, shared=True)  # "TCLB"


class Definition(TypedDict):
    """What the coach fixes before teaching."""

    name: str
    parameters: list[str]
    features: list[FeatureSpec]
    states: list[str]
    one_shot: bool  # whether picking it as a state records no stay sample
    orders: NotRequired[Orders]  # these make it a controller


class Entry(NamedTuple):
    definition: Definition
    saved: Automaton | None  # what parents and robots get
    revision: int  # the number of its latest save among all of the library
    unsaved: bool  # whether it has changed since


def entries(connection: Connection) -> dict[str, Entry]:
    rows = connection.execute(
        "SELECT name, definition, saved, revision, unsaved FROM automata ORDER BY rowid"
    )
    return {
        name: Entry(json.loads(definition), saved and json.loads(saved), revision, bool(unsaved))
        for name, definition, saved, revision, unsaved in rows
    }


def entry(connection: Connection, name: str) -> Entry:
    known = entries(connection)
    if name not in known:
        raise schema.unknown("automaton", name, known)
    return known[name]


def put_definition(connection: Connection, definition: Definition) -> None:
    known = entries(connection).get(definition["name"])
    if known is not None and known.definition == definition:
        return  # however its keys are ordered, it stays saved
    connection.execute(
        "INSERT INTO automata (name, definition) VALUES (:name, :text) "
        "ON CONFLICT (name) DO UPDATE SET definition = :text, unsaved = 1",
        {"name": definition["name"], "text": json.dumps(definition)},
    )


def put_saved(connection: Connection, automaton: Automaton, unsaved: bool = False) -> None:
    connection.execute(
        "UPDATE automata SET saved = :text, unsaved = :unsaved, "
        "revision = (SELECT max(revision) + 1 FROM automata) WHERE name = :name",
        {"name": automaton["name"], "text": json.dumps(automaton), "unsaved": unsaved},
    )


def offer(connection: Connection) -> Offer | None:
    row = connection.execute("SELECT value FROM settings WHERE name = 'offer'").fetchone()
    return None if row is None else cast(Offer, json.loads(row[0]))


def put_offer(connection: Connection, offered: Offer) -> None:
    connection.execute("REPLACE INTO settings VALUES ('offer', ?)", (json.dumps(offered),))


def samples(
    connection: Connection, definition: Definition, active: bool = True, source: str | None = None
) -> list[Sample]:
    """Oldest first. A retired sample may lack a feature that was added since; that value is left missing."""
    rows = connection.execute(
        "SELECT id, state, features, next_state FROM samples "
        "WHERE automaton = ? AND active = ? AND source = coalesce(?, source) ORDER BY id",
        (definition["name"], active, source),
    ).fetchall()
    names = [feature["name"] for feature in definition["features"]]
    values = json.loads(f"[{','.join(row[2] for row in rows)}]")  # one call is several times quicker
    return [
        Sample(id, state, list(map(each.get, names)), to)
        for (id, state, _, to), each in zip(rows, values, strict=True)
    ]


def add_samples(
    connection: Connection, definition: Definition, new: Iterable[Sample], source: str
) -> list[int]:
    """They count once `change` has activated them."""
    names = [feature["name"] for feature in definition["features"]]
    return [
        connection.execute(
            "INSERT INTO samples VALUES (NULL, ?, ?, ?, ?, ?, 0)",
            (definition["name"], state, json.dumps(dict(zip(names, values, strict=True))), to, source),
        ).lastrowid
        or 0
        for _, state, values, to in new
    ]


def require_fit(connection: Connection, definition: Definition) -> None:
    """Every active sample must have all of the features, and name only the automaton's states."""
    name, wanted = definition["name"], [feature["name"] for feature in definition["features"]]
    query = "SELECT id, state, features, next_state FROM samples WHERE automaton = ? AND active"
    rows = connection.execute(query, (name,)).fetchall()
    if len(rows) > MAX_SAMPLES:
        raise TouchlineError(f"an automaton may have at most {MAX_SAMPLES:,} samples", "limit")
    for sample, state, values, to in rows:
        recorded = json.loads(values)
        misfits = [f"was recorded without '{feature}'" for feature in wanted if feature not in recorded]
        misfits += [f"needs the state '{each}'" for each in (state, to) if each not in definition["states"]]
        if misfits:
            raise TouchlineError(
                f"sample {sample} of '{name}' {misfits[0]}. Retire such samples, or make a new automaton"
            )


def _set_active(connection: Connection, name: str, activated: Sequence[int], retired: Sequence[int]) -> None:
    for active, ids in ((False, retired), (True, activated)):
        connection.executemany("UPDATE samples SET active = ? WHERE id = ?", ((active, each) for each in ids))
    connection.execute("UPDATE automata SET unsaved = 1 WHERE name = ?", (name,))


def change(connection: Connection, name: str, activated: Sequence[int], retired: Sequence[int]) -> None:
    if activated or retired:
        _set_active(connection, name, activated, retired)
        row = name, json.dumps(activated), json.dumps(retired)
        connection.execute("INSERT INTO changes VALUES (NULL, ?, ?, ?)", row)


def undo(connection: Connection, name: str) -> list[int]:
    query = "SELECT id, activated, retired FROM changes WHERE automaton = ? ORDER BY id DESC LIMIT 1"
    if (row := connection.execute(query, (name,)).fetchone()) is None:
        raise TouchlineError(f"'{name}' has nothing to undo")
    activated, retired = json.loads(row[1]), json.loads(row[2])
    _set_active(connection, name, retired, activated)
    connection.execute("DELETE FROM changes WHERE id = ?", row[:1])
    return sorted(activated + retired)
