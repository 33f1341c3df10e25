"""Corrections in the store. Rows are never deleted, and every change of state can be undone."""

import json
from collections.abc import Iterable, Iterator, Mapping
from sqlite3 import Connection, DatabaseError
from typing import Any

from touchline.runtime.corrections.correction import (
    AnyCorrection,
    Correction,
    FeatureCorrection,
    MatchSettings,
    State,
)
from touchline.runtime.data.store import (
    has_table,
    require_version,
    sealed,
    store_setting,
    stored_settings,
    unsealed,
)
from touchline.runtime.errors import TouchlineError

MAX_CORRECTIONS = 200_000  # that are not undone
FEATURES_VERSION = 4  # of the store, from its first correction over named features on
_COLUMNS = "state, point, choice, slots, goal_slot, created, checksum"
# Made when first needed. It is no new format version, so a robot that goes back to an earlier release still
# opens its store, and matches those corrections by their fans.
_WAYS = "correction_ways (id INTEGER PRIMARY KEY, way TEXT NOT NULL, way_checksum INTEGER)"
_STATES = frozenset(State)


def _select(connection: Connection, condition: str, *values: object) -> Iterator[AnyCorrection]:
    if has_table(connection, "correction_ways"):
        rest = "way, way_checksum FROM corrections LEFT JOIN correction_ways USING (id)"
    else:
        rest = "NULL, NULL FROM corrections"
    rows = connection.execute(f"SELECT id, {_COLUMNS}, {rest} {condition}", values)
    for number, state, *row, way, way_checksum in rows:
        point, choice, slots, goal_slot, created = unsealed(row, f"correction {number}")
        if state not in _STATES:
            raise DatabaseError(f"correction {number} has no known state")
        if type(situation := json.loads(slots)) is dict:
            yield FeatureCorrection(point, choice, situation, created, state, number)
        else:
            if way is not None:
                way = json.loads(unsealed((number, way, way_checksum), f"correction {number}")[1])
            yield Correction(point, choice, situation, goal_slot, created, state, number, way)


def active(connection: Connection) -> Iterator[AnyCorrection]:
    # Not `WHERE state = active`, which would pass over damaged rows in silence.
    return (each for each in _select(connection, "ORDER BY id") if each.state == State.ACTIVE)


def page(connection: Connection, after: int, count: int) -> list[AnyCorrection]:
    return list(_select(connection, "WHERE id > ? ORDER BY id LIMIT ?", after, count))


def newest_id(connection: Connection) -> int:
    """Ids count up from 1 without gaps, so this is also how many there are."""
    return connection.execute("SELECT max(id) FROM corrections").fetchone()[0] or 0


def by_id(connection: Connection, ids: Iterable[int]) -> Iterator[AnyCorrection]:
    for correction_id in ids:
        yield from _select(connection, "WHERE id = ?", correction_id)


def latest_change(connection: Connection) -> int:
    return connection.execute("SELECT max(change) FROM correction_changes").fetchone()[0] or 0


def _note(connection: Connection, change: int, correction_id: int, state_before: str) -> None:
    connection.execute(
        "INSERT OR IGNORE INTO correction_changes VALUES (?, ?, ?)", (change, correction_id, state_before)
    )


def _content(correction: AnyCorrection) -> tuple[object, ...]:
    """The columns from point to created, as SQLite gives them back."""
    if isinstance(correction, Correction):
        slots = [None if slot is None else round(float(slot), 3) for slot in correction.slots]
        situation = json.dumps(slots), correction.goal_slot
    else:
        situation = json.dumps(dict(correction.features), sort_keys=True), 0
    return correction.point, correction.choice, *situation, correction.created + 0.0  # a float, never -0.0


def add(connection: Connection, correction: AnyCorrection, change: int) -> int:
    if isinstance(correction, FeatureCorrection):
        require_version(connection, FEATURES_VERSION)
    correction_id = connection.execute(
        f"INSERT INTO corrections ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?)",
        (correction.state, *sealed(*_content(correction))),
    ).lastrowid
    assert correction_id is not None
    if isinstance(correction, Correction) and correction.way is not None:
        connection.execute(f"CREATE TABLE IF NOT EXISTS {_WAYS}")
        row = sealed(correction_id, json.dumps(correction.way))
        connection.execute("INSERT INTO correction_ways VALUES (?, ?, ?)", row)
    _note(connection, change, correction_id, State.UNDONE)
    return correction_id


