"""Exports and imports: between libraries, through git, and from the first release."""

import gzip
import json
import multiprocessing
import re
import subprocess

import pytest

from tests.library.helpers import everything, files_in, firsts, give, teach
from tests.support.rigs import ROOT
from touchline.runtime.errors import TouchlineError
from touchline.tools.library import Library
from touchline.tools.library.exchange import export_automata, import_automata, import_file

STORED = ROOT / "tests/stored"


@pytest.fixture(params=["all.json", "shared"])
def path(request, tmp_path):
    return tmp_path / request.param


@pytest.fixture
def pair(libraries, tmp_path):
    teach(libraries[0])
    give(*libraries[:2], tmp_path / "first.json")
    return libraries[:2]


def test_ids_trees_and_retired_samples_arrive(libraries, path):
    first, second, _ = libraries
    teach(first)
    first.retire("near", [2])
    give(first, second, path)
    assert first.entries() == second.entries() and first.identities("near") == second.identities("near")
    assert first.samples("near", retired=True) == second.samples("near", retired=True) != []
    assert first.bundle("top") == second.bundle("top")


def test_a_retirement_travels_and_outlasts_a_teammates_slip(pair, path):
    first, second = pair
    first.retire("near", [3])
    second.retire("near", [3])
    second.undo("near")
    for source, target in (pair[::-1], pair, pair[::-1]):
        give(source, target, path)
    assert firsts(first, "near") == firsts(second, "near") == [2.0, 2.0]
    second.restore("near", [3])
    give(second, first, path)
    assert firsts(first, "near") == [2.0, 2.0, 0.3]


def test_undoing_an_import_takes_nothing_from_its_sender(pair, path):
    first, second = pair
    first.record("near", "walk to(X)", [0.5], "done")
    give(first, second, path)
    second.undo("near")
    assert firsts(second, "near", retired=True) == [0.5]
    give(second, first, path)
    assert 0.5 in firsts(first, "near")
    give(first, second, path)
    assert 0.5 in firsts(second, "near")


def test_another_file_at_the_same_path_only_adds(libraries, tmp_path):
    for source, value in zip(libraries[1:], (1.0, 2.0), strict=True):
        source.define("wait", ["timer", "counter"][: 3 - int(value)], ["stand"])
        source.record("wait", "stand", {"timer": value}, "stand")
        give(source, libraries[0], tmp_path / "download.json")
    assert sorted(firsts(libraries[0], "wait")) == [1.0, 2.0]
    assert len(libraries[0].entry("wait").definition["features"]) == 2


def test_teaching_follows_a_teammates_renaming(pair, path):
    first, second = pair
    first.rename("near", "approach")
    first.replace_state("approach", "walk to(X)", "line up(X)")
    second.record("near", "walk to(X)", [0.5], "done")
    second.define("tour", [], ["near(goal)"])
    give(second, first, path)
    assert first.samples("approach")[-1][1:] == ("line up(X)", [0.5], "done")
    assert first.entry("tour").definition["states"] == ["start", "approach(goal)"]


def test_two_automata_that_were_given_one_name_stay_apart(pair, path):
    first, second = pair
    first.rename("near", "wait")
    second.define("wait", ["timer"], ["stand"])
    export_automata(first, None, path)
    assert "One is now 'wait 2'" in import_file(second, path).notes[0]
    assert second.entry("top").definition["states"][1] == "wait 2(ball)"


@pytest.mark.parametrize("name", ["backup.json", "backup.dot", "backup"])
def test_an_empty_library_replaces_no_backup(run, tmp_path, name):
    (tmp_path / name).write_text("kept")
    assert "the library is empty" in run("library", "export", tmp_path / name, library="mistyped", fails=True)
    assert (tmp_path / name).read_text() == "kept"


def test_more_automata_than_a_bundle_holds_come_back(libraries, path):
    with libraries[0].together():
        for number in range(257):
            libraries[0].define(f"wait {number}", [], ["stand"])
    give(*libraries[:2], path)
    assert len(libraries[1].names()) == 257


