"""The versions of the library's SQLite file, and how each is made from the one before."""

import json
from collections import defaultdict
from functools import partial
from pathlib import Path
from sqlite3 import Connection
from typing import Any

from touchline.runtime.automata.calls import plain_name
from touchline.runtime.automata.linking import nested, reserved_names
from touchline.runtime.data.store import Layout
from touchline.tools.library.history import History
from touchline.tools.library.offers import known_offer
from touchline.tools.library.samples import (
    BY_FILE,
    BY_HAND,
    Content,
    StoredSample,
    counted_identities,
    digest,
)
from touchline.tools.library.tables import Step, Tables

FIRST_TABLES = """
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
"""
# In `histories`, the columns between the key and the facts follow from the facts and the samples.
SECOND_TABLES = """
    CREATE TABLE histories (
        key TEXT PRIMARY KEY,
        name TEXT,
        deleted INTEGER NOT NULL,
        needed TEXT NOT NULL,
        basis TEXT NOT NULL,
        size INTEGER NOT NULL,
        facts TEXT NOT NULL
    );
    CREATE INDEX histories_by_name ON histories (name);
    CREATE TABLE stored_samples (
        automaton TEXT NOT NULL,
        id INTEGER NOT NULL,
        identity TEXT NOT NULL,
        place INTEGER NOT NULL,
        content TEXT NOT NULL,
        retired TEXT NOT NULL,
        restored TEXT NOT NULL,
        active INTEGER NOT NULL,
        PRIMARY KEY (automaton, id)
    ) WITHOUT ROWID;
    CREATE TABLE steps (id INTEGER PRIMARY KEY, automaton TEXT NOT NULL, step TEXT NOT NULL);
    CREATE INDEX steps_by_automaton ON steps (automaton);
    CREATE TABLE files (automaton TEXT, key TEXT, path TEXT NOT NULL, PRIMARY KEY (automaton, key));
"""


def _convert_samples(connection: Connection, tables: Tables, history: History, name: str) -> None:
    query = "SELECT id, state, features, next_state, source, active FROM samples WHERE automaton = ?"
    rows = connection.execute(query, (name,)).fetchall()
    query = "SELECT activated, retired FROM changes WHERE automaton = ? ORDER BY id"
    changes = [list(map(json.loads, row)) for row in connection.execute(query, (name,))]
    # Only a file both added and retired samples in one change.
    reasons = {each: BY_FILE if activated else BY_HAND for activated, retired in changes for each in retired}
    for number, *_, source, active in rows:
        reasons[number] = "" if active else reasons.get(number, BY_HAND if source == "coach" else BY_FILE)
    # Equal samples are counted as an export or the present file counts them: those that it holds come first.
    rows.sort(key=lambda row: (("", BY_HAND, BY_FILE).index(reasons[row[0]]), row[0]))
    contents = [Content.of(state, json.loads(values).items(), to) for _, state, values, to, *_ in rows]
    identities, files = {}, defaultdict(list)
    for (number, *_, source, active), content, identity in zip(
        rows, contents, counted_identities(contents), strict=True
    ):
        reason = reasons[number]
        history.samples[identity] = StoredSample(
            content, number, frozenset([] if active else [f"{reason}-0"])
        )
        identities[number] = identity
        if source != "coach" and reason != BY_FILE:
            files[source].append(identity)
    for path, held in files.items():
        history.put(f"file:{digest(sorted(held))}", {"type": Path(path).suffix.lower(), "rows": sorted(held)})
        tables.put_path(history.key, digest(sorted(held)), path)
    for activated, retired in changes:
        before: dict[str, Any] = {identities[each]: None for each in activated}
        before |= {identities[each]: [each, [], []] for each in retired}
        tables.add_step(history.key, Step("train" if activated and retired else "record", {}, before))


def _convert_first(connection: Connection) -> None:
    """Copies of one library arrive at the same identities, so that they merge."""
    tables = Tables(connection)
    query = "SELECT name, definition, saved, revision, unsaved FROM automata ORDER BY rowid"
    rows = connection.execute(query).fetchall()
    skills = reserved_names(known_offer(tables.setting("offer"))) if rows else set()
    stored, histories = partial(tables.stored, skills=skills), {}
    for name, *_ in rows:
        histories[name] = History(tables.new_key(plain_name(name)))
        histories[name].put("name", plain_name(name))
        tables.put(histories[name], ())
    revisions = {name: revision for name, _, _, revision, _ in rows}
    # In the order of saving, so that a child has its stamp by then only if it was saved before its parent.
    for name, definition, saved, revision, unsaved in sorted(rows, key=lambda row: row[3]):
        history = histories[name]
        history.define(json.loads(definition), tables.shown, stored)
        _convert_samples(connection, tables, history, name)
        if saved is not None:
            automaton = json.loads(saved)
            children = {
                histories[child].key: histories[child].stamp() if revisions[child] < revision else ""
                for child in nested(automaton, histories)
            }
            history.save(automaton, stored, children, "" if unsaved else history.basis())
        tables.put(history, history.samples)
    for table in ("automata", "samples", "changes"):
        connection.execute(f"DROP TABLE {table}")


LIBRARY = Layout(
    "library.db",
    0x54434C42,  # "TCLB"
    {1: FIRST_TABLES, 2: SECOND_TABLES},
    shared=True,
    conversions={2: _convert_first},
)