def require_room(connection: Connection, known_to_fit: int = 0) -> int:
    """Refuse a change that has passed the limit. Returns the highest id that new corrections can reach in it.

    Counting reads every row. Passing the answer back spares that, until an undone correction is enabled.
    """
    newest = newest_id(connection)
    if newest <= (fits := max(known_to_fit, MAX_CORRECTIONS)):
        return fits
    held = connection.execute(
        "SELECT count(*) FROM corrections WHERE state != ?", (State.UNDONE,)
    ).fetchone()[0]
    if held > MAX_CORRECTIONS:
        raise TouchlineError(
            f"a store holds at most {MAX_CORRECTIONS:,} corrections that are not undone", "limit"
        )
    return int(newest + MAX_CORRECTIONS - held)


def without_repeats(corrections: Iterable[AnyCorrection]) -> list[AnyCorrection]:
    """Of those that `holds` takes for the same, the one that decides: the last, or the last active one."""
    kept: dict[object, AnyCorrection] = {}
    for each in corrections:
        same = _content(each)
        if same not in kept or each.state == State.ACTIVE or kept[same].state != State.ACTIVE:
            kept.pop(same, None)
            kept[same] = each
    return list(kept.values())


def prepare_import(connection: Connection) -> None:
    """Let `holds` find a correction at once, however many have its slots.

    This is no new format version, so a robot that goes back to an earlier release still opens its store.
    """
    connection.execute(
        "CREATE INDEX IF NOT EXISTS corrections_by_content "
        "ON corrections (slots, created, point, choice, goal_slot)"
    )
    connection.execute("DROP INDEX IF EXISTS corrections_by_slots")


def holds(connection: Connection, correction: AnyCorrection) -> bool:
    """Whether the same demonstration, made at the same moment, is stored and not undone."""
    same = "WHERE point = ? AND choice = ? AND slots = ? AND goal_slot = ? AND created = ? AND state != ?"
    return any(_select(connection, same, *_content(correction), State.UNDONE))


def set_state(connection: Connection, ids: list[int] | None, state: State) -> dict[int, str]:
    """Change these corrections, or all but the undone ones. Returns those that changed, with their state."""
    change = latest_change(connection) + 1
    if ids is None:
        others, values = "state NOT IN (?, ?)", (state, State.UNDONE)
        connection.execute(
            f"INSERT INTO correction_changes SELECT ?, id, state FROM corrections WHERE {others}",
            (change, *values),
        )
        connection.execute(f"UPDATE corrections SET state = ? WHERE {others}", (state, *values))
        rows = connection.execute("SELECT correction FROM correction_changes WHERE change = ?", (change,))
        return {each: state for (each,) in rows}
    states = {correction.id: correction.state for correction in by_id(connection, ids)}
    if missing := [each for each in ids if each not in states]:
        raise TouchlineError(f"there is no correction {missing[0]}; nothing was changed")
    changed: dict[int, str] = {each: state for each, before in states.items() if before != state}
    for correction_id in changed:
        _note(connection, change, correction_id, states[correction_id])
        connection.execute("UPDATE corrections SET state = ? WHERE id = ?", (state, correction_id))
    return changed


def undo(connection: Connection) -> dict[int, str]:
    """Take back the latest change that still stands. Returns the corrections touched, with their state."""
    change = latest_change(connection)
    if not change:
        raise TouchlineError("there is nothing to undo")
    rows = "FROM correction_changes WHERE change = ?"
    states = dict(connection.execute(f"SELECT correction, state_before {rows}", (change,)))
    connection.execute(
        f"UPDATE corrections SET state = (SELECT state_before {rows} AND correction = corrections.id) "
        f"WHERE id IN (SELECT correction {rows})",
        (change, change),
    )
    connection.execute(f"DELETE {rows}", (change,))
    return states


def match_settings(connection: Connection, configured: Mapping[str, Any]) -> MatchSettings:
    """The configured settings, and for the rest those that the store began with.

    Later ones are not stored, so that going back to an earlier settings file restores its behaviour.
    """
    stored = stored_settings(connection)
    wanted = {}
    for name, default in MatchSettings()._asdict().items():
        wanted[name] = configured.get(name, stored.get(name, default))
        if name not in stored:
            store_setting(connection, name, wanted[name])
    return MatchSettings(**wanted)
