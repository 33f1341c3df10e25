"""One change to the library. All changes end here, to be checked and to become a step that can be undone."""

from collections.abc import Callable, Collection, Iterable
from itertools import count

from touchline.runtime.automata.bundle import Automaton
from touchline.runtime.automata.linking import YIELDING_SKILLS, bottom_up, nested
from touchline.runtime.automata.offer import CATEGORY
from touchline.runtime.data import schema
from touchline.runtime.errors import TouchlineError
from touchline.tools.learn.samples import require_room
from touchline.tools.library.definitions import Definition, as_automaton
from touchline.tools.library.history import Fact, History
from touchline.tools.library.samples import BY_FILE, BY_HAND, NOT_IMPORTED, StoredSample
from touchline.tools.library.tables import Step, Tables

IMPORT, TRAIN = "import", "train"


class Everything:
    """Holds any name, so that `nested` gives all the behaviours that an automaton uses."""

    def __contains__(self, name: object) -> bool:
        return True


def children(tables: Tables, automaton: Automaton | Definition) -> dict[str, str]:
    """The keys of the automata that this one uses, by name."""
    return {name: keys[0] for name in nested(automaton, Everything()) if (keys := tables.keys(name))}


def parents(tables: Tables, key: str, name: str) -> list[str]:
    """The automata that use this one, as they are defined or as they are saved."""
    entries = map(tables.entry, tables.mentioning(key))
    return [
        definition["name"]
        for definition, saved, *_ in entries
        if nested(definition, [name]) or (saved and nested(saved, [name]))
    ]


def _changed(now: dict[str, StoredSample], before: dict[str, StoredSample]) -> list[str]:
    return [identity for identity, sample in now.items() if before.get(identity) != sample]


