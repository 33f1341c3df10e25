"""Lays out a robot bundle: Python, its libraries, the robot's side of touchline, launchers and licences."""

import json
import shutil
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from importlib.metadata import distribution
from pathlib import Path
from zlib import crc32

from touchline.runtime import VERSION
from touchline.runtime.errors import TouchlineError
from touchline.runtime.process.manifest import FORMAT, FORMAT_VERSION, MANIFEST, Manifest, read_manifest
from touchline.tools.cross import kernels
from touchline.tools.cross.binaries import carry_libraries
from touchline.tools.cross.cpus import CPUS
from touchline.tools.cross.host import cached, copy_tree, require_tools, run
from touchline.tools.cross.sources import KERNEL_PATTERNS, ROOT, robot_folders
from touchline.tools.cross.sysroot import PACKAGE_LIST, PACKAGES, PYTHON, SOURCES, fetch_sysroot

MODULES = Path("lib", PYTHON)
CHECKSUMS = Path("lib", "checksums.txt")  # tells a later build what was edited or added since
# OpenSSL holds instructions that a Geode lacks; hashlib works without it. The rest has no use on a robot.
LEFT_OUT = (
    *("_ssl.*", "_hashlib.*", "_crypt.*", "nis.*", "_dbm.*", "_curses*", "readline.*", "_codecs_*"),
    *("*test*.so", "xx*", "_xx*", "config-*", "test", "tests", "distutils", "pydoc_data", "curses", "dbm"),
    *("venv", "turtle.py", "sitecustomize.py", "EXTERNALLY-MANAGED", "dist-packages", "cffi"),
    *("*.pxd", "*.pyi", "*.h"),
)
# Sets no variable, since a bridge may start the robot's own Python. With -I it ignores those of the robot.
LAUNCHER = f"""#!/bin/sh
root=$(dirname "$(dirname "$(readlink -f "$0")")")
exec "$root/lib/ld-linux.so.2" --inhibit-cache --library-path "$root/lib" \\
    "$root/libexec/{PYTHON}" -I -S -X utf8 {{}}"$@"
"""
LAUNCHERS = {"python": "", "touchline-robot": "-m touchline.runtime "}


def make_robot_bundle(cpu: str, out: Path, own_code: Sequence[Path], announce: Callable[[str], None]) -> None:
    """Builds a robot bundle at `out`. An earlier one is replaced once the new one is complete."""
    out = out.resolve()
    _require_replaceable(out)
    require_tools()

    def step(message: str, name: str, make: Callable[[Path], None]) -> Path:
        def announced(folder: Path) -> None:
            announce(message)
            make(folder)

        return cached(name, announced)

    name = f"sysroot-{crc32(repr((SOURCES, PACKAGES)).encode()):08x}"
    sysroot = step("Downloading Debian's 32-bit packages", name, fetch_sysroot)
    name = f"python-{crc32(Path(__file__).read_bytes() + (sysroot / PACKAGE_LIST).read_bytes()):08x}"
    python = step("Preparing the robot's Python", name, partial(_lay_out_python, sysroot))
    name = f"kernels-{cpu}-{kernels.fingerprint(CPUS[cpu], sysroot)}"
    compiled = step("Compiling the kernels", name, partial(kernels.compile_kernels, CPUS[cpu], sysroot))

    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=out.parent) as scratch:
        bundle = Path(scratch, "bundle")
        shutil.copytree(python, bundle)
        _add_touchline(bundle, compiled, sysroot)
        _add_own_code(bundle, own_code)
        manifest = Manifest(FORMAT, FORMAT_VERSION, VERSION, cpu, list(CPUS[cpu].needs))
        (bundle / MANIFEST).write_text(json.dumps(manifest._asdict(), indent=2) + "\n")
        (bundle / CHECKSUMS).write_bytes(b"".join(_checksums(bundle)))
        _open_to_all(bundle)
        if out.exists():
            out.rename(Path(scratch, "replaced"))
        bundle.rename(out)


