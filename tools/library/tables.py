"""The library's SQLite file: histories in and out, and what can be read without loading their samples."""

import json
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache, lru_cache
from itertools import chain, count, filterfalse
from sqlite3 import Connection
from typing import Any, NamedTuple

from touchline.runtime.automata.calls import plain_name
from touchline.runtime.data import schema
from touchline.tools.learn import Sample
from touchline.tools.library.definitions import Entry, same_shape
from touchline.tools.library.history import Fact, History, Unread, first_name, free_key, split_call
from touchline.tools.library.samples import Content, StoredSample, compact


class Step(NamedTuple):
    """One change to one automaton, as what it replaced. None stands for what was not there."""

    what: str  # such as "record" or "rename"
    facts: Mapping[str, Any]
    samples: Mapping[str, Any]  # by identity: the order, and the two lists of marks


class Summary(NamedTuple):
    history: History  # without its samples
    needed: list[str]
    basis: str
    size: int


class ReadSamples:
    """The samples of the latest reading, so that the next one decodes only those that are new."""

    def __init__(self) -> None:
        self.names: object = None  # of the features and states that they were read with
        self.by_row: dict[tuple[str, int], Sample] = {}


def _facts(text: str) -> dict[str, Fact]:
    return {about: Fact(*fact) for about, fact in json.loads(text).items()}


@lru_cache(maxsize=8)
def _defining_facts(text: str) -> dict[str, Fact]:
    return {about: fact for about, fact in _facts(text).items() if not about.startswith(("saved", "file:"))}


