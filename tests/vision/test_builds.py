"""The builds with and without vector code agree, and the sanitizers find nothing in either."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from tests.support.rigs import ROOT
from tests.vision.exercise import digest
from touchline.ext.vision import Scanner

CHECKS = ["-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]


def run(*command, **environment):
    done = subprocess.run(command, cwd=ROOT, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout.strip()


def test_both_builds_under_the_sanitizers(tmp_path):
    library = shutil.which("gcc") and run("gcc", "-print-file-name=libasan.so")
    if not library or not Path(library).is_file():
        pytest.skip("needs GCC with its sanitizers")
    source, expected = tmp_path / "vision.c", digest(Scanner)
    directives = "boundscheck=False,wraparound=False,cdivision=True"
    run(
        sys.executable,
        "-m",
        "cython",
        "-X",
        directives,
        "--module-name",
        "vision",
        "ext/vision.pyx",
        "-o",
        source,
    )
    for variant in ("-DTOUCHLINE_SCALAR", "-UTOUCHLINE_SCALAR"):
        includes = ["-Iext", f"-I{sysconfig.get_path('include')}"]
        run(
            "gcc",
            "-shared",
            "-fPIC",
            "-O0",
            variant,
            *CHECKS,
            *includes,
            source,
            "-o",
            tmp_path / "vision.so",
        )
        program = [sys.executable, "-m", "tests.vision.exercise", tmp_path]
        assert (
            run(*program, LD_PRELOAD=library, ASAN_OPTIONS="detect_leaks=0", PYTHONMALLOC="malloc")
            == expected
        )
