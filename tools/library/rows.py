"""Taking in samples that come without an identity: the rows of a sample file, or an export of format 1."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from touchline.runtime.automata.offer import Offer
from touchline.tools.library.definitions import Definition, Taught
from touchline.tools.library.editing import Edit
from touchline.tools.library.history import History, free_key, split_call
from touchline.tools.library.samples import (
    BY_FILE,
    NOT_IMPORTED,
    Content,
    StoredSample,
    counted_identities,
    digest,
    in_order,
)

MAX_ORDER = 2**53  # what any reader of JSON holds exactly


def _known_rows(edit: Edit, history: History, contents: list[Content]) -> list[str | None]:
    """For each row, the sample that it already is: under the names that it came with, or the present ones."""
    found = [each if each in history.samples else None for each in counted_identities(contents)]
    if None not in found or not history.samples:
        return found
    features, taken = {feature["name"] for feature in history.features()}, set(found)
    keys = {key for each in history.samples.values() for key in (each.content.state, each.content.to)}
    states = {key: edit.tables.shown(history.behaviour(key)) for key in keys}
    spare = defaultdict(list)
    for identity, sample in sorted(in_order(history.samples), key=lambda pair: pair[1].active):
        if identity not in taken:
            state, values, to = sample.content
            visible = {name: value for name, value in values.items() if name in features}
            spare[digest([states[state], visible, states[to]])].append(identity)
    return [
        identity or (spare[digest(content)] or [None]).pop()  # type: ignore[list-item]
        for identity, content in zip(found, contents, strict=True)
    ]


def _widened(old: Definition, new: Definition) -> Definition:
    """The new definition with all that the old one has, since other samples need it."""
    features = {feature["name"]: feature for feature in old["features"] + new["features"]}
    wide = new.copy()
    wide["features"], wide["states"] = (
        list(features.values()),
        list(dict.fromkeys(old["states"] + new["states"])),
    )
    if "orders" in old:
        wide["orders"] = old["orders"] | new.get("orders", {})
    return wide


def add_rows(edit: Edit, history: History, taught: Taught) -> list[str]:
    """Add the rows that it does not have, in force or retired. Returns the identity of each row."""
    definition, old = taught.definition.copy(), edit.definition(history)
    names = [feature["name"] for feature in definition["features"]]
    contents = [
        Content.of(each.state, zip(names, each.values, strict=True), each.to) for each in taught.samples
    ]
    known = _known_rows(edit, history, contents)
    # What was renamed or removed since does not come back with rows that are already here.
    used = {state for each, found in zip(contents, known, strict=True) if not found for state in each[::2]}
    states, features = history.each("state"), history.each("feature")
    definition["states"] = [each for each in definition["states"] if each in used or each not in states]
    definition["features"] = [
        each for each in definition["features"] if used or features.get(each["name"], {"kept": True})["kept"]
    ]
    edit.define(history, _widened(old, definition))
    keys = history.keys_by_state(history.needed_states(), edit.tables.shown)
    order, counts = edit.tables.next_order(history.key), defaultdict[str, int](int)
    identities = []
    for sample, content, identity in zip(taught.samples, contents, known, strict=True):
        if identity is None:
            content = content._replace(state=keys[content.state], to=keys[content.to])
            name = digest(content)
            while identity is None or identity in history.samples:
                counts[name] += 1
                identity = f"{name}-{counts[name]}"
            if type(sample.id) is int and order < sample.id < MAX_ORDER // 2:
                order = sample.id  # so that it keeps its id
            history.samples[identity] = StoredSample(content, order)
            order += 1
        elif NOT_IMPORTED in (held := history.samples[identity]).retired:
            history.samples[identity] = held.merged(held)
        identities.append(identity)
    return identities


def _earlier_version(
    files: Mapping[str, Any], paths: Mapping[str, str], path: Path, rows: set[str]
) -> str | None:
    """The file that was last read from this path, or else one that has gone and had mostly these rows."""
    if same := [key for key in files if paths.get(key) == str(path)]:
        return same[0]
    shares = {
        key: len(rows.intersection(file["rows"])) / len(file["rows"])
        for key, file in sorted(files.items())
        if file["rows"]
        and file["type"] == path.suffix.lower()
        and not (key in paths and Path(paths[key]).exists())
    }
    return max((key for key in shares if shares[key] >= 0.5), key=shares.__getitem__, default=None)


def follow_file(edit: Edit, history: History, taught: Taught, path: Path, offer: Offer) -> None:
    """Add a sample file's rows, and retire those that it has lost, unless another file has them."""
    files, before = history.each("file"), dict(history.samples)
    rows = set(add_rows(edit, history, taught))
    key = _earlier_version(files, edit.tables.paths(history.key), path, rows)
    earlier = set(files[key]["rows"]) if key else set()
    elsewhere = {row for each, file in files.items() if each != key for row in file["rows"]}
    # A sample that came some other way is not the file's to take away.
    rows = {
        row
        for row in rows
        if row not in before
        or row in earlier
        or row in elsewhere
        or before[row].reasons & {BY_FILE, NOT_IMPORTED}
    }
    for row in rows - earlier:
        history.samples[row] = history.samples[row].retired_for(history.samples[row].reasons - {BY_FILE})
    lost = (earlier - rows - elsewhere) & history.samples.keys()
    for row in lost:
        history.samples[row] = history.samples[row].retired_for(history.samples[row].reasons | {BY_FILE})
    key = key or free_key(digest(sorted(rows)), files)
    history.put(f"file:{key}", {"type": path.suffix.lower(), "rows": sorted(rows)})
    edit.tables.put_path(history.key, key, str(path))
    if lost:
        _drop_mistakes(edit, history, [history.samples[row].content for row in lost], taught, offer)


def _drop_mistakes(edit: Edit, history: History, lost: list[Content], taught: Taught, offer: Offer) -> None:
    """A misspelt state or column goes with the last row that had it. No robot could run it."""
    for key in {state for each in lost for state in each[::2]} - history.needed_states():
        state = history.get(f"state:{key}")
        known = ("@", *offer["skills"], *history.each("order"))
        if state and state["is"][0] not in known and split_call(state["is"])[0] not in known:
            history.put(f"state:{key}", state | {"kept": False})
    wanted = {name for each in history.active().values() for name in each.content.values}
    wanted.update(feature["name"] for feature in taught.definition["features"])
    for name in {name for each in lost for name in each.values} - wanted:
        if (feature := history.get(f"feature:{name}")) and split_call(name)[0] not in offer["features"]:
            history.put(f"feature:{name}", feature | {"kept": False})
