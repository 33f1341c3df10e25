"""Each folder imports only what it may, so that the robot side needs nothing from the laptop."""

import ast
import re
import subprocess
import sys
from graphlib import TopologicalSorter

import pytest

from tests.support.rigs import ROOT

ROBOT_LIBRARIES = {*sys.stdlib_module_names, "msgpack", "zmq"}
MAY_IMPORT = {
    "darwin_bridge": {"touchline.darwin_bridge", "touchline.ext", "touchline.runtime"},
    "naoqi_bridge": {"touchline.ext", "touchline.runtime", "touchline.naoqi_bridge"},
    "runtime": {"touchline.ext", "touchline.runtime"},
}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            package = ("touchline", *path.relative_to(ROOT).parts[: -node.level]) if node.level else ()
            yield from (".".join((*package, node.module, alias.name)) for alias in node.names)


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_imports(folder):
    found = {
        (path.name, ".".join(name.split(".")[: 2 if name.startswith("touchline") else 1]))
        for path in (ROOT / folder).rglob("*.py")
        for name in imports(path)
    }
    assert found
    assert [pair for pair in found if pair[1] not in ROBOT_LIBRARIES | MAY_IMPORT[folder]] == []


def test_no_imports_run_in_a_circle():
    paths = {
        ".".join(("touchline", *path.relative_to(ROOT).with_suffix("").parts)).removesuffix(".__init__"): path
        for folder in (*MAY_IMPORT, "tools")
        for path in (ROOT / folder).rglob("*.py")
    }
    # What is imported is a module, or else a name in one.
    uses = {
        module: {name if name in paths else name.rpartition(".")[0] for name in imports(path)} & paths.keys()
        for module, path in paths.items()
    }
    assert "touchline.runtime.control.agent" in uses["touchline.runtime.control.loop"]
    TopologicalSorter(uses).prepare()  # raises CycleError, with the circle


def test_kernels_import_nothing_of_ours():
    sources = "".join(path.read_text() for kind in ("pyx", "pxd") for path in ROOT.glob(f"ext/**/*.{kind}"))
    imported = set(re.findall(r"^(?:from|c?import) (\w+)", sources, re.MULTILINE))
    assert "libc" in imported
    imported -= {path.parent.name for path in ROOT.glob("ext/*/*.pxd")}  # a kernel's own parts
    assert imported <= {"cython", "cpython", "libc", "libcpp", "posix", *sys.stdlib_module_names}


def diagram():
    """The paths in the architecture page's tree. Each level is indented by two more spaces."""
    tree = (ROOT / "docs/architecture.md").read_text().split("```")[1]
    path = []
    for indent, name in re.findall(r"^( *)(\S+) ", tree, re.MULTILINE):
        path[len(indent) // 2 :] = [name]
        yield ROOT.joinpath(*path)


def test_the_diagram_names_every_folder_and_loose_module_and_nothing_else():
    sources = [
        path
        for folder in (*MAY_IMPORT, "ext", "tools")
        for path in (ROOT / folder).rglob("*")
        if path.suffix in (".py", ".pyx", ".pxd", ".hpp", ".js", ".service") and path.stem != "__init__"
    ]
    loose = {path for path in sources if path.parent in (ROOT / "runtime", ROOT / "ext")}
    named = set(diagram())
    assert ({path.parent for path in sources} | loose) - named == set()
    assert [path for path in named if not path.exists()] == []


@pytest.mark.parametrize(
    ("command", "spared"),
    [("train", "touchline.runtime.world"), ("replay", "touchline.tools.library")],
)
def test_a_command_starts_without_what_it_may_not_need(command, spared):
    program = f"import sys, touchline.tools.commands.{command}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert {"numpy", "zmq", spared} & {*loaded} == set()
