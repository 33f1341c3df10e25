"""Each folder imports only what it may, so that the robot side needs nothing from the laptop."""

import ast
import sys

import pytest

from tests.support.rigs import ROOT

ROBOT_LIBRARIES = {*sys.stdlib_module_names, "msgpack", "zmq"}
MAY_IMPORT = {
    "ext": {"touchline.ext", "_typeshed"},
    "runtime": {"touchline.ext", "touchline.runtime"},
}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield "." * node.level + (node.module or "")


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_imports(folder):
    found = {
        (path.name, ".".join(name.split(".")[: 2 if name.startswith("touchline") else 1]))
        for path in (ROOT / folder).rglob("*.py*")
        if path.suffix in (".py", ".pyi")
        for name in imports(path)
    }
    assert found
    assert [pair for pair in found if pair[1] not in ROBOT_LIBRARIES | MAY_IMPORT[folder]] == []
