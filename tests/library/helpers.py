"""What the library's tests share."""

import sqlite3
from contextlib import closing

from touchline.tools.library.exchange import export_automata, import_automata


def teach(library):
    """A saved child and its saved parent."""
    library.define("near", ["distance(X)"], ["walk to(X)", "done"], ["X"])
    library.record("near", "start", [2.0], "walk to(X)")
    library.record("near", "walk to(X)", [0.3], "done")
    library.save("near")
    library.define("top", ["done"], ["near(ball)", "stand"])
    library.record("top", "start", [False], "near(ball)")
    library.record("top", "near(ball)", [True], "stand")
    library.save("top")


def give(source, target, path):
    export_automata(source, None, path)
    import_automata(target, path)


def firsts(library, name, retired=False):
    """The first value of each sample."""
    return [sample.values[0] for sample in library.samples(name, retired)]


def everything(folder):
    """All that a library's file holds."""
    with closing(sqlite3.connect(folder / "library.db")) as connection:
        return list(connection.iterdump())


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}