def test_text_comes_back_as_the_robot_reported_it(libraries, path):
    first, second, _ = libraries
    first.adopt(
        first.offer | {"features": first.offer["features"] | {"sign": first.offer["features"]["fallen"]}}
    )
    first.define("Lire", ["sign"], ["stand"])
    first.record("Lire", "stand", ["te\u0302te"], "stand")
    give(first, second, path)
    assert second.samples("Lire") == first.samples("Lire")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"distance(X)": 0.3', '"distance(X)": "near"', "since a sample has 'near'"),
        ('"distance(X)": 0.3', '"distance(X)": NaN', "'distance(X)' in"),
        ('"fact": "name"', '"fact": "nam"', "Did you mean 'name'"),
        ('"key": "near"', '"key": "../near"', "key must be a name"),
        ('"is": "done"', '"is": "@top"', "may not contain themselves"),
        ('"version": 2', '"version": 99', "upgrade"),
        ('"to": "done", "id', '"to" "done", "id', "not valid JSON"),
    ],
)
def test_a_bad_export_is_explained_and_changes_nothing(pair, libraries, tmp_path, path, old, new, message):
    export_automata(pair[0], None, path)
    file = path / "near.jsonl" if path.is_dir() else path
    file.write_text(file.read_text().replace(old, new))
    before = everything(tmp_path / "third")
    with pytest.raises(TouchlineError) as refusal:
        import_automata(libraries[2], path)
    assert message in str(refusal.value) and everything(tmp_path / "third") == before


@pytest.mark.parametrize("with_setting", [True, False])
def test_a_git_merge_gives_the_union_with_retirements_kept(pair, tmp_path, with_setting):
    first, second = pair
    shared = tmp_path / "repository" / "automata"

    def git(*arguments, check=True):
        command = ["git", "-c", "user.name=Coach", "-c", "user.email=coach@example.org", *arguments]
        return subprocess.run(command, cwd=shared.parent, capture_output=True, check=check).returncode

    def commit(library):
        export_automata(library, None, shared)
        if not with_setting:
            (shared / ".gitattributes").unlink()
        git("add", ".")
        git("commit", "-m", "Teach")

    shared.mkdir(parents=True)
    git("init", "-b", "one")
    commit(first)
    git("branch", "two")
    first.retire("near", [3])
    first.record("near", "walk to(X)", [0.4], "done")
    first.rename("near", "approach")
    first.save("approach")
    commit(first)
    git("checkout", "two")
    second.record("near", "walk to(X)", [0.9], "walk to(X)")
    second.add_feature("near", "timer")
    second.save("near")
    commit(second)
    assert (git("merge", "one", "-m", "Merge", check=False) == 0) == with_setting
    for library, name in zip(pair, ("one", "two"), strict=True):
        import_automata(library, shared)
        assert (sorted(firsts(library, "approach")), firsts(library, "approach", True)) == (
            [0.4, 0.9, 2, 2],
            [0.3],
        )
        library.save("approach")
        export_automata(library, None, tmp_path / name)
    assert first.bundle("top") == second.bundle("top")
    assert files_in(tmp_path / "one") == files_in(tmp_path / "two")


def test_exporting_before_importing_keeps_what_the_folder_holds(pair, libraries, tmp_path):
    for library, value in zip(pair, (0.4, 0.5), strict=True):
        library.record("near", "walk to(X)", [value], "done")
        export_automata(library, None, tmp_path / "shared")
    import_automata(libraries[2], tmp_path / "shared")
    assert sorted(firsts(libraries[2], "near")) == [0.3, 0.4, 0.5, 2, 2]


def released_library(folder):
    folder.mkdir()
    (folder / "library.db").write_bytes(gzip.decompress((STORED / "first/library.db.gz").read_bytes()))
    return folder


def test_copies_and_exports_of_a_released_library_do_not_double(opened, library, tmp_path, path):
    first, second = (opened(Library(released_library(tmp_path / name))) for name in "ab")
    samples, bundle = first.samples("go to"), first.bundle("zurück")
    assert bundle == gzip.decompress((STORED / "first/behaviours.bundle.gz").read_bytes())
    import_automata(library, STORED / "first/library.json")
    import_automata(first, STORED / "first/library.json")
    for source, target in ((first, second), (second, library), (library, first)):
        give(source, target, path)
        assert (target.samples("go to"), target.bundle("zurück")) == (samples, bundle)
        assert not {"unsaved", "retrained child"} & {each.kind for each in target.check("zurück")}


