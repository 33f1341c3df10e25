"""A library with many automata, and one with a large automaton."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from touchline.tools.bench import inputs
from touchline.tools.bench.processes import command
from touchline.tools.bench.timing import Case
from touchline.tools.library import Library
from touchline.tools.library.exchange import export_automata, import_automata


def _import_afresh(path: Path) -> None:
    with TemporaryDirectory(dir=path.parent) as place, Library(place) as library:
        import_automata(library, path)


def _undone(library: Library, change: Callable[..., object], *arguments: object) -> None:
    change("steer 0", *arguments)
    library.undo("steer 0")


def _rename_and_back(library: Library) -> None:
    library.rename("steer 0", "steer")
    library.undo("steer")


def _many_automata(folder: Path, size: int) -> Iterator[Case]:
    what, place = f"{size:,} automata", folder / str(size)
    with inputs.taught_library(place, size) as held:
        yield Case("list", "python", what, held.entries)
        yield Case("list", "command", what, partial(command, "library", "list", "--library", place))
        for form, path in (("file", place / "all.json"), ("folder", place / "shared")):
            export_automata(held, None, path)
            yield Case(f"export a {form}", "python", what, partial(export_automata, held, None, path))
            yield Case(f"import a new {form}", "python", what, partial(_import_afresh, path))
            again = partial(command, "library", "import", path, "--library", place)
            yield Case(f"import a known {form}", "command", what, again)
        export = partial(command, "library", "export", path, "--library", place)
        yield Case("export a folder", "command", what, export)
        yield from _merging(held, place, what)
        record = partial(_undone, held, held.record, "stand", [1.0, 0.0, True], "turn left")
        yield Case("record and undo", "python", what, record)
        yield Case(
            "add a feature and undo", "python", what, partial(_undone, held, held.add_feature, "timer")
        )
        yield Case("rename and undo", "python", what, partial(_rename_and_back, held))
        yield Case("check", "python", what, partial(held.check, "steer 2"))


def _merging(library: Library, folder: Path, what: str) -> Iterator[Case]:
    """A teammate has taught each automaton one thing more."""
    with Library(folder / "teammate") as other:
        other.merge(library.histories())
        with other.together():
            for name in other.names():
                other.record(name, "stand", [2.0, 1.0, True], "turn left")
        export_automata(other, None, folder / "pulled")

    def undo() -> None:
        with library.together():
            for name in library.names():
                library.undo(name)

    yield Case(
        "merge a teammate's", "python", what, partial(import_automata, library, folder / "pulled"), after=undo
    )


def _many_samples(folder: Path, size: int) -> Iterator[Case]:
    what, place = f"{size:,} samples", folder / f"{size} samples"
    with inputs.taught_library(place, 1, size) as held:
        export = partial(export_automata, held, None, place / "shared")
        export()
        yield Case("export a folder", "python", what, export)
        yield Case("import a new folder", "python", what, partial(_import_afresh, place / "shared"))
        yield from _merging(held, place, what)
        yield Case("retire and undo", "python", what, partial(_undone, held, held.retire, [1]))
        replace = partial(_undone, held, held.replace_state, "stand", "walk back")
        yield Case("replace a state and undo", "python", what, replace)
        record = partial(held.record, "steer 0", "stand", [1.0, 0.0, True], "turn left")
        yield Case("record", "python", what, record, after=partial(held.undo, "steer 0"))


def cases(folder: Path) -> Iterator[Case]:
    for size in (10, 250):
        yield from _many_automata(folder, size)
    for size in (200, 5_000):
        yield from _many_samples(folder, size)
