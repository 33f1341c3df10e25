"""Random edits, undos and exchanges between three libraries, against a plain model."""

from copy import deepcopy
from itertools import count, permutations
from random import Random

import pytest

from tests.library.helpers import everything, files_in, firsts, give
from touchline.runtime.errors import TouchlineError
from touchline.tools.library.exchange import export_automata

KEYS = ["a", "b"]
STATES = ["stand", "walk forward", "turn left", "walk back"]


class Plain:
    """One automaton's samples, each known by a number that is its first value."""

    def __init__(self):
        self.known, self.marks, self.lifted, self.steps = set(), set(), set(), []

    def active(self):
        return self.known - {number for number, _ in self.marks - self.lifted}

    def retire(self, numbers):
        self.marks |= {(number, next(SERIAL)) for number in numbers}

    def restore(self, numbers):
        self.lifted |= {mark for mark in self.marks if mark[0] in numbers}

    def undo(self):
        imported, before = self.steps.pop()
        if imported:
            self.known, self.marks, self.lifted = before.known, before.marks, before.lifted
        else:
            now = self.active()
            self.retire(now - before.active())
            self.restore(before.active() - now)

    def merge(self, other):
        self.known |= other.known
        self.marks |= other.marks
        self.lifted |= other.lifted

    def copy(self):
        copy = Plain()
        copy.merge(self)
        return copy


SERIAL = count(1)


class Member:
    def __init__(self, library, folder):
        self.library, self.folder, self.plain = library, folder, {key: Plain() for key in KEYS}
        for key in KEYS:
            library.define(key, ["timer"], STATES[:2])

    def histories(self):
        return {each.key: deepcopy(each) for each in self.library.histories() if each.key in KEYS}

    def edit(self, random, others):
        library, key, before = self.library, random.choice(KEYS), self.histories()
        name, plain = before[key].get("name"), self.plain[key]
        if before[key].get("deleted") and len({each.get("name") for each in before.values()}) == 1:
            return  # the name stands for the other automaton
        plains, stored = {key: each.copy() for key, each in self.plain.items()}, everything(self.folder)
        what = random.choice(["record"] * 3 + ["retire", "restore", "undo", "import"] * 2 + ["reshape"] * 4)
        state, other = random.choice(STATES), random.choice([*STATES, "fly"])
        try:
            if what == "record":
                library.record(name, state, {"timer": (number := next(SERIAL))}, state)
                plain.known.add(number)
            elif what in ("retire", "restore"):
                samples = library.samples(name) + library.samples(name, retired=True)
                # A sample whose import was undone is no longer in the plain model.
                chosen = [each for each in samples if each.values[0] in plain.known and random.random() < 0.3]
                getattr(library, what)(name, [each.id for each in chosen])
                getattr(plain, what)({each.values[0] for each in chosen})
            elif what == "undo":
                library.undo(name)
                plain.undo()
            elif what == "import":
                self.take(random.choice(others), random.choice(["all.json", "shared"]))
            elif (change := random.randrange(9)) == 0:
                numbers = {each.values[0] for each in library.samples(name) if each.state == state}
                library.remove_state(name, state)
                plain.retire(numbers)
            elif change == 1:
                library.save(name)
                what = "save"
            else:
                [
                    lambda: library.rename(name, random.choice(["a", "b", "c", "shoot"])),
                    lambda: library.replace_state(name, state, other),
                    lambda: library.add_state(name, other),
                    lambda: library.add_feature(name, "counter"),
                    lambda: library.remove_feature(name, "counter"),
                    lambda: library.delete(name),
                    lambda: library.undelete(name),
                ][change - 2]()
        except TouchlineError as error:
            assert what != "import", error
            assert everything(self.folder) == stored
            return
        after = self.histories()
        for each in KEYS:
            if what not in ("undo", "save") and after[each] != before[each]:
                self.plain[each].steps.append((what == "import", plains[each]))

    def take(self, other, form):
        give(other.library, self.library, other.folder / f"{next(SERIAL)} {form}")
        for key in KEYS:
            self.plain[key].merge(other.plain[key])

    def compare(self):
        for key, name in self.library.names_by_key().items():
            assert sorted(firsts(self.library, name)) == sorted(self.plain[key].active())
            assert (
                set(firsts(self.library, name, retired=True))
                >= self.plain[key].known - self.plain[key].active()
            )
            assert {each.state for each in self.library.samples(name)} <= {
                *self.library.entry(name).definition["states"]
            }


@pytest.mark.parametrize("seed", range(6))
def test_three_libraries_converge_and_lose_nothing(libraries, tmp_path, seed):
    random = Random(seed)
    members = [
        Member(each, tmp_path / name)
        for each, name in zip(libraries, ("library", "other", "third"), strict=True)
    ]
    for _ in range(120):
        member = random.choice(members)
        member.edit(random, [each for each in members if each is not member])
        member.compare()
    for member, other in [*permutations(members, 2)] * 2:
        member.take(other, "all.json")
        member.compare()
    results = []
    for member in members:
        library = member.library
        for key, history in member.histories().items():
            assert {each.content.values["timer"] for each in history.samples.values()} == member.plain[
                key
            ].known
        for name in library.names():
            library.save(name)
        export_automata(library, None, member.folder / "end")
        results.append(
            (files_in(member.folder / "end"), {name: library.bundle(name) for name in library.names()})
        )
    assert results[0] == results[1] == results[2]