def test_a_released_export_keeps_the_features_that_it_lacks(library):
    library.define("go to", ["timer"], ["stand"], ["X"])
    before = library.entry("go to")
    import_automata(library, STORED / "first/library.json")
    assert len(library.entry("go to").definition["features"]) == 4
    library.undo("go to")
    assert library.entry("go to") == before


def test_the_stored_folder_holds_what_the_stored_file_holds(libraries):
    import_automata(libraries[0], STORED / "second/library")
    import_automata(libraries[1], STORED / "second/library.json")
    assert libraries[0].histories() == libraries[1].histories() != []


def open_together(barrier, folders):
    for folder in folders:
        barrier.wait(20)
        with Library(folder) as library:
            library.names()


def test_two_programs_open_a_new_or_released_library_at_once(tmp_path):
    folders = [tmp_path / f"new {n}" for n in range(20)] + [
        released_library(tmp_path / f"old {n}") for n in range(5)
    ]
    context = multiprocessing.get_context("spawn")
    barrier = context.Barrier(2)
    programs = [context.Process(target=open_together, args=(barrier, folders)) for _ in range(2)]
    for each in programs:
        each.start()
    for each in programs:
        each.join()
    assert [each.exitcode for each in programs] == [0, 0]


def with_keys(value, order):
    if isinstance(value, dict):
        return {key: with_keys(value[key], order) for key in order(value)}
    return [with_keys(each, order) for each in value] if isinstance(value, list) else value


@pytest.mark.parametrize("order", [sorted, reversed])
@pytest.mark.parametrize("form", ["shared", "shared.json"])
def test_the_order_of_keys_in_a_file_makes_no_difference(libraries, tmp_path, form, order):
    library, other, _ = libraries
    teach(library)
    orders = {"attack": {"nearest": "top", "all": "stand"}, "wait": {"all": "stand"}}
    library.define("team", ["timer"], [], orders=orders)
    library.record("team", "start", [0.0], "wait")
    library.record("team", "wait", [2.0], "attack")
    library.save("team")
    export_automata(library, None, path := tmp_path / form)
    for file in [path] if path.is_file() else path.glob("*.jsonl"):
        texts = [file.read_text()] if file == path else file.read_text().splitlines()
        file.write_text("\n".join(json.dumps(with_keys(json.loads(text), order)) for text in texts))
    before = everything(tmp_path / "library")
    import_automata(other, path)
    import_automata(library, path)
    assert everything(tmp_path / "library") == before
    assert other.bundle("team") == library.bundle("team")
    assert other.check("team") == library.check("team")
    for each, place in (library, "one"), (other, "two"):
        export_automata(each, None, tmp_path / place)
    assert files_in(tmp_path / "one") == files_in(tmp_path / "two")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (r"(\d)\.0\b", r"\1"),  # as JavaScript and jq write numbers
        (r"\n", "\r"),
        (r'"from": "start"', '"from": " START "'),
        (r'"to": "done", "identity"', '"to": "\N{FULLWIDTH LATIN SMALL LETTER D}one", "identity"'),
        (r'\{"distance\(X\)"', '{"Distance(X)"'),
    ],
)
def test_another_spelling_in_a_folder_edits_no_sample(libraries, tmp_path, old, new):
    library, other, _ = libraries
    teach(library)
    library.record("near", "walk to(X)", [1.0], "done")
    library.save("near")
    export_automata(library, None, tmp_path / "shared")
    file = tmp_path / "shared/near.jsonl"
    text, changes = re.subn(old, new, file.read_text())
    assert changes
    file.write_text(text)
    assert import_file(other, tmp_path / "shared").notes == []
    assert (other.entries(), other.identities("near")) == (library.entries(), library.identities("near"))
    assert other.bundle("top") == library.bundle("top")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"from": "start"', '"from": "start."', "must be a name"),
        ('X)": 0.3}', 'X)": NaN}', "must be a number"),
    ],
)
def test_a_bad_edit_of_a_sample_is_named(libraries, tmp_path, old, new, message):
    teach(libraries[0])
    export_automata(libraries[0], None, tmp_path / "shared")
    file = tmp_path / "shared/near.jsonl"
    file.write_text(text := file.read_text().replace(old, new))
    line = next(number for number, each in enumerate(text.splitlines(), 1) if new in each)
    with pytest.raises(TouchlineError, match=f"line {line}.* {message}"):
        import_file(libraries[1], file)