class Edit:
    """Open histories and change them, and then `finish`. An error anywhere rolls the transaction back."""

    def __init__(self, tables: Tables, what: str | None, skills: Callable[[], Collection[str]]) -> None:
        """Without `what`, the change is no step to undo."""
        self.tables, self._what, self._skills = tables, what, skills
        self.notes: list[str] = []  # what the user may not have expected
        self._histories: dict[str, History] = {}
        self._before: dict[str, History] = {}
        self._written: dict[str, History] = {}

    def stored(self, behaviour: str) -> str:
        bound = self.tables.stored(behaviour, ())
        return bound if bound == behaviour else self.tables.stored(behaviour, self._skills())

    def open_key(self, key: str, only: Collection[str] | None = None) -> History:
        """If just some samples will change, and no fact, `only` spares reading the others."""
        if key not in self._histories:
            self._histories[key] = history = self.tables.history(key, only)
            self._before[key], self._written[key] = history.copy(), history.copy()
        return self._histories[key]

    def open(self, name: str) -> History:
        return self.open_key(self.tables.key(name))

    def open_or_make(self, name: str) -> History:
        if keys := self.tables.keys(name):
            return self.open_key(keys[0])
        history = self.open_key(self.tables.new_key(name))
        self.name(history, name)
        return history

    def name(self, history: History, name: str) -> None:
        history.put("name", schema.name(name, "an automaton's name"))
        self.write(history)

    def definition(self, history: History) -> Definition:
        return history.definition(history.needed_states(), self.tables.shown)

    def define(self, history: History, definition: Definition) -> None:
        as_automaton(definition)
        history.define(definition, self.tables.shown, self.stored)

    def save(self, history: History, automaton: Automaton, current: bool = True) -> None:
        keys = children(self.tables, automaton).values()
        stamps = {key: self.tables.summary(key).history.stamp() for key in keys}
        history.save(automaton, self.stored, stamps, history.basis() if current else "")
        self.write(history)

    def write(self, history: History) -> None:
        """Let the tables show it as it is by now."""
        if history != (written := self._written[history.key]):
            self.tables.put(history, _changed(history.samples, written.samples))
            self._written[history.key] = history.copy()

    def merge(self, incoming: Iterable[History]) -> None:
        opened = []
        for other in incoming:
            opened.append(history := self.open_key(other.key))
            history.merge(other)
            self.write(history)
        for history in opened:
            if not history.get("deleted") and len(keys := self.tables.keys(name := history.get("name"))) > 1:
                # Two people gave one name to different automata. Everyone renames the same one.
                for key in sorted(keys, key=lambda key: (key != name, key))[1:]:
                    names = (f"{name[:58]} {number}" for number in count(2))
                    self.name(self.open_key(key), free := next(n for n in names if not self.tables.keys(n)))
                    self.notes.append(f"Two automata were called '{name}'. One is now '{free}'.")

    def undo(self, key: str) -> tuple[Step, list[str]]:
        """Returns the step, and the identities of the samples that it takes out of force or brings back."""
        step = self.tables.latest_step(key)
        history = self.open_key(key, step.samples if step and not step.facts else None)
        if step is None:
            raise TouchlineError(f"'{history.get('name')}' has nothing to undo")
        self.tables.drop_latest_step(key)
        active = history.active().keys()
        # An import is forgotten, so that undoing it takes nothing from the people it came from.
        # Any other step is answered by a newer change, which reaches those who have seen the step.
        forget = step.what == IMPORT
        for about, fact in step.facts.items():
            if not forget:
                part = history.get(about) if about.startswith(("state:", "feature:")) else None
                history.put(about, fact[1] if fact else part and part | {"kept": False})
            elif fact:
                history.facts[about] = Fact(*fact)
            else:
                history.facts.pop(about, None)
        if history.get("name") is None:  # the import had brought it
            history.facts.clear()
        for identity, before in step.samples.items():
            sample = history.samples[identity]
            if before is None and forget:
                history.samples[identity] = StoredSample(
                    sample.content, sample.order, frozenset([NOT_IMPORTED])
                )
            elif before is None:
                history.samples[identity] = sample.retired_for([BY_FILE if step.what == TRAIN else BY_HAND])
            else:
                old = StoredSample(sample.content, before[0], frozenset(before[1]), frozenset(before[2]))
                history.samples[identity] = old if forget else sample.retired_for(old.reasons)
        return step, list(active ^ history.active().keys())

    def finish(self) -> None:
        changed = [each for each in self._histories.values() if each != self._before[each.key]]
        for history in changed:
            self.write(history)
        reshaped = {}
        for history in changed:
            before = self._before[history.key]
            self._check(history, before)
            self._add_step(history, before)
            if _exists(history):
                reshaped[history.get("name")] = self.definition(history)
        waiting = list(reshaped.values())
        for definition in waiting:
            for name, key in children(self.tables, definition).items():
                if name not in reshaped:
                    reshaped[name] = self.tables.entry(key).definition
                    waiting.append(reshaped[name])
        bottom_up(reshaped)

    def _check(self, history: History, before: History) -> None:
        name, old_name = history.get("name"), before.get("name")
        if not _exists(history):
            if _exists(before) and self._what == IMPORT:
                self.notes.append(f"'{name}' was deleted. `touchline library restore` brings it back.")
            elif _exists(before):
                self._require_unused(history.key, old_name)
            return
        if len(self.tables.keys(name)) > 1:
            raise TouchlineError(f"there is already an automaton called '{name}'")
        if name != old_name and self._what is not None and name in self._skills():
            if self._what != IMPORT:
                raise TouchlineError(
                    f"'{name}' is the name of a skill; give the automaton another", "invalid"
                )
            # Format 1 allowed it, and a backup must open.
            self.notes.append(f"'{name}' has the name of a skill. Rename it, or neither can be sent.")
        is_new = name in YIELDING_SKILLS and name != old_name and self._what not in (None, IMPORT)
        if is_new and (users := parents(self.tables, history.key, name)):
            raise TouchlineError(f"'{users[0]}' uses the skill '{name}'; give the automaton another name")
        definition, active = self.definition(history), history.active()
        as_automaton(definition)
        require_room(history.size())
        for feature in definition["features"]:
            if feature["kind"] != CATEGORY:
                for sample in active.values():
                    if isinstance(value := sample.content.values.get(feature["name"]), str):
                        raise TouchlineError(
                            f"'{feature['name']}' cannot be of the kind {feature['kind']} in '{name}', "
                            f"since a sample has {value!r} there"
                        )
        if _exists(before):
            if name != old_name and self._what == IMPORT:
                self.notes.append(f"'{old_name}' is now called '{name}'.")
            kept = [feature["name"] for feature in definition["features"]]
            self.notes += [
                f"'{name}' no longer has the feature '{feature['name']}'. Its samples keep their values."
                for feature in before.features()
                if feature["name"] not in kept
            ]
            if retired := len(before.active().keys() - active.keys()):
                self.notes.append(
                    f"{retired} of the samples of '{name}' {'were' if retired > 1 else 'was'} retired."
                )

    def _require_unused(self, key: str, name: str) -> None:
        if (users := parents(self.tables, key, name)) and name not in self._skills():
            advice = "remove or replace that state, and save it"
            raise TouchlineError(f"'{name}' is used by '{users[0]}': {advice}")

    def _add_step(self, history: History, before: History) -> None:
        # Making an automaton is taken back by deleting it, and never by one undo too many.
        made = not before.facts and self._what != IMPORT
        facts = {
            about: before.facts.get(about)
            for about, fact in history.facts.items()
            if fact != before.facts.get(about) and (not made or about.startswith(("file:", "saved")))
        }
        samples = {}
        for identity in _changed(history.samples, before.samples):
            old = before.samples.get(identity)
            samples[identity] = old and [old.order, sorted(old.retired), sorted(old.restored)]
        if self._what and (facts or samples):
            self.tables.add_step(history.key, Step(self._what, facts, samples))


def _exists(history: History) -> bool:
    return history.get("name") is not None and not history.get("deleted")
