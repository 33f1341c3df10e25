"""The sanitizers find nothing in any kernel, with or without vector code, and both builds agree."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.cross.awkward import exercise_all
from tests.support.rigs import ROOT
from touchline.tools.cross.sources import BUILD_FILES

pytestmark = [pytest.mark.cross, pytest.mark.timeout(1200)]

CHECKS = "-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all"
# An optimising compiler squares by multiplying. The library's pow can differ from that in the last bit.
SQUARING = """
#define _GNU_SOURCE
#include <dlfcn.h>
double pow(double x, double y) {
    static double (*own)(double, double);
    if (!own) own = dlsym(RTLD_NEXT, "pow");
    return y == 2 ? x * x : own(x, y);
}
"""


def squaring(folder):
    (folder / "pow.c").write_text(SQUARING)
    run("gcc", "-shared", "-fPIC", "-o", "pow.so", "pow.c", "-Wl,--no-as-needed", "-lm", cwd=folder)
    return folder / "pow.so"


def run(*command, cwd=ROOT, **environment):
    done = subprocess.run(command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-4000:]
    return done.stdout.strip()


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("source")
    for name in ("ext", "runtime"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("*.so"))
    for name in BUILD_FILES:
        shutil.copy(ROOT / name, folder)
    return folder


@pytest.mark.parametrize("variant", ["-DTOUCHLINE_SCALAR", "-UTOUCHLINE_SCALAR"])
def test_every_kernel_under_the_sanitizers(source, tmp_path, variant):
    # The flags must follow those of setup.py. Unoptimised code builds sooner, and keeps every access.
    compilers = {
        name: f"""sh -c 'exec {compiler} "$@" -O0 {variant} {CHECKS}' --"""
        for name, compiler in (("CC", "gcc"), ("CXX", "g++"))
    }
    linkers = {"LDSHARED": f"gcc -shared {CHECKS}", "LDCXXSHARED": f"g++ -shared {CHECKS}"}
    build = sys.executable, "setup.py", "-q", "build_ext", "--force", f"--build-lib={tmp_path}"
    run(*build, cwd=source, CFLAGS="", CXXFLAGS="", **compilers, **linkers)
    kernels = tmp_path / "touchline/ext"
    assert all(b"__ubsan_handle" in module.read_bytes() for module in kernels.iterdir())
    libraries = " ".join(run("gcc", f"-print-file-name={name}.so") for name in ("libasan", "libstdc++"))
    libraries += f" {squaring(tmp_path)}"
    program = (
        f"import touchline.ext; touchline.ext.__path__[:] = [{str(kernels)!r}];"
        "from tests.cross.awkward import exercise_all; print(exercise_all())"
    )
    checked = {"LD_PRELOAD": libraries, "ASAN_OPTIONS": "detect_leaks=0", "PYTHONMALLOC": "malloc"}
    assert run(sys.executable, "-c", program, **checked) == exercise_all()
