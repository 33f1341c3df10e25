"""What a cross-build needs of the laptop: programs, and a cache."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from touchline.runtime.errors import TouchlineError

GCC, GXX, OBJDUMP = (f"i686-linux-gnu-{name}" for name in ("gcc", "g++", "objdump"))
KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")
PACKAGE_OF = {
    "mmdebstrap": "mmdebstrap",
    GCC: "gcc-i686-linux-gnu",
    GXX: "g++-i686-linux-gnu",
    OBJDUMP: "binutils-i686-linux-gnu",
}


def require_tools() -> None:
    packages = [package for program, package in PACKAGE_OF.items() if not shutil.which(program)]
    packages += [] if KEYRING.exists() else ["debian-archive-keyring"]
    if packages:
        command = f"sudo apt-get install --no-install-recommends {' '.join(packages)}"
        raise TouchlineError(f"tools are missing. On Debian or Ubuntu, install them:\n  {command}")


def run(purpose: str, *command: str | Path, cwd: Path | None = None, **environment: str) -> str:
    """Runs a program for a `purpose`, which an error names, and gives its output."""
    done = subprocess.run(
        command,
        cwd=cwd,
        env=os.environ | {"LC_ALL": "C"} | environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )
    if done.returncode:
        last_lines = (done.stdout + done.stderr).strip().splitlines()[-30:]
        raise TouchlineError("\n".join([f"could not {purpose}:", *last_lines]))
    return done.stdout


def cached(name: str, make: Callable[[Path], None]) -> Path:
    """A folder that `make` has filled, now or earlier. It appears whole, so builds may overlap."""
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").resolve() / "touchline" / name
    if not folder.is_dir():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=folder.parent) as scratch:
            made = Path(scratch, name)
            made.mkdir()
            make(made)
            try:
                made.rename(folder)
            except OSError:
                if not folder.is_dir():  # or else another build was quicker
                    raise
    return folder


def copy_tree(source: Path, target: Path, *left_out: str) -> None:
    ignore = shutil.ignore_patterns("__pycache__", ".*", *left_out)
    shutil.copytree(source, target, ignore=ignore, dirs_exist_ok=True)
