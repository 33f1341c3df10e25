"""The library's way from samples to a robot: learning, saving, checking and bundling."""

from functools import cached_property
from pathlib import Path

from touchline.runtime.automata.bundle import (
    Automaton,
    pack_bundle,
)
from touchline.runtime.automata.calls import parse_call, plain_name
from touchline.runtime.automata.linking import bottom_up, nested
from touchline.runtime.errors import TouchlineError
from touchline.tools.learn import Model
from touchline.tools.learn.checks import Flaw
from touchline.tools.learn.tree_learner import Learner
from touchline.tools.library.checking import check_family, require_sendable
from touchline.tools.library.definitions import Taught, as_automaton
from touchline.tools.library.editing import TRAIN, Edit, children, parents
from touchline.tools.library.history import History, first_name
from touchline.tools.library.reading import Reading
from touchline.tools.library.rows import follow_file
from touchline.tools.library.tables import ReadSamples


class Training(Reading):
    @cached_property
    def _learner(self) -> Learner:
        return Learner()

    @cached_property
    def _last_learnt(self) -> ReadSamples:
        return ReadSamples()

    def learn(self, name: str, seed: int | None = None) -> Model:
        """A model of the present samples. Nothing is stored until `save`."""
        with self._tables() as tables:
            key = tables.key(name)
            features, samples = (
                tables.outline(key).history.features(),
                tables.samples(key, known=self._last_learnt),
            )
        return self._learner.learn(features, samples, seed)

    def model(self, name: str) -> Model:
        """The saved model, or a fresh one if the automaton has changed since."""
        with self._tables() as tables:
            if tables.outline(tables.key(name)).basis:  # a pick clears it
                _, saved, unsaved, _ = self.entry(name)
                if saved is not None and not unsaved:
                    return Model(saved["features"], saved["trees"], self.samples(name), saved.get("seed"))
        return self.learn(name)

    def save(self, name: str, model: Model | None = None) -> list[str]:
        """Make it usable as a state and ready to send. Returns the automata that this affects."""
        with self._edit(None) as edit:
            self._save(edit, edit.open(name), model or self.model(name))
        return self.users(name)

    def _save(self, edit: Edit, history: History, model: Model) -> None:
        automaton = as_automaton(edit.definition(history), model)
        name = automaton["name"]
        require_sendable(name, self._saved_family(name, automaton, whole=False))
        edit.save(history, automaton)

    def present_name(self, name: str) -> str:
        """The name of a sample file's automaton, which may have been renamed since it was trained as this."""
        with self._tables() as tables:
            if not tables.keys(name):
                for key, present in tables.names().items():
                    if first_name(key) == name and tables.summary(key).history.each("file"):
                        return present
        return name

    def train(self, taught: Taught, path: Path, seed: int | None = None) -> list[str]:
        """Follow the sample file that `taught` was read from, learn and save, as one step to undo."""
        with self._edit(TRAIN) as edit:
            history = edit.open_or_make(name := taught.definition["name"])
            follow_file(edit, history, taught, path.resolve(), self.offer)
            edit.write(history)
            self._save(edit, history, self.learn(name, seed))
        return edit.notes

    def users(self, name: str) -> list[str]:
        """The saved automata that run this one, directly or through others, each after those that it uses."""
        with self._tables() as tables:
            names, found = [plain_name(name)], {}
            for each in names:
                for parent in parents(tables, tables.key(each), each):
                    if parent not in names and (saved := self.entry(parent).saved) and nested(saved, [each]):
                        names.append(parent)
                        found[parent] = saved
            return bottom_up(found)

    def family(self, name: str) -> list[str]:
        """An automaton's name, and then those of all that it uses, as it is defined or as it is saved."""
        with self._tables() as tables:
            names = [plain_name(name)]
            for each in names:
                definition, saved, *_ = self.entry(each)
                used = children(tables, definition) | (children(tables, saved) if saved else {})
                names += [child for child in used if child not in names]
            return names

    def _saved_family(self, name: str, draft: Automaton | None, whole: bool = True) -> dict[str, Automaton]:
        with self._tables() as tables:
            names, found = [plain_name(name)], {}
            for each in names:
                if automaton := draft if draft and each == names[0] else self.entry(each).saved:
                    found[each] = automaton
                    names += [child for child in children(tables, automaton) if child not in names]
                elif whole:
                    raise TouchlineError(f"'{each}' has not been saved yet")
            return found

    def hierarchy(self, name: str, draft: Automaton | None = None) -> list[Automaton]:
        """A saved automaton, or a draft in its place, after all the saved ones that it uses."""
        family = self._saved_family(name, draft)
        return [family[each] for each in bottom_up(family)]

    def bundle(self, root: str, draft: Model | None = None) -> bytes:
        """`root` names an automaton with its targets, such as "go to(ball)"."""
        call = parse_call(root, "the root")
        automaton = None if draft is None else as_automaton(self.definition(call.name), draft)
        return pack_bundle(str(call), self.hierarchy(call.name, automaton))

    def check(self, name: str) -> list[Flaw]:
        """Look over an automaton and all that it uses, as they would be sent."""
        with self._tables() as tables:
            definition, saved, *_ = self.entry(name)
            draft = None if saved else as_automaton(definition, self.learn(name))
            family = self._saved_family(name, draft, whole=False)
            flaws = check_family(tables, self.offer, definition["name"], family)
            return sorted(flaws, key=lambda flaw: flaw.kind == "untaught")