def _require_replaceable(out: Path) -> None:
    if not out.exists():
        return
    if not out.is_dir():
        raise TouchlineError(f"{out} is a file; name a folder for the bundle")
    ours = {"bin", "lib", "libexec", "licences", MANIFEST} if read_manifest(out) else set()
    if foreign := sorted(path.name for path in out.iterdir() if path.name not in ours):
        raise TouchlineError(f"{out} holds {foreign[0]}, which is no part of a bundle; name another folder")
    if (out / CHECKSUMS).exists():
        built = set((out / CHECKSUMS).read_bytes().splitlines(keepends=True))
        if changed := [path for line, path in _checksums(out).items() if line not in built]:
            raise TouchlineError(
                f"{changed[0]} was edited or added since the bundle was built, and would be lost; "
                "move it out, or name another folder"
            )


def _checksums(bundle: Path) -> dict[bytes, Path]:
    """Each file by its line in the list of checksums. Python rewrites its caches, so they do not count."""
    return {
        b"%08x %s\n" % (crc32(path.read_bytes()), bytes(path.relative_to(bundle))): path
        for path in sorted(bundle.rglob("*"))
        if path.is_file() and path.suffix != ".pyc" and path != bundle / CHECKSUMS
    }


def _lay_out_python(sysroot: Path, bundle: Path) -> None:
    copy_tree(sysroot / "usr" / MODULES, bundle / MODULES, *LEFT_OUT)
    for package in ("msgpack", "zmq"):
        copy_tree(sysroot / "usr/lib/python3/dist-packages" / package, bundle / MODULES / package, *LEFT_OUT)
    for folder in ("bin", "libexec"):
        (bundle / folder).mkdir()
    interpreter = shutil.copy(sysroot / "usr/bin" / PYTHON, bundle / "libexec" / PYTHON)
    carry_libraries([Path(interpreter), *bundle.rglob("*.so")], sysroot, bundle / "lib")
    for name, arguments in LAUNCHERS.items():
        (bundle / "bin" / name).write_text(LAUNCHER.format(arguments))
        (bundle / "bin" / name).chmod(0o755)
    _precompile(bundle, [bundle / MODULES], "unchecked-hash")

    licences = bundle / "licences"
    copy_tree(sysroot / "usr/share/common-licenses", licences / "common-licenses")
    shutil.copy(sysroot / PACKAGE_LIST, licences)
    for notice in sysroot.glob("usr/share/doc/*/copyright"):
        shutil.copy(notice, licences / f"{notice.parent.name}.txt")


def _add_touchline(bundle: Path, compiled: Path, sysroot: Path) -> None:
    package = bundle / MODULES / "touchline"
    for folder in robot_folders():
        copy_tree(folder, package / folder.name, "*.so", "*.pyi", *KERNEL_PATTERNS)
    copy_tree(compiled, bundle / MODULES)
    carry_libraries(package.rglob("*.so"), sysroot, bundle / "lib")
    _precompile(bundle, [package], "checked-hash")  # so that an edit made on the robot takes effect

    shutil.copy(ROOT / "LICENSE", bundle / "licences/touchline.txt")
    (notice,) = (file for file in distribution("pybind11").files or () if file.name == "LICENSE")
    (bundle / "licences/pybind11.txt").write_text(notice.read_text())  # it is compiled into the kernels


def _add_own_code(bundle: Path, paths: Sequence[Path]) -> None:
    for path in map(Path.resolve, paths):
        name, target = path.name.removesuffix(".py"), bundle / MODULES / path.name
        if not name.isidentifier() or not (path.is_dir() or path.suffix == ".py"):
            raise TouchlineError(f"{path} cannot be imported: name a .py file or a package's folder")
        if target.with_name(name).exists() or target.with_name(f"{name}.py").exists():
            raise TouchlineError(f"the bundle already has a module called {name}; rename {path}")
        if bundle.is_relative_to(path):
            raise TouchlineError(f"the bundle cannot be put inside {path}, which it carries")
        if path.is_dir():
            copy_tree(path, target)
        else:
            shutil.copy(path, target)
        _precompile(bundle, [target], "checked-hash")


def _precompile(bundle: Path, paths: Sequence[Path], mode: str) -> None:
    """Compiles to bytecode: a robot would take seconds at each start, as its user cannot write there."""
    options = "-q", "-f", "--invalidation-mode", mode, "-s", str(bundle)
    run("compile for the robot's Python", bundle / "bin/python", "-B", "-m", "compileall", *options, *paths)


def _open_to_all(bundle: Path) -> None:
    """Lets everybody read it, whatever the laptop's umask: the service runs as another user."""
    for path in (bundle, *bundle.rglob("*")):
        path.chmod(0o755 if path.stat().st_mode & 0o100 else 0o644)
