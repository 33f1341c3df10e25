"""What `touchline bundle` and the robot's command refuse. None of it needs a cross-compiler."""

import json
import subprocess
import sys
import tomllib

import pytest

from tests.support.rigs import ROOT, touchline

MANIFEST = {"format": "touchline-robot-bundle", "version": 1, "touchline": "1", "cpu": "atom", "needs": []}


def robot(*arguments):
    command = [sys.executable, "-m", "touchline.runtime", *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    assert "Traceback" not in done.stderr
    return done


def test_missing_tools_are_named_with_their_cure(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    done = touchline("bundle", "--cpu", "geode", "--out", tmp_path / "out")
    assert done.returncode == 1
    assert "apt-get install --no-install-recommends mmdebstrap gcc-i686-linux-gnu g++-i686" in done.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"lib": "mine"}, "holds lib, which is no part of a bundle"),
        ({"bundle.json": json.dumps(MANIFEST), "robot.toml": "mine"}, "holds robot.toml"),
        ({"bundle.json": json.dumps(MANIFEST | {"version": 2})}, "has format version 2"),
        ({"bundle.json": "{"}, "is damaged"),
        ({"bundle.json": "[" * 4000}, "is damaged"),
        ({"bundle.json": "{}"}, "is not in the touchline-robot-bundle format"),
    ],
)
def test_only_a_bundle_is_replaced(tmp_path, files, cause):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    done = touchline("bundle", "--cpu", "geode", "--out", tmp_path)
    assert (done.returncode, cause in done.stderr) == (1, True)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files


def test_the_self_test_fails_without_storage(tmp_path):
    (tmp_path / "file").touch()
    done = robot("--self-test", "--json", "--data-dir", tmp_path / "file/data")
    failed = [each["check"] for each in json.loads(done.stdout)["findings"] if each["verdict"] == "failed"]
    assert (done.returncode, failed) == (1, ["storage"])


def test_bad_settings_are_named(tmp_path):
    (tmp_path / "robot.toml").write_text("player = 0")
    done = robot("--self-test", "--config", tmp_path / "robot.toml")
    assert (done.returncode, "settings.player must be" in done.stderr) == (1, True)


def test_an_install_brings_the_libraries_that_compile_the_kernels():
    """With their versions: a fresh Python 3.11 environment holds a setuptools that is too old."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    assert set(project["build-system"]["requires"]) <= set(project["project"]["dependencies"])
