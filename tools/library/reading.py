"""Opening a library, and what can be asked of it without learning. Its other parts build on this."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from pathlib import Path

from touchline.runtime.automata.calls import parse_call
from touchline.runtime.automata.linking import reserved_names
from touchline.runtime.automata.offer import Offer
from touchline.runtime.data import schema
from touchline.runtime.data.files import expanded
from touchline.runtime.data.store import Store
from touchline.tools.files.folders import DEFAULT_LIBRARY
from touchline.tools.learn import Sample
from touchline.tools.library.definitions import Definition, Entry
from touchline.tools.library.editing import Edit
from touchline.tools.library.formats import LIBRARY
from touchline.tools.library.history import History
from touchline.tools.library.offers import known_offer
from touchline.tools.library.tables import Step, Tables


class Reading:
    def __init__(self, folder: Path | str = DEFAULT_LIBRARY) -> None:
        self._store = Store(expanded(folder), LIBRARY)

    @contextmanager
    def _tables(self, writing: bool = False) -> Iterator[Tables]:
        with self._store.transaction(writing) as connection:
            yield Tables(connection)

    @contextmanager
    def _edit(self, what: str | None) -> Iterator[Edit]:
        with self._tables(writing=True) as tables:
            edit = Edit(tables, what, lambda: reserved_names(self.offer))
            yield edit
            edit.finish()

    def together(self, writing: bool = True) -> AbstractContextManager[object]:
        """All calls within see one state of the library, and an error that leaves it takes them all back."""
        return self._tables(writing)

    @cached_property
    def offer(self) -> Offer:
        with self._tables() as tables:
            return known_offer(tables.setting("offer"))

    def adopt(self, offer: Offer) -> None:
        """Remember a robot's own features, skills and targets, so that automata can be defined with them."""
        if offer != self.offer:
            with self._tables(writing=True) as tables:
                tables.put_setting("offer", offer)
            self.offer = offer

    def change_mark(self) -> object:
        """Differs after any change, by this program or another. Quick however large the library is."""
        return self._store.read(lambda db: (db.total_changes, db.execute("PRAGMA data_version").fetchone()))

    def names(self, deleted: bool = False) -> list[str]:
        with self._tables() as tables:
            return list(tables.names(deleted).values())

    def names_by_key(self) -> dict[str, str]:
        with self._tables() as tables:
            return tables.names()

    def entries(self) -> dict[str, Entry]:
        with self._tables() as tables:
            return {name: tables.entry(key) for key, name in tables.names().items()}

    def entry(self, name: str) -> Entry:
        with self._tables() as tables:
            return tables.entry(tables.key(name))

    def definition(self, name: str) -> Definition:
        with self._tables() as tables:
            history, needed, *_ = tables.outline(tables.key(name))
            return history.definition(needed, tables.shown)

    def samples(self, name: str, retired: bool = False) -> list[Sample]:
        with self._tables() as tables:
            return tables.samples(tables.key(name), not retired)

    def identities(self, name: str) -> dict[int, str]:
        """For each sample's id, the identity that it has in every library."""
        with self._tables() as tables:
            return {number: identity for identity, number in tables.ids(tables.key(name)).items()}

    def histories(self, names: Iterable[str] | None = None) -> list[History]:
        """What `merge` takes: of these automata, or of all, the deleted ones too."""
        with self._tables() as tables:
            keys = [*tables.names(), *tables.names(deleted=True)] if names is None else map(tables.key, names)
            return [tables.history(key).shared() for key in keys]

    def latest_change(self, name: str) -> Step | None:
        """What `undo` would take back."""
        with self._tables() as tables:
            return tables.latest_step(tables.key(name, or_deleted=True))


def among(text: str, known: Sequence[str], what: str) -> str:
    if text not in known and (text := str(parse_call(text))) not in known:
        raise schema.unknown(what, text, known)
    return text
