"""Cross-compiles whatever kernels setup.py builds."""

import hashlib
import os
import shlex
import shutil
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

from touchline.runtime.errors import TouchlineError
from touchline.tools.cross.binaries import beyond_geode
from touchline.tools.cross.cpus import CPUS, Cpu
from touchline.tools.cross.host import GCC, GXX, copy_tree, run
from touchline.tools.cross.sources import BUILD_FILES, KERNEL_PATTERNS, ROOT, robot_folders
from touchline.tools.cross.sysroot import ARCHITECTURE, PACKAGE_LIST, PYTHON, library_folders

BUILD_LIBRARIES = ("Cython", "pybind11", "setuptools")
CONFIGURATION = f"_sysconfigdata__{ARCHITECTURE}"


def fingerprint(cpu: Cpu, sysroot: Path) -> str:
    """A name that changes with anything that could change the compiled kernels."""
    tools = run("run the cross-compiler", GXX, "--version"), *map(version, BUILD_LIBRARIES)
    sources = [
        path for each in robot_folders() for pattern in KERNEL_PATTERNS for path in each.rglob(pattern)
    ]
    digest = hashlib.sha256(repr((cpu, tools)).encode())
    for path in (Path(__file__), sysroot / PACKAGE_LIST, ROOT / "setup.py", *sorted(sources)):
        digest.update(path.name.encode() + path.read_bytes())
    return digest.hexdigest()[:16]


def _environment(cpu: Cpu, sysroot: Path) -> dict[str, str]:
    # Headers and libraries are the bundle's own. Those of the host's cross-compiler may be newer.
    include = sysroot / "usr/include"
    own_headers = run("run the cross-compiler", GCC, "-print-file-name=include").strip()
    headers = [
        include / "c++/12",
        include / ARCHITECTURE / "c++/12",
        own_headers,
        include / ARCHITECTURE,
        include,
    ]
    flags = [*cpu.flags, "-DNDEBUG", "-fcf-protection=none", "-nostdinc", f"-I{include / PYTHON}"]
    libraries = [sysroot / "usr/lib/gcc/i686-linux-gnu/12", *library_folders(sysroot)]
    linking = [f"--sysroot={sysroot}", *(f"-{option}{each}" for each in libraries for option in "BL")]
    return {
        "CC": GCC,
        "CXX": GXX,
        "LDSHARED": f"{GCC} -shared",
        "LDCXXSHARED": f"{GXX} -shared",
        "CPPFLAGS": "",
        "CFLAGS": shlex.join([*flags, *(f"-isystem{each}" for each in headers[2:])]),
        "CXXFLAGS": shlex.join([*flags, *(f"-isystem{each}" for each in headers)]),
        "LDFLAGS": shlex.join(linking),
        "_PYTHON_HOST_PLATFORM": "linux-i686",
        "_PYTHON_SYSCONFIGDATA_NAME": CONFIGURATION,  # gives the modules the robot's file suffix
    }


def compile_kernels(cpu: Cpu, sysroot: Path, out: Path) -> None:
    """Puts each module under `out`, at the path that it is imported by."""
    with tempfile.TemporaryDirectory() as scratch:
        source, modules = Path(scratch, "source"), Path(scratch, "modules")
        for folder in robot_folders():
            copy_tree(folder, source / folder.name, "*.so")
        for name in BUILD_FILES:
            shutil.copy(ROOT / name, source)
        modules.mkdir()
        shutil.copy(sysroot / "usr/lib" / PYTHON / f"{CONFIGURATION}.py", modules)
        run(
            "compile the kernels",
            sys.executable,
            "setup.py",
            "--quiet",
            "build_ext",
            f"--build-lib={out}",
            f"--parallel={os.cpu_count() or 1}",
            cwd=source,
            PYTHONPATH=str(modules),
            **_environment(cpu, sysroot),
        )
    for module in out.rglob("*.so") if cpu == CPUS["geode"] else ():
        if found := beyond_geode(module):
            raise TouchlineError(f"{module.name} was compiled to use what a Geode lacks: {found[0]}")
