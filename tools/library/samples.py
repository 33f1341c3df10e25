"""A sample as it is stored and exchanged. Its content never changes, and its identity holds anywhere."""

import json
import os
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from hashlib import sha256
from typing import Any, NamedTuple

from touchline.runtime.automata.offer import Value

# Why a sample was retired: by a person, or since its row has left its file.
BY_HAND, BY_FILE = "hand", "file"
# The mark of a sample whose import was undone. It never leaves the library, so its owner keeps the sample.
NOT_IMPORTED = "import"

compact = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode


def digest(value: Any) -> str:
    return sha256(compact(value).encode()).hexdigest()[:12]


def unique() -> str:
    return os.urandom(6).hex()


class Content(NamedTuple):
    state: str  # the key of a state, as `to` is
    values: dict[str, Value]  # by feature name, sorted, without the missing ones
    to: str

    @classmethod
    def of(cls, state: str, values: Iterable[tuple[str, Value]], to: str) -> "Content":
        return cls(state, dict(sorted(pair for pair in values if pair[1] is not None)), to)

    def identity(self, suffix: object) -> str:
        """The suffix tells equal samples apart: a random one for a pick, and a count for a file's row."""
        return f"{digest(self)}-{suffix}"


def counted_identities(contents: Iterable[Content]) -> list[str]:
    """Identities that anyone who has the same rows arrives at."""
    seen: Counter[str] = Counter()
    identities = []
    for each in map(digest, contents):
        seen[each] += 1
        identities.append(f"{each}-{seen[each]}")
    return identities


class StoredSample(NamedTuple):
    """Each retirement leaves a mark, and a restore lifts only the marks that it has seen.

    So retiring a sample and taking that back never cancels a teammate's retirement of it.
    """

    content: Content
    order: int  # above that of every sample that its library had; the learner takes them in this order
    retired: frozenset[str] = frozenset()
    restored: frozenset[str] = frozenset()

    @property
    def active(self) -> bool:
        return self.retired <= self.restored

    @property
    def reasons(self) -> set[str]:
        return {mark.partition("-")[0] for mark in self.retired - self.restored}

    def retired_for(self, reasons: Collection[str]) -> "StoredSample":
        """Retired for just these reasons, or in force if there are none."""
        retired = self.retired - {NOT_IMPORTED}
        lifted = {mark for mark in retired if mark.partition("-")[0] not in reasons}
        new = {each if each == NOT_IMPORTED else f"{each}-{unique()}" for each in reasons}
        new = {mark for mark in new if mark == NOT_IMPORTED or mark.partition("-")[0] not in self.reasons}
        return self._replace(retired=retired | new, restored=self.restored | lifted)

    def merged(self, other: "StoredSample") -> "StoredSample":
        # The lower order, so that a row stays older than every correction that anyone made to it.
        retired = (self.retired | other.retired) - {NOT_IMPORTED}
        return StoredSample(
            self.content, min(self.order, other.order), retired, self.restored | other.restored
        )


def in_order(samples: Mapping[str, StoredSample]) -> list[tuple[str, StoredSample]]:
    return sorted(samples.items(), key=lambda pair: (pair[1].order, pair[0]))
