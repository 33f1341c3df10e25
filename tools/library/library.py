"""Automata from their definition, through samples and learning, to a bundle for a robot."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager

from touchline.runtime.automata.linking import bottom_up
from touchline.tools.library.definitions import Taught
from touchline.tools.library.editing import IMPORT
from touchline.tools.library.history import History
from touchline.tools.library.reshaping import Reshaping
from touchline.tools.library.rows import add_rows
from touchline.tools.library.teaching import Teaching
from touchline.tools.library.training import Training


class Library(Reshaping, Teaching, Training, AbstractContextManager["Library"]):
    """Every change is on the disk when its method returns, and a refused one leaves all as it was.

    Changes that can have effects which were not asked for by name return those as sentences.
    """

    def __exit__(self, *error: object) -> None:
        self._store.close()

    def merge(self, histories: Iterable[History]) -> list[str]:
        """Take in what another library knows. It is one step to undo for each automaton that it changes."""
        with self._edit(IMPORT) as edit:
            edit.merge(histories)
        return edit.notes

    def take_in(self, automata: Sequence[Taught]) -> list[str]:
        """As `merge`, for automata whose samples have no identity. It only adds."""
        with self._edit(IMPORT) as edit:
            histories = {
                each.definition["name"]: edit.open_or_make(each.definition["name"]) for each in automata
            }
            by_name = {each.definition["name"]: each for each in automata}
            # Children first, or each would count as retrained after its parent.
            for name in bottom_up({name: each.saved or each.definition for name, each in by_name.items()}):
                history, (_, _, saved, unsaved) = histories[name], by_name[name]
                rows = add_rows(edit, history, by_name[name])
                current = not unsaved and set(rows) == history.active().keys()
                if saved is not None and (current or history.get("saved") is None):
                    edit.save(history, saved, current)
        return edit.notes
