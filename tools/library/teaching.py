"""The library's changes to samples: recording, retiring and restoring them, and undoing any change."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from touchline.runtime.automata.bundle import (
    check_values,
)
from touchline.runtime.automata.calls import parse_call
from touchline.runtime.errors import TouchlineError
from touchline.tools.learn import Sample
from touchline.tools.learn.guards import ENDINGS
from touchline.tools.learn.samples import require_room
from touchline.tools.library.checking import is_one_shot
from touchline.tools.library.reading import Reading, among
from touchline.tools.library.samples import BY_HAND, Content, StoredSample, unique
from touchline.tools.library.tables import Step


class Teaching(Reading):
    def record(
        self, name: str, state: str, values: Sequence[Any] | Mapping[str, Any], to: str, stay: bool = True
    ) -> list[Sample]:
        """Store what the coach did, with the `stay` sample that goes with it, as one step to undo.

        `values` are in the order of the features, or by their names; those left out are then missing.
        """
        with self._tables(writing=True) as tables:
            history, needed, _, size = tables.outline(key := tables.key(name))
            definition, keys = (
                history.definition(needed, tables.shown),
                history.keys_by_state(needed, tables.shown),
            )
            state, to = (among(each, definition["states"], f"state of '{name}':") for each in (state, to))
            names = [feature["name"] for feature in definition["features"]]
            given = list(map(values.get, names)) if isinstance(values, Mapping) else values
            seen, first = check_values(given, definition["features"], "the sample"), tables.next_order(key)
            new = []
            if (to != "start" or not stay) and parse_call(state).name not in ENDINGS:
                new.append(Sample(first, state, seen, to))
            if stay and to != state and not is_one_shot(tables, self.offer, to, definition):
                cleared = [
                    False if each in ENDINGS else value for each, value in zip(names, seen, strict=True)
                ]
                new.append(Sample(first + len(new), to, cleared, to))
            require_room(size + len(new))
            stored = {}
            for each in new:
                content = Content.of(keys[each.state], zip(names, each.values, strict=True), keys[each.to])
                stored[content.identity(unique())] = StoredSample(content, each.id)
            if stored:
                tables.append(key, needed, stored)
                tables.add_step(key, Step("record", {}, dict.fromkeys(stored)))
            return new

    def retire(self, name: str, ids: Iterable[int]) -> None:
        self._set_active(name, ids, active=False)

    def restore(self, name: str, ids: Iterable[int]) -> None:
        self._set_active(name, ids, active=True)

    def _set_active(self, name: str, ids: Iterable[int], active: bool) -> None:
        with self._edit("restore" if active else "retire") as edit:
            identities, ids = self.identities(name), sorted(set(ids))
            chosen = [identities[each] for each in ids if each in identities]
            samples = edit.open_key(edit.tables.key(name), chosen).samples
            for each in ids:
                if each not in identities or (sample := samples[identities[each]]).active == active:
                    kind = "retired" if active else "active"
                    raise TouchlineError(f"'{name}' has no {kind} sample {each}; nothing was changed")
                samples[identities[each]] = sample.retired_for([] if active else [BY_HAND])

    def undo(self, name: str, only_samples: bool = False) -> list[int]:
        """Take back the latest change to an automaton, other than a save. Returns the samples touched.

        With `only_samples`, as in a lesson, a change that did more than add or retire samples is refused.
        """
        with self._edit(None) as edit:
            key = edit.tables.key(name, or_deleted=True)
            step, touched = edit.undo(key)
            if only_samples and step.facts:
                raise TouchlineError(
                    f"'{name}' has nothing to undo here; `touchline library undo` takes back its {step.what}"
                )
            return sorted(map(edit.tables.ids(key).__getitem__, touched))