class Tables:
    """For the length of one transaction."""

    def __init__(self, connection: Connection) -> None:
        self._run, self._run_many = connection.execute, connection.executemany

    def _one(self, query: str, *values: object) -> Any:
        row = self._run(query, values).fetchone()
        return row and row[0]

    def setting(self, name: str) -> Any:
        return json.loads(self._one("SELECT value FROM settings WHERE name = ?", name) or "null")

    def put_setting(self, name: str, value: object) -> None:
        self._run("REPLACE INTO settings VALUES (?, ?)", (name, compact(value)))

    def names(self, deleted: bool = False) -> dict[str, str]:
        """By key, oldest first."""
        query = "SELECT key, name FROM histories WHERE deleted = ? AND name NOT NULL ORDER BY rowid"
        return dict(self._run(query, (deleted,)))

    def keys(self, name: str, deleted: bool = False) -> list[str]:
        """Of the automata with this name, the one changed last first. Only deleted ones share a name."""
        query = (
            "SELECT key FROM histories WHERE name = ? AND deleted = ? "
            "ORDER BY (SELECT max(id) FROM steps WHERE automaton = key) DESC, key"
        )
        return [key for (key,) in self._run(query, (name, deleted))]

    def key(self, name: str, or_deleted: bool = False) -> str:
        name = plain_name(name)
        if keys := self.keys(name) or (self.keys(name, deleted=True) if or_deleted else []):
            return keys[0]
        raise schema.unknown("automaton", name, self.names().values())

    def new_key(self, name: str) -> str:
        query = "SELECT key FROM histories WHERE key BETWEEN ?1 AND ?1 || '~~' AND name NOT NULL"
        return free_key(name, {key for (key,) in self._run(query, (name,))})

    def shown(self, behaviour: str) -> str:
        if not behaviour.startswith("@"):
            return behaviour
        key, rest = split_call(behaviour[1:])
        return str(self._one("SELECT name FROM histories WHERE key = ?", key) or first_name(key)) + rest

    def stored(self, behaviour: str, skills: Collection[str]) -> str:
        name, rest = split_call(behaviour)
        keys = [] if name in skills else self.keys(name)
        return f"@{keys[0]}{rest}" if keys else behaviour

    def mentioning(self, key: str) -> list[str]:
        """The keys of the automata that may use this one. It saves reading all the others."""
        query = (
            "SELECT key FROM histories WHERE NOT deleted AND key != ? "
            "AND (instr(facts, ?) OR instr(facts, ?)) ORDER BY rowid"
        )
        return [each for (each,) in self._run(query, (key, f'"@{key}', '"' + self.shown(f"@{key}")))]

    def summary(self, key: str, read: Callable[[str], dict[str, Fact]] = _facts) -> Summary:
        query = "SELECT facts, needed, basis, size FROM histories WHERE key = ?"
        facts, needed, basis, size = self._run(query, (key,)).fetchone() or ("{}", "[]", "", 0)
        return Summary(History(key, read(facts)), json.loads(needed), basis, size)

    def outline(self, key: str) -> Summary:
        """For reading only, and without the saved trees and the files' rows, which are slow to decode."""
        return self.summary(key, _defining_facts)

    def entry(self, key: str) -> Entry:
        history, needed, basis, size = self.summary(key)
        definition, saved = history.definition(needed, self.shown), history.saved(self.shown)
        current = saved and basis and history.get("saved")["basis"] == basis and same_shape(definition, saved)
        return Entry(definition, saved, not current, size)

    def history(self, key: str, only: Collection[str] | None = None) -> History:
        """For a change to a few samples and nothing else, `only` has their identities."""
        history, own = self.summary(key).history, "FROM stored_samples WHERE automaton = ?1"
        values = [key]
        if only is not None:
            values.append(compact(list(only)))
            among = "identity IN (SELECT value FROM json_each(?2))"
            rest, own = f"{own} AND active AND NOT {among}", f"{own} AND {among}"
            ends = self._run(
                f"SELECT DISTINCT json_extract(content, '$[0]', '$[2]') {rest}", values
            ).fetchall()
            places = self._run(f"SELECT place, identity {rest}", values).fetchall()
            history.unread = Unread(frozenset(chain.from_iterable(_contents(ends))), places)
        rows = self._run(f"SELECT content, identity, place, retired, restored {own}", values).fetchall()
        for content, (_, identity, order, retired, restored) in zip(_contents(rows), rows, strict=True):
            history.samples[identity] = StoredSample(
                Content(*content), order, frozenset(retired.split()), frozenset(restored.split())
            )
        return history

    def samples(self, key: str, active: bool = True, known: ReadSamples | None = None) -> list[Sample]:
        """Oldest first. A feature that a sample was recorded without is missing in it."""
        history, needed, *_ = self.outline(key)
        names, known = [feature["name"] for feature in history.features()], known or ReadSamples()
        state = cache(lambda each: self.shown(history.behaviour(each)))
        if known.names != (present := (names, {each: state(each) for each in needed})):
            known.names, known.by_row = present, {}
        query = (
            "SELECT content, id FROM stored_samples WHERE automaton = ? AND active = ? "
            "ORDER BY place, identity"
        )
        rows = self._run(query, (key, active)).fetchall()
        new = list(filterfalse(known.by_row.__contains__, rows))
        for row, (before, values, to) in zip(new, _contents(new), strict=True):
            known.by_row[row] = Sample(row[1], state(before), list(map(values.get, names)), state(to))
        samples = list(map(known.by_row.__getitem__, rows))
        if len(known.by_row) > 2 * len(rows):
            known.by_row = dict(zip(rows, samples, strict=True))
        return samples

    def ids(self, key: str) -> dict[str, int]:
        """By identity."""
        return dict(self._run("SELECT identity, id FROM stored_samples WHERE automaton = ?", (key,)))

    def next_order(self, key: str) -> int:
        """No sample's id is below its order."""
        return int(self._one("SELECT max(id) FROM stored_samples WHERE automaton = ?", key) or 0) + 1

    def _put_samples(self, key: str, samples: Mapping[str, StoredSample], ids: Mapping[str, int]) -> None:
        rows = (
            (key, ids[identity], identity, order, compact(content), *map(_marks, marks), marks[0] <= marks[1])
            for identity, (content, order, *marks) in samples.items()
        )
        self._run_many("REPLACE INTO stored_samples VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)

    def put(self, history: History, changed: Iterable[str]) -> None:
        """Store its facts, and the samples with these identities."""
        key, samples = history.key, {identity: history.samples[identity] for identity in changed}
        self._run(
            "INSERT INTO histories VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT (key) DO UPDATE "
            "SET name = ?2, deleted = ?3, needed = ?4, basis = ?5, size = ?6, facts = ?7",
            (
                key,
                history.get("name"),
                bool(history.get("deleted")),
                compact(sorted(history.needed_states())),
                history.basis(),
                history.size(),
                compact(history.facts),
            ),
        )
        if not samples:
            return
        # A sample's id is its order, and so the same in every library, unless another has it here.
        ids = self.ids(key)
        taken = set(ids.values())
        spare = count(max(*taken, *(each.order for each in samples.values()), 0) + 1)
        for identity, sample in samples.items():
            if identity not in ids:
                ids[identity] = next(spare) if sample.order in taken else sample.order
                taken.add(ids[identity])
        self._put_samples(key, samples, ids)

    def append(self, key: str, needed: Iterable[str], samples: Mapping[str, StoredSample]) -> None:
        """Add new samples without reading the others, so that a pick's cost does not grow with them."""
        self._put_samples(key, samples, {identity: each.order for identity, each in samples.items()})
        states = {state for each in samples.values() for state in (each.content.state, each.content.to)}
        self._run(
            "UPDATE histories SET needed = ?, basis = '', size = size + ? WHERE key = ?",
            (compact(sorted(states.union(needed))), len(samples), key),
        )

    def add_step(self, key: str, step: Step) -> None:
        self._run("INSERT INTO steps VALUES (NULL, ?, ?)", (key, compact(step)))

    def latest_step(self, key: str) -> Step | None:
        text = self._one("SELECT step FROM steps WHERE automaton = ? ORDER BY id DESC", key)
        return text and Step(*json.loads(text))

    def drop_latest_step(self, key: str) -> None:
        self._run("DELETE FROM steps WHERE id = (SELECT max(id) FROM steps WHERE automaton = ?)", (key,))

    def paths(self, key: str) -> dict[str, str]:
        """Where each of an automaton's sample files was last read on this computer, by the file's key."""
        rows = self._run("SELECT key, path FROM files WHERE automaton = ?", (key,))
        return {file: json.loads(path) for file, path in rows}

    def put_path(self, key: str, file: str, path: str) -> None:
        self._run("REPLACE INTO files VALUES (?, ?, ?)", (key, file, json.dumps(path)))  # it may not be UTF-8


def _contents(rows: list[Any]) -> Any:
    return json.loads(f"[{','.join(row[0] for row in rows)}]")  # one call is several times quicker


def _marks(marks: Any) -> str:
    return " ".join(sorted(marks))
